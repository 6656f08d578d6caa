"""What is remembered of a seed and of its sources between visits."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sqlalchemy import Connection, select

from newscrawler.storage import schema
from newscrawler.storage.connection import Row, batches, upsert


@dataclass
class Backfill:
    """How far back to read. It is kept until it is done, so that it survives a kill."""

    # List pages; 0 for all of them.
    pages: int
    since: str | None
    started_at: float
    begun: bool = False
    tries: int = 0
    pages_read: int = 0
    resume_at: str | None = None
    # It gave nothing even while the page before it was fresh, so it has not merely expired.
    resume_at_was_dead: bool = False
    until: str | None = None
    # By how many new stories, since it began.
    pushed_down: int = 0
    is_oldest_first: bool = False
    # It is only on its way to the far end of such a list, where the news are.
    seeks_end: bool = False
    # When it first came to what seemed to be the list's end, and the last links there.
    ended_at: float | None = None
    end_ids: list[str] = field(default_factory=list)
    # It has been taken up again from there.
    is_at_end: bool = False

    def seek_end(self) -> None:
        """From the top, since the list has shrunk, and grows at an earlier page."""
        self.pages, self.seeks_end, self.end_ids, self.resume_at = 0, True, [], None


@dataclass
class ListEnd:
    """A list's end is not final either: it may have been a notice, and a list may grow there."""

    backfill: Backfill
    # None while the top page is the last.
    due_at: float | None


@dataclass
class Sample:
    """A row of the top page, by which to tell what changes in its link."""

    url: str
    title: str | None
    time: float | None


@dataclass
class Floor:
    """The oldest that has been asked for. Ordinary visits stay above it."""

    # None where nothing older was left behind.
    at: float | None = None
    # Of a list with pages: its last links that were read, and how many were read in all.
    last_ids: list[str] = field(default_factory=list)
    depth: int = 0


@dataclass
class Order:
    """How a list is sorted, and how far the sweep of one that is not newest first has come."""

    hides_news: bool = False
    # Neither its rows nor their stories have a date or a number to tell by.
    is_unknown: bool = False
    # The links below its top page, as they last stood.
    ids: list[str] = field(default_factory=list)
    # In the URLs of the first visit, if these are numbered in series.
    highest_number: int = 0
    sweep_at: str | None = None
    # A sweep has come to its end, so any link that is not known is new.
    has_seen_all: bool = False


@dataclass
class VisitHistory:
    """Fading totals, whose ratio is the seed's recent time between stories."""

    visited_at: float | None = None
    stories: float = 1
    seconds: float = 0
    failures: int = 0
    failed_at: float = 0


# unread: this list page could not be read, so stories may lie on or behind it.
# overflow: this feed or sitemap had moved on by more than its length, and has no older pages.
# no_pager: the same of a page with no link to the next, or it says that more pages follow.
# cut_off: the top page has lacked its end from the first visit on.
GapKind = Literal["unread", "overflow", "no_pager", "cut_off"]


@dataclass
class Gap:
    kind: GapKind
    url: str
    # When it was first noticed, in seconds since 1970.
    since: float
    # Of a gap in the news: how many pages from the top it lies. Otherwise 0.
    page: int = 0
    visits: int = 1


@dataclass
class SeedMemory:
    # None until a first visit has read something.
    floor: Floor | None = None
    backfill: Backfill | None = None
    history: VisitHistory = field(default_factory=VisitHistory)
    gaps: list[Gap] = field(default_factory=list)
    # Whether the site's sitemaps have entries under the seed's own path.
    has_section: bool = False
    # The later list page that last gave nothing, and on how many visits it has.
    dead_end: str | None = None
    dead_end_visits: int = 0
    # Whether its last page has been seen to link to one that is not there.
    pager_overshoots: bool = False
    # When the latest visits in a row found no list on the seed's own page.
    blank_at: list[float] = field(default_factory=list)
    started_at: float | None = None
    # The machine's time, the servers' and the monotonic one, when a list was last read.
    clocks: Sequence[float] = ()
    # How many pages are read once a day, and when that was last done.
    depth: int = 0
    read_deep_at: float = 0
    # The new rows since then, and in that reading. It goes over their stretch a second time.
    rows_read_once: int = 0
    # Whether some of them were on a feed's older pages.
    was_in_archive: bool = False
    end: ListEnd | None = None
    # The top page when there was last no gap below it: its links, and whether it had a pager.
    top: list[str] = field(default_factory=list)
    has_pager: bool = False
    # Since when walks have come to older known links without passing that page's.
    top_missed_since: float | None = None
    # The kinds of row that the list has shown.
    shapes: list[str] = field(default_factory=list)
    # Whether its pages are known to close their markup, so that one that does not is cut off.
    writes_end: bool = False
    # Whether one has had its closing tags, and not just a length.
    closes_html: bool = False
    # Since when none of them has.
    left_open_since: float | None = None
    # The parameters that mean nothing in its links.
    tokens: list[str] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    # The top page's link to the next, under the title of its last row.
    pager: Sample | None = None
    order: Order = field(default_factory=Order)


@dataclass
class Source:
    """A list page, feed or sitemap that is polled."""

    url: str
    url_id: str
    parent_id: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    # Tells an unchanged list where the server does not.
    fingerprint: str | None = None
    # Under another site rule, an unchanged page has to be read again.
    rule_id: str | None = None
    # Where a seed redirects to, which decides its rule.
    landing: str | None = None
    # For a list that scripts draw: see `ListPage`.
    drawing: dict[str, Any] | None = None
    # For a page with no links of its own: the feed, or the site whose sitemaps stand in for it.
    feed: str | None = None
    sitemaps_of: str | None = None
    # Its place and lastmod in the index that lists it, and that lastmod when it was last read.
    position: int = 0
    listed_at: float | None = None
    read_listed_at: float | None = None
    read_at: float | None = None
    fruitful_at: float = 0
    # Listed since the first visit, so it holds old entries until a reading tells them apart.
    from_the_start: bool = False
    # Of a sitemap: since when it has failed or come cut off.
    unread_since: float | None = None
    was_empty: bool = False


def load_seed(connection: Connection, seed_id: str) -> SeedMemory:
    return load_seeds(connection, [seed_id]).get(seed_id) or SeedMemory()


def load_seeds(connection: Connection, seed_ids: Sequence[str]) -> dict[str, SeedMemory]:
    query = select(schema.seeds.c.seed_id, schema.seeds.c.memory)
    return {
        seed_id: _seed_memory(text)
        for batch in batches(seed_ids)
        for seed_id, text in connection.execute(query.where(schema.seeds.c.seed_id.in_(batch)))
    }


def _seed_memory(text: str) -> SeedMemory:
    kept = json.loads(text)
    for name, kind in (("floor", Floor), ("backfill", Backfill), ("history", VisitHistory)):
        kept[name] = kept[name] and kind(**kept[name])
    kept["gaps"] = [Gap(**gap) for gap in kept.get("gaps", ())]
    kept["samples"] = [Sample(**sample) for sample in kept.get("samples", ())]
    kept["pager"] = Sample(**kept["pager"]) if kept.get("pager") else None
    kept["order"] = Order(**kept.get("order", {}))
    if end := kept.get("end"):
        kept["end"] = ListEnd(Backfill(**end["backfill"]), end["due_at"])
    return SeedMemory(**kept)


def seed_row(seed_id: str, url: str, memory: SeedMemory) -> Row:
    return {"seed_id": seed_id, "url": url, "memory": json.dumps(asdict(memory))}


def save_seed(connection: Connection, row: Row) -> None:
    upsert(connection, schema.seeds, [row], ["seed_id"], ["url", "memory"])


def load_sources(connection: Connection, seed_id: str) -> dict[str, Source]:
    query = select(schema.sources.c.memory).where(schema.sources.c.seed_id == seed_id)
    sources = (Source(**json.loads(text)) for text in connection.scalars(query))
    return {source.url_id: source for source in sources}


def save_sources(connection: Connection, seed_id: str, sources: Iterable[Source]) -> None:
    rows = [
        {"seed_id": seed_id, "url_id": source.url_id, "memory": json.dumps(vars(source))}
        for source in sources
    ]
    upsert(connection, schema.sources, rows, ["seed_id", "url_id"], ["memory"])


def forget_sources(connection: Connection, seed_id: str, url_ids: Sequence[str]) -> None:
    statement = schema.sources.delete().where(schema.sources.c.seed_id == seed_id)
    for url_id in url_ids:
        connection.execute(statement.where(schema.sources.c.url_id == url_id))
