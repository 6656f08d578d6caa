"""What URLs call a page number."""

import re

PAGE_WORD = "page|pagina|seite|strona|sayfa|side|sida|sivu|oldal|strana|halaman|trang|pg"

_NUMBER_WORD = r"[_-]?(?:d|no|num|number|index|idx|nr)?"
_PLAIN_FIELD = re.compile(rf"(?i)(?:_?|cur|current|to)(?:{PAGE_WORD}){_NUMBER_WORD}|pn|pno|p")
_QUALIFIED_FIELD = re.compile(
    rf"(?i)(?:[\w.\[\]%$-]{{0,60}}?(?:page|pagina|seite|strona|sayfa)(?:{_NUMBER_WORD}|[_-]?id)"
    r"|pagen_\d+|cp|\w{1,10}[_\d]p|\w{0,60}_cur|cur|curr|current)(?:\]|%5d)?"
)
_NOT_PAGE_FIELD = re.compile(r"(?i)per[_-]?page|total|count|max|size|^page_id$")


def is_plain_page_field(name: str) -> bool:
    """Whether it numbers the page itself, and not a part of it as `comment_page` does."""
    return bool(_PLAIN_FIELD.fullmatch(name))


def is_page_field(name: str) -> bool:
    is_named_so = is_plain_page_field(name) or _QUALIFIED_FIELD.fullmatch(name)
    return bool(is_named_so) and not _NOT_PAGE_FIELD.search(name)
