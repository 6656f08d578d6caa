"""Text that a reader never sees, and text that is only folded away until it is asked for."""

import re
from collections import defaultdict
from functools import cached_property

from turbohtml import Document, Element, Text

from newscrawler.extraction.body.blocks import HEADINGS

# Style sheets are read on most pages and may be very long, which rules out a CSS parser.
_HIDING = re.compile(r"display: ?none|visibility: ?hidden|font-size: ?0(?:px)? ?[;}!]|: ?-9{3}")
_COMPOUND = r"(?:[a-z]+|[a-z]*(?:[.#][a-zA-Z_][\w-]*)+)"
_SIMPLE = re.compile(rf"(?:{_COMPOUND}(?: ?> ?| )){{0,3}}[a-z]*(?:\.[a-zA-Z_][\w-]*)+", re.ASCII)
_MOST_RULES = 300
_MOST_CHECKS = 30
# A longer block that a style sheet hides is one that a script shows.
_LONGEST_HIDDEN = 300
_FOLDS = ", ".join(
    f"[class*={name} i]" for name in ("accordion", "akkordeon", "faq", "collapsible", "spoiler")
)


class Sheets:
    """What the page's own style elements hide by class, on every screen."""

    def __init__(self, document: Document) -> None:
        self.css = "\n".join([x.text for x in document.iter_elements("style") if _is_for_all(x)])
        self.checks = _MOST_CHECKS
        self.verdicts: dict[str, bool] = {}

    @cached_property
    def rules(self) -> dict[str, list[tuple[str, int]]]:
        """Each hiding selector and where it stands, by its last class."""
        css, found = self.css, defaultdict(list)
        for _, hiding in zip(range(_MOST_RULES), _HIDING.finditer(css), strict=False):
            brace = css.rfind("{", max(hiding.start() - 500, 0), hiding.start())
            before = css[max(brace - 500, 0) : max(brace, 0)]
            for selector in before.rpartition("}")[2].rpartition("*/")[2].split(","):
                found[selector.rpartition(".")[2].strip()].append((selector.strip(), brace))
        return found

    def hide(self, element: Element, classes: str) -> bool:
        for name in self.rules.keys() & classes.split():
            for selector, at in self.rules[name]:
                if (
                    _SIMPLE.fullmatch(selector)
                    and element.matches(selector)
                    and len(element.text) < _LONGEST_HIDDEN
                    and not ("font-size" in self.css[at : at + 200] and element.select_one("*"))
                    and self._always_holds(selector, name, at)
                ):
                    return True
        return False

    def _always_holds(self, selector: str, name: str, at: int) -> bool:
        """Not under a media query, and undone by no other rule but for a pointer's passing."""
        if selector not in self.verdicts and self.checks:
            self.checks -= 1
            css = self.css
            shown = re.finditer(rf"\.{name}(?![\w-])[^{{}} ]{{0,80}} ?{{[^}}]{{0,300}}", css)
            undone = any(
                re.search(r"display: ?(?!none)\w|visibility: ?visible", rule[0])
                and not re.search(
                    r":(?:hover|focus)[^{}]*$",
                    css[: rule.start()][-200:] + rule[0].partition("{")[0],
                )
                and not rule.start() < at < rule.end()
                for _, rule in zip(range(20), shown, strict=False)
            )
            self.verdicts[selector] = not undone and css.count("{", 0, at) == css.count("}", 0, at)
        return self.verdicts.get(selector, False)


def _is_for_all(style: Element) -> bool:
    parent = style.parent
    in_noscript = isinstance(parent, Element) and parent.tag == "noscript"
    return style.attr("media") in (None, "", "all", "screen") and not in_noscript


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
    control = element.select_one("button, summary, [aria-expanded]")
    return control is not None and (control.tag == "summary" or is_question(control))


def is_question(control: Element) -> bool:
    """For a button: whether it heads a part of the text, as an accordion's do."""
    parent = control.parent
    if isinstance(parent, Element) and (parent.tag in HEADINGS or parent.tag in ("dt", "summary")):
        return len(parent.text.strip()) == len(control.text.strip())
    return control.text.rstrip().endswith(("?", "？")) or control.closest(_FOLDS) is not None
