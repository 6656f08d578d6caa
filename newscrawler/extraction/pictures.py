"""Where a picture really is, and whether it belongs to a story or to the site's furniture."""

import re
from urllib.parse import unquote, urlsplit

from turbohtml import Element

from newscrawler.core.picture_sources import (
    CSS_PICTURE,
    LAZY_SRCSETS,
    largest_candidate,
    lazy_sources,
    stated_size,
)
from newscrawler.core.urls import absolute_url
from newscrawler.core.wordlists import wording, words

SMALLEST_SIDE = 100

_FURNITURE = wording(
    r"""(?<![a-z])(?:(?:site|head|top|foot|web|wx|share|og)?logos?|(?:fav|app|touch)-?icon|gravatar
    |sprites?|spacer|placeholder|fallback|lazy-?load|no[-_]?(?:pic|image|img|photo|preview)
    |qr[-_]?code|erweima|ewm|guanggao|headshot)(?![a-z])|^(?:icon?|btn|ads?|advert|arrow|avatar
    |qr)(?:[-_.]|\d{1,3}[-_.])|[-_]icon\.(?:png|gif)|^1(?:x1|px)\.|二[维維]码|头像|广告"""
)
# These name furniture only when a file's name has no other words: a Pixel is also a phone.
_PLAIN_FURNITURE = words(
    """icon icons avatar blank pixel transparent loading loader spinner lazy emoji badge button
    advert advertisement grey gray clear empty trans dot line bg qzone weibo weixin wechat"""
)
_FILLERS = words("default user img image pic small big px x share gif png jpg jpeg webp")
_FURNITURE_FOLDERS = re.compile(
    r"/(?:logos?|icons?|avatars?|emojis?|smilies|emoticons?|ads?|adverts?|banners|authors?"
    r"|qrcode|themes?|templates?|templets|skins?|plugins)/"
)
_FURNITURE_CLASS = re.compile(r"logo|avatar|\bicon|emoji|smiley|qr-?code|author|advert|headshot")
_FURNITURE_ALT = re.compile(
    r"(?:\S+ ){0,3}(?:logo|avatar|icon|qr code)|advertisement|.{0,12}二[维維]码"
)
# A file name of this many words describes a photograph, even one of a logo.
_DESCRIPTIVE_WORDS = 6
_WORD = re.compile(r"[^\W\d_]{2,}")
_SERIAL = re.compile(r"\d{8}")


def picture_url(image: Element, base_url: str) -> str | None:
    """The address that a browser would end up loading; None for logos, icons and the like."""
    sources = _sources(image)
    urls = (absolute_url(base_url, source) for source in sources if source and source.strip())
    url = next((url for url in urls if url and not is_furniture(url)), None)
    if url is None or _FURNITURE_CLASS.search((image.attr("class") or "").lower()):
        return None
    if _FURNITURE_ALT.fullmatch((image.attr("alt") or "").strip().lower()):
        return None
    return None if _is_small(image, lazy=any(sources[:-3]) or image.tag == "amp-img") else url


def loaded_url(element: Element, base_url: str) -> str | None:
    """The picture of any element: an image, a meta tag, a video's poster or a background."""
    background = CSS_PICTURE.search(element.attr("style") or "")
    others = (*map(element.attr, ("content", "href")), background and background[1])
    sources = filter(None, (element.attr("poster"), *_sources(element), *others))
    return next(filter(None, (absolute_url(base_url, it) for it in sources if it.strip())), None)


def is_furniture(url: str) -> bool:
    path = unquote(urlsplit(url).path).lower()
    name = path.rpartition("/")[2]
    if name.endswith((".svg", ".ico")) or _FURNITURE_FOLDERS.search(path):
        return True
    said = _WORD.findall(name)
    if _FURNITURE.search(name):
        return len(said) <= _DESCRIPTIVE_WORDS
    telling = set(said) - _FILLERS
    return bool(telling) and telling <= _PLAIN_FURNITURE and not _SERIAL.search(name)


def _sources(image: Element) -> list[str | None]:
    """Lazy sources first, since `src` then holds a stand-in; the last three load at once."""
    parent = image.parent
    in_picture = isinstance(parent, Element) and parent.tag == "picture"
    source = parent.select_one("source") if parent and in_picture else None
    return [
        *lazy_sources(image),
        _largest(next(filter(None, map(image.attr, LAZY_SRCSETS)), None)),
        _largest(source.attr("data-srcset")) if source else None,
        _largest(image.attr("srcset")),
        image.attr("src"),
        _largest(source.attr("srcset")) if source else None,
    ]


def _largest(srcset: str | None) -> str | None:
    candidate = largest_candidate(srcset) if srcset else None
    return candidate.url if candidate else None


def _is_small(image: Element, *, lazy: bool) -> bool:
    # A lazy picture may give only its stand-in's size, or its proportions.
    sides = [side for side in stated_size(image) if side and not (lazy and side <= 16)]
    if len(sides) == 2 and sides[0] > 5 * sides[1]:
        return True
    return bool(sides) and max(sides) <= SMALLEST_SIDE
