"""Go through a site's kept pages, with the crawl's worker processes and their limits."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from newscrawler.core.seeds import Seed
from newscrawler.core.sites import site_key
from newscrawler.errors import Refused
from newscrawler.explaining.replay.mending import Load, Outcome, Reading, Verdict, mend
from newscrawler.monitor.health.evidence import MOST_MISSES
from newscrawler.monitor.health.recording import judge_afresh
from newscrawler.rules import Rule, RuleBook
from newscrawler.storage import pages, rules, sites
from newscrawler.storage.connection import cause, is_bad_row
from newscrawler.storage.pages import KeptStory
from newscrawler.workers import jobs
from newscrawler.workers.pool import WorkerPool

_AT_ONCE = 32


@dataclass(frozen=True)
class Replay:
    connection: Connection
    # A rule that names nothing but the host, and perhaps a path.
    scope: Rule
    # As they are listed today, by id: a corrected `timezone` is one more thing to replay for.
    seeds: dict[str, Seed]
    pool: WorkerPool
    load: Load
    # DATA_DIR
    folder: Path
    dry_run: bool
    # Tried on top of the stored rules.
    trial: Rule | None = None

    async def outcomes(self) -> AsyncIterator[Outcome]:
        """Each story is committed by itself, so the run may be ended at any point."""
        book = RuleBook([*rules.load(self.connection), *filter(None, [self.trial])])
        within, after = RuleBook([self.scope]), 0
        misses: dict[str, deque[list[str]]] = defaultdict(lambda: deque(maxlen=MOST_MISSES))
        while listed := pages.of_site(self.connection, self.scope.host, after, _AT_ONCE):
            after = listed[-1][0]
            owners = (owner for _, owner, url in listed if within.match(url))
            batch = [kept for owner in owners if (kept := pages.load(self.connection, owner))]
            self.connection.rollback()
            readings = await asyncio.gather(*(self._read(kept, book) for kept in batch))
            for kept, read in zip(batch, readings, strict=True):
                if not isinstance(read, str):
                    misses[kept.seed.url].append(read[0].missed)
                yield self._mend(kept, read, book.match(kept.pages[0].url))
        for seed_url, missed in misses.items():
            judge_afresh(self.connection, seed_url, missed)
            self._conclude()

    def too_old(self) -> int:
        """How many of the site's articles have no kept page."""
        within = RuleBook([self.scope])
        urls = pages.urls_without_pages(self.connection, self.scope.host)
        return sum(within.match(url) is not None for url in urls)

    async def _read(self, kept: KeptStory, book: RuleBook) -> Reading:
        matched = (book.match(page.url) for page in kept.pages)
        ruled = list(
            zip(kept.pages, (rule and rule.for_reading() for rule in matched), strict=True)
        )
        zone = self.seeds.get(kept.seed.id, kept.seed).timezone
        site = sites.load(self.connection, site_key(kept.queued.link.url))
        self.connection.rollback()
        habits = site.date_habits_of(kept.seed.id)
        job = partial(jobs.read_kept, ruled, kept.queued.link, zone, habits, site.sheet_rules)
        try:
            # Each as a host of its own, since no other is there to be held up.
            return await self.pool.run(job, host=kept.owner_id)
        except Refused as refusal:
            return str(refusal)
        except RuntimeError as error:
            return f"unexpected error: {str(error).strip().splitlines()[-1][:200]}"

    def _mend(self, kept: KeptStory, read: Reading, rule: Rule | None) -> Outcome:
        try:
            outcome = mend(
                self.connection, kept, read, rule, self.load, None if self.dry_run else self.folder
            )
        except (DBAPIError, ValueError) as error:
            if not is_bad_row(error):
                raise
            self.connection.rollback()
            note = f"the database refused it: {cause(error)}"
            return Outcome(kept.pages[0].url, Verdict.UNREADABLE, note=note)
        self._conclude()
        return outcome

    def _conclude(self) -> None:
        if self.dry_run:
            self.connection.rollback()
        else:
            self.connection.commit()
