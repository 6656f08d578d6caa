"""Chooses the box that holds the story."""

from collections import defaultdict
from dataclasses import dataclass

from newscrawler.extraction.body.layout import Box, Layout, Line
from newscrawler.extraction.body.measures import PARAGRAPH, Totals, cards, prose
from newscrawler.extraction.body.phrases import is_notice, is_stamp, is_whole_sentence
from newscrawler.extraction.body.roles import Role

# How far the text in a box with this role is trusted to be the story.
_TRUST = {
    "lead": 0.5,
    "caption": 0.3,
    "extra": 0.25,
    "hidden": 0.2,
    "overlay": 0.05,
    "comments": 0.03,
}
_TRUST_IN_CARDS = 0.12
_TRUST_UNDER_HEADLINE = 0.45
# Parts of a text, which never hold a story by themselves.
_PARTS = frozenset({"p", "ul", "ol", "li", "dl", "dd", "blockquote", "tr", "tbody", "table"})
# Letters of other text after the headline at which a candidate has lost half its worth.
_HALVING_DISTANCE = 900
# With this much text in one run, a dialog or a comment may be the story under a wrong name.
_MISNAMED = 1000
_FINALISTS = 20
_LEAD_REACH = 25
_SUMMARY = 220

Look = tuple[str, str, str]


@dataclass(slots=True)
class Place:
    """`core` has the longest run of the story's paragraphs; `root` has all of them."""

    core: Box
    root: Box
    lead: list[Line]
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
    weightiest = max(survey.held[core], key=lambda line: survey.weights[line.index])
    trust = survey.trust[weightiest.box]
    if trust <= _TRUST["overlay"] and sum(map(prose, survey.held[core])) < _MISNAMED:
        return None
    native = survey.set_like(core)
    root = survey.widen(core, native)
    return Place(core, root, survey.lead(root), survey.prose, native, survey.cards, trust)


class _Survey:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.prose = [prose(line) for line in layout.lines]
        if layout.headline is not None:
            for line in layout.lines[layout.headline : layout.headline + 4]:
                if line.index == layout.headline or is_stamp(line.text):
                    self.prose[line.index] = 0.0
        self.amount = Totals(self.prose)
        self.cards = cards(layout, self.prose)
        self.trust: dict[Box | None, float] = {None: 1.0}
        holders: dict[Box | None, Box] = {}
        for box in layout.boxes:
            self.trust[box] = self.trust_in(box)
            is_part = box.tag in _PARTS or (box.end - box.start < 2 and box.role in (None, "lead"))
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
            return max(outer, 0.6) if outer not in (_TRUST_IN_CARDS, _TRUST["comments"]) else outer
        if box.role not in _TRUST or box.tag == "body" or box.holds(self.layout.headline):
            return outer
        if box.role == "extra" and _is_edge(box, self.amount.within(box)):
            return 0.0
        if box.role == "extra" and self.opens_story(box):
            return min(outer, _TRUST_UNDER_HEADLINE)
        # A name such as "sidebar-layout" often repeats on nested wrappers: it counts once.
        return min(outer, _TRUST[box.role])

    def opens_story(self, box: Box) -> bool:
        """Whether a box holds the first paragraph under the headline, whatever it is named."""
        headline = self.layout.headline
        if headline is None or not 0 < box.start - headline < _LEAD_REACH:
            return False
        above = self.amount.before[box.start] - self.amount.before[headline]
        return above < _SUMMARY and self.amount.within(box) > 3 * PARAGRAPH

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
            named = any(outer.role == "story" for outer in self.held[box][-1].box.lineage())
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
        named = core.role == "story"
        for box in core.lineage():
            before = lines[max(box.start, start) : inner.start]
            for line in before + lines[inner.end : min(box.end, end)]:
                amount = self.prose[line.index]
                if self.trust[line.box] < 0.5 * self.trust[core]:
                    continue
                if native[line.index] or (not named and _within(line.box, "story")):
                    alike += amount
                elif not named and self.may_go_on(line, core):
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

    def may_go_on(self, line: Line, core: Box) -> bool:
        """Whether a line that is set unlike the core's could still be a paragraph of the story."""
        if self.prose[line.index] <= PARAGRAPH or line.box.tag not in ("p", "li", core.tag):
            return False
        if line.index < core.end:
            return True
        # A comment follows a name or a time; a paragraph follows another, or a subheading.
        above = self.layout.lines[line.index - 1]
        return above.box.is_heading or self.prose[above.index] > PARAGRAPH / 4

    def lead(self, root: Box) -> list[Line]:
        """Opening paragraphs that stand apart under the headline; a one-line summary is none."""
        headline = self.layout.headline
        if headline is None or not 0 < root.start - headline < _LEAD_REACH:
            return []
        captions = {picture.index for picture in self.layout.pictures}
        lines = [
            line
            for line in self.layout.lines[headline + 1 : root.start]
            if self.trust[line.box] >= _TRUST["lead"]
            and line.size > 2 * PARAGRAPH
            and is_whole_sentence(line.text)
            and line.link_share < 0.3
            and not is_notice(line.text)
            and line.box.tag != "li"
            and (_within(line.box, "lead") or line.index not in captions)
        ]
        return lines if sum(line.size for line in lines) > _SUMMARY else []

    def bounds(self, core: Box) -> tuple[int, int]:
        """The lines from this story's headline up to the next story's."""
        layout = self.layout
        start, shown = 0, None
        if layout.headline is not None and layout.headline < core.end:
            start, shown = layout.headline, layout.lines[layout.headline].box
        later = (
            line.index
            for line in layout.lines[core.end :]
            if line.box.tag == "h1" or (shown and shown.is_heading and line.box.path == shown.path)
        )
        return start, next(later, len(layout.lines))


def _is_edge(box: Box, amount: float) -> bool:
    """A footer or side column, whose text is never the story however little else there is."""
    if box.tag == "footer":
        return amount < 3 * _MISNAMED
    if "foot" in f"{box.classes} {box.element.attr('id')}".lower():
        return amount < 1.5 * _MISNAMED
    return box.tag in ("aside", "nav") and amount < _MISNAMED


def _within(box: Box, role: Role) -> bool:
    return box.role == role or (box.parent is not None and box.parent.role == role)


def _look(box: Box) -> Look | None:
    """What tells a paragraph of the story at whatever depth it stands."""
    if box.parent and box.parent.classes and (box.classes or box.parent.role == "story"):
        return box.tag, box.classes, box.parent.classes
    return None
