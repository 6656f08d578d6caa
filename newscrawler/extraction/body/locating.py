"""Chooses the box that holds the story."""

from collections import defaultdict
from dataclasses import dataclass

from newscrawler.extraction.body.layout import Box, Layout, Line
from newscrawler.extraction.body.measures import PARAGRAPH, Totals, cards, prose

# How far the text in a box with this role is trusted to be the story.
_TRUST = {"caption": 0.3, "extra": 0.25, "hidden": 0.2, "overlay": 0.05, "comments": 0.03}
_TRUST_IN_CARDS = 0.12
# Parts of a text, which never hold a story by themselves.
_PARTS = frozenset({"p", "ul", "ol", "li", "dl", "dd", "blockquote", "tr", "tbody", "table"})
# Letters of other text after the headline at which a candidate has lost half its worth.
_HALVING_DISTANCE = 900
_FINALISTS = 20

Look = tuple[str, str, str]


@dataclass(slots=True)
class Place:
    """`core` has the longest run of the story's paragraphs; `root` has all of them."""

    core: Box
    root: Box
    # By line of the page: its running text, and whether it is set like the core's paragraphs.
    prose: list[float]
    native: list[bool]
    cards: set[Box]
    trust: float


def locate(layout: Layout, opening: str = "") -> Place | None:
    """`opening` is a few words that the page's metadata quotes from the story."""
    survey = _Survey(layout)
    core = survey.best_holder(opening)
    if core is None:
        return None
    native = survey.set_like(core)
    root = survey.widen(core, native)
    return Place(core, root, survey.prose, native, survey.cards, survey.trust[core])


class _Survey:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.prose = [prose(line) for line in layout.lines]
        self.cards = cards(layout, self.prose)
        self.trust: dict[Box | None, float] = {None: 1.0}
        holders: dict[Box | None, Box] = {}
        for box in layout.boxes:
            self.trust[box] = self.trust_in(box)
            is_part = box.role != "story" and (box.end - box.start < 2 or box.tag in _PARTS)
            holders[box] = holders.get(box.parent, box) if is_part else box
        self.weights = [self.prose[line.index] * self.trust[line.box] for line in layout.lines]
        self.weight = Totals(self.weights)
        # The lines of running text, by the nearest box that sets them among other lines.
        self.held: dict[Box, list[Line]] = defaultdict(list)
        for line in layout.lines:
            if self.weights[line.index]:
                self.held[holders[line.box]].append(line)

    def trust_in(self, box: Box) -> float:
        outer = self.trust[box.parent]
        if box in self.cards and not box.holds(self.layout.headline):
            return min(outer, _TRUST_IN_CARDS)
        if box.role == "story":
            return max(outer, 0.6) if outer >= _TRUST["hidden"] else outer
        if box.role not in _TRUST or box.tag == "body" or box.holds(self.layout.headline):
            return outer
        # A name such as "sidebar-layout" often repeats on nested wrappers: it counts once.
        return min(outer, _TRUST[box.role])

    def best_holder(self, opening: str) -> Box | None:
        own = {
            box: sum(self.weights[line.index] for line in lines) for box, lines in self.held.items()
        }
        alike: dict[int, float] = defaultdict(float)
        for box, weight in own.items():
            alike[box.path] += weight

        def score(box: Box) -> float:
            weight = own[box] + 0.5 * min(alike[box.path] - own[box], 2 * own[box])
            return weight * self.nearness(box)

        def full_score(box: Box) -> float:
            named = any(outer.role == "story" for outer in box.lineage())
            quoted = opening and any(opening in line.text for line in self.held[box])
            return score(box) * (2 if named else 1) * (1.5 if quoted else 1)

        return max(sorted(own, key=score, reverse=True)[:_FINALISTS], key=full_score, default=None)

    def nearness(self, box: Box) -> float:
        """A story starts soon after its headline."""
        headline = self.layout.headline
        if headline is None:
            return 1.0
        lines = self.held[box]
        if lines[-1].index < headline:
            return 0.1
        first = max(lines[0].index, headline)
        distance = self.weight.before[first] - self.weight.before[headline] + 8 * (first - headline)
        return 0.1 + 0.9 / (1 + (distance / _HALVING_DISTANCE) ** 2)

    def set_like(self, core: Box) -> list[bool]:
        """For each line, whether it is marked up like the core's own paragraphs."""
        held = self.held[core]
        total = sum(self.prose[line.index] for line in held)
        by_path: dict[int, float] = defaultdict(float)
        for line in held:
            by_path[line.box.path] += self.prose[line.index]
        most = max(by_path.values())
        paths = {path for path, amount in by_path.items() if amount >= min(0.2 * total, most)}
        looks = {_look(line.box) for line in held if line.box.path in paths} - {None}
        return [line.box.path in paths or _look(line.box) in looks for line in self.layout.lines]

    def widen(self, core: Box, native: list[bool]) -> Box:
        """Climb from the core for as long as that brings in more of the same story."""
        lines, headline = self.layout.lines, self.layout.headline
        start, end = self.bounds(core)
        root = inner = core
        total = sum(self.prose[line.index] for line in self.held[core])
        alike = other = clutter = 0.0
        named = False
        for box in core.lineage():
            before = lines[max(box.start, start) : inner.start]
            for line in before + lines[inner.end : min(box.end, end)]:
                amount = self.prose[line.index]
                if self.trust[line.box] < 0.5 * self.trust[core]:
                    continue
                if native[line.index]:
                    alike += amount
                elif amount > PARAGRAPH and not named and line.box.tag in ("p", core.tag, "li"):
                    other += amount if line.box.tag == "p" else amount / 2
                else:
                    clutter += line.size
            enough = 0.1 * total if box.role == "story" else 0.35 * total + clutter
            if (alike > PARAGRAPH and alike > 0.15 * clutter) or other > enough:
                root, total = box, total + alike + other
                alike = other = clutter = 0.0
            inner, named = box, named or box.role == "story"
            if box.holds(headline) and (box.tag == "article" or clutter > total):
                break
        return root

    def bounds(self, core: Box) -> tuple[int, int]:
        """The lines from this story's headline up to the next story's."""
        layout = self.layout
        start = layout.headline if layout.headline and layout.headline < core.end else 0
        shown = layout.lines[start].box if start else None
        later = (
            line.index
            for line in layout.lines[core.end :]
            if line.box.tag == "h1" or (shown and shown.is_heading and line.box.path == shown.path)
        )
        return start, next(later, len(layout.lines))


def _look(box: Box) -> Look | None:
    """What tells a paragraph of the story at whatever depth it stands."""
    if box.parent and box.parent.classes and (box.classes or box.parent.role == "story"):
        return box.tag, box.classes, box.parent.classes
    return None
