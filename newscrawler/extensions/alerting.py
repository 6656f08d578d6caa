"""Send the waiting alerts to the webhook, beside the crawl and through none of its middlewares."""

import asyncio
import logging
import time
from contextlib import suppress

from newscrawler.errors import Refused, Stopped
from newscrawler.extensions.database import Database
from newscrawler.frontier.cluster.node import nap
from newscrawler.monitor.health import alerts
from newscrawler.monitor.health.webhook import Webhook

logger = logging.getLogger(__name__)

FIRST_PAUSE, LONGEST_PAUSE = 5, 900
LOOK_SECONDS = 5
SWEEP_SECONDS = 60


class AlertSender:
    def __init__(self, webhook: Webhook, database: Database, run_id: str) -> None:
        self._webhook = webhook
        self._database = database
        self._run_id = run_id
        self._is_closing = False
        self._has_failed = False
        self._sent_at = -webhook.pause
        self._held: alerts.Alert | None = None
        self.wake = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    async def close(self, seconds: float) -> None:
        """Send what can be sent in this time. The rest waits for another run."""
        self._is_closing = True
        self.wake.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._task, seconds)
        if self._held:
            await self._database.run(alerts.put_off, self._held, 0)

    async def _run(self) -> None:
        # Not at once: this run may be about to visit what is overdue.
        swept_at = time.monotonic()
        try:
            while True:
                is_last_round = self._is_closing
                if is_last_round or time.monotonic() - swept_at > SWEEP_SECONDS:
                    swept_at = time.monotonic()
                    await self._database.run(alerts.announce_overdue)
                while await self._send_next():
                    pass
                if is_last_round:
                    return
                await nap(self.wake, LOOK_SECONDS)
        except Stopped:
            pass
        except Exception:
            logger.exception("Alerts are no longer sent; the crawl goes on without them")

    async def _send_next(self) -> bool:
        # A run does not sit out another's pause: a short one would never get its turn.
        even_early = not self._has_failed
        alert = self._held = await self._database.run(alerts.claim, self._run_id, even_early)
        if not alert:
            return False
        await asyncio.sleep(self._sent_at + self._webhook.pause - time.monotonic())
        try:
            await self._webhook.post(alert.event)
        except Refused as refusal:
            self._has_failed = True
            logger.warning("The webhook did not take an alert (%s); it is kept for later.", refusal)
            pause = min(FIRST_PAUSE * 2 ** (alert.attempts - 1), LONGEST_PAUSE)
            await self._database.run(alerts.put_off, alert, pause)
            self._held = None
            return False
        self._sent_at, self._held = time.monotonic(), None
        await asyncio.shield(self._database.run(alerts.settle, alert))
        return True
