"""Text that a reader never sees, and text that is only folded away until it is asked for."""

import re
from functools import lru_cache

from turbohtml import Element, Text

from newscrawler.extraction.body.blocks import HEADINGS
from newscrawler.extraction.body.phrases import ends_sentence
from newscrawler.extraction.body.roles import LONGEST_NAMES

# What a word with an explanation is set in.
TERMS = frozenset({"a", "abbr", "dfn", "span"})
_GLOSS = re.compile(r"tool-?tip|pop-?(?:up|over)|bubble|(?<![a-z])tip(?![a-z])", re.IGNORECASE)
_FOLDS = ", ".join(
    f"[class*={name} i]" for name in ("accordion", "akkordeon", "faq", "collapsible", "spoiler")
)
_PANELS = "[hidden=until-found], [role=tabpanel], .tab-pane, [role=region][aria-labelledby]"
_WHITE = "font:is([color='#ffffff' i], [color='#fff' i], [color=white i])"
_COLOURED = "[style*=background], [bgcolor]:not([bgcolor='#ffffff' i], [bgcolor=white i])"
# A box with no form around it may be ticked only to unfold what follows its label.
_OF_A_FIELD = "label:not([type=checkbox] + label:has(+ div, + section)), form label"
_OVER_TEXT = "[aria-controls][aria-expanded]:has(+ div, + * > p):not(:has(+ * a, + * button))"
_AFTER_HEADING = ":is(h2, h3, h4, h5):first-child + button:last-child"


@lru_cache(maxsize=4096)
def is_named_as_gloss(names: str) -> bool:
    return bool(_GLOSS.search(names))


def is_gloss(element: Element, classes: str) -> bool:
    """Whether it is the explanation of a word, set after it and shown only under the pointer."""
    if not (classes and is_named_as_gloss(classes[:LONGEST_NAMES])):
        return False
    parent, before = element.parent, element.previous_sibling
    in_term = isinstance(parent, Element) and parent.tag in TERMS and element.next_sibling is None
    # An explanation is longer than its word.
    term = before.text.strip() if before is not None else ""
    follows_term = in_term and 0 < len(term) < len(element.text)
    return follows_term or element.attr("aria-hidden") == "true"


def is_watermark(element: Element) -> bool:
    """Whether it is a few white words after a paragraph's last sentence, on no other colour."""
    before, after = element.previous_sibling, element.next_sibling
    is_last = after is None or (isinstance(after, Element) and after.tag == "br")
    if not (is_last and type(before) is Text and element.matches(_WHITE)):
        return False
    text = element.text.strip()
    is_aside = ends_sentence(before.data.strip()) and len(text) < 60 and not ends_sentence(text)
    return is_aside and element.closest(_COLOURED) is None


def is_fold(element: Element) -> bool:
    """For a hidden block: whether it is an accordion's panel or a tab, which a click shows."""
    if element.matches(_PANELS):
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
    asks = control.text.rstrip().endswith(("?", "？")) and not control.matches(_OF_A_FIELD)
    return asks or control.matches(_OVER_TEXT)
