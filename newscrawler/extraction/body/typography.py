"""Keeps the meaning of type in plain text: drop caps, exponents and preformatted lines."""

import re
from functools import lru_cache
from itertools import chain, islice

from turbohtml import Element, Node, Text

from newscrawler.core.plain_text import raised
from newscrawler.extraction.body.blocks import PLAIN, Style
from newscrawler.extraction.body.roles import LONGEST_NAMES, by_names

Runs = list[tuple[str, Style]]

_INITIAL = re.compile(r"[\"“„«‘'¿¡]?[^\W\d_]")
_DROP_CAP = re.compile(r"drop-?_?cap|initial|lettrine|capitular|first-?letter|float", re.IGNORECASE)
# Letters that are words by themselves, so that a space after them is meant.
_WORDS = "AÀEÈÉIOUYАВИКОСУЯ"
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# Not the letters that make an ordinal.
_NUMBER = re.compile(r"[-+−–]?(?:\d[\d.,/]*[a-z]?|[b-dfi-np-z](?:[-+−]\d)?)")
_SIGNS = (("msup > * + *", "^"), ("msub > * + *", "_"), ("mfrac > * + *", "/"))
_LONGEST_FORMULA = 200
_MEANT = re.compile(r"line-through|vertical-align: ?super")
_MARK_OF_CLASS = {
    **dict.fromkeys(("line-through", "strikethrough", "strike-through", "strikeout"), "s"),
    **dict.fromkeys(("sup", "superscript", "align-super"), "sup"),
}
_KEEPS_LINES = re.compile(r"white-space: ?pre")
_LINE_NUMBER = re.compile(r"\bln\b|line-?num|numbering|user-select: ?none")
_BEFORE_CODE = "td:first-child:has(+ td:last-child:is([class*=code], :has(pre)))"
_ROWS = frozenset({"div", "p", "li", "tr"})


def is_initial(element: Element) -> bool:
    """Whether an element is one large letter, set apart from the rest of its word."""
    letter = letter_of(element)
    if not (_INITIAL.fullmatch(letter) and letter[-1].isupper()):
        return False
    later = (x for outer in (element, *islice(element.ancestors, 2)) for x in outer.next_siblings)
    after = next(filter(None, (node.text.strip() for node in islice(later, 4))), "")
    if _DROP_CAP.search(f"{element.attr('class')} {element.attr('style')}"):
        return after[:1].isalpha()
    return element.tag in ("div", "img") and after[:1].islower()


def letter_of(element: Element) -> str:
    return (element.attr("alt") or element.text).strip()


def with_initial(letter: str, runs: Runs) -> Runs:
    (text, style), *rest = runs
    spaced = letter[-1] in _WORDS and text.startswith(" ")
    return [(letter + " " * spaced, PLAIN), (text.lstrip(), style), *rest]


def mark_of(element: Element, classes: str) -> str | None:
    """The tag for what its style or class does that changes a text's meaning."""
    if found := (style := element.attr("style")) and _MEANT.search(style):
        return "s" if found[0] == "line-through" else "sup"
    return mark_of_classes(classes[:LONGEST_NAMES])


@lru_cache(maxsize=4096)
def mark_of_classes(classes: str) -> str | None:
    return next(filter(None, map(_MARK_OF_CLASS.get, classes.split())), None)


def with_scripts(runs: Runs) -> str:
    """The runs as one text, in which a raised or lowered number does not run into its base."""
    parts = [text for text, _ in runs]
    for at, (text, style) in enumerate(runs):
        if not (at and style.marks) or len(text) > 20:
            continue
        after_digit = parts[at - 1][-1:].isdecimal()
        if "sup" in style.marks and (exponent := raised(text)):
            parts[at] = exponent
        elif "sup" in style.marks and after_digit and _NUMBER.fullmatch(text):
            parts[at] = f"^{text}"
        elif "sub" in style.marks and after_digit:
            parts[at] = text.translate(_LOWERED)
    return "".join(parts)


def formula(math: Element) -> str:
    """MathML on one line. Typesetters of formulas show a copy of their own beside it."""
    if math.closest(".katex, mjx-container, .MathJax"):
        return ""
    parts = []
    for token in math.select("mi, mn, mo, mtext")[:_LONGEST_FORMULA]:
        parent = token.parent
        term = parent if isinstance(parent, Element) and parent.tag == "mrow" else token
        if token.matches(":first-child") or term is token:
            parts += [sign for test, sign in _SIGNS if term.matches(test)]
        parts.append(token.text.strip())
    return "".join(parts)


def source_of_formula(katex: Element) -> str:
    """As it was typed. KaTeX draws 10^7 as three digits in a row."""
    source = katex.select_one("annotation")
    return source.text.strip() if source is not None and len(source.text) < _LONGEST_FORMULA else ""


def is_typed_block(element: Element) -> bool:
    """Whether its style keeps the line breaks of its text, as `pre` does."""
    keeps = _KEEPS_LINES.search(element.attr("style") or "")
    return bool(keeps) and not element.select_one("*") and "\n" in element.text.strip()


def counts_lines(cell: Element) -> bool:
    """Whether a cell only numbers the lines of the code beside it."""
    if next(cell.stripped_strings, "") != "1" or not cell.matches(_BEFORE_CODE):
        return False
    numbers = list(islice(cell.stripped_strings, 20))
    return len(numbers) > 1 and numbers == [str(at + 1) for at in range(len(numbers))]


def _is_in_count(cell: Element) -> bool:
    """Whether it is in a first column that starts at 1, as one of years or sums does not."""
    table = cell.closest("table") if cell.matches("td:first-child:has(+ td)") else None
    return table is not None and next(table.stripped_strings, "")[:2].strip() == "1"


def as_typed(pre: Element) -> str:
    """Its lines, whether they end in a line feed, a `br` or a highlighter's row."""
    parts: list[str] = []
    pending: list[Node | None] = [pre]
    while pending:
        node = pending.pop()
        if type(node) is Text:
            parts.append(node.data)
        elif node is None:
            parts += ["\n"] if parts and not parts[-1].endswith("\n") else []
        elif type(node) is Element and (node is pre or _is_typed(node)):
            parts += ["\n"] if node.tag == "br" else []
            row = [None] if node.tag in _ROWS else []
            pending += chain(row, reversed(node.children), row)
    lines = (line.rstrip() for line in "".join(parts).replace("\xa0", " ").splitlines())
    return "\n".join(lines).strip("\n")


def _is_typed(element: Element) -> bool:
    """Not a button that copies the text, or the number of a line."""
    if element.tag in ("button", "script", "style"):
        return False
    classes = (element.attr("class") or "")[:LONGEST_NAMES]
    names = f"{classes} {(element.attr('style') or '')[:LONGEST_NAMES]}"
    is_gutter = _LINE_NUMBER.search(names) or _is_in_count(element)
    if is_gutter and "".join(element.text.split()).isdecimal():
        return False
    return by_names("span", classes)[0] != "hidden"
