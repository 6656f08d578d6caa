"""The names that a page's makers gave to its boxes: classes and ids."""

import re
from functools import lru_cache

# A page repeats its classes, and a watch its pages.
CACHED_NAMES = 4096

# WordPress writes a post's tags and categories into its class, and these may be any word.
# A hash may spell one too.
_NO_NAME = re.compile(
    r"(?<!\S)(?:tag|category|author)-\S+|(?<![a-z])(?=[a-f]*\d)[\da-f][\da-f-]{7,}"
)
_MAY_BE_HASH = re.compile(r"[0-9a-f][0-9a-f-]{7}")
# styled-components adds one, whose letters would fall into words such as "r" and "ad".
_STYLE_HASH = re.compile(r" (?=[a-z]*+[A-Z])[a-zA-Z]{5,7}(?!\S)")
_CAMEL = re.compile(r"(?=[A-Z])(?<=[a-z])")
_TITLE = re.compile(r"(?<![a-z])(?:\w{0,7}title|titl?|headline|heading|bt|subject)(?![a-z])")


@lru_cache(CACHED_NAMES)
def plain_names(written: str) -> str:
    """In lower case, with hyphens between words, and without what names the content."""
    if "%" in written:  # an escaped slug, in which "%AD" is no advert
        written = " ".join(name for name in written.split() if "%" not in name)
    if "sc-" in written:
        written = _STYLE_HASH.sub("", written)
    names = written if written.islower() else _CAMEL.sub("-", written).lower()
    if "tag-" in names or "category-" in names or "author-" in names or _MAY_BE_HASH.search(names):
        names = _NO_NAME.sub("", names)
    return names.strip()


def without_slug(names: str, slug: str) -> str:
    """A row's id may repeat its story's slug, whose words say nothing of the row."""
    return " ".join(name for name in names.split() if slug not in name)


@lru_cache(CACHED_NAMES)
def names_title(names: str) -> bool:
    is_likely = "tit" in names or "head" in names or "bt" in names or "subject" in names
    return is_likely and bool(_TITLE.search(names))
