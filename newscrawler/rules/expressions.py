"""Checks selectors and JMESPath. The message of each ValueError goes on from the key's name."""

import re
from typing import Any

import turbohtml

from newscrawler.rules.model import OWN_TEXT, Selector
from newscrawler.rules.toml_files import QUOTED, stray_character

LONGEST_EXPRESSION = 1000
# XPath 1.0, and two plain additions. The parser has more, which take patterns or allocate freely.
_FUNCTIONS = frozenset(
    """last position count id local-name name string concat starts-with contains substring
    substring-before substring-after string-length normalize-space translate boolean not true false
    lang number sum floor ceiling round text node comment ends-with lower-case""".split()
)
_OPERATORS = ("and", "or", "div", "mod")
_CALL = re.compile(r"(?<![\w.-])([^\W\d][\w.-]*(?::[\w.-]+)?)\s*\(")
_TAKING = re.compile(r"(\s*)::(?:text|attr\(\s*['\"]?([^()'\"]*?)['\"]?\s*\))$")
_ATTRIBUTE = re.compile(r"[^\W\d][\w:.-]*")


def parse_selector(text: str, attribute: str | None = None) -> Selector:
    query = _within_limits(text)
    if taking := _TAKING.search(query):
        if attribute is not None:
            raise ValueError("names what to take twice")
        query = query[: taking.start()]
        # As in Scrapy, "p ::text" is all of the text and "p::text" only the element's own.
        attribute = taking[2] if taking[2] is not None else None if taking[1] else OWN_TEXT
    if attribute not in (None, OWN_TEXT):
        if not _ATTRIBUTE.fullmatch(attribute or ""):
            raise ValueError("has an attribute that is not a name such as content or data-id")
        attribute = (attribute or "").lower()
    selector = Selector(query, attribute)
    (_check_xpath if selector.is_xpath else _check_css)(query)
    return selector


def parse_jmespath(text: str) -> str:
    import jmespath  # type: ignore[import-untyped]

    expression = _within_limits(text)
    try:
        pending: list[Any] = [jmespath.compile(expression).parsed]
    except (ValueError, RecursionError) as error:
        place = getattr(error, "lex_position", getattr(error, "lexer_position", 0))
        hint = "; leave out JSONPath's $." if expression.startswith("$") else ""
        raise ValueError(f"is not valid JMESPath at character {place + 1}{hint}") from None
    while pending:
        node = pending.pop()
        pending += [child for child in node["children"] if isinstance(child, dict)]
        if node["type"] == "function_expression":
            known = jmespath.functions.Functions.FUNCTION_TABLE.get(node["value"])
            if not known:
                raise ValueError(f"calls {node['value']}(), which JMESPath does not have")
            wanted, given = known["signature"], len(node["children"])
            if given < len(wanted) or (given > len(wanted) and not wanted[-1].get("variadic")):
                raise ValueError(f"calls {node['value']}() with the wrong number of arguments")
    return expression


def _within_limits(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    if len(text) > LONGEST_EXPRESSION:
        raise ValueError(f"is longer than {LONGEST_EXPRESSION:,} characters")
    if stray := stray_character(text.strip()):
        raise ValueError(f"has {stray}")
    return text.strip()


def _check_css(query: str) -> None:
    try:
        turbohtml.parse("<p>").select(query)
    except (ValueError, RecursionError) as error:
        cause = str(error).rpartition('": ')[2][-100:]
        if ":contains(" in query:
            cause = "to find an element by its text, write XPath such as //a[contains(., 'Next')]"
        elif re.search("[/@]", QUOTED.sub("", query).partition("=")[0]):
            cause += "; XPath must start with / or ("
        raise ValueError(f"is not a valid CSS selector: {cause}") from None


def _check_xpath(query: str) -> None:
    bare = QUOTED.sub(lambda quoted: "0" * len(quoted[0]), query)
    calls = [call for call in _CALL.finditer(bare) if call[1] not in _OPERATORS]
    if unknown := next((call[1] for call in calls if call[1] not in _FUNCTIONS), None):
        raise ValueError(f"calls {unknown}(), which is not a function of XPath 1.0")
    if "$" in bare or re.search(r"(?<!:):(?!:)", bare):
        raise ValueError("has a variable or a namespace prefix, which a rule cannot use")
    page = turbohtml.parse("<p>")
    try:
        page.xpath(query)
        # A call in a predicate is only looked at once something matches, so try each by itself.
        for call in calls:
            page.xpath(query[call.start() : _closing(bare, call.end())])
    except (ValueError, TypeError) as error:
        cause = str(error).removeprefix("xpath: ")[:100]
        raise ValueError(f"is not valid XPath: {cause}") from None


def _closing(text: str, start: int) -> int:
    depth = 1
    for index in range(start, len(text)):
        depth += (text[index] == "(") - (text[index] == ")")
        if not depth:
            return index + 1
    return len(text)
