"""Write captured stories as a crawl does: to `articles.jsonl` first, then to the database."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection

from newscrawler.errors import Fatal
from newscrawler.ingest.dictionaries import make_dictionaries
from newscrawler.ingest.report import Outcome, Report
from newscrawler.ingest.stories import Story
from newscrawler.monitor.alerts import log as alert_log
from newscrawler.storage import change_log, changes, journal, pages, rechecks, records
from newscrawler.storage.connection import Row, cause, is_bad_row
from newscrawler.storage.pages import KeptStory
from newscrawler.storage.rechecks import Watch
from newscrawler.storage.schema import articles

T = TypeVar("T")


@dataclass
class Writer:
    """It gathers what is to be written, since a statement for each story would cost the most."""

    connection: Connection
    # Of `articles.jsonl`.
    path: Path
    keeps_pages: bool
    report: Report
    _records: list[Row] = field(default_factory=list)
    _watches: list[Watch] = field(default_factory=list)
    _kept: list[KeptStory] = field(default_factory=list)
    _aliases: list[Row] = field(default_factory=list)
    # The addresses, texts and titles of all that.
    _keys: set[str | None] = field(default_factory=set)

    @contextmanager
    def taking_over(self) -> Iterator[None]:
        """Lock the file, and bring the database level with it."""
        lock = journal.lock_for(self.path)
        try:
            journal.take_over(self.path, lock)
            self._catch_up()
            yield
        finally:
            lock.release()

    def _catch_up(self) -> None:
        position = journal.stored_up_to(self.connection, self.path)
        while lines := journal.read_lines(self.path, position):
            position += sum(map(len, lines))
            self._insert(list(filter(None, map(journal.parse_line, lines))), position)
        while change_log.catch_up(self.connection, self.path.parent):
            self.connection.commit()
        self.connection.commit()
        alert_log.catch_up(self.connection, self.path)

    def add(self, record: Row) -> None:
        self._records.append(record)

    def note(self, watch: Watch, story: Story | None = None) -> None:
        """With `story`, its pages become those of the article."""
        self._watches.append(watch)
        self._keys |= {watch.article_id, watch.queued.url_id, watch.text_key, watch.title_key}
        if story and self.keeps_pages:
            kept = KeptStory(watch.article_id, story.seed, story.queued, story.pages, time.time())
            self._kept.append(kept)

    def alias(self, addresses: Iterable[str], article_id: str) -> None:
        for address in set(addresses) - {article_id}:
            self._aliases.append({"url_id": address, "article_url_id": article_id})
            self._keys.add(address)

    def show(self, *keys: str | None) -> None:
        """See that the database has all that bears on these keys."""
        if not self._keys.isdisjoint(filter(None, keys)):
            self.flush()

    def change(self, kind: changes.Kind, stored: Row, fields: Row) -> None:
        entry = changes.change(kind, stored["url"], stored["url_id"], fields)

        def make(connection: Connection, entries: Sequence[Row]) -> None:
            changes.make(connection, self.path.parent, entries[0])

        self._write(make, [entry], lambda entry: entry["url"])

    def flush(self) -> None:
        # These first, since they are not in the file, and do no harm if no article follows.
        self._write(rechecks.save, self._watches, lambda watch: watch.queued.link.url)
        self._write(pages.replace, self._kept, lambda kept: kept.pages[0].url)
        self._write(make_dictionaries, [it.pages[0] for it in self._kept], lambda page: page.url)
        if self._records:
            try:
                end = journal.append(self.path, *self._records)[-1]
            except OSError as error:
                raise Fatal.cannot_write(self.path, error) from error
            journal.sync(self.path)
            self.report.outcomes[Outcome.STORED] += self._insert(self._records, end)
        self._write(records.add_aliases, self._aliases, lambda alias: alias["url_id"])
        gathered: tuple[Any, ...] = self._records, self._watches, self._kept, self._aliases
        for each in (*gathered, self._keys):
            each.clear()

    def _insert(self, rows: Sequence[Row], position: int) -> int:
        refused = self._write(records.adder(articles), rows, lambda row: row["url"])
        # They are in the file. Marked as known, they are not written there again.
        known = [{"url_id": row["url_id"], "article_url_id": row["url_id"]} for row in refused]
        records.add_aliases(self.connection, known)
        journal.save_checkpoint(self.connection, self.path, position)
        self.connection.commit()
        return len(rows) - len(refused)

    def _write(
        self,
        write: Callable[[Connection, Sequence[T]], None],
        rows: Sequence[T],
        name: Callable[[T], str],
    ) -> list[T]:
        """Commits. Returns the rows that the database refused, which cost no others their place."""
        self.connection.rollback()
        try:
            if rows:
                write(self.connection, rows)
                self.connection.commit()
        except Exception as error:
            if not is_bad_row(error):
                raise
            self.connection.rollback()
            if len(rows) > 1:
                return [each for row in rows for each in self._write(write, [row], name)]
            self.report.damaged(name(rows[0]), f"the database refused it: {cause(error)}")
            return list(rows)
        return []
