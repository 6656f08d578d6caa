"""How much running text, and how much linking, lines and boxes hold."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from newscrawler.core.sites import site_of
from newscrawler.core.urls import absolute_url, host_of
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.phrases import (
    asks_consent,
    ends_sentence,
    has_clauses,
    invites_reading,
    is_imprint,
    is_whole_sentence,
)
from newscrawler.extraction.body.roles import FOREIGN

# The size from which running text counts as a paragraph.
PARAGRAPH = 40
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|wps|ofd|zip|rar)$", re.IGNORECASE)
# A word that is no particle, or two characters of a script that sets no spaces.
_TERM = re.compile(
    r"([^\W\d_\u0e00-\u0e7f\u3040-\ud7ff]{4,})|(?=([\u0e00-\u0e7f\u3040-\ud7ff]{2}))"
)


class Totals:
    """One amount for each line, summed over any box in constant time."""

    def __init__(self, amounts: Iterable[float]) -> None:
        self.before = [0.0, *accumulate(amounts)]

    def between(self, start: int, end: int) -> float:
        return self.before[end] - self.before[start]

    def within(self, box: Box) -> float:
        return self.before[box.end] - self.before[box.start]


def prose(line: Line) -> float:
    """How much running text a line has, in letters."""
    if line.link_share > 0.7 or line.size < 12:
        return 0.0
    if line.size > len(line.text) and is_imprint(line.text):
        return 0.0
    size = line.size * (1 - line.link_share)
    if line.box.is_heading or line.role in FOREIGN or asks_consent(line.text):
        return size * 0.1
    if ends_sentence(line.text):
        return size
    if size < 80:
        is_plain = line.size > 30 or not line.box.classes
        written = line.box.tag in ("p", "li") and is_plain and not line.link_share
        return size * (0.35 if written else 0.15)
    return size * (0.7 if has_clauses(line.text) else 0.4)


def is_attachment(line: Line) -> bool:
    """A link to a document, which is often the point of an official notice."""
    return any(style.href and _DOCUMENT.search(style.href[-200:]) for _, style in line.runs)


def is_linked_title(line: Line) -> bool:
    return line.link_share > 0.8 and line.size >= (4 if line.box.is_heading else 20)


def is_italic(line: Line) -> bool:
    return all("em" in style.marks for text, style in line.runs if text.strip())


def is_linked_sentence(line: Line) -> bool:
    """Running text, however much of it is linked: the title of another story has no full stop."""
    text = line.text
    if line.box.is_heading or line.size < PARAGRAPH or text.endswith(("..", "…")):
        return False
    words = [run.strip() for run, style in line.runs if style.href is None and run.strip()]
    if len(words) > 1 or (words and not text.startswith(words[0])):
        return is_whole_sentence(text) and not words[0].endswith((":", "："))
    return not words and line.box.tag == "p" and text.endswith((".", "。"))


def introduces(line: Line) -> bool:
    """Whether a line of the story leads in to the links that follow it."""
    is_lead_in = line.text.endswith((":", "：")) and line.size > 12 and line.link_share < 0.5
    return is_lead_in and not line.box.is_heading and not invites_reading(line.text)


def echo(title: str, text: str) -> float:
    """The share of a title's words that a text uses too. A story echoes its headline."""
    terms = set(_TERM.findall(title[:300].lower()))
    terms = {word[:5] or pair for word, pair in terms}
    lower = text.lower()
    return sum(term in lower for term in terms) / len(terms) if terms else 0.0


def leaves_site(url: str, href: str | None) -> bool:
    target = absolute_url(url, href)
    return target is not None and site_of(host_of(target)) != site_of(host_of(url))


def first_link(line: Line) -> str:
    return next((style.href for _, style in line.runs if style.href), "")


def cards(layout: Layout, amounts: list[float], url: str) -> set[Box]:
    """Boxes that repeat, each with a linked title above its text: other stories' teasers."""
    titles = [is_linked_title(line) for line in layout.lines]
    groups: dict[tuple[int, str], list[Box]] = defaultdict(list)
    for box in layout.boxes:
        if box.parent and box.end - box.start > 1:
            for index in range(box.start, min(box.end, box.start + 4)):
                if titles[index]:
                    groups[box.parent.path, box.tag].append(box)
                if titles[index] or amounts[index] > PARAGRAPH:
                    break

    def is_pick(box: Box) -> bool:
        """An item of a story that is itself a list, headed by a link to a shop or a source."""
        line = next(line for line in layout.lines[box.start : box.start + 4] if titles[line.index])
        return line.box.is_heading and any(leaves_site(url, x.href) for _, x in line.runs[:9])

    paragraphs = Totals(amount > PARAGRAPH for amount in amounts)
    found: set[Box] = set()
    for group in groups.values():
        teasers = [box for box in group if 0 < paragraphs.within(box) <= 2]
        if len(teasers) >= 3 and not all(map(is_pick, teasers[:10])):
            found.update(teasers)
    return found


def is_quote(box: Box) -> bool:
    return box.tag == "blockquote" or (box.parent is not None and box.parent.tag == "blockquote")
