"""Weighs each line of a page as evidence of where the story is."""

from collections import defaultdict

from newscrawler.core.wordlists import words
from newscrawler.extraction.body.blocks import HEADINGS, Box, Layout, Line
from newscrawler.extraction.body.measures import PARAGRAPH, Totals, cards, prose
from newscrawler.extraction.body.phrases import heads_comments, is_stamp

# How far the text in a box with this role is trusted to be the story.
TRUST = {
    "story": 0.6,
    "lead": 0.5,
    "caption": 0.3,
    "extra": 0.25,
    "hidden": 0.2,
    "overlay": 0.05,
    "comments": 0.03,
}
TRUST_IN_CARDS = 0.12
_TRUST_UNDER_HEADLINE = 0.45
# With this much text in one run, a dialog or a comment may be the story under a wrong name.
MISNAMED = 1000
# The most lines, and the most running text, that stand between a headline and its story.
HEADER_LINES = 25
SUMMARY = 220
# Parts of a text, which never hold a story by themselves.
_PARTS = words("p ul ol li dl dd blockquote tr tbody table")


class LineScores:
    def __init__(self, layout: Layout, url: str) -> None:
        self.layout = layout
        lines, headline = layout.lines, layout.headline
        self.prose = [prose(line) for line in lines]
        if headline is not None:
            for line in lines[headline : headline + 4]:
                if line.index == headline or is_stamp(line.text):
                    self.prose[line.index] = 0.0
        self.amount = Totals(self.prose)
        self.cards = cards(layout, self.prose, url)
        self.trust: dict[Box | None, float] = {None: 1.0}
        holders: dict[Box | None, Box] = {}
        for box in layout.boxes:
            outer = self.trust[box.parent]
            is_marked = box.role or box in self.cards
            self.trust[box] = self._trust_in(box, outer) if is_marked else outer
            is_part = box.tag in _PARTS or (box.end - box.start < 2 and box.role in (None, "lead"))
            holders[box] = holders.get(box.parent, box) if is_part else box
        self.weights = [self.prose[line.index] * self.trust[line.box] for line in lines]
        # What a reader must pass on the way down the page.
        self.passed = Totals(
            line.size if self.trust[line.box] == TRUST_IN_CARDS else self.weights[line.index]
            for line in lines
        )
        self.comments_at = self._comments_at()
        # The lines of running text, by the nearest box that sets them among other lines.
        self.held: dict[Box, list[Line]] = defaultdict(list)
        for line in lines:
            if self.weights[line.index]:
                self.held[holders[line.box]].append(line)

    def _comments_at(self) -> int:
        """Where a heading opens the readers' comments, whatever their box is named."""
        lines, headline = self.layout.lines, self.layout.headline
        if headline is None:
            return len(lines)
        subheadings, told = set(), 0
        for line in lines[headline + 1 :]:
            box = line.box
            is_heading = box.tag in HEADINGS
            told += self.weights[line.index] > 2 * PARAGRAPH
            if line.link_share or (box.path in subheadings if is_heading else line.size > 20):
                continue
            if is_heading:
                subheadings.add(box.path)
            # A count of comments may also stand between the lead and the text.
            is_due = told >= (1 if is_heading else 5) and heads_comments(line.text)
            if is_due and (told > 1 or self._heads_entries(line)):
                return line.index
        return len(lines)

    def _heads_entries(self, heading: Line) -> bool:
        """Whether each paragraph under it has a box to itself and a time over it."""
        lines = self.layout.lines[heading.index + 1 :][:12]
        texts = [line for line in lines if self.prose[line.index] > PARAGRAPH][:3]
        dated = (x for x in texts if any(map(str.isdigit, self.layout.lines[x.index - 1].text)))
        signed = {x.box.parent for x in dated if x.box.parent and x.box.parent.start < x.index}
        return len(signed) == 3

    def _trust_in(self, box: Box, outer: float) -> float:
        if box.role == "story" and outer not in (TRUST_IN_CARDS, TRUST["comments"]):
            return max(outer, TRUST["story"])
        if box.tag == "body" or box.holds(self.layout.headline):
            return outer
        if self.layout.headline is None and box.tag in ("article", "main") and box.role == "extra":
            return outer
        if box in self.cards:
            return min(outer, TRUST_IN_CARDS)
        if box.role is None:
            return outer
        if box.role == "extra" and self._is_edge(box):
            return 0.0
        # A name such as "sidebar-layout" often repeats on nested wrappers: it counts once.
        trust = TRUST[box.role]
        return min(outer, max(trust, _TRUST_UNDER_HEADLINE) if self._opens_story(box) else trust)

    def _is_edge(self, box: Box) -> bool:
        """A footer or side column, whose text is never the story however little else there is."""
        amount = self.amount.within(box)
        if box.tag == "footer":
            return amount < 3 * MISNAMED
        if "foot" in f"{box.classes} {box.element.attr('id')}".lower():
            return amount < 1.5 * MISNAMED
        return box.tag in ("aside", "nav") and amount < MISNAMED

    def _opens_story(self, box: Box) -> bool:
        """Whether a box holds the first paragraphs under the headline, whatever it is named."""
        headline = self.layout.headline
        if headline is None or not 0 < box.start - headline < HEADER_LINES:
            return False
        if self.amount.between(headline, box.start) > SUMMARY or box.role == "caption":
            return False
        if box.role == "extra":
            return self.amount.within(box) > 3 * PARAGRAPH
        return box.end - box.start > 1 and min(self.prose[box.start : box.start + 2]) > PARAGRAPH
