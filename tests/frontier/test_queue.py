import asyncio
from itertools import count

from newscrawler.core.seeds import Seed
from newscrawler.frontier.queue import LinkQueue
from newscrawler.frontier.revisits import Bounds
from newscrawler.frontier.services import Services
from newscrawler.storage import links
from tests.support.model import ORIGIN, Paged, entry
from tests.support.runner import wait_until


def test_a_link_that_a_visit_queues_again_before_its_failure_is_wound_up_is_followed():
    site, seed, story = Paged(0), Seed(ORIGIN), entry("/story/1")
    site.broken_stories[1], write = 500, site.write
    queue = LinkQueue(seed, Services(site, site, site), 4, Bounds(60, 3600), True, count())

    async def write_and_visit(work, row):
        await write(work, row)
        if work is links.postpone:
            site.broken_stories.clear()
            assert await site.run(links.requeue_due, seed.id)
            queue.wake()
            await asyncio.sleep(0.01)

    async def drain():
        queued = links.QueuedLink(seed.id, story.url_id, story.link, ORIGIN)
        await site.run(links.enqueue, [queued], True)
        draining = asyncio.create_task(queue.drain())
        await asyncio.to_thread(wait_until, lambda: site.collected)
        queue.close()
        await draining

    site.write = write_and_visit
    asyncio.run(drain())
    assert site.collected == [1]
