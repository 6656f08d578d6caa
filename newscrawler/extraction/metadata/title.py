"""The title: the visible headline that best agrees with the titles that the page declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element, Node, Text

from newscrawler.dates import find_moment
from newscrawler.extraction.metadata.candidates import Candidate, letters, tidy, width
from newscrawler.extraction.metadata.declared_titles import (
    CLIPPED,
    DeclaredTitle,
    declared_titles,
    is_name,
)
from newscrawler.extraction.metadata.lines import Surroundings, is_elsewhere, marks, short_text
from newscrawler.extraction.page import Page
from newscrawler.models import Link
from newscrawler.urls import absolute_url, url_id

_Declared = list[Candidate[DeclaredTitle]]

_HEADINGS = (
    "h2, h3, h4, [itemprop~=headline], [class*=tit i], [id*=tit i], [class*=headline i], "
    "[class*=biaoti], [class*=bt], [class*=subject], [class*=h1], font[size]"
)
_TAG_WEIGHTS = {"h1": 2.0, "h2": 1.0, "h3": 0.6, "h4": 0.4}
_FURNITURE = re.compile(r"crumb|(?<![a-z])(?:logo|nav|menu|share|site-?(?:title|name)|brand)")
_HIDDEN = re.compile(r"display: ?none|sr-only|visually-?hidden|screen-reader|seo")
_ADDITION = re.compile(r"kicker|overline|eyebrow|topline|dachzeile|badge|label|sub-?(?:tit|head)")
_DATELINE = re.compile(r"(?:发布|发表|发稿|發[布佈])(?:时间|日期|時間)|[来來]源 ?[:：]")
_EDGE_MARKS = " :：|/-–—·•"
_FULL_AGREEMENT = 5.0
# A headline with this much needs no rival to be looked for.
_CONVINCING = 6.0


@dataclass(frozen=True, slots=True)
class Title:
    text: str
    # What shows it: an element, or a bare run of text in a larger one.
    node: Node | None = None


def title_candidates(page: Page, site: set[str], hint: Link | None) -> list[Candidate[Title]]:
    declared = declared_titles(page, site, hint)
    found: list[Candidate[Title]] = []
    seen: set[Node] = set()
    for nodes in (
        _h1s(page),
        _headings(page),
        _matching_text(page, declared),
        _over_dateline(page),
    ):
        if any(candidate.weight >= _CONVINCING for candidate in found):
            break
        shown = [(node, text) for node in nodes if node not in seen and (text := _text(node))]
        seen.update(node for node, _ in shown)
        found += _weigh(page, shown, declared, site)
    for title in declared:
        text = title.value.core
        doubtful = CLIPPED.search(text) or is_name(text) or width(text) <= 12
        # A title that others repeat with more words was cut short.
        cut = any(_extends(other.value.core_key, title.value.core_key) for other in declared)
        weight = 1.0 if doubtful else 2.6 - 0.5 * cut
        found.append(Candidate(Title(text), title.origin, weight + title.weight / 10))
    return found


def _extends(longer: str, key: str) -> bool:
    return len(longer) > len(key) and longer.startswith(key)


def _h1s(page: Page) -> Iterator[Node]:
    yield from islice(page.document.iter_elements("h1"), 30)


def _headings(page: Page) -> Iterator[Node]:
    yield from page.document.select(_HEADINGS)[:150]


def _matching_text(page: Page, declared: _Declared) -> Iterator[Node]:
    """Text that starts as a declared title does, in whatever element."""
    starts = tuple({title.value.core[:6] for title in declared})
    nodes = islice(page.document.descendants, 20_000 if starts else 0)
    texts = (n for n in nodes if isinstance(n, Text) and n.data.lstrip().startswith(starts))
    for text in islice(texts, 20):
        if isinstance(parent := text.parent, Element) and parent.closest("title, script") is None:
            yield from (parent, text)


def _over_dateline(page: Page) -> Iterator[Node]:
    """The text just above the first dateline, for pages that mark their headline in no way."""
    recent: list[Text] = []
    for node in islice(page.document.descendants, 20_000):
        if isinstance(node, Text) and 0 < len(text := node.data.strip()) < 200:
            if _DATELINE.search(text):
                parents = (run.parent for run in recent[-2:])
                yield from (p for p in parents if isinstance(p, Element) and p.tag != "title")
                return
            if len(text) >= 6:
                recent.append(node)


def _text(node: Node) -> str:
    text = tidy(node.data[:1000] if isinstance(node, Text) else "".join(short_text(node) or ()))
    return text if len(text) <= 400 else ""


def _weigh(
    page: Page, shown: list[tuple[Node, str]], declared: _Declared, site: set[str]
) -> Iterator[Candidate[Title]]:
    pairs = [(title.value, _pairs(title.value.core_key)) for title in declared]
    rated = []
    for node, text in shown:
        key = letters(text)
        if key and key not in site:
            own = _pairs(key)
            agreement = max((_agreement(text, key, own, *title) for title in pairs), default=0.0)
            rated.append((agreement, node, text))
    # With nothing to agree with, a heading must earn its place by the dateline under it.
    distrusted = not any(agreement > 0.9 and width(text) > 18 for agreement, _, text in rated)
    rated.sort(key=lambda entry: -entry[0])
    for agreement, node, text in rated[: 40 if distrusted else 5]:
        element = node if isinstance(node, Element) else node.parent
        if not isinstance(element, Element):
            continue
        weight = _FULL_AGREEMENT * agreement + _TAG_WEIGHTS.get(element.tag, 0.0)
        if width(text) <= 12 or (is_name(text) and agreement < 1):
            weight = weight / 2
        weight -= _doubt(page, element)
        if weight >= 0 and (weight < _CONVINCING or len(rated) > 1):
            weight += _dateline_bonus(node, text)
        if weight > 0:
            title = Title(_trimmed(node, text, declared), node)
            yield Candidate(title, f"{element.tag} element", weight)


def _pairs(key: str) -> set[str]:
    step = 3 if key.isascii() else 2
    return {key[start : start + step] for start in range(len(key) - step + 1)}


def _agreement(text: str, key: str, own: set[str], title: DeclaredTitle, its: set[str]) -> float:
    """From 0 to 1: how surely a visible text is the headline that a declared title stands for."""
    core = title.core_key
    clipped = CLIPPED.search(text) is not None
    if key == core:
        return 0.8 if clipped else 1.0
    if core in key and title.has_run(key):
        return 0.8 if key == title.key and not CLIPPED.search(title.text) else 1.0
    if CLIPPED.search(title.core) and key.startswith(core):
        return 1.0
    if title.key.startswith(key) and not clipped and len(key) * 2 > len(core):
        return 0.9
    overlap = 2 * len(own & its) / (len(own) + len(its) or 1)
    return 0.0 if overlap < 0.2 else overlap * (0.5 if clipped else 0.9)


def _doubt(page: Page, element: Element) -> float:
    """What an element's place says against it being the page's headline."""
    doubt = 0.0
    link = element.closest("a[href]") or element.select_one("a[href]")
    if link and len(_text(link)) * 2 > len(_text(element)):
        target = absolute_url(page.base_url, link.attr("href"))
        doubt += 0.2 if not target or url_id(target) == url_id(page.url) else 2.0
    near = [element, *(a for a in islice(element.ancestors, 3) if isinstance(a, Element))]
    near = [e for e in near if e.tag not in ("body", "html", "article", "main")]
    if element.closest("nav, aside, footer") or any(
        _FURNITURE.search(marks(e)) or is_elsewhere(e) for e in near
    ):
        doubt += 1.5
    if any(_HIDDEN.search(f"{marks(e)} {e.attr('style') or ''}") for e in near):
        doubt += 1.2
    return doubt


def _dateline_bonus(node: Node, text: str) -> float:
    for distance, line in enumerate(Surroundings(node, text, node, most_nodes=150).below[:3]):
        if line.is_teaser:
            break
        if line.is_prose:
            return 0.4 if distance else 0.7
        found = find_moment(line.text)
        if _DATELINE.search(line.text) or (found and found.absolute):
            return (2.5 if width(text) > 18 else 1.0) / (1 + distance)
    return 0.0


def _trimmed(node: Node, text: str, declared: _Declared) -> str:
    """The headline without a kicker, badge, dateline or site name that shares its element."""
    cores = {title.value.core_key for title in declared if not CLIPPED.search(title.value.core)}
    children = [(child, part) for child in islice(node, 20) if letters(part := _text(child))]
    if len(children) > 1:
        for _, part in children:
            if letters(part) in cores and width(part) > 18 and not _runs_on(text, part):
                return part.strip(_EDGE_MARKS)
        if letters(text) not in cores:
            text = _without_additions(text, children)
    rest = re.split(r": | [-–|] ", text, maxsplit=1)[-1]
    shared = [title.value for title in declared if title.origin == "meta og:title"]
    if shared and letters(rest) == shared[0].key and len(rest) * 2 > len(text):
        return rest
    whole = DeclaredTitle(text, declared[0].value.site if declared else set())
    if letters(text[whole.parts[-1][0] :]) in whole.site:
        return whole.core or text
    return text


def _runs_on(text: str, part: str) -> bool:
    """Whether the sentence goes on in lower case after this part of it."""
    return text.partition(part)[2].lstrip()[:1].islower()


def _without_additions(text: str, children: list[tuple[Node, str]]) -> str:
    longest = max(len(part) for _, part in children)
    for child, part in (children[0], *children[:0:-1]):
        if isinstance(child, Element) and (
            _DATELINE.search(part)
            or child.tag in ("small", "time")
            or (len(part) < longest and _ADDITION.search(marks(child)))
        ):
            text = text.removeprefix(part).removesuffix(part).strip(_EDGE_MARKS) or text
    return text
