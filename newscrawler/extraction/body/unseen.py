"""Text that a reader never sees."""

import re
from functools import lru_cache

from turbohtml import Element, Text

from newscrawler.extraction.body.phrases import ends_sentence
from newscrawler.extraction.body.roles import LONGEST_NAMES

# What a word with an explanation is set in.
TERMS = frozenset({"a", "abbr", "dfn", "span"})
_GLOSS = re.compile(r"tool-?tip|pop-?(?:up|over)|bubble|(?<![a-z])tip(?![a-z])", re.IGNORECASE)
_WHITE = "font:is([color='#ffffff' i], [color='#fff' i], [color=white i])"
_COLOURED = "[style*=background], [bgcolor]:not([bgcolor='#ffffff' i], [bgcolor=white i])"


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
