"""A body label as places in its page, so that the labels hold no copy of a publisher's story.

A passage is its first few tokens and its length in tokens, such as `["the harbour ferry", 412]`.
"""

import re
from html import unescape

from w3lib.encoding import html_to_unicode

from benchmarks.accuracy.articles import tokens

Passage = tuple[str, int]

_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def header_for(page: bytes) -> str | None:
    """Some pages were saved as UTF-8 and still declare another charset."""
    try:
        page.decode()
    except UnicodeDecodeError:
        return None
    return "text/html; charset=utf-8"


def token_line(page: bytes) -> str:
    """The page's tokens, each between spaces. No code of the extractor's has a part in this."""
    text = unescape(_TAG.sub(" ", html_to_unicode(header_for(page), page)[1]))
    return f" {' '.join(tokens(text))} "


def text_of(passages: list[Passage], line: str) -> str:
    words: list[str] = []
    for opening, length in passages:
        if length == len(opening.split()):  # all of it, since the page may not have it so
            words.append(opening)
        elif (start := line.find(f" {opening} ")) >= 0:
            words += line[start:].split(maxsplit=length)[:length]
        else:
            raise ValueError(f"the page has no passage that starts with {opening!r}")
    return " ".join(words)


def passages_of(text: str, line: str) -> list[Passage]:
    """For labelling a new page: the passages from which `text_of` gives the text's tokens."""
    words, passages = tokens(text), []
    while words:
        start, length = -1, 0
        while length < len(words):
            found = line.find(f" {' '.join(words[: length + 1])} ", max(start, 0))
            if found < 0:
                break
            if found != start:
                start, opening = found, length + 1
            length += 1
        # At least four tokens, so that a small change to the page does not move the passage.
        quoted = min(max(opening, 4), length) if length else 1
        passages.append((" ".join(words[:quoted]), length or 1))
        words = words[length or 1 :]
    return passages
