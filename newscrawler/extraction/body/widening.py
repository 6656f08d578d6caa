"""From the story's longest run of paragraphs to the whole of it."""

from collections import defaultdict
from itertools import islice, takewhile

from newscrawler.core.wordlists import words
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.measures import PARAGRAPH
from newscrawler.extraction.body.roles import Role
from newscrawler.extraction.body.scoring import (
    TRUST,
    TRUST_IN_CARDS,
    LineScores,
)

_Look = tuple[str, str, str]
_AMONG_TEXT = words("h2 h3 blockquote")


def set_like(scores: LineScores, core: Box) -> list[bool]:
    """For each line of the page, whether it is marked up like the core's own paragraphs."""
    held = scores.held[core]
    by_path: dict[int, float] = defaultdict(float)
    for line in held:
        by_path[line.box.path] += scores.prose[line.index]
    least = 0.2 * sum(by_path.values())
    # Where no way prevails, each paragraph has a wrapper with a name of its own.
    paths = {path for path, amount in by_path.items() if amount >= least} or set(by_path)
    own = {line.box.path: line.box for line in held if line.box.path in paths}.values()
    looks = {_look(line.box) for line in held if line.box.path in paths} - {None}
    # Some of the paragraphs may have a wrapper more than the others.
    around = takewhile(lambda box: not box.holds(scores.layout.headline), core.lineage())
    holders = [box.classes for box in islice(around, 3) if box.classes]
    looks |= {("p", box.classes, holder) for box in own if box.tag == "p" for holder in holders}
    names = {look[1] for look in looks if look}  # rules out most lines at less cost
    boxes = [line.box for line in scores.layout.lines]
    return [x.path in paths or (x.classes in names and _look(x) in looks) for x in boxes]


def widen(scores: LineScores, core: Box, native: list[bool], limit: int) -> Box:
    """Climb from the core for as long as that brings in more of the same story."""
    lines, headline = scores.layout.lines, scores.layout.headline
    start, end = _bounds(scores.layout, core)
    end = min(end, limit)
    root = inner = core
    total = sum(scores.prose[line.index] for line in scores.held[core])
    alike = other = clutter = 0.0
    named: Box | None = None
    # How the paragraphs of another make are set. Once they are taken in, so is their like.
    met: set[_Look | None] = set()
    taken: set[_Look | None] = set()
    run = _run_through(scores, core, native)
    for box in core.lineage():
        # Past a box that is named as the story, or that has the headline, only likeness counts.
        closed = named is not None or inner.holds(headline)
        for line in (
            lines[max(box.start, start) : inner.start] + lines[inner.end : min(box.end, end)]
        ):
            trust, amount = scores.trust[line.box], scores.prose[line.index]
            is_slide = native[line.index] and trust in (TRUST["hidden"], TRUST["caption"])
            runs_on = line.index in run and not (closed or box.holds(headline))
            is_alike = native[line.index] or runs_on or _named_alike(line.box, named)
            if trust < 0.5 * scores.trust[core] and not is_slide:
                clutter += line.size if trust == TRUST_IN_CARDS and closed else 0
            elif is_alike or _look(line.box) in taken:
                alike += amount
            elif not closed and _may_go_on(scores, line, core):
                other += amount if line.box.tag == "p" else amount / 2
                met.add(_look(line.box))
            else:
                clutter += line.size
        if (alike > PARAGRAPH and alike > 0.15 * clutter) or other > _enough(
            box, headline, total, clutter
        ):
            root, total = box, total + alike + other
            alike = other = clutter = 0.0
            taken = met - {None}
        inner, named = box, named or (box if box.role == "story" else None)
        if box.holds(headline) and (box.tag == "article" or clutter > total):
            break
    return root


def _run_through(scores: LineScores, core: Box, native: list[bool]) -> range:
    """The core with the paragraphs that a reader meets right before and after it."""
    makes = {(x.box.tag, x.box.classes) for x in scores.held[core] if native[x.index]}

    def reach(lines: list[Line], edge: int) -> int:
        scraps = 0
        for line in lines:
            if scores.trust[line.box] < 0.5 * scores.trust[core] or line.box.tag in _AMONG_TEXT:
                continue
            if (line.box.tag, line.box.classes) not in makes or line.link_share > 0.5:
                break
            if scores.prose[line.index] > PARAGRAPH:
                edge, scraps = line.index, 0
            elif (scraps := scraps + 1) > 1:
                break
        return edge

    lines = scores.layout.lines
    first = reach(lines[: core.start][::-1], core.start)
    return range(first, reach(lines[core.end :], core.end - 1) + 1)


def _enough(box: Box, headline: int | None, total: float, clutter: float) -> float:
    """How much text of another make justifies a climb: less in a box that is for text alone."""
    if box.role == "story":
        return 0.1 * total
    return (0.35 if headline is None or box.holds(headline) else 0.12) * total + clutter


def _may_go_on(scores: LineScores, line: Line, core: Box) -> bool:
    """Whether a line that is set unlike the core's could still be a paragraph of the story."""
    if scores.prose[line.index] <= PARAGRAPH / 2 or line.box.tag not in ("p", "li", core.tag):
        return False
    if line.index < core.end:
        return True
    # A comment or a biography follows a name; a paragraph follows another, or a subheading.
    above = scores.layout.lines[line.index - 1]
    if above.box.is_heading:
        return not above.link_share or above.box.tag in ("h2", "h3")
    return scores.prose[above.index] > PARAGRAPH / 4 or scores.trust[above.box] == TRUST["extra"]


def _named_alike(box: Box, named: Box | None) -> bool:
    """Whether a line's box is named as the story's, or as more of it: "story-text-more"."""
    if named is None:
        return _within(box, "story")
    if box.tag != "p":
        return False
    for holder in islice(box.lineage(), 1, 4):
        if holder.path == named.path and holder.role == "story":
            return True
        if holder.parent is named.parent:
            is_more = bool(named.classes) and holder.classes.startswith(named.classes)
            return holder.role == "story" or is_more
    return False


def _bounds(layout: Layout, core: Box) -> tuple[int, int]:
    """The lines from this story's headline up to the next story's."""
    start, shown = 0, None
    if layout.headline is not None and layout.headline < core.end:
        start, shown = layout.headline, layout.lines[layout.headline].box
    article = _article_around(core)

    def is_headline(box: Box) -> bool:
        twin = shown and box.path == shown.path and box.parent is not shown.parent
        return (box.tag == "h1" or bool(twin)) and not (article and _article_around(box) is article)

    later = (x.index for x in layout.lines[core.end :] if x.box.is_heading and is_headline(x.box))
    return start, next(later, len(layout.lines))


def _article_around(box: Box) -> Box | None:
    return next((outer for outer in box.lineage() if outer.tag == "article"), None)


def _within(box: Box, role: Role) -> bool:
    return box.role == role or (box.parent is not None and box.parent.role == role)


def _look(box: Box) -> _Look | None:
    """What tells a paragraph of the story at whatever depth it stands."""
    holder = box.parent
    if holder and holder.classes and (box.classes or box.tag == "p" or holder.role == "story"):
        return box.tag, box.classes, holder.classes
    return None
