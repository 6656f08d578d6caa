"""Which of a page's blocks hold its stories."""

import re
from collections import Counter
from dataclasses import dataclass

from newscrawler.discovery.addresses import Look, shape_of
from newscrawler.discovery.blocks import Block, Entry
from newscrawler.discovery.outline import Box, Outline, common_box
from newscrawler.discovery.regions import Region

_WEIGHTS = {
    Region.FRAME: 0.1,
    Region.ASIDE: 0.15,
    Region.DOUBTFUL: 0.6,
    Region.HIDDEN: 0.5,
    Region.MAIN: 1.3,
}
_OFF_STAGE = Region.FRAME | Region.ASIDE
# Past this many rows, length says no more about which list is the main one.
_FULL_LIST = 20
_PAGER_WEIGHT = 4
_COLUMN = re.compile(
    r"left|right|(?<![a-z])(?:f?[lr]|lt|rt|side)(?![a-z])"
    r"|(?<![a-z])(?:col|span|grid|large|medium)[a-z_-]{0,4}[2-9](?!\d)"
)
# Without a pager, a page on which this many other blocks hold stories is a front page.
_FRONT_BLOCKS = 3


@dataclass(slots=True)
class Choice:
    """The blocks that are kept, the main one first, each with the entries that are stories."""

    blocks: list[Block]
    is_paged: bool


def choose(outline: Outline, blocks: list[Block], pagers: list[Box]) -> Choice:
    paged = _paged_blocks(blocks, pagers)
    lists = [block for block in blocks if _is_list(outline, block, block in paged)]
    if not lists:
        return Choice([], False)
    main = max(lists, key=lambda block: _score(outline, block, block in paged))
    is_home = outline.address.is_home and main not in paged
    if main.region & _OFF_STAGE and not is_home and not _fills_page(outline, main):
        return Choice([], False)
    kept = _Kept(main)
    others = sorted((it for it in blocks if it is not main), key=lambda it: -it.merit)
    is_front = main not in paged and _is_front(main, lists)
    shapes = {shape_of(entry.address) for entry in main.entries}
    for block in others:
        if is_home or is_front:
            kept.add(block, _front_stories(outline, block, shapes, is_home))
        if not (is_home and block.region & _OFF_STAGE):
            kept.add(block, _companions(main, block, shapes))
    return Choice(kept.blocks, main in paged)


def _paged_blocks(blocks: list[Block], pagers: list[Box]) -> set[Block]:
    """The blocks that share the smallest possible box with a pager."""
    candidates = [it for it in blocks if it.merit >= 1 and not it.region & _OFF_STAGE]
    paged: set[Block] = set()
    for pager in pagers:
        depths = {block: common_box(block.box, pager).depth for block in candidates}
        # A pager follows its list. Only with nothing before it does it lead one.
        innermost = max(depths.values(), default=0)
        near = [block for block, depth in depths.items() if depth == innermost]
        before = [it for it in near if it.entries[0].row.anchor.index < pager.first_anchor]
        if before:
            last = max(before, key=lambda block: block.entries[-1].row.anchor.index)
            paged.update(it for it in before if it.box.end_anchor > last.box.first_anchor)
        else:
            paged.update(near)
    return paged


def _is_list(outline: Outline, block: Block, paged: bool) -> bool:
    entries = block.entries
    outside = sum(entry.address.site != outline.address.site for entry in entries)
    convincing = sum(entry.is_convincing for entry in entries)
    if 2 * outside > len(entries) and not paged:
        # Partners and friendly sites, unless the rows are dated or full cards.
        return block.merit >= 2.4 and 2 * convincing > len(entries)
    if len(entries) < 3 and not paged:
        return convincing == len(entries) and all(_stands_out(entry) for entry in entries)
    if len(entries) >= 5 and block.merit >= 0.95 and not block.region & _OFF_STAGE:
        return paged or 2 * convincing >= len(entries) or all(it.fullness > 0.6 for it in entries)
    return 2 * convincing >= len(entries) or (paged and block.merit >= 1.2)


def _stands_out(entry: Entry) -> bool:
    """One or two links make a list only if they are set as stories, or are rows of a list."""
    is_row = entry.row.box.tag in ("li", "tr", "article") and entry.look is Look.STORY
    return entry.dated or (entry.in_heading and entry.summarised) or is_row


def _score(outline: Outline, block: Block, paged: bool) -> float:
    entries = block.entries
    score: float = block.merit**1.5 * min(len(entries), _FULL_LIST) ** 0.6
    for region, weight in _WEIGHTS.items():
        score *= weight if block.region & region else 1
    folder = outline.address.path.rpartition("/")[0] + "/"
    if folder != "/":
        score *= 1 + 0.5 * sum(it.address.path.startswith(folder) for it in entries) / len(entries)
    return score * (_PAGER_WEIGHT if paged else 1)


def _fills_page(outline: Outline, block: Block) -> bool:
    """A list that is most of the page is its main one, whatever its box is called."""
    share = outline.characters(block.box) / max(1, outline.characters(outline.boxes[0]))
    return share > 0.5 and len(block.entries) >= 5 and block.merit >= 2.2


def _is_front(main: Block, lists: list[Block]) -> bool:
    on_stage = [it for it in lists if not it.region & _OFF_STAGE and not _overlap(it.box, main.box)]
    keys = {entry.address.key for block in on_stage for entry in block.entries}
    return len({it.box for it in on_stage}) >= _FRONT_BLOCKS and len(keys) > len(main.entries) / 2


def _overlap(one: Box, other: Box) -> bool:
    return one.first_anchor < other.end_anchor and other.first_anchor < one.end_anchor


def _front_stories(
    outline: Outline, block: Block, shapes: set[tuple[object, ...]], is_home: bool
) -> list[Entry]:
    if block.region & _OFF_STAGE and not is_home:
        return []
    if block.region & Region.FRAME:  # a ticker in the header, but no menu
        return [
            entry
            for entry in block.entries
            if entry.look is Look.STORY
            and entry.fullness == 1
            and shape_of(entry.address) in shapes
        ]
    if len(block.entries) > 2 and _is_list(outline, block, paged=False):
        return _without_strays(block.entries)
    return [
        entry
        for entry in block.entries
        if entry.is_convincing
        and entry.address.site == outline.address.site
        and (entry.look is Look.STORY or entry.dated or shape_of(entry.address) in shapes)
    ]


def _companions(main: Block, block: Block, shapes: set[tuple[object, ...]]) -> list[Entry]:
    """The block's stories that belong to the main list, though they are set differently."""
    around = common_box(main.box, block.box)
    if block.region & ~main.region & _OFF_STAGE:
        # A row may bear a class such as "popular".
        is_row = block.kind == main.kind and len(block.entries) < 3 and around is main.box
        return block.entries if is_row else []
    alike = [it for it in block.entries if shape_of(it.address) in shapes and not it.in_prose]
    if around is main.box and len(main.entries) > 1:
        return [
            entry
            for entry in block.entries
            if (entry.is_convincing and (entry in alike or entry.dated))
            or (entry in alike and entry.merit > 0.8 * main.merit)
        ]
    if block.region & Region.HIDDEN or _side_by_side(main.box, block.box, around):
        return []
    # Lead stories above the list, or more of the list after a break.
    leads = block.box.first_anchor < main.box.first_anchor
    distance = main.box.depth - around.depth
    if leads and distance <= 5:
        return [
            it
            for it in alike
            if it.is_convincing
            and it.merit >= min(2.0, main.merit * 0.9)
            and (it.pictured or it.in_heading or distance <= 1)
        ]
    if distance <= 2 and not block.region & ~main.region & Region.DOUBTFUL:
        return [it for it in alike if it.is_convincing and it.merit >= 0.85 * main.merit]
    return []


def _side_by_side(one: Box, other: Box, around: Box) -> bool:
    """Whether the two are in different columns."""
    for box in (one, other):
        for above in box.upwards():
            if above.parent is around and (above.tag == "td" or _COLUMN.search(above.names)):
                return True
    return False


def _without_strays(entries: list[Entry]) -> list[Entry]:
    """Without the "more" or section link that is set like the stories around it."""
    shapes = Counter(shape_of(entry.address) for entry in entries)
    usual = max(shapes.values())
    stories = sum(entry.look is Look.STORY for entry in entries)
    return [
        entry
        for entry in entries
        if entry.is_convincing
        or (entry.look is Look.STORY and entry.title)
        or (2 * shapes[shape_of(entry.address)] > usual and (entry.title or entry.pictured))
        or (entry.fullness > 0.8 and 2 * stories < len(entries))
    ]


class _Kept:
    """The blocks taken so far. A link inside a row that is taken is no story of its own."""

    def __init__(self, main: Block) -> None:
        self.blocks: list[Block] = []
        self._keys: set[str] = set()
        self._covered: set[int] = set()
        self.add(main, _without_strays(main.entries))

    def add(self, block: Block, entries: list[Entry]) -> None:
        new = [
            entry
            for entry in entries
            if entry.address.key not in self._keys and entry.row.anchor.index not in self._covered
        ]
        for entry in new:
            self._keys.add(entry.address.key)
            self._covered.update(range(entry.row.box.first_anchor, entry.row.box.end_anchor))
        if new:
            self.blocks.append(Block(new, block.box, block.kind, block.region))
