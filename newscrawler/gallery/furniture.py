"""Icons, adverts and trackers among the pictures that scripts name or draw."""

import re
from functools import lru_cache

from turbohtml import Element

from newscrawler.core.decoration import is_decoration, is_marked_as_decoration
from newscrawler.core.wordlists import words

_NAMES = words(
    """ad ads adv advert adverts advertisement advertising adunit adslot adsbygoogle banner banners
    sponsor sponsors sponsored promo promos affiliate pixel pixels beacon beacons tracker trackers
    tracking impression impressions analytics logo logos icon icons favicon avatar avatars emoji
    emojis badge badges sprite sprites spinner loader placeholder fallback button buttons btn arrow
    arrows close cursor marker watermark share sharing social author authors publisher byline flag
    flags consent ping track"""
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Further out, a name such as "has-ads" speaks of the whole page.
_WRAPPERS = 3


@lru_cache(1024)
def is_named_as_furniture(name: str) -> bool:
    return any(word.lower() in _NAMES for word in _WORD.findall(name[:200]))


def names_furniture(url: str) -> bool:
    """A photograph, which is no GIF or PNG file, may well be of a flag or a banner."""
    name = url.partition("?")[0].rpartition("/")[2]
    return is_decoration(url) or (name.endswith((".gif", ".png")) and is_named_as_furniture(name))


def is_furniture(element: Element) -> bool:
    if is_marked_as_decoration(element):
        return True
    around: object = element
    for _ in range(1 + _WRAPPERS):
        if not isinstance(around, Element) or around.tag in ("body", "main"):
            break
        # Not its classes in full: an album's frame may be "with-arrows".
        first_classes = (around.attr("class") or "").split()[:1]
        names = around.attr("id"), around.attr("rel"), *first_classes
        if any(map(is_named_as_furniture, filter(None, names))):
            return True
        around = around.parent
    return False
