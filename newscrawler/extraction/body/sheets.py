"""What a page's style sheets hide for good. In doubt, a reader can see it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element

from newscrawler.core.models import KnownSheets
from newscrawler.core.sheet_keys import sheet_key
from newscrawler.core.style_rules import Target, Way, is_simple, shows, targets, way_of_hiding
from newscrawler.core.urls import absolute_url, host_of
from newscrawler.extraction.body.blocks import Box, Line
from newscrawler.extraction.body.revealing import has_control, is_named_as_fold, is_scripted
from newscrawler.extraction.body.roles import LONGEST_NAMES
from newscrawler.extraction.body.unseen import TERMS, is_named_as_gloss
from newscrawler.extraction.page import Page

# Style sheets are read on most pages and may be very long, which rules out a CSS parser.
_RULE_END = re.compile(r"(?![\w-])([^{}]{0,300}){([^{}]{0,500})}")
_LAST_TAG = re.compile(r"(?<![^\s>+,}])[a-z][a-z\d]*+(?=\s*[,{])")
_SELECTOR_START = re.compile(r"[{},;]|\*/")
_IMPORT = re.compile(
    r"""@import\s*+(?:url\(\s*+)?(?:"([^"]*+)"|'([^']*+)'|([^\s);]++))[\s)]*+([^;{]{0,200});"""
)
# As one selector with a tag, it needs no walk through the page.
_LINKS = (
    "link:is([rel~=stylesheet i]:not([rel~=alternate i], [disabled], [media=print]),"
    " [onload]:is([as=style], [media=print]))"
)
_FOR_ALL = re.compile(
    r"(?i)\s*+(?:layer(?:\([^()]*\))?)?\s*+(?:|(?:.*,\s*+)?(?:all|screen)\s*+(?:,.*)?)"
)
# Classes that a script adds.
_STATE = re.compile(r"open|active|expand|show|visible|select|current|checked|js|\b(?:in|on)\b")
_CONDITIONS: dict[Way, str] = {
    "display": "",
    # An invisible block keeps its place, for when it is scrolled to.
    "visibility": ":not(p, div)",
    # Its children may be set readable again.
    "legibility": ":not(:has(*))",
}
# No site hides these as such, and they are on every page.
_EMPHASIS = ("strong", "em", "b")
_MOST_NAMES = 40
_MOST_KINDS = 300
_MOST_MENTIONS = 10_000
_MOST_RULES = 20
_MOST_SHEETS = 500
_SHORT_SHEET, _MOST_SHORT = 1000, 5
_MOST_LINKED = 40
# No tooltip is longer.
_LONGEST_HIDDEN = 300


class _Sheet(NamedTuple):
    # None if it could not be had.
    css: str | None
    # None for one of the page's own.
    url: str | None
    # Any other counts only for what it shows.
    is_for_all: bool


class _Hiding(NamedTuple):
    selector: str
    way: Way
    is_linked: bool


class Sheets:
    """The page's own style elements, and those of its linked sheets that are known."""

    def __init__(self, page: Page, known: KnownSheets | None = None) -> None:
        self._page = page
        self._given = known or {}
        self._hiding: dict[str, list[_Hiding]] = {}
        self._shown: dict[tuple[str, Way], list[Target]] = {}
        self._verdicts: dict[tuple[object, ...], bool | None] = {}
        self._scripted: dict[str, bool] = {}
        # The boxes of the text that held something to hide, and the linked selectors that hid it.
        self._asked: set[Box] = set()
        self._linked_hits: list[tuple[Box, str]] = []

    def hide(self, element: Element, classes: str, among: Box) -> bool:
        """`among` is the box of the text that the element stands in, or after."""
        if not classes and type(parent := element.parent) is Element and parent.tag in TERMS:
            classes = parent.attr("class") or ""
        names = [f".{name}" for name in classes.split()[:5]] if classes else []
        if name := element.attr("id"):
            names.append(f"#{name}")
        by_tag = () if names or element.tag in _EMPHASIS else self._hidden_tags.get(element.tag, ())
        if not (names or by_tag):
            return False
        may_unfold = is_named_as_fold(classes[:LONGEST_NAMES])
        if may_unfold or _is_furniture(among) or not _is_scrap(element):
            return False
        if names:
            self._asked.add(among)
        for rule in chain(by_tag, *map(self._rules_for, names)):
            selector = rule.selector + _CONDITIONS[rule.way]
            if element.matches(selector) and self._lasts(rule, element):
                if rule.is_linked:
                    self._linked_hits.append((among, rule.selector))
                return True
        return False

    def _rules_for(self, name: str) -> list[_Hiding]:
        if name not in self._hiding and len(self._hiding) < _MOST_NAMES:
            self._hiding[name] = self._rules_that_hide(self._mentions(name))
        return self._hiding.get(name, [])

    def urls_for(self, lines: list[Line]) -> list[str]:
        """The linked sheets, if these lines hold anything that one could hide."""
        if not self._asked or self._asked.isdisjoint([line.box for line in lines]):
            return []
        return [sheet.url for sheet in self._with_linked if sheet.url]

    def hidden_in(self, lines: list[Line]) -> frozenset[str]:
        boxes = {line.box for line in lines} if self._linked_hits else ()
        return frozenset(selector for box, selector in self._linked_hits if box in boxes)

    @cached_property
    def _own(self) -> list[_Sheet]:
        styles = self._page.document.select("style")[:_MOST_SHEETS]
        doubtful = set(self._page.document.select("style:is([media], noscript > *)"))
        return [_Sheet(it.text, None, it not in doubtful or _is_for_all(it)) for it in styles]

    @cached_property
    def _with_linked(self) -> list[_Sheet]:
        """The linked ones in their order, each after those that it imports."""
        found: list[_Sheet] = []
        seen: set[str] = set()
        known = {sheet_key(url): css for url, css in self._given.items()}

        def add(sheet: _Sheet, base: str) -> None:
            for each in _IMPORT.finditer(sheet.css or "", 0, 5000):
                is_for_all = sheet.is_for_all and bool(_FOR_ALL.fullmatch(each[4]))
                link(absolute_url(base, each[1] or each[2] or each[3]), is_for_all)
            found.append(sheet)

        def link(url: str | None, is_for_all: bool) -> None:
            if url and (key := sheet_key(url)) not in seen and len(seen) < _MOST_LINKED:
                seen.add(key)
                add(_Sheet(known.get(key, ""), url, is_for_all), url)

        base = self._page.base_url
        for sheet in self._own:
            add(sheet, base)
        for element in self._page.document.select(_LINKS)[:_MOST_SHEETS]:
            link(absolute_url(base, element.attr("href") or None), _is_for_all(element))
        return found

    @cached_property
    def _sheets(self) -> list[_Sheet]:
        if not any(self._given.values()):
            return self._own
        # One that could not be had may undo those that its host has put before it.
        sheets, lacking = [], set()
        for sheet in reversed(self._with_linked):
            host = sheet.url and host_of(sheet.url)
            if sheet.css is None:
                lacking.add(host)
            sheets.append(sheet._replace(is_for_all=False) if host in lacking else sheet)
        return sheets

    @cached_property
    def _for_all(self) -> list[tuple[str, bool]]:
        """The text of each, and whether it is linked."""
        return [(it.css, bool(it.url)) for it in self._sheets if it.css and it.is_for_all]

    @cached_property
    def _hidden_tags(self) -> dict[str, list[_Hiding]]:
        """Rules for elements with no name. Only a short sheet is worth searching for those."""
        own = (
            it.css for it in self._own if it.css and it.is_for_all and len(it.css) < _SHORT_SHEET
        )
        found: dict[str, list[_Hiding]] = {}
        for css in islice(own, _MOST_SHORT):
            for tag in _LAST_TAG.finditer(css):
                found.setdefault(tag[0], []).extend(
                    self._rules_that_hide([(css, False, tag.end())])
                )
        return {tag: rules[:3] for tag, rules in found.items() if rules}

    def _rules_that_hide(self, mentions: Iterable[tuple[str, bool, int]]) -> list[_Hiding]:
        found = []
        for css, is_linked, end in islice(mentions, _MOST_RULES):
            if not ((rule := _RULE_END.match(css, end)) and (way := way_of_hiding(rule[2]))):
                continue
            selector = " ".join((_selector_up_to(css, end) + rule[1].partition(",")[0]).split())
            # Not under a media query.
            if is_simple(selector) and css.count("{", 0, end) == css.count("}", 0, end):
                found.append(_Hiding(selector, way, is_linked))
        return found[:3]

    def _mentions(self, name: str) -> Iterator[tuple[str, bool, int]]:
        """Each with its sheet, and where in that it ends."""
        for css, is_linked in self._for_all:
            end = 0
            while (start := css.find(name, end)) >= 0:
                yield css, is_linked, (end := start + len(name))

    def _lasts(self, rule: _Hiding, element: Element) -> bool:
        parent, style = element.parent, element.attr("style") or ""
        # Elements of one kind share a fate, and a page may have thousands.
        kind = rule, style, _names(element), isinstance(parent, Element) and _names(parent)
        if kind not in self._verdicts and len(self._verdicts) < _MOST_KINDS:
            self._verdicts[kind] = self._verdict(rule, element, style)
        if (verdict := self._verdicts.get(kind, False)) is not None:
            return verdict
        if rule.selector not in self._scripted:
            self._scripted[rule.selector] = is_scripted(self._page.document, rule.selector)
        return not (self._scripted[rule.selector] or has_control(element))

    def _verdict(self, rule: _Hiding, element: Element, style: str) -> bool | None:
        """Whether it stays hidden. None if only a script could show it."""
        classes = element.attr("class") or ""
        if is_named_as_fold(rule.selector) or shows(style, rule.way):
            return False
        if len(classes.split()) > _MOST_NAMES:
            return False
        # Almost any other class may set it readable again.
        if rule.way == "legibility" and any(name not in rule.selector for name in classes.split()):
            return False
        is_tooltip = is_named_as_gloss(rule.selector)
        for target in self._rules_that_show(element, rule.way):
            # What is only blacked out until it is pointed at is a part of the text.
            if rule.way == "legibility" or not target.is_passing:
                return False
            is_tooltip = True
        return is_tooltip or None

    def _rules_that_show(self, element: Element, way: Way) -> Iterator[Target]:
        """On any screen, in any state of the page, and whichever of the rules would win."""
        tag, *names = _names(element)
        for name in names:
            yield from (it for it in self._showing(re.escape(name), way) if name in it.names)
        outer = [element, *(it for it in element.ancestors if isinstance(it, Element))]
        before = (it for each in outer[:3] for it in islice(each.previous_siblings, 6))
        near = {n for it in (*outer[1:], *before) if isinstance(it, Element) for n in _names(it)}
        by_tag = rf"{re.escape(tag)}(?<=[\s>+~(]{re.escape(tag)})"
        for pattern in (by_tag, r"\*", r">\s*[:\[]\w+"):
            for target in self._showing(pattern, way):
                if target.around is None or target.names or target.tag not in (tag, ""):
                    continue
                if all(name in near or _STATE.search(name) for name in target.around):
                    yield target

    def _showing(self, pattern: str, way: Way) -> list[Target]:
        if (pattern, way) not in self._shown:
            found = (_showing_in(sheet.css or "", pattern, way) for sheet in self._sheets)
            self._shown[pattern, way] = list(chain.from_iterable(found))
        return self._shown[pattern, way]


def _showing_in(css: str, pattern: str, way: Way) -> Iterator[Target]:
    """The selectors that hold this pattern, in rules that show."""
    opening, is_showing = -1, False
    for found in islice(re.finditer(rf"{pattern}(?![\w-])", css), _MOST_MENTIONS):
        if found.end() > opening:
            if (opening := css.find("{", found.end())) < 0:
                return
            is_showing = shows(css[opening + 1 : opening + 2000].partition("}")[0], way)
        if is_showing:
            rest = css[found.end() : min(opening, found.end() + 300)].partition(",")[0]
            yield from targets(_selector_up_to(css, found.end()) + rest)


def _selector_up_to(css: str, end: int) -> str:
    return _SELECTOR_START.split(css[max(end - 300, 0) : end])[-1]


def _names(element: Element) -> tuple[str, ...]:
    """Its tag, then its classes and id as a selector has them."""
    classes = (f".{name}" for name in (element.attr("class") or "").split())
    return element.tag, *classes, *(f"#{name}" for name in [element.attr("id")] if name)


def _is_furniture(box: Box) -> bool:
    """A teaser, or a label in a box beside the story. Neither is worth searching the sheets for."""
    if box.tag == "p":
        return False
    is_beside = any(it.role in ("extra", "comments") for it in islice(box.lineage(), 1, 3))
    return is_beside or box.element.closest("a[href]") is not None


def _is_scrap(element: Element) -> bool:
    text = element.text
    return len(text) < _LONGEST_HIDDEN and bool(text.strip() or element.select_one("img"))


def _is_for_all(element: Element) -> bool:
    parent, media = element.parent, element.attr("media")
    if type(parent) is Element and parent.tag == "noscript":
        return False
    # One that is loaded late is switched on by its own script.
    return (
        not media
        or "all" in (element.attr("onload") or "")
        or bool(_FOR_ALL.fullmatch(media[:200]))
    )
