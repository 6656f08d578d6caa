"""Which of a page's blocks hold its stories."""

from collections.abc import Callable, Iterable
from functools import cache
from statistics import fmean

from newscrawler.core.page_addresses import Shape, UrlType
from newscrawler.core.urls import is_route
from newscrawler.discovery.blocks import Block, block_of
from newscrawler.discovery.companions import companions, is_of_section, side_by_side, without_strays
from newscrawler.discovery.entries import Entry
from newscrawler.discovery.front import front_stories
from newscrawler.discovery.outline import Anchor, Box, Outline, common_box
from newscrawler.discovery.pager import Pager
from newscrawler.discovery.regions import OFF_STAGE, Region
from newscrawler.discovery.wording import HEADLINE_WIDTH

_WEIGHTS = {
    Region.NAVIGATION: 0.1,
    Region.ASIDE: 0.15,
    Region.DOUBTFUL: 0.6,
    Region.HIDDEN: 0.5,
    Region.MAIN: 1.3,
}
# Past this many rows, length says no more about which list is the main one.
_FULL_LIST = 20
_TITLE_WEIGHT = 2
_RIVAL_SHARE = 0.6
_FULL_CARDS = 3
# The most that a sidebar of full cards can score.
_BEYOND_ANY_SIDEBAR = 8
# Without a pager, a page on which this many other blocks hold stories is a front page.
_FRONT_BLOCKS = 2


def choose(
    outline: Outline, slots: list[list[Anchor]], pagers: list[Pager], left: dict[Anchor, str]
) -> list[Block]:
    """The blocks to keep, the main one first, each cut down to its stories."""

    def blocks_in(some: Iterable[list[Anchor]]) -> list[Block]:
        return [block for slot in some if (block := block_of(outline, slot, left))]

    # Menus and sidebars hold most links, and are read only where they may matter.
    on_stage = {it[0].box.kind for it in slots if not it[0].box.region & OFF_STAGE}
    blocks = blocks_in(it for it in slots if it[0].box.kind in on_stage)
    rest = [it for it in slots if it[0].box.kind not in on_stage and not _is_menu(it)]
    # Links into this very page are tabs or a table of contents, unless dated and all there is.
    inward = [it for it in blocks if _leads_inward(outline, it)]
    blocks = [it for it in blocks if it not in inward]
    beside = cache(lambda: [it for it in blocks_in(rest) if not _leads_inward(outline, it)])
    dated = [it for it in inward if all(entry.dated for entry in it.entries)]
    return _choose(outline, blocks, beside, pagers) or _choose(outline, dated, list, pagers)


def _is_menu(slot: list[Anchor]) -> bool:
    is_worded = any(anchor.width >= HEADLINE_WIDTH for anchor in slot)
    return bool(slot[0].box.region & Region.NAVIGATION) and not is_worded


def _leads_inward(outline: Outline, block: Block) -> bool:
    page, _, fragment = block.entries[0].address.key.partition("#")
    return page == outline.address.key and not is_route(fragment)


def _choose(
    outline: Outline, blocks: list[Block], beside: Callable[[], list[Block]], pagers: list[Pager]
) -> list[Block]:
    paged = _paged_blocks(blocks, pagers)
    titled = _titled_blocks(outline, blocks)

    def scored(some: list[Block]) -> dict[Block, float]:
        return {
            block: _score(outline, block) * paged.get(block, 1) * titled.get(block, 1)
            for block in some
            if _is_list(outline, block, block in paged)
        }

    scores = scored(blocks)
    is_home = outline.address.is_home
    if is_home or max(scores.values(), default=0) < _BEYOND_ANY_SIDEBAR:
        scores |= scored(beside())
        blocks = blocks + beside()
    main = max(scores, key=scores.__getitem__, default=None)
    has_pages = main in paged and any(pager.verdict.leads_somewhere for pager in pagers)
    is_front = bool(main and (is_home or not has_pages) and _is_front(main, list(scores)))
    stories = None
    if is_front or (is_home and not has_pages):
        wanted = blocks if is_home else _of_section(outline, [*blocks, *beside()])
        if stories := front_stories(outline, wanted):
            stories.sort(key=lambda it: (it.region & OFF_STAGE, -len(it.entries)))
            # A section's own list is taken whole, wherever its rows lead.
            if not main or main.region & OFF_STAGE or (is_home and not has_pages):
                return stories
    if not main or not _can_be_main(outline, main):
        return []
    kept = _Kept(main)
    for block in stories or ():
        kept.add(block, block.entries, nested=True)
    if stories and is_home:
        return kept.blocks
    others = sorted((it for it in blocks if it is not main), key=lambda it: -it.merit)
    for block in () if stories else others:
        # With no pages to turn, a list too many costs little, and the wrong one costs all.
        is_rival = not has_pages and scores.get(block, 0) > _RIVAL_SHARE * scores[main]
        is_aside = block.region & OFF_STAGE or (has_pages and side_by_side(main.box, block.box))
        if (is_home and not has_pages) or (not is_aside and (is_front or is_rival)):
            kept.add(block, _stories_in(outline, block, main.shapes), nested=is_home or is_front)
    end = max(map(_place, _own(pagers))) if main in paged else None
    _add_companions(outline, kept, main, others, end)
    return kept.blocks


def _add_companions(
    outline: Outline, kept: "_Kept", main: Block, others: list[Block], end: int | None
) -> None:
    for block in filter(kept.lacks, others):
        # A card may have a list of further stories under its headline.
        is_under_cards = main.entries[0].in_heading and block.entries[0].row.box.tag == "li"
        kept.add(block, companions(outline, main, block, end), nested=is_under_cards)
    # Lead stories may outscore the list itself, whose companions are then others.
    longest = max(kept.blocks[1:], key=lambda it: len(it.entries), default=None)
    if longest and len(longest.entries) >= len(main.entries):
        for block in filter(kept.lacks, others):
            kept.add(block, companions(outline, longest, block, end))


def _of_section(outline: Outline, blocks: list[Block]) -> list[Block]:
    """A section's sidebars hold the whole site's stories, unless their addresses say otherwise."""
    blocks = list(dict.fromkeys(blocks))
    return [it for it in blocks if not it.region & OFF_STAGE or is_of_section(outline, it)]


def _nearest(blocks: list[Block], landmark: Box) -> list[Block]:
    """The likely blocks that share the smallest possible box with the landmark."""
    depths = {
        block: common_box(block.box, landmark).depth
        for block in blocks
        if not block.region & OFF_STAGE
        if block.merit >= 1 or _has_story_urls(block) or _are_cards(block.entries)
    }
    innermost = max(depths.values(), default=0)
    return [block for block, depth in depths.items() if depth == innermost]


def _has_story_urls(block: Block) -> bool:
    """All that speaks for a list of bare pictures, or of very short titles."""
    return len(block.entries) > 2 and all(it.url_type is UrlType.STORY for it in block.entries)


def _own(pagers: list[Pager]) -> list[Pager]:
    return [it for it in pagers if it.verdict.is_own] or pagers


def _place(pager: Pager) -> int:
    return pager.anchors[-1].index if pager.anchors else pager.box.first_anchor


def _paged_blocks(blocks: list[Block], pagers: list[Pager]) -> dict[Block, float]:
    paged: dict[Block, float] = {}
    for pager in _own(pagers):
        near = _nearest(blocks, pager.box)
        # A pager follows its list. Only with nothing before it does it lead one.
        before = [it for it in near if it.entries[0].row.anchor.index < _place(pager)]
        weight = 10 if pager.verdict.is_own else 4 if pager.verdict.leads_somewhere else 2
        paged |= dict.fromkeys(before or near, weight)
    return paged


def _titled_blocks(outline: Outline, blocks: list[Block]) -> dict[Block, float]:
    title = outline.title_box
    near = _nearest(blocks, title) if title else []
    return {it: _TITLE_WEIGHT for it in near if title and it.box.end_anchor > title.first_anchor}


def _is_list(outline: Outline, block: Block, paged: bool) -> bool:
    entries = block.entries
    outside = sum(entry.address.site != outline.address.site for entry in entries)
    convincing = sum(entry.is_convincing for entry in entries)
    if paged:
        least = 1.2 if len(entries) < 5 else 1
        is_strong = 2 * convincing >= len(entries) or block.merit >= least
        return is_strong or _has_story_urls(block) or _are_cards(entries)
    if len(entries) < 3:
        # The last rows that a button loads are all there is.
        is_all = len({it.address.key for it in outline.anchors[:9] if it.address}) == len(entries)
        is_set_apart = all(_stands_out(it) or (is_all and it.in_heading) for it in entries)
        return not outside and convincing == len(entries) and is_set_apart
    if 2 * outside > len(entries):
        # Partners and friendly sites, unless they are dated, full cards or press cuttings.
        return (block.merit >= 2.3 or _has_story_urls(block)) and 2 * convincing > len(entries)
    if 2 * convincing >= len(entries):
        return True
    # Short titles under the section's address, each over a summary or at a story's address.
    is_set = all(it.in_heading and it.summarised for it in entries)
    is_set = is_set or (_has_story_urls(block) and not block.region & OFF_STAGE)
    if is_set and is_of_section(outline, block):
        return True
    # Bare links, of which only the length of the texts says that they are no menu.
    long_enough = fmean(entry.fullness for entry in entries) > 0.85
    return len(entries) >= 5 and long_enough and block.merit > 0.8 and not block.region & OFF_STAGE


def _are_cards(entries: list[Entry]) -> bool:
    """Short titles with no dates, each a heading or over a summary, that lead into one folder."""
    if len(entries) < 3 or len({it.folder for it in entries}) > 1:
        return False
    are_set = all((it.in_heading or it.summarised) and not it.in_prose for it in entries)
    return are_set and fmean(it.fullness for it in entries) > 0.3


def _stands_out(entry: Entry) -> bool:
    """One or two links make a list only if they are set as stories, or are rows of a list."""
    is_row = entry.row.box.tag in ("li", "tr", "article")
    if entry.url_type is UrlType.STORY:
        return (
            is_row
            or (entry.in_heading and entry.summarised)
            or (entry.dated and entry.row.box.links < 3)
        )
    return entry.dated and (is_row or entry.in_heading)


def _score(outline: Outline, block: Block) -> float:
    entries = block.entries
    score: float = block.merit**1.5 * min(len(entries), _FULL_LIST) ** 0.6
    for region, weight in _WEIGHTS.items():
        score *= weight if block.region & region else 1
    folder = outline.address.path.rpartition("/")[0] + "/"
    if folder != "/":
        score *= 1 + 0.5 * sum(it.address.path.startswith(folder) for it in entries) / len(entries)
    return score


def _can_be_main(outline: Outline, block: Block) -> bool:
    if not block.region & OFF_STAGE:
        return True
    # A list that is most of the page is its main one, whatever its box is called.
    share = outline.characters(block.box) / max(1, outline.characters(outline.boxes[0]))
    fills_page = share > 0.5 and (not outline.title_box or block.merit >= _FULL_CARDS)
    is_prominent = fills_page or (outline.address.is_home and not block.region & Region.NAVIGATION)
    return is_prominent and len(block.entries) >= 5 and block.merit >= 2.2


def _is_front(main: Block, lists: list[Block]) -> bool:
    rows = [entry.row.box for entry in main.entries]
    covered = {index for row in rows for index in range(row.first_anchor, row.end_anchor)}
    seen = {entry.address.key for entry in main.entries}
    others = 0
    for block in (it for it in lists if not it.region & OFF_STAGE):
        keys = {it.address.key for it in block.entries if it.row.anchor.index not in covered}
        # Two that take turns down the page are many blocks of two designs.
        others += 0 if keys <= seen else 2 if block.box is main.box else 1
        seen |= keys
    return others >= _FRONT_BLOCKS and len(seen) > 1.5 * len(main.entries)


def _stories_in(outline: Outline, block: Block, shapes: set[Shape]) -> list[Entry]:
    if block.region & Region.NAVIGATION:  # a ticker in the header, but no menu or small print
        return [
            entry
            for entry in block.entries
            if entry.url_type is UrlType.STORY
            and entry.fullness == 1
            and entry.address.shape in shapes
            if entry.dated or not entry.row.box.element.closest("footer")
        ]
    if len(block.entries) > 2 and _is_list(outline, block, paged=False):
        return without_strays(block.entries)
    return [
        entry
        for entry in block.entries
        if entry.is_convincing
        and entry.address.site == outline.address.site
        and (entry.url_type is UrlType.STORY or entry.address.shape in shapes)
    ]


class _Kept:
    """The blocks taken so far. A link inside a row that is taken is no story of its own."""

    def __init__(self, main: Block) -> None:
        self.blocks: list[Block] = []
        self._keys: set[str] = set()
        self._covered: set[int] = set()
        self.add(main, without_strays(main.entries))

    def lacks(self, block: Block) -> bool:
        return any(entry.address.key not in self._keys for entry in block.entries)

    def add(self, block: Block, entries: list[Entry], nested: bool = False) -> None:
        """With `nested`, a story may have further stories under it, as on a front page."""
        new = [
            entry
            for entry in entries
            if entry.address.key not in self._keys
            if entry.row.anchor.index not in self._covered
            or (
                nested
                and entry.url_type is UrlType.STORY
                and entry.fullness > 0.7
                and not entry.in_prose
            )
        ]
        for entry in new:
            self._keys.add(entry.address.key)
            self._covered.update(range(entry.row.box.first_anchor, entry.row.box.end_anchor))
        if new:
            self.blocks.append(Block(new, block.box, block.kind, block.region))
