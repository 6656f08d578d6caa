"""Text that is only folded away until it is asked for, as in an accordion."""

from turbohtml import Element, Text

from newscrawler.extraction.body.blocks import HEADINGS
from newscrawler.extraction.body.phrases import ends_sentence

_FOLDS = ", ".join(
    f"[class*={name} i]" for name in ("accordion", "akkordeon", "faq", "collapsible", "spoiler")
)
_PANELS = "[hidden=until-found], [role=tabpanel], [role=region][aria-labelledby]"
# A box with no form around it may be ticked only to unfold what follows its label.
_OF_A_FIELD = "label:not([type=checkbox] + label:has(+ div, + section)), form label"
_OVER_TEXT = "[aria-controls][aria-expanded]:has(+ div, + * > p):not(:has(+ * a, + * button))"
_FIRST_OF_TWO = ":first-child:nth-last-child(2)"
_NO_ANSWER = "input, button, li > a"
_AWAY = "img, a[href]:not([href^='#'], [href^='javascript:'])"
_LONGEST_QUESTION = 150
_AFTER_HEADING = ":is(h2, h3, h4, h5):first-child + button:last-child"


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
    is_asked = is_question(toggle) and (toggle is not before or before.tag != "p")
    return is_asked or heads_answer(before)


def holds_folds(element: Element) -> bool:
    """Whether a box is an accordion or a part of one, whose buttons are no form's."""
    control = element.select_one("button, summary, [aria-expanded], label")
    if control is None:
        return False
    is_arrow = control.matches(_AFTER_HEADING) and not any(map(str.isalnum, control.text))
    return is_arrow or control.matches("summary, [role=tab]") or is_question(control)


def heads_answer(element: Element) -> bool:
    """Whether it is the few words over some running text, in one of a row of such pairs."""
    head = element if element.matches(_FIRST_OF_TWO) else element.parent
    if not isinstance(head, Element) or not head.matches(_FIRST_OF_TWO):
        return False
    pair, answer = head.parent, next(it for it in head.next_siblings if isinstance(it, Element))
    if not isinstance(pair, Element) or answer.select_one(_NO_ANSWER) or head.select_one(_AWAY):
        return False
    sides = (pair.previous_siblings, pair.next_siblings)
    near = (next((it for it in side if isinstance(it, Element)), None) for side in sides)
    kind = pair.tag, pair.attr("class")
    if not any(it is not None and (it.tag, it.attr("class")) == kind for it in near):
        return False
    return len(head.text.strip()) < _LONGEST_QUESTION and ends_sentence(answer.text.strip())


def is_question(control: Element) -> bool:
    """For a button: whether it heads a part of the text, as an accordion's do."""
    parent, text = control.parent, control.text.strip()
    if not text:
        return False
    if isinstance(parent, Element) and (parent.tag in HEADINGS or parent.tag in ("dt", "summary")):
        return control.matches(":only-of-type") and len(parent.text.strip()) == len(text)
    if heads_answer(control) or control.closest(_FOLDS):
        return True
    asks = text.endswith(("?", "？")) and not control.matches(_OF_A_FIELD)
    return asks or control.matches(_OVER_TEXT)
