"""Text that a reader never sees, and text that is only folded away until it is asked for."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from turbohtml import Document, Element, Text

from newscrawler.core.visibility import HIDING_STYLE, spoils_text
from newscrawler.extraction.body.blocks import HEADINGS

# Style sheets are read on most pages and may be very long, which rules out a CSS parser.
_RULE_END = re.compile(r"(?![\w-])([^{}]{0,300}){([^{}]{0,500})}")
_SELECTOR_START = re.compile(r"[{},;]|\*/")
_SHOWING = re.compile(r"display: ?(?!none)\w|visibility: ?visible")
_PASSING = re.compile(r":(?:hover|focus|active)")
_COMPOUND = r"(?:[a-z]+|[a-z]*(?:[.#][a-zA-Z_][\w-]*)+)"
_SIMPLE = re.compile(rf"(?:{_COMPOUND}(?: ?> ?| )){{0,3}}{_COMPOUND}", re.ASCII)
# What a word with an explanation is set in.
_TERMS = frozenset({"a", "abbr", "dfn", "span"})
_GLOSS = re.compile(r"tool-?tip|pop-?(?:up|over)|bubble|(?<![a-z])tip(?![a-z])", re.IGNORECASE)
_MOST_NAMES = 40
_MOST_RULES = 20
_MOST_SHEETS = 500
# No tooltip is longer.
_LONGEST_HIDDEN = 300
_FOLDS = ", ".join(
    f"[class*={name} i]" for name in ("accordion", "akkordeon", "faq", "collapsible", "spoiler")
)
_AFTER_HEADING = ":is(h2, h3, h4, h5):first-child + button:last-child"


class Sheets:
    """What the page's own style elements hide by class, on every screen."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.selectors: dict[str, list[str]] = {}

    @cached_property
    def sheets(self) -> list[str]:
        styles = self.document.select("style")[:_MOST_SHEETS]
        return [style.text for style in styles if _is_for_all(style)]

    def hide(self, element: Element, classes: str) -> bool:
        text, parent = element.text, element.parent
        if len(text) >= _LONGEST_HIDDEN or not (text.strip() or element.select_one("img")):
            return False
        if not classes and isinstance(parent, Element) and parent.tag in _TERMS:
            classes = parent.attr("class") or ""
        names = [f".{name}" for name in classes.split()[:5]]
        if name := element.attr("id"):
            names.append(f"#{name}")
        for name in names:
            if name not in self.selectors and len(self.selectors) < _MOST_NAMES:
                self.selectors[name] = self._hiding(name)
            if any(map(element.matches, self.selectors.get(name, ()))):
                return True
        return False

    def _hiding(self, name: str) -> list[str]:
        """The selectors with this class or id that hide. One does not hold if another rule shows
        the same again, unless only while the pointer passes."""
        found, shown = [], set()
        for css, end in islice(self._mentions(name), _MOST_RULES):
            if not (rule := _RULE_END.match(css, end)):
                continue
            start = _SELECTOR_START.split(css[max(end - len(name) - 200, 0) : end])[-1].lstrip()
            rest = rule[1].partition(",")[0].rstrip()
            if HIDING_STYLE.search(rule[2]):
                found.append((start, rest, "", css, end))
            elif spoils_text(rule[2].strip()) and "opacity" not in rule[2]:
                found.append((start, rest, ":not(:has(*))", css, end))
            elif _SHOWING.search(rule[2]) and not _PASSING.search(start + rest):
                shown.add(rest)
        return [
            start + rest + condition
            for start, rest, condition, css, end in found[:3]
            if rest not in shown
            and _SIMPLE.fullmatch(start + rest)
            # Not under a media query.
            and css.count("{", 0, end) == css.count("}", 0, end)
        ]

    def _mentions(self, name: str) -> Iterator[tuple[str, int]]:
        """Each with its sheet, and where in that it ends."""
        for css in self.sheets:
            end = 0
            while (start := css.find(name, end)) >= 0:
                yield css, (end := start + len(name))


def _is_for_all(style: Element) -> bool:
    parent = style.parent
    in_noscript = isinstance(parent, Element) and parent.tag == "noscript"
    return style.attr("media") in (None, "", "all", "screen") and not in_noscript


def is_gloss(element: Element, classes: str) -> bool:
    """Whether it is the explanation of a word, set after it and shown only under the pointer."""
    if not (classes and _GLOSS.search(classes)):
        return False
    parent, before = element.parent, element.previous_sibling
    in_term = isinstance(parent, Element) and parent.tag in _TERMS and element.next_sibling is None
    # An explanation is longer than its word.
    term = before.text.strip() if before is not None else ""
    follows_term = in_term and 0 < len(term) < len(element.text)
    return follows_term or element.attr("aria-hidden") == "true"


def is_fold(element: Element) -> bool:
    """For a hidden block: whether it is an accordion's panel or a tab, which a click shows."""
    if element.matches("[hidden=until-found], [role=tabpanel], [role=region][aria-labelledby]"):
        return True
    if element.closest(_FOLDS):
        return True
    before = element.previous_sibling
    before = before.previous_sibling if type(before) is Text else before
    if not isinstance(before, Element):
        return False
    toggle = before.select_one("button, [aria-expanded]") or before
    return is_question(toggle) and (toggle is not before or before.tag != "p")


def holds_folds(element: Element) -> bool:
    """Whether a box is an accordion or a part of one, whose buttons are no form's."""
    control = element.select_one("button, summary, [aria-expanded], label")
    if control is None:
        return False
    is_arrow = control.matches(_AFTER_HEADING) and not any(map(str.isalnum, control.text))
    return is_arrow or control.matches("summary, [role=tab]") or is_question(control)


def is_question(control: Element) -> bool:
    """For a button: whether it heads a part of the text, as an accordion's do."""
    parent = control.parent
    if isinstance(parent, Element) and (parent.tag in HEADINGS or parent.tag in ("dt", "summary")):
        alone = control.matches(":only-of-type")
        return alone and len(parent.text.strip()) == len(control.text.strip())
    if control.closest(_FOLDS):
        return True
    asks = control.tag != "label" and control.text.rstrip().endswith(("?", "？"))
    return asks or control.matches("[aria-controls][aria-expanded]:has(+ * > p):not(:has(+ * a))")
