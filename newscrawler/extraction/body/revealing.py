"""Signs that a script shows what a style sheet hides. No script is run, or fetched."""

import re
from functools import lru_cache
from itertools import islice

from turbohtml import Document, Element

from newscrawler.core.style_rules import NAME
from newscrawler.extraction.body.folds import is_fold
from newscrawler.extraction.body.unseen import is_named_as_gloss

_FOLD = re.compile(
    r"more|mehr|expand|collaps|toggl|fold|spoiler|reveal|answer|solution|accordion|truncat|note"
    r"|slide|carousel|animat|fade|lazy|cloak|loading|preload|paywall|premium|subscriber|continu"
    r"|remain|detail|no-?js|(?<![a-z])(?:js|tabs?|pane|panel|rest|full|extra|closed|faq)(?![a-z])"
)
_UNFOLD = re.compile(
    r"\b(?:show|expand|more|mehr|weiterlesen|suite|más|mais|далее)\b|展[开開]|全文|更多|続き|더보기"
)
# A class that holds only on some screens, or in some state.
_VARIANT = re.compile(r"(?<!hover)(?<!focus):")
_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CONTROL = (
    "button, label, summary, input, [onclick], [role=button], [role=tab], [aria-expanded],"
    " [aria-controls], [data-toggle], [data-bs-toggle], a:not([href]):not([name]):not([id]),"
    ' a[href="#"], a[href=""], a[href^="javascript:"], [class*=more i], [class*=toggle i],'
    " [class*=expand i], [class*=btn i], [class*=button i]"
)
_POINTERS = ("href", "aria-controls", "data-target", "data-bs-target", "for", "onclick")
_MOST_ELEMENTS = 50
# A class that also hides so much text is one for folding it away.
_A_PARAGRAPH = {"p": 100, "div": 100}
_A_PASSAGE = 300


@lru_cache(maxsize=4096)
def is_named_as_fold(names: str) -> bool:
    words = _CAPITAL.sub("-", names).lower()
    return bool(_VARIANT.search(words) or _FOLD.search(words)) and not is_named_as_gloss(words)


def is_scripted(document: Document, selector: str) -> bool:
    """For all that a rule hides: if one of them is folded away, so may the others be."""
    elements = document.select(selector)[:_MOST_ELEMENTS]
    if any(len(it.text) >= _A_PARAGRAPH.get(it.tag, _A_PASSAGE) for it in elements):
        return True
    controls = (control for it in elements for control in _controls_by(it))
    if any(
        _FOLD.search(words := it.html[:300].lower()) or _UNFOLD.search(words) for it in controls
    ):
        return True
    ids = {name for it in elements if (name := it.attr("id"))}
    names = ids | {name[1:] for name in NAME.findall(selector)[-1:]}
    named = re.compile(rf"(?:^|[\"'`#.])(?:{'|'.join(map(re.escape, names))})(?![\w(-])")
    pointers = document.select(", ".join(f"[{name}]" for name in _POINTERS)) if ids else []
    values = (value for it in pointers for value in map(it.attr, _POINTERS) if value)
    scripts = (it.text for it in document.select("script:not([type*=json])"))
    return any(named.search(text) for text in (*values, *scripts))


def has_control(element: Element) -> bool:
    """Whether something to click stands by it, or the text before it trails off."""
    before = element.previous_sibling
    if before is not None and before.text.rstrip(" \n])").endswith(("…", "...")):
        return True
    return is_fold(element) or bool(_controls_by(element))


def _controls_by(element: Element) -> list[Element]:
    near, parent = [element, *_neighbours(element)], element.parent
    if isinstance(parent, Element):
        near += [parent, *(() if element.tag in _A_PARAGRAPH else _neighbours(parent))]
    labels = [it for it in near if _is_label(it)]
    # One that is set in a line of its own, too.
    near += [it for each in labels for it in each.select("*")[:3]]
    asking = [it for it in labels if _UNFOLD.search(it.text.lower())]
    return asking + [it for it in near if it.matches(_CONTROL)]


def _is_label(element: Element) -> bool:
    """Its nodes are counted first, or a long paragraph would be read again for each of them."""
    return len(list(islice(element.descendants, 12))) < 12 and len(element.text.strip()) < 30


def _neighbours(element: Element) -> list[Element]:
    sides = (element.previous_siblings, element.next_siblings)
    nodes = (node for side in sides for node in islice(side, 3))
    return [node for node in nodes if isinstance(node, Element)]
