"""`-a recheck=all`: take nothing on trust that is stored for a seed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from sqlalchemy import Connection, select

from newscrawler.core.entries import epoch
from newscrawler.core.identity import are_kin, as_article, is_copy
from newscrawler.core.seeds import Seed
from newscrawler.core.utils import md5
from newscrawler.frontier import moves, whole_pages
from newscrawler.storage import pages, rechecks, records, stories
from newscrawler.storage.connection import Row
from newscrawler.storage.ordering import seed_key
from newscrawler.storage.schema import aliases, articles, links

_AT_ONCE = 100
_PARTED_LINKS_KEPT = 50


@dataclass
class Audit:
    seed: Seed
    since: date | None
    folder: Path
    _after: int = 0
    # By its title, day and text, the first story that has them: its URL and its id.
    _firsts: dict[str, tuple[str, str]] = field(default_factory=dict)
    # By its title and day, the id of the first.
    _namesakes: dict[str, str] = field(default_factory=dict)

    def next_stories(self, connection: Connection) -> list[Row]:
        query = select(articles).where(articles.c.seed_key == seed_key(self.seed.url))
        if self.since:
            query = query.where(articles.c.sort_time + 0 >= epoch(self.since))
        query = query.where(articles.c.id > self._after).order_by(articles.c.id).limit(_AT_ONCE)
        found = [dict(row) for row in connection.execute(query).mappings()]
        self._after = found[-1]["id"] if found else self._after
        return found

    def reopen(self, connection: Connection, batch: Sequence[Row]) -> None:
        """Make them due for a look. Links that were merged into them are forgotten."""
        watches = rechecks.load(connection, [story["url_id"] for story in batch])
        for story in batch:
            merged = self._forget_merged_links(connection, story["url_id"])
            original = self._original_of(story) or self._other_edition(connection, story)
            # Of a story and the page that it is part of, the page is the one to go.
            if original and original != whole_pages.page_id(story["url"]):
                moves.merge(connection, self.folder, story, original)
                continue
            if not (watch := watches.get(story["url_id"])):
                continue
            if not watch.reader and (kept := pages.load(connection, story["url_id"])):
                watch.queued = replace(kept.queued, seed_id=self.seed.id)
            watch.due_at, watch.is_audited = time.time(), True
            watch.etag = watch.last_modified = None
            watch.looks = min(watch.looks, rechecks.MOST_LOOKS - 4)
            watch.overdrawn = 0
            watch.parted_links = [*watch.parted_links, *merged][-_PARTED_LINKS_KEPT:]
            rechecks.save(connection, [watch])

    def _forget_merged_links(self, connection: Connection, article_id: str) -> Sequence[str]:
        own = links.c.seed_id == self.seed.id
        query = select(aliases.c.url_id).join(links, links.c.url_id == aliases.c.url_id)
        merged = connection.scalars(query.where(own, aliases.c.article_url_id == article_id)).all()
        if merged:
            records.remove_aliases(connection, merged)
            connection.execute(links.delete().where(own, links.c.url_id.in_(merged)))
        return merged

    def _original_of(self, story: Row) -> str | None:
        """The id of the same story under another spelling of its address."""
        key = md5(repr((story["title"], (story["published_at"] or "")[:10], story["body"])))
        url, article_id = self._firsts.setdefault(key, (story["url"], story["url_id"]))
        return article_id if article_id != story["url_id"] and are_kin(url, story["url"]) else None

    def _other_edition(self, connection: Connection, story: Row) -> str | None:
        """A mobile, AMP or print copy may have a line more or less."""
        key = md5(repr((story["title"], (story["published_at"] or "")[:10])))
        first_id = self._namesakes.setdefault(key, story["url_id"])
        if first_id == story["url_id"] or story["revision"] > 1:
            return None
        first = stories.find(connection, first_id)
        return first_id if first and is_copy(first, as_article(story), ("", None)) else None
