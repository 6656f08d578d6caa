"""The signs that one link leads to a story."""

from dataclasses import dataclass

from newscrawler.core.models import Link
from newscrawler.discovery.addresses import Address, UrlType
from newscrawler.discovery.outline import Outline
from newscrawler.discovery.pictures import thumbnails_of
from newscrawler.discovery.rows import Row, is_heading, is_in_prose
from newscrawler.discovery.times import times_of
from newscrawler.discovery.titles import title_of
from newscrawler.discovery.values import Clock, make_link
from newscrawler.discovery.wording import label_width

_SUMMARY_CHARACTERS = 50


@dataclass(slots=True, eq=False)
class Entry:
    """A link, with the signs that it leads to a story."""

    row: Row
    address: Address
    dated: bool
    summarised: bool
    pictured: bool
    in_heading: bool
    in_prose: bool

    @property
    def url_type(self) -> UrlType:
        return self.address.url_type

    @property
    def title(self) -> str:
        return self.row.title

    @property
    def fullness(self) -> float:
        """From 0 for a menu's word or two to 1 for a whole headline."""
        return min(1.0, max(0.0, (label_width(self.title) - 8) / 24))

    @property
    def merit(self) -> float:
        """Below 1 for a menu entry, 1.6 for a bare headline, nearly 4 for a full card."""
        merit = self.fullness + 0.6 * (self.url_type is UrlType.STORY) + 0.9 * self.dated
        merit += 0.5 * self.summarised + 0.3 * self.pictured + 0.4 * self.in_heading
        return (
            merit * (0.4 if self.in_prose else 1) * (0.6 if self.url_type is UrlType.INDEX else 1)
        )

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
    times = outline.times(box.first_text, box.end_text)
    if anchor.box.end_text - anchor.box.first_text == 1:  # a date in the headline is none
        times -= outline.times(anchor.box.first_text, anchor.box.end_text)
    if box is anchor.box or box.tag in ("dt", "h2", "h3", "h4"):
        times += sum(outline.times(index, index + 1) for index in (*row.before, *row.after))
    return Entry(
        row,
        anchor.address,
        dated=times > 0,
        summarised=outline.characters(box) - len(title) > _SUMMARY_CHARACTERS,
        pictured=box.pictures > 0,
        in_heading=in_heading,
        in_prose=not in_heading and title == anchor.text and is_in_prose(outline, anchor),
    )


def links_of(outline: Outline, entries: list[Entry], clock: Clock) -> list[Link]:
    rows = [entry.row for entry in entries]
    times = times_of(outline, rows, clock) if rows else []
    pictures = thumbnails_of([row.box.element for row in rows], outline.base)
    return [
        make_link(entry.address.url, entry.title, time, picture)
        for entry, time, picture in zip(entries, times, pictures, strict=True)
    ]
