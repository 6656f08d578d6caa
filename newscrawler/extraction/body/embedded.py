"""A story's text where the page only carries it as data, for a script to show."""

import json
import re
from collections.abc import Iterator
from html import escape, unescape

from newscrawler.extraction.limits import MOST_TAGS
from newscrawler.extraction.page import Page

_PARAGRAPH_END = re.compile(r"(?:<|\\u003[cC]|&lt;)(?:\\?/|\\u002[fF])p(?:>|\\u003[eE]|&gt;)")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BODY_KEY = re.compile(
    r"(?:content|body|text|html|data)(?:s|_?html|_?text)?[\"']?\s*[:=]\s*$|push\(\[\d+,$",
    re.IGNORECASE,
)
# Not `html = '...'`, which is how scripts build their dialogs.
_SINGLY_QUOTED = re.compile(
    r"(?:[cC]ontent|[bB]ody)\w{0,5}\s{0,4}[:=]\s{0,4}'((?:[^'\\\n]++|\\.)*+)"
)
_QUOTE_OR_ESCAPE = re.compile(r'"|\\.')
_TAG = re.compile(r"<(?:p|br|div)\b")


def declared_markup(page: Page) -> str:
    """The JSON-LD articleBody, as HTML."""
    text = page.article_node.get("articleBody")
    if isinstance(text, list):
        text = "\n".join(part for part in text if isinstance(part, str))
    if not isinstance(text, str):
        return ""
    text = unescape(text) if "&lt;" in text or not _TAG.search(text) else text
    return text if _TAG.search(text) else paragraphs(text)


def paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.split("\n", MOST_TAGS))


def scripted_markup(page: Page) -> str:
    """The string in the page's scripts that has the most paragraphs of HTML."""
    best, most = "", 1
    for script in page.document.select("script"):
        code = script.text
        if not _PARAGRAPH_END.search(code):
            continue
        for string in _named_strings(code):
            if len(string) > 100 and (count := len(_PARAGRAPH_END.findall(string))) > most:
                try:
                    best, most = json.loads(string, strict=False), count
                except ValueError:
                    continue
    # A string that is itself code or JSON has its markup quoted once more.
    if '\\"' in best or "\\u003" in best:
        return ""
    return best if "</p>" in best else unescape(best)


def _named_strings(code: str) -> Iterator[str]:
    """The strings that are named as a text, each as JSON would write it."""
    for string in _STRING.finditer(code):
        start = string.start()
        if string.end() - start > 100 and _BODY_KEY.search(code[max(start - 30, 0) : start]):
            yield string[0]
    requoted = {'"': '\\"', "\\'": "'"}
    for string in _SINGLY_QUOTED.finditer(code):
        yield '"' + _QUOTE_OR_ESCAPE.sub(lambda it: requoted.get(it[0], it[0]), string[1]) + '"'
