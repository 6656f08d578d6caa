"""Hand one event to its receiver: a web address gets a POST, and any other goes to Apprise."""

from functools import partial

from newscrawler.errors import Refused
from newscrawler.monitor.alerts import messages
from newscrawler.monitor.alerts.destinations import APPRISE, Blame, Destination, Failure, judge
from newscrawler.storage.connection import Row
from newscrawler.workers.pool import WorkerPool

TIMEOUT_SECONDS = 10
APPRISE_SECONDS = 45


async def deliver(event: Row, to: Destination, pool: WorkerPool) -> Failure | None:
    """None once the receiver has taken it."""
    if to.format != APPRISE:
        return await _post(event, to)
    try:
        return await pool.run(partial(_notify, to, *messages.text_of(event, to)), host=to.url)
    except Refused:
        return Failure("Apprise gave no answer", Blame.RECEIVER)


async def deliver_alone(event: Row, to: Destination) -> Failure | None:
    pool = WorkerPool(1, APPRISE_SECONDS)
    try:
        return await deliver(event, to, pool)
    finally:
        await pool.close()


def _notify(to: Destination, heading: str, text: str) -> Failure | None:
    from newscrawler.monitor.alerts import services

    return services.notify(to, heading, text)


async def _post(event: Row, to: Destination) -> Failure | None:
    import aiohttp

    from newscrawler.core.http_client import client_session

    headers = {"Idempotency-Key": event["id"], "User-Agent": "newscrawler"}
    body = messages.payload(event, to)
    try:
        async with (
            client_session(TIMEOUT_SECONDS, headers) as session,
            session.post(to.url, json=body, allow_redirects=False) as answer,
        ):
            is_robot = to.format in ("dingtalk", "feishu", "wecom")
            content = await answer.content.read(4096) if is_robot else b""
            return judge(answer.status, answer.headers, content, to.format)
    except (aiohttp.ClientError, OSError, ValueError) as error:
        return Failure(type(error).__name__, Blame.RECEIVER)
