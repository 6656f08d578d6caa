"""Chooses the box that holds the story."""

from collections import defaultdict
from dataclasses import dataclass

from newscrawler.extraction.body.layout import Box, Layout, Line
from newscrawler.extraction.body.scoring import MISNAMED, TRUST, LineScores
from newscrawler.extraction.body.widening import lead, set_like, widen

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
    lead: list[Line]
    # By line of the page: its running text, and whether it is set like the core's paragraphs.
    prose: list[float]
    native: list[bool]
    cards: set[Box]
    trust: float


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
    root = widen(scores, core, native)
    return Place(core, root, lead(scores, root), scores.prose, native, scores.cards, trust)


def _best_holder(scores: LineScores, opening: str) -> Box | None:
    held = scores.held
    own = {box: sum(scores.weights[line.index] for line in lines) for box, lines in held.items()}
    alike: dict[int, float] = defaultdict(float)
    for box, weight in own.items():
        alike[box.path] += weight
    section = _section(scores)

    def score(box: Box) -> float:
        weight = own[box] + 0.5 * min(alike[box.path] - own[box], 2 * own[box])
        inside = section is None or section.holds(held[box][0].index)
        return weight * _nearness(scores, held[box]) * (1 if inside else 0.5)

    def full_score(box: Box) -> float:
        named = any(outer.role == "story" for outer in held[box][-1].box.lineage())
        quoted = opening and any(opening in line.text for line in held[box])
        return score(box) * (2 if named else 1) * (1.5 if quoted else 1)

    return max(sorted(own, key=score, reverse=True)[:_FINALISTS], key=full_score, default=None)


def _section(scores: LineScores) -> Box | None:
    headline = scores.layout.headline
    if headline is None:
        return None
    around = scores.layout.lines[headline].box.lineage()
    return next((box for box in around if scores.passed.within(box) > _SECTION), None)


def _nearness(scores: LineScores, lines: list[Line]) -> float:
    """A story starts soon after its headline."""
    headline = scores.layout.headline
    if headline is None:
        return 1.0
    if lines[-1].index < headline:
        return 0.1
    first = max(lines[0].index, headline)
    distance = scores.passed.between(headline, first) + _LETTERS_A_LINE * (first - headline)
    return 0.1 + 0.9 / (1 + (distance / _HALVING_DISTANCE) ** 2)
