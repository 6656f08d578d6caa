"""Match, tell and send alerts beside the crawl, through none of its middlewares."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, exists, select

from newscrawler.errors import Fatal, Refused, Stopped
from newscrawler.extensions import indexing
from newscrawler.extensions.database import Database
from newscrawler.frontier.cluster.node import nap
from newscrawler.monitor.alerts import delivery, queue, telling
from newscrawler.monitor.alerts.destinations import APPRISE, Blame, Destination, Failure
from newscrawler.monitor.health.announcing import announce_overdue
from newscrawler.storage.runs import clock
from newscrawler.storage.schema import saved_searches, unmatched_news
from newscrawler.workers.pool import WorkerPool

if TYPE_CHECKING:
    from newscrawler.monitor.alerts.matching import Searches
    from newscrawler.monitor.alerts.progress import Seen
    from newscrawler.search.terms import Text

logger = logging.getLogger(__name__)

LOOK_SECONDS = 5
# After a story is stored, for its link to be closed and for others to share its message.
GATHERING_SECONDS = 1.5
# A message costs as much as matching several stories. So where many searches have something to
# tell, their next matches gather: so long for each, up to these in a watch and in a single run.
SECONDS_A_SEARCH, WATCH_GATHERS_SECONDS, RUN_GATHERS_SECONDS = 0.4, 5, 60
SWEEP_SECONDS = 60
LOGGING_SECONDS = 30
# For sending, once the crawl has ended by itself or has been told to stop.
LAST_SECONDS, HURRIED_SECONDS = 3 * delivery.TIMEOUT_SECONDS, 3
MATCHING_SECONDS = 300
# Few, since the crawl's own writes wait meanwhile.
SEARCHES_AT_ONCE = 50
PAUSE_AFTER_ERROR_SECONDS = 60
_FAILED = "Alerts have failed; they wait for later, and the crawl goes on"


class Alerting:
    def __init__(
        self,
        database: Database,
        records: Path,
        webhook: Destination | None,
        run_id: str,
        watching: bool,
        groups: bool = False,
    ) -> None:
        """With `groups`, it groups reprints itself, as a user's own spider does not."""
        self._database, self._records, self._webhook = database, records, webhook
        self._sender = queue.Sender(run_id, 0)
        self._watching, self._groups = watching, groups
        self._ends_at = float("inf")
        # Not at once: this run may be about to visit what is overdue.
        self._swept_at = time.monotonic()
        self._gathering_until = 0.0
        self._has_had_searches = False
        # When to log how far the searches have come, what was seen then, and why it failed.
        self._log_at = 0.0
        self._seen_in_log: Seen | None = None
        self._logging = asyncio.Lock()
        self._log_problem = ""
        self._searches: Searches | None = None
        # The texts of the last batch by their articles' ids, each with the queries it matched.
        self._matched: dict[int, tuple[Text, list[int]]] = {}
        # The crawl's own workers have ended before its last stories are matched. A pool starts
        # no process until it has a job.
        self._matcher = WorkerPool(1, MATCHING_SECONDS)
        # By whether they go through Apprise.
        self._couriers: dict[bool, delivery.Couriers] = {}
        self._tries: set[asyncio.Task[float | None]] = set()
        self._unnoted = 0
        self._sending: dict[str, asyncio.Task[None]] = {}
        self.wake = asyncio.Event()
        self._closing = asyncio.Event()
        self._task = asyncio.create_task(_logged(self._run()))

    async def close(self, is_hurried: bool) -> None:
        """Tell of all that the run has stored. What is not sent in time waits for another run."""
        self._closing.set()
        self.wake.set()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(HURRIED_SECONDS if is_hurried else None):
                    await self._task
                    self._ends_at = time.monotonic() + LAST_SECONDS
                    async with asyncio.timeout(LAST_SECONDS):
                        await _logged(self._send_the_rest())
        finally:
            for task in self._sending.values():
                task.cancel()
            await asyncio.gather(*self._sending.values(), return_exceptions=True)
            # A send that is cut short would have to be repeated.
            await asyncio.gather(*self._tries, return_exceptions=True)
            if self._has_had_searches:
                await _logged(self._log_progress(is_last=True))
            # If the database has not taken an outcome, the couriers note it as this process ends.
            idle = () if self._unnoted else self._couriers.values()
            await asyncio.gather(self._matcher.close(), *(each.close() for each in idle))

    async def _run(self) -> None:
        self._sender = self._sender._replace(began_at=await self._database.run(clock))
        while True:
            is_last = self._closing.is_set()
            try:
                is_in_use = await self._round(is_last)
                pause = GATHERING_SECONDS if is_in_use else LOOK_SECONDS
            except Stopped:
                raise
            except Exception:
                logger.exception(_FAILED)
                is_in_use, pause = False, PAUSE_AFTER_ERROR_SECONDS
            if is_last:
                return
            if is_in_use:
                await nap(self.wake, LOOK_SECONDS)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), pause)

    async def _round(self, is_last: bool) -> bool:
        """False if there is neither a saved search nor a webhook."""
        if self._webhook and (is_last or time.monotonic() - self._swept_at > SWEEP_SECONDS):
            self._swept_at = time.monotonic()
            await self._database.run(announce_overdue)
        has_searches, has_news = await self._database.run(_look)
        self._has_had_searches |= has_searches
        if not has_searches:
            await self._group(is_last)
        if not (has_searches or has_news or self._webhook):
            return False
        while True:
            has_news = has_news and await self._match_batch()
            if has_searches and time.monotonic() >= self._log_at:
                await self._log_progress(is_last=False)
            # Also between batches, so that a steady flow of stories holds up no alert.
            if has_searches and not (is_last and has_news):
                await self._tell(is_last)
            await self._start_sending()
            if not has_news:
                return True

    async def _log_progress(self, is_last: bool, alert_id: int | None = None) -> None:
        """With `alert_id`, only if the log lacks that message."""
        async with self._logging:
            if not (alert_id and self._seen_in_log and alert_id <= self._seen_in_log.alert_id):
                await self._log(is_last)

    async def _log(self, is_last: bool) -> None:
        from newscrawler.monitor.alerts import progress

        self._log_at = time.monotonic() + LOGGING_SECONDS
        try:
            seen = await self._database.run(progress.log, self._records, self._seen_in_log, is_last)
        except Fatal as error:
            if self._log_problem != str(error):
                logger.warning("%s What the alerts have yet to send is not logged.", error)
            self._log_problem = str(error)
        else:
            self._seen_in_log = seen
            if not seen:
                self._log_at = 0.0

    async def _match_batch(self) -> bool:
        """False unless more may be waiting."""
        # Here, so that a crawl with no saved search does not even load it.
        from newscrawler.monitor.alerts import matching

        if not (batch := await self._database.run(matching.read_batch, self._searches)):
            return False
        # A story is noted as it is stored and as its link is closed, which may be a batch later.
        before = self._matched if batch.known is self._searches else {}
        texts = dict(zip(batch.new_at, batch.texts, strict=True))
        matched = {key: it for key, it in before.items() if it[0] == texts.get(key)}
        new = {key: text for key, text in texts.items() if key not in matched}
        found = await self._match(batch.known.queries, list(new.values()))
        matched |= zip(new, zip(new.values(), found, strict=True), strict=True)
        self._searches, self._matched = batch.known, matched
        await self._database.run(matching.write_batch, batch, [matched[key][1] for key in texts])
        return batch.is_full

    async def _match(self, queries: tuple[str, ...], texts: "list[Text]") -> list[list[int]]:
        from newscrawler.monitor.alerts.matching import match

        try:
            return await match(
                queries, texts, self._database.run, partial(self._matcher.run, host="")
            )
        except Refused as refusal:
            if len(texts) == 1:
                logger.error("No alert can tell of %r: %s.", texts[0].title, refusal)
                return [[]]
        # One article is not to keep all that follow it from being told.
        return [(await self._match(queries, [text]))[0] for text in texts]

    async def _group(self, is_last: bool) -> None:
        if self._groups:
            in_worker = partial(self._matcher.run, host="")
            seconds = indexing.FINISHING_SECONDS if is_last else indexing.PAUSE_SECONDS
            await indexing.work_for(
                seconds, partial(indexing.group_batch, self._database, in_worker)
            )

    async def _tell(self, is_last: bool) -> None:
        if not is_last and time.monotonic() < self._gathering_until:
            self.wake.set()
            return
        await self._group(is_last)
        # A single run's digest waits for its end, so as to hold what that run finds.
        due = await self._database.run(telling.due, self._watching or is_last)
        longest = WATCH_GATHERS_SECONDS if self._watching else RUN_GATHERS_SECONDS
        self._gathering_until = time.monotonic() + min(len(due) * SECONDS_A_SEARCH, longest)
        for start in range(0, len(due), SEARCHES_AT_ONCE):
            some = due[start : start + SEARCHES_AT_ONCE]
            if await self._database.run(telling.tell, some, may_wait=not is_last):
                self.wake.set()

    async def _start_sending(self) -> None:
        self._sending = {key: task for key, task in self._sending.items() if not task.done()}
        for key, stored in (await self._database.run(queue.waiting)).items():
            if key not in self._sending and (to := stored or self._webhook):
                self._sending[key] = asyncio.create_task(_logged(self._send_all(key, to)))

    async def _send_the_rest(self) -> None:
        # Twice, since a task may have been about to end when the last alerts were queued.
        for _ in range(2):
            await self._start_sending()
            await asyncio.gather(*self._sending.values())

    async def _send_all(self, receiver_id: str, to: Destination) -> None:
        if (kind := to.format == APPRISE) not in self._couriers:
            self._couriers[kind] = delivery.Couriers(to)
        while True:
            async with self._couriers[kind].reserved():
                attempt = asyncio.create_task(self._try(receiver_id, to, self._couriers[kind]))
                self._tries.add(attempt)
                attempt.add_done_callback(self._tries.discard)
                pause = await asyncio.shield(attempt)
            # A longer wait is left to a later look, so that it does not hold up the run's end.
            if pause is None or pause > min(LAST_SECONDS / 2, self._ends_at - time.monotonic()):
                return
            await asyncio.sleep(pause)

    async def _try(
        self, receiver_id: str, to: Destination, couriers: delivery.Couriers
    ) -> float | None:
        """Send the next alert, if it is due. Returns the pause before another, as `claim` does."""
        run = self._database.run
        alert = await run(queue.claim, receiver_id, self._sender, delivery.longest(to))
        if not isinstance(alert, queue.Alert):
            return alert
        if is_logged := receiver_id != queue.WEBHOOK:
            # Or a rebuilt database would send its stories as if for the first time.
            await self._log_progress(is_last=False, alert_id=alert.id)
        self._unnoted += 1
        note = partial(queue.note_alone, self._database.place, alert, to.pause)
        try:
            failure = await couriers.deliver(alert.event, to, note)
        except Exception as error:
            # Such as an event from a newer release on another node. Its words may quote the URL.
            failure = Failure(type(error).__name__, Blame.MESSAGE)
        expired = await run(queue.note, alert, to.pause, failure)
        self._unnoted -= 1
        if is_logged and not failure:
            self._log_at = 0.0
            self.wake.set()
        who = "The webhook" if receiver_id == queue.WEBHOOK else to
        if failure:
            logger.warning(
                "%s did not take an alert (%s); it is kept for later.", who, failure.reason
            )
        if expired:
            logger.error("%s has not taken %d alerts in 14 days; they are given up.", who, expired)
        return 0


def _look(connection: Connection) -> tuple[bool, bool]:
    tables = saved_searches, unmatched_news
    found = connection.execute(select(*(exists().select_from(t) for t in tables))).one()
    return bool(found[0]), bool(found[1])


async def _logged(work: Coroutine[Any, Any, None]) -> None:
    try:
        await work
    except Stopped:
        pass
    except Exception:
        logger.exception(_FAILED)
