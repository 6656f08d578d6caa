"""The stories over, among and under a section's main list."""

import re
from collections import Counter

from newscrawler.core.page_addresses import UrlType
from newscrawler.core.paging.numbering import list_stem
from newscrawler.discovery.blocks import Block
from newscrawler.discovery.entries import Entry
from newscrawler.discovery.front import ONE_OF_MANY, PLATFORMS, is_headline, is_no_story
from newscrawler.discovery.outline import Box, Outline, common_box
from newscrawler.discovery.regions import OFF_STAGE, Region

_COLUMN = re.compile(
    r"(?<!text-)(?:left|right)|(?<![a-z])(?:f?[lr]|lt|rt|side)(?![a-z])"
    # "grid-cols-3" has columns, and is none.
    r"|(?<![a-z])(?<!grid-)(?:col|span|grid|large|medium)[a-z_-]{0,4}[2-9](?!\d)"
)
_FULL_WIDTH = re.compile(r"(?:col|span|grid|large|medium)[a-z_-]{0,4}12|full-?width")
# How many boxes may wrap a list without wrapping its lead stories.
_FARTHEST_LEAD = 9
# Above the merit of a bare headline.
_BARE = 1.7


def companions(outline: Outline, main: Block, block: Block, end: int | None) -> list[Entry]:
    """The block's stories that belong to the main list, though they are set differently.

    They stand over it, in it or under it, as far as the link at `end` where a pager closes it.
    """
    around = common_box(main.box, block.box)
    if block.region & ~main.region & OFF_STAGE:
        # A row may bear a class such as "popular".
        is_row = block.kind == main.kind and len(block.entries) < 3 and around is main.box
        return block.entries if is_row else []
    entries = [it for it in block.entries if not it.in_prose]
    if not is_no_story(main.entries[0].address):
        entries = [it for it in entries if not is_no_story(it.address)]
    distance, start = main.box.depth - around.depth, block.entries[0].row.anchor.index
    if around is main.box and len(main.entries) > 1:
        dated = [it for it in entries if it.is_convincing and it.dated]
        strong = [
            it
            for it in entries
            if it.address.shape in main.shapes
            if it.merit > 0.8 * main.merit or (it.url_type is UrlType.STORY and it.has_own_title)
        ]
        return list(dict.fromkeys(dated + strong + _like_stories(outline, entries, main)))
    if side_by_side(main.box, block.box):
        # With no pages to turn, the columns are a front's boxes.
        is_box = end is None and distance <= 3 and not block.region & ~main.region
        belongs = is_box or (end is not None and start < end and _are_twins(main, block))
    elif block.region & ~main.region & Region.HIDDEN:  # another tab
        belongs = distance <= 3 and (end is None or start < end)
    elif start < main.box.first_anchor:  # lead stories
        belongs = distance <= _FARTHEST_LEAD
    elif end is None or end <= main.entries[0].row.anchor.index:  # a pager may lead its list
        # The list that was taken for the main one may be the lead of a longer one.
        reach = _FARTHEST_LEAD if len(entries) > len(main.entries) else 2
        belongs = distance <= reach and not block.region & ~main.region & Region.DOUBTFUL
    else:
        belongs = start < end
    return _like_stories(outline, entries, main) if belongs or is_of_section(outline, block) else []


def is_of_section(outline: Outline, block: Block) -> bool:
    """Whether most of its stories have their addresses under the section's."""
    folder = list_stem(outline.address) + "/"
    under = sum(entry.address.path.startswith(folder) for entry in block.entries)
    return folder != "/" and 2 * under > len(block.entries)


def _like_stories(outline: Outline, entries: list[Entry], main: Block) -> list[Entry]:
    """Where most of a block's rows are plainly stories, so are those with less to show."""

    folders = {it.folder for it in main.entries[:20]}

    def is_story(entry: Entry) -> bool:
        address = entry.address
        if address.shape in main.shapes:
            is_worded = entry.fullness > 0.8 and entry.folder in folders
            is_card = entry.in_heading and entry.summarised and entry.pictured
            return (
                entry.is_convincing
                or (is_worded and len(entries) > 2)
                or (is_card and entry.fullness > 0.3)
            )
        is_own = address.site == outline.address.site or address.host in PLATFORMS
        is_sure = entry.url_type is UrlType.STORY and entry.is_convincing and is_headline(entry)
        return is_own and is_sure and ONE_OF_MANY.search(address.path[:300]) is not None

    stories = list(filter(is_story, entries))
    if 2 * len(stories) < len(entries):  # a menu has some long labels too
        return [it for it in stories if it.address.shape in main.shapes or it.merit > _BARE]
    if len(stories) < 2:
        return stories
    sure, host = set(stories), outline.address.host
    return [it for it in without_strays(entries) if it in sure or it.address.host == host]


def _are_twins(one: Block, other: Block) -> bool:
    """Whether they could be one list, set in two columns."""
    first, second = one.entries[0].row, other.entries[0].row
    return (
        (first.anchor.box.depth, first.box.tag) == (second.anchor.box.depth, second.box.tag)
        and abs(len(one.entries) - len(other.entries)) < 2
        and abs(one.merit - other.merit) < 0.4
    )


def side_by_side(one: Box, other: Box) -> bool:
    """Whether the two are in different columns."""
    around = common_box(one, other)
    if around in (one, other):
        return False
    sides = [it for box in (one, other) for it in box.upwards() if it.parent is around]
    if any(_FULL_WIDTH.search(it.names) and not _COLUMN.search(it.names) for it in sides):
        return False
    return any(it.tag == "td" or _COLUMN.search(it.names) for it in sides)


def without_strays(entries: list[Entry]) -> list[Entry]:
    """Without the "more" or section link that is set like the stories around it."""
    shapes = Counter(entry.address.shape for entry in entries)
    usual = max(shapes.values())
    stories = sum(entry.url_type is UrlType.STORY for entry in entries)
    folders = Counter(it.folder for it in entries)
    return [
        entry
        for entry in entries
        if entry.is_convincing
        or (entry.is_full_row and 2 * folders[entry.folder] > len(entries))
        or (entry.url_type is UrlType.STORY and entry.title)
        or (2 * shapes[entry.address.shape] > usual and (entry.title or entry.pictured))
        or (entry.fullness > 0.8 and 2 * stories < len(entries))
    ]
