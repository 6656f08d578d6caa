"""Where a headline may be, and what its place on the page says for and against it."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from newscrawler.core.dates import find_moment
from newscrawler.core.plain_text import tidy, width
from newscrawler.core.urls import absolute_url, url_id
from newscrawler.core.visibility import is_for_screen_readers, is_hidden_by_attribute
from newscrawler.extraction.metadata.candidates import letters
from newscrawler.extraction.metadata.lines import (
    STORY_MARK,
    Surroundings,
    class_and_id,
    is_elsewhere,
    short_text,
)
from newscrawler.extraction.page import Page

_HEADINGS = (
    "h2, h3, h4, h5, [itemprop~=headline], [class*=tit i], [id*=tit i], [class*=headline i], "
    "[class*=biaoti], [class*=bt], [class*=subject], [class*=h1], font[size], founder-title, "
    "td.font01"
)
# A heading's link to itself, such as ¶, and icons whose names are written as text.
_NOT_READ = "a[href*='#'], [aria-hidden=true], [class*=icon]"
_NAMED_SIGN = (
    "a[href^='#']:is([class*=link i], [class*=anchor i], :has([class*=sr-])), i, .material-icons"
)
_BOILERPLATE = re.compile(r"crumb|(?<![a-z])(?:logo|nav|menu|share|site-?(?:title|name)|brand)")
DATELINE = re.compile(r"(?:发布|发表|发稿|發[布佈])(?:时间|日期|時間)|[来來]源 ?[:：]")
_DAY_AND_CLOCK = re.compile(r"^\D{0,5}\d{4}\D\d\d?\D\d\d?(?:\D{1,2}\d\d:\d\d|日?$)")
_YEAR = re.compile(r"\d\d|年")
# A headline with this much needs no rival to be looked for.
CONVINCING = 6.0
# Text that is like no declared title, and has only a dateline to speak for it, weighs no more.
AGREED = 4.5
GREATEST_BONUS = 2.5
_MOST_NODES = 20_000


def possible_headlines(page: Page, titles: set[str]) -> Iterator[tuple[list[Node], float]]:
    """Ever wider searches, each with the weight of a find that makes the next one needless."""
    yield list(page.document.select("h1")[:30]), CONVINCING
    yield list(page.document.select(_HEADINGS)[:150]), CONVINCING
    yield list(_matching_text(page, titles)), AGREED
    yield list(_over_dateline(page)), 0.0


def heading_text(node: Node) -> str:
    if isinstance(node, Text):
        return text if len(text := tidy(node.data[:1000])) <= 400 else ""
    text = tidy("".join(short_text(node) or ()))
    if not 0 < len(text) <= 400:
        return ""
    for extra in node.select(_NOT_READ)[:5]:
        part = tidy(extra.text[:400])
        rest = _without_end(text, part)
        is_named = extra.matches(_NAMED_SIGN) and len(part) <= max(len(rest), 30)
        if letters(rest) and (is_named or not letters(part)):
            text = rest
    return text.rstrip("¶ ")


def _without_end(text: str, part: str) -> str:
    return (text.removesuffix(part) if text.endswith(part) else text.removeprefix(part)).strip()


def doubt_about(page: Page, element: Element) -> float:
    """What an element's place says against it being the page's headline."""
    doubt = 0.0
    link = element.closest("a[href]") or element.select_one("a[href]")
    if link and len(heading_text(link)) * 2 > len(heading_text(element)):
        target = absolute_url(page.base_url, link.attr("href"))
        doubt += 0.2 if not target or url_id(target) == url_id(page.url) else 2.0
    near = [element, *(a for a in islice(element.ancestors, 3) if isinstance(a, Element))]
    near = [e for e in near if e.tag not in ("body", "html", "article", "main")]
    if element.closest("nav, aside, footer") or any(
        _BOILERPLATE.search(class_and_id(e)) or is_elsewhere(e) for e in near
    ):
        doubt += 1.5
    header = element.closest("header")
    if header and not (header.closest("article, main") or STORY_MARK.search(class_and_id(header))):
        doubt += 1.0
    if any(map(_is_not_for_display, near)):
        doubt += 1.2
    if (element.tag != "h1" or link) and _is_one_of_many(element, near):
        doubt += 1.5
    return doubt


def _is_one_of_many(element: Element, near: list[Element]) -> bool:
    """Whether the box beside its own has the like of it, as among teasers and captions."""
    if not (kind := element.attr("class")):
        return False
    for box in near[1:]:
        for side in (box.previous_siblings, box.next_siblings):
            other = next((it for it in side if isinstance(it, Element)), None)
            if other and (other.tag, other.attr("class")) == (box.tag, box.attr("class")):
                inside = other.find_all(element.tag, limit=8)
                if any(it.attr("class") == kind for it in inside):
                    return True
    return False


def _is_not_for_display(element: Element) -> bool:
    """A class such as "hidden" does not count: it often hides a headline on some screens only."""
    names = class_and_id(element)
    return is_hidden_by_attribute(element) or is_for_screen_readers(names) or "seo" in names


def dateline_bonus(node: Node, text: str) -> float:
    """A headline is followed by a dateline, or at least by a paragraph."""
    below = Surroundings(node, text, node, most_nodes=150).read_below()
    for distance, line in enumerate(islice(below, 3)):
        if line.is_teaser:
            break
        if line.is_prose:
            return (1.2 if width(text) > 24 else 0.7) / (1 + distance / 2)
        found = _YEAR.search(line.text) and find_moment(line.text)
        if DATELINE.search(line.text) or (found and found.absolute):
            return (GREATEST_BONUS if width(text) > 18 else 1.0) / (1 + distance)
    return 0.0


def _matching_text(page: Page, titles: set[str]) -> Iterator[Node]:
    """Text that starts as a declared title does, in whatever element."""
    starts = tuple(title[:6] for title in titles)
    nodes = islice(page.document.descendants, _MOST_NODES if starts else 0)
    texts = (n for n in nodes if type(n) is Text and n.data.lstrip().startswith(starts))
    for text in islice(texts, 20):
        if isinstance(parent := text.parent, Element) and parent.closest("title, script") is None:
            yield from (parent, text)


def _over_dateline(page: Page) -> Iterator[Node]:
    """The text just above a dateline, for pages that mark their headline in no way."""
    recent: list[Text] = []
    chances = 10
    for node in islice(page.document.descendants, _MOST_NODES):
        if isinstance(node, Text) and 0 < len(text := node.data.strip()) < 200:
            if DATELINE.search(text) or _DAY_AND_CLOCK.search(text):
                parents = (run.parent for run in recent[-2:])
                yield from (p for p in parents if isinstance(p, Element) and p.tag != "title")
                # The site's header and its lists show dates too, but do not label them.
                if DATELINE.search(text) or not (chances := chances - 1):
                    return
            if len(text) >= 6:
                recent.append(node)
