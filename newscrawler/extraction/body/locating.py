"""Chooses the box that holds the story."""

from collections import defaultdict
from dataclasses import dataclass
from operator import itemgetter

from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.measures import PARAGRAPH, echo
from newscrawler.extraction.body.phrases import is_disclaimer
from newscrawler.extraction.body.scoring import HEADER_LINES, MISNAMED, SUMMARY, TRUST, LineScores
from newscrawler.extraction.body.widening import set_like, widen

# Letters of other text after the headline at which a candidate has lost half its worth.
_HALVING_DISTANCE = 900
_LETTERS_A_LINE = 8
# With this much text, the box around a headline is the story's own and not only its header.
_SECTION = 450
_FINALISTS = 20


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
    trusts: dict[Box | None, float]
    # The line at which the readers' comments begin, else the end of the page.
    limit: int


def locate(layout: Layout, url: str, opening: str) -> Place | None:
    """`opening` is a few words that the page's metadata quotes from the story."""
    scores = LineScores(layout, url)
    core = _best_holder(scores, opening)
    if core is None:
        return None
    held = scores.held[core]
    trust = scores.trust[max(held, key=lambda line: scores.weights[line.index]).box]
    if trust <= TRUST["overlay"] and sum(scores.prose[line.index] for line in held) < MISNAMED:
        return None
    native = set_like(scores, core)
    # The box of a story of one paragraph may hold its comments too.
    goes_on = any(x.index > scores.comments_at and scores.prose[x.index] > PARAGRAPH for x in held)
    limit = core.end if goes_on else scores.comments_at
    root = widen(scores, core, native, limit)
    return Place(core, root, scores.prose, native, scores.cards, trust, scores.trust, limit)


def _best_holder(scores: LineScores, opening: str) -> Box | None:
    held = scores.held
    own = {box: sum(scores.weights[line.index] for line in lines) for box, lines in held.items()}
    alike: dict[int, float] = defaultdict(float)
    for box, weight in own.items():
        alike[box.path] += weight
    section, headline = _section(scores), scores.layout.headline
    next_story = min(_next_story(scores), scores.comments_at)

    def score(box: Box) -> float:
        weight = own[box] + 0.5 * min(alike[box.path] - own[box], 2 * own[box])
        if headline is not None and held[box][-1].index < headline:
            # What was taken for the headline may be its repeat under a long story.
            return weight * (0.4 if own[box] > 2 * MISNAMED else 0.07)
        inside = section is None or section.holds(held[box][0].index)
        if held[box][0].index >= next_story:
            return weight * 0.05
        in_header = "header" in (box.tag, box.parent and box.parent.tag)
        return weight * _nearness(scores, held[box]) * (0.5 if in_header or not inside else 1)

    def full_score(box: Box) -> float:
        named = any(outer.role == "story" for outer in held[box][-1].box.lineage())
        quoted = opening and any(opening in line.text for line in held[box])
        if own[box] < MISNAMED and is_small_print(held[box], scores.layout):
            return score(box) * 0.02
        if not named and _is_off_topic(scores, held[box]):
            return score(box) * 0.05
        return score(box) * (2 if named else 1) * (1.5 if quoted else 1)

    best, most = None, 0.0
    ranked = sorted(((score(box), box) for box in own), key=itemgetter(0), reverse=True)
    for least, box in ranked[:_FINALISTS]:
        if 3 * least <= most:  # no name or quote would make up for it
            break
        if (worth := full_score(box)) > most:
            best, most = box, worth
    return best


def _is_off_topic(scores: LineScores, lines: list[Line]) -> bool:
    """A text far down with none of the headline's words: an unnamed dialog, or an appeal."""
    headline, first = scores.layout.headline, lines[0].index
    if headline is None or first - headline < HEADER_LINES:
        return False
    top = scores.layout.lines[headline]
    if top.size < 30 or scores.passed.between(headline, first) < SUMMARY:
        return False
    if any(x.tag == "article" and x.holds(first) for x in top.box.lineage()):
        return False
    return echo(top.text, " ".join([line.text for line in lines[:30]])) < 0.15


def is_small_print(lines: list[Line], layout: Layout) -> bool:
    """A disclaimer may be longer than the story, but says nothing of what the headline does."""
    text = " ".join(line.text for line in lines[:10])
    title = "" if layout.headline is None else layout.lines[layout.headline].text
    return is_disclaimer(text) and echo(title, text) < 0.2


def _section(scores: LineScores) -> Box | None:
    headline = scores.layout.headline
    if headline is None:
        return None
    around = scores.layout.lines[headline].box.lineage()
    return next((box for box in around if scores.passed.within(box) > _SECTION), None)


def _next_story(scores: LineScores) -> int:
    """Where the story that a page appends begins: at a headline that is set like the first."""
    lines, headline = scores.layout.lines, scores.layout.headline
    if headline is None or (shown := lines[headline].box).tag != "h1":
        return len(lines)
    twins = (x for x in lines[shown.end :] if x.box.path == shown.path)
    twin = next((x for x in twins if x.box.parent is not shown.parent), None)
    if twin is None or scores.passed.between(headline, twin.index) < SUMMARY:
        return len(lines)
    return len(lines) if twin.text == lines[headline].text else twin.index


def _nearness(scores: LineScores, lines: list[Line]) -> float:
    """A story starts soon after its headline."""
    headline = scores.layout.headline
    if headline is None:
        return 1.0
    first = max(lines[0].index, headline)
    distance = scores.passed.between(headline, first) + _LETTERS_A_LINE * (first - headline)
    return 0.1 + 0.9 / (1 + (distance / _HALVING_DISTANCE) ** 2)
