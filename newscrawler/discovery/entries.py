"""The signs that one link leads to a story."""

from dataclasses import dataclass, field

from newscrawler.core.models import Link
from newscrawler.core.page_addresses import Address, UrlType
from newscrawler.discovery.outline import Outline
from newscrawler.discovery.pictures import thumbnails_of
from newscrawler.discovery.rows import Row, is_heading, is_in_prose
from newscrawler.discovery.times import times_of
from newscrawler.discovery.titles import title_of, whole_title
from newscrawler.discovery.values import Clock, make_link
from newscrawler.discovery.wording import ATTACHED_DAY, is_time, label_width

_SUMMARY_CHARACTERS = 50


@dataclass(slots=True, eq=False)
class Entry:
    """A link, with the signs that it leads to a story."""

    row: Row
    address: Address
    url_type: UrlType
    title: str
    # The `label_width` of the title.
    width: float
    dated: bool
    summarised: bool
    pictured: bool
    in_heading: bool
    in_prose: bool
    # From 0 for a menu's word or two to 1 for a whole headline.
    fullness: float = field(init=False)
    # Below 1 for a menu entry, 1.6 for a bare headline, nearly 4 for a full card.
    merit: float = field(init=False)

    def __post_init__(self) -> None:
        self.fullness = 1 if self.width > 32 else 0 if self.width < 8 else (self.width - 8) / 24
        merit = self.fullness + 0.6 * (self.url_type is UrlType.STORY) + 0.9 * self.dated
        merit += 0.5 * self.summarised + 0.3 * self.pictured + 0.4 * self.in_heading
        merit *= 0.4 if self.in_prose else 1
        self.merit = merit * (0.6 if self.url_type is UrlType.INDEX else 1)

    @property
    def folder(self) -> str:
        return self.address.key.partition("?")[0].rstrip("/").rpartition("/")[0]

    @property
    def has_own_title(self) -> bool:
        """Whether the title is in the link, and not just beside it."""
        return bool(self.title) and self.title[:8] in self.row.anchor.text

    @property
    def is_full_row(self) -> bool:
        """Whether it is set as a story is, however little its title and its address say."""
        is_set = self.dated or (self.in_heading and self.summarised)
        return is_set and self.has_own_title and self.url_type is not UrlType.INDEX

    @property
    def is_convincing(self) -> bool:
        """Whether it is a story on its own showing, with no pager or neighbours to vouch for it."""
        if self.in_prose or not self.title:
            return False
        if self.url_type is UrlType.STORY:
            return self.dated or self.fullness > 0.55 or (self.in_heading and self.summarised)
        if self.dated:
            return self.fullness > 0.3 or self.in_heading or self.row.box.links == 1
        return self.fullness > 0.8 and (self.in_heading or self.summarised or self.pictured)


def entry_of(outline: Outline, row: Row) -> Entry:
    anchor, box = row.anchor, row.box
    assert anchor.address
    title = row.title = title_of(outline, row)
    in_heading = is_heading(anchor.box)
    url_type = anchor.address.url_type
    return Entry(
        row,
        anchor.address,
        url_type,
        title,
        anchor.width if title == anchor.text else label_width(title),
        dated=_is_dated(outline, row) or (url_type is UrlType.STORY and is_time(title)),
        summarised=outline.characters(box) - len(title) > _SUMMARY_CHARACTERS,
        pictured=box.pictures > 0,
        in_heading=in_heading,
        in_prose=not in_heading and title == anchor.text and is_in_prose(outline, anchor),
    )


def _is_dated(outline: Outline, row: Row) -> bool:
    link, box = row.anchor.box, row.box
    if row.anchor.text[:1].isdigit() and ATTACHED_DAY.match(row.anchor.text):
        return True
    # A date in the headline is none.
    headline = link.first_text if link.end_text - link.first_text == 1 else None
    for index in range(box.first_text, box.end_text):
        if index != headline and outline.is_time(index):
            return True
    is_bare = box.tag in ("dt", "h2", "h3", "h4") or (
        (box.first_text, box.end_text) == (link.first_text, link.end_text)
    )
    return is_bare and any(map(outline.is_time, (*row.before, *row.after)))


def links_of(outline: Outline, entries: list[Entry], clock: Clock) -> list[Link]:
    rows = [entry.row for entry in entries]
    times = times_of(outline, rows, clock) if rows else []
    pictures = thumbnails_of([row.box.element for row in rows], outline.base)
    return [
        make_link(entry.address.url, whole_title(entry.row), time, picture)
        for entry, time, picture in zip(entries, times, pictures, strict=True)
    ]
