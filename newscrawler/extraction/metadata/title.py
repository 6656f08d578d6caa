"""The title: the visible headline that best agrees with the titles that the page declares."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from turbohtml import Element, Node

from newscrawler.core.models import Link
from newscrawler.core.plain_text import width
from newscrawler.extraction.metadata.candidates import Candidate, best, letters
from newscrawler.extraction.metadata.declared_titles import (
    DeclaredTitle,
    declared_titles,
    is_boilerplate,
    is_name,
)
from newscrawler.extraction.metadata.headings import (
    AGREED,
    CONVINCING,
    DATELINE,
    GREATEST_BONUS,
    dateline_bonus,
    doubt_about,
    heading_text,
    possible_headlines,
)
from newscrawler.extraction.metadata.lines import class_and_id
from newscrawler.extraction.page import Page

_Declared = list[Candidate[DeclaredTitle]]

_TAG_WEIGHTS = {"h1": 2.0, "h2": 1.0, "h3": 0.6, "h4": 0.4}
_ADDITION = re.compile(
    r"kicker|overline|eyebrow|topline|dachzeile|badge|label|sub-?(?:tit|head)|\bcount\b"
    r"|sr-only|visually-?hidden"
)
_BREADCRUMB = re.compile(r"^(?:首页|首頁|Home) ?[->»›/]|位置 ?[:：]")
_WORDS_RUN_TOGETHER = re.compile(r"[a-zß-ÿ]{2} [A-ZÀ-Þ]")
_TELLING = re.compile(r"[^\W\u2e80-\ud7ff]{4,}|[\u3040-\ud7ff]{2}")
_EDGE_MARKS = " :：|/-–—·•"
_FULL_AGREEMENT = 5.0
# One with this much marks the top of the story, though a declared title beats it.
_FAIR = 2.0


@dataclass(frozen=True, slots=True)
class Title:
    text: str
    # What shows it: an element, or a bare run of text in a larger one.
    node: Node | None = None


def title_candidates(page: Page, site: set[str], hint: Link | None) -> list[Candidate[Title]]:
    declared = declared_titles(page, site, hint)
    found: list[Candidate[Title]] = []
    seen: set[Node] = set()
    for nodes, enough in possible_headlines(page, {title.value.core for title in declared}):
        to_beat = max((candidate.weight for candidate in found), default=0.0)
        nodes = [node for node in nodes if node not in seen]
        nodes = _echoing(nodes, declared) if to_beat >= AGREED else nodes
        shown = [(node, text) for node in nodes if (text := heading_text(node))]
        seen.update(node for node, _ in shown)
        found += _weigh(page, shown, declared, site, to_beat)
        if any(candidate.weight >= enough for candidate in found):
            break
        # The box around a heading that agrees can only add a label or a date to it.
        for it in found:
            if it.value.node and any(it.value.text == title.value.core for title in declared):
                seen.update(islice(it.value.node.ancestors, 3))
    for title in declared:
        text = title.value.core
        doubtful = title.value.is_clipped or is_name(text) or width(text) <= 12
        # A title that others repeat with more words was cut short.
        cut = any(_extends(other.value.core_key, title.value.core_key) for other in declared)
        weight = 1.0 if doubtful else 2.6 - 0.5 * cut
        found.append(Candidate(Title(text), title.origin, weight + title.weight / 10))
    return found


def _echoing(nodes: list[Node], declared: _Declared) -> list[Node]:
    """Those with two words of a declared title. No other can beat a heading that agrees."""
    said = {word for title in declared for word in _TELLING.findall(title.value.core.casefold())}
    if len(said) < 4:
        return nodes
    texts = ((node, node.text.casefold()) for node in nodes)
    return [node for node, text in texts if len([word for word in said if word in text]) > 1]


def unweighed_headings(page: Page) -> list[Candidate[Title]]:
    """The first headings, which the search passes over once they can no longer win."""
    headings = page.document.select("h1")[:5] + page.document.select("h2")[:3]
    titles = [(Title(heading_text(it), it), f"{it.tag} element") for it in headings]
    return [Candidate(title, origin, 0.0) for title, origin in titles if letters(title.text)]


def choose_title(candidates: list[Candidate[Title]]) -> Title | None:
    """The best title. Where that is a declared one, a fair heading still marks the story's top."""
    title = best(candidates)
    fair = [c for c in candidates if c.value.node and c.weight >= _FAIR]
    declared = {c.value.text for c in candidates if not c.value.node}
    heading = best([c for c in fair if c.value.text in declared] or fair)
    return Title(title.text, heading.node) if title and heading and not title.node else title


def _extends(longer: str, key: str) -> bool:
    return len(longer) > len(key) and longer.startswith(key)


def _weigh(
    page: Page, shown: list[tuple[Node, str]], declared: _Declared, site: set[str], to_beat: float
) -> Iterator[Candidate[Title]]:
    # Twitter's title is often a variant that only a teaser repeats.
    titles = {t.value.text: t.value for t in declared if t.origin != "meta twitter:title"}.values()
    rated = [
        (_agreement(titles, text), node, text)
        for node, text in shown
        if letters(text) and not is_boilerplate(text, site) and not _BREADCRUMB.search(text)
    ]
    rated.sort(key=lambda entry: -entry[0])
    # With nothing to agree with, any heading may earn the place by the dateline under it.
    distinctive = any(width(title.core) > 24 and not is_name(title.core) for title in titles)
    well_declared = any(title.weight >= 3 for title in declared)
    listed = {title.value.key for title in declared if title.origin == "list page"}
    if distinctive and rated and rated[0][0] > 0.5:
        rated = [entry for entry in rated[:5] if entry[0] > rated[0][0] - 0.5]
    for agreement, node, text in rated[:40]:
        element = node if isinstance(node, Element) else node.parent
        if isinstance(element, Element):
            weight = _weight(element, text, agreement, is_listed=letters(text) in listed)
            if weight + GREATEST_BONUS < to_beat:
                continue
            weight -= doubt_about(page, element)
            if weight >= 0 and (weight < CONVINCING or len(rated) > 1):
                weight += dateline_bonus(node, text)
            # A standfirst or a teaser may share many words with a well declared title.
            unmarked = element.tag not in _TAG_WEIGHTS and agreement < 0.7
            is_rivalled = distinctive or (well_declared and agreement > 0)
            if is_rivalled and agreement < 0.9 and not _is_top(page, element, agreement):
                weight = min(weight, _FAIR + weight / 20) if well_declared else weight
                weight = weight / 2 if unmarked and text.count(" ") > 5 else weight
            if weight > 0:
                to_beat = max(to_beat, weight)
                title = Title(_trimmed(node, text, declared, site), node)
                yield Candidate(title, f"{element.tag} element", weight)


def _agreement(titles: Iterable[DeclaredTitle], text: str) -> float:
    """With the nearest of the titles. Most pages' first one agrees in full, and ends the search."""
    most = 0.0
    for title in titles:
        if (most := max(most, title.agreement(text))) == 1:
            break
    return most


def _is_top(page: Page, element: Element, agreement: float) -> bool:
    """An h1, or an h2 like the declared title on a page that has none."""
    if element.tag == "h2" and agreement > 0.3:
        return page.document.select_one("h1:not(:has(a, img))") is None
    return element.tag == "h1"


def _weight(element: Element, text: str, agreement: float, *, is_listed: bool) -> float:
    """A short text may be a section's name, unless a list gave just that heading for the story."""
    weight = _FULL_AGREEMENT * agreement + _TAG_WEIGHTS.get(element.tag, 0.0)
    if is_listed and element.tag in ("h1", "h2"):
        return weight
    return weight / 2 if width(text) <= 12 or (is_name(text) and agreement < 1) else weight


def _trimmed(node: Node, text: str, declared: _Declared, site: set[str]) -> str:
    """The headline without a kicker, badge, dateline or site name that shares its element."""
    parts = islice(node, 20 if len(node) > 1 else 0)
    children = [(child, part) for child in parts if letters(part := heading_text(child))]
    if len(children) > 1:
        cores = {title.value.core_key for title in declared if not title.value.is_clipped}
        for _, part in children:
            if letters(part) in cores and width(part) > 18 and not _runs_on(text, part):
                return part.strip(_EDGE_MARKS)
        if letters(text) not in cores:
            text = _without_additions(text, children)
        # Style sheets set apart what the markup runs together.
        for (_, left), (_, right) in pairwise(children):
            if _WORDS_RUN_TOGETHER.match(f"{left[-2:]} {right}"):
                text = text.replace(left + right, f"{left} {right}")
    # Whether a kicker is part of the title, the publisher says in the title that it gives to share.
    if shared := next((t.value for t in declared if t.origin == "meta og:title"), None):
        rest = re.split(r": | [-–|] ", text, maxsplit=1)[-1]
        if letters(rest) == shared.key and len(rest) * 2 > len(text):
            return rest
        kicker = letters(shared.kicker)
        if kicker and kicker not in site and kicker + letters(text) == shared.core_key:
            return shared.core
    whole = DeclaredTitle(text, site)
    if whole.parts and letters(text[whole.parts[-1][0] :]) in site:
        return whole.core or text
    return text


def _runs_on(text: str, part: str) -> bool:
    """Whether the sentence goes on in lower case after this part of it."""
    return text.partition(part)[2].lstrip()[:1].islower()


def _without_additions(text: str, children: list[tuple[Node, str]]) -> str:
    longest = max(len(part) for _, part in children)
    for child, part in (children[0], *children[:0:-1]):
        if isinstance(child, Element) and (
            DATELINE.search(part)
            or child.tag in ("small", "time")
            or (len(part) < longest and _ADDITION.search(class_and_id(child)))
        ):
            text = text.removeprefix(part).removesuffix(part).strip(_EDGE_MARKS) or text
    return text
