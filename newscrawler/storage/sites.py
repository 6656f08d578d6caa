"""What is remembered of a site, across its seeds and from run to run."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from newscrawler.core.models import DateHabits, KnownSheets, Order
from newscrawler.core.recurring import recurring_lines
from newscrawler.storage.connection import upsert
from newscrawler.storage.schema import sites

# So many of its latest stories show what a site is like.
LATEST = 20


class Doubt(NamedTuple):
    """A page that was not believed, and how long its address has kept giving it."""

    wording_key: str
    text_key: str
    title_key: str | None
    first_at: float
    last_at: float
    looks: int
    # It is a story that is stored under another address, and so no notice.
    is_copy: bool = False
    # Its page lacked its end, and may have had the story's whole text.
    is_cut_off: bool = False


class Sample(NamedTuple):
    """One of the site's latest stories."""

    size: int
    is_dated: bool
    is_unlike_its_row: bool
    # The keys of its first and last lines.
    edges: Sequence[int]
    seed_id: str = ""


def recurring_in(samples: Sequence[Sample], seed_id: str) -> frozenset[int]:
    """The lines of the whole site, and those of the seed's section."""
    own = [sample.edges for sample in samples if sample.seed_id == seed_id]
    return recurring_lines([it.edges for it in samples[-LATEST:]]) | recurring_lines(own)


class Section(NamedTuple):
    """What one seed lists of the site. It may have other software or another language."""

    # False for one that sends neither a length nor the end of its markup, even on whole pages.
    ends_its_pages: bool | None = None
    # When it was first taken for such a one.
    left_open_at: float = 0
    language: str = ""
    date_orders: Sequence[Order] = ()
    # Whether a page of it has had the end of its markup, and not just a length.
    writes_end: bool = False
    # Whether a link of it has given a page with no redirect.
    has_direct_links: bool = False


class Sheet(NamedTuple):
    """A style sheet that the site's stories link to."""

    # With the version that was asked for.
    url: str
    # Its `visibility_rules`. None if it has never been had.
    rules: str | None
    asked_at: float
    # From when it may be asked for again.
    stale_at: float
    # How many requests it then took in vain.
    wasted: int = 0


@dataclass
class SiteMemory:
    # By their wording, the oldest first.
    samples: dict[str, Sample] = field(default_factory=dict)
    # By the link's `url_id`.
    doubts: dict[str, Doubt] = field(default_factory=dict)
    # The wording of pages that stood in for a story, which later came.
    notices: list[str] = field(default_factory=list)
    # Lines that have come or gone in more than one story at a time.
    roaming_lines: list[int] = field(default_factory=list)
    # Of the pages that were read last, by the link's `url_id`.
    headlines: dict[str, str] = field(default_factory=dict)
    # By the seed's id.
    sections: dict[str, Section] = field(default_factory=dict)
    # By the `end_key` of pages that lack their end: the story that stopped so, or None once
    # two stories have.
    open_ends: dict[str, str | None] = field(default_factory=dict)
    # Those that have proved to be the end of a template, and when.
    usual_ends: dict[str, float] = field(default_factory=dict)
    # When a page of it last broke off in a tag or a sentence.
    broke_off_at: float = 0
    # Lines that an editor has lately reworded, before and after.
    reworded_lines: list[int] = field(default_factory=list)
    # When it last gave a story.
    worked_at: float = 0
    # Of the stories that later looks have lately found, when the oldest was published, and found.
    oldest_found: Sequence[float] = (0, 0)
    # The longest that a link with a token has been seen to last, in seconds.
    link_lifetime: float = 0
    # Whether the browser has drawn stories that its HTML lacked.
    needs_browser: bool = False
    # By what the browser was tried for: how often in a row it brought nothing, and when last.
    rendered_in_vain: dict[str, tuple[int, float]] = field(default_factory=dict)
    # The origins of other sites that its seeds have been redirected to, the latest last.
    other_origins: dict[str, None] = field(default_factory=dict)
    # Its `date_habits`, as JSON has them.
    date_orders: list[Order] = field(default_factory=list)
    date_stamps: list[str] = field(default_factory=list)
    date_languages: list[str] = field(default_factory=list)
    month_starts: list[str] = field(default_factory=list)
    # By their `sheet_key`, the one that was last needed last.
    sheets: dict[str, Sheet] = field(default_factory=dict)

    @property
    def sheet_rules(self) -> KnownSheets:
        return {key: sheet.rules for key, sheet in self.sheets.items()}

    @property
    def date_habits(self) -> DateHabits:
        stamps = map(datetime.fromisoformat, self.date_stamps)
        starts = tuple(map(date.fromisoformat, self.month_starts))
        return DateHabits(
            tuple(self.date_orders), tuple(stamps), tuple(self.date_languages), starts
        )

    def section(self, seed_id: str) -> Section:
        return self.sections.get(seed_id, Section())

    def date_habits_of(self, seed_id: str) -> DateHabits:
        """With the section's own order of days, or else that of those in its language."""
        own, habits = self.section(seed_id), self.date_habits
        if own.date_orders:
            return replace(habits, orders=tuple(own.date_orders))
        others = [it for it in self.sections.values() if it.date_orders]
        if not others or seed_id not in self.sections:
            return habits
        alike = (it for it in others if it.language == own.language)
        return replace(habits, orders=tuple(order for it in alike for order in it.date_orders))


_MEMORY = select(sites.c.memory).where(sites.c.id == bindparam("key"))


def load(connection: Connection, key: str) -> SiteMemory:
    kept = json.loads(connection.scalar(_MEMORY, {"key": key}) or "{}")
    memory = SiteMemory(
        **{each.name: kept[each.name] for each in fields(SiteMemory) if each.name in kept}
    )
    memory.samples = {key: Sample(*values) for key, values in memory.samples.items()}
    memory.doubts = {key: Doubt(*values) for key, values in memory.doubts.items()}
    memory.sections = {key: Section(*values) for key, values in memory.sections.items()}
    memory.sheets = {key: Sheet(*values) for key, values in memory.sheets.items()}
    return memory


def as_text(memory: SiteMemory) -> str:
    return json.dumps(vars(memory), separators=(",", ":"))


def save(connection: Connection, memories: Sequence[tuple[str, str]]) -> None:
    """Each is a site's key and its memory `as_text`."""
    rows = [{"id": key, "memory": text} for key, text in dict(memories).items()]
    upsert(connection, sites, rows, ["id"], ["memory"])
