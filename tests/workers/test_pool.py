import asyncio
import os
import time
from functools import partial

import pytest

from newscrawler.workers import pool

pytestmark = pytest.mark.process


def test_a_spare_worker_starts_only_beside_a_slow_call(monkeypatch):
    monkeypatch.setattr(pool, "_cores", lambda: 1)

    async def work():
        workers = pool.WorkerPool(0, 60)
        first = await workers.run(os.getpid, host="a")
        quick = await asyncio.gather(*(workers.run(os.getpid, host=it) for it in "abab"))
        slow = asyncio.create_task(workers.run(partial(time.sleep, 30), host="a"))
        await asyncio.sleep(0)
        beside, has_waited = await workers.run(os.getpid, host="b"), slow.done()
        slow.cancel()
        await workers.close()
        return first, quick, beside, has_waited

    first, quick, beside, has_waited = asyncio.run(work())
    assert set(quick) == {first}
    assert beside != first and not has_waited
