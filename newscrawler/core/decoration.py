"""Logos, icons, avatars, spacers and adverts: the pictures that belong to no story."""

import re
from functools import lru_cache
from urllib.parse import unquote

from turbohtml import Element

from newscrawler.core.wordlists import wording, words

_DECORATION = wording(
    r"""(?<![a-z])(?:(?:site|head|top|foot|web|wx|share|og)?logos?|(?:fav|app|touch|ms)-?icon
    |gravatar|sprites?|spacer|placeholder|fallback|lazy-?load|no[-_]?(?:pic|image|img|photo|preview|thumb)
    |qr[-_]?code|erweima|ewm|guanggao|(?:gongan(?:biao)?|beian|jiucuo)(?=\d*\.)
    |headshot|defaultpic)(?![a-z])
    |^(?:icon?|btn|ads?|advert|arrow|avatar|bullet(?=[-_\d]*\.)|qr)(?:[-_.]|\d{1,3}[-_.])
    |(?:[-_]icon|^(?:new|hot|top|more|li|jt)[-_]?\d?)\.(?:png|gif)|^1(?:x1|px)\.
    |二[维維]码|头像|广告"""
)
# These name decoration only when a file's name has no other words: a Pixel is also a phone.
_PLAIN_DECORATION = words(
    """icon icons avatar blank pixel transparent loading loader spinner lazy emoji badge button
    advert advertisement grey gray clear empty trans dot line bg qzone weibo weixin wechat"""
)
_FILLERS = words("default user img image pic small big px x share gif png jpg jpeg webp")
_DECORATION_FOLDERS = re.compile(
    r"/(?:logos?|icons?|avatars?|emojis?|smilies|emoticons?|ads?|adverts?|banners|authors?"
    r"|qrcode|themes?|templates?|templets|skins?|plugins)/"
)
_SERVICES = re.compile(r"gravatar\.|feedburner\.com/~")
_DECORATION_CLASS = re.compile(r"logo|avatar|\bicon|emoji|smiley|qr-?code|author|advert|headshot")
_DECORATION_ALT = re.compile(
    r"(?:\S+ ){0,3}(?:logo|avatar|icon|qr code)|advertisement|.{0,12}二[维維]码"
)
# A file name of this many words describes a photograph, even one of a logo.
_DESCRIPTIVE_WORDS = 6
_WORD = re.compile(r"[^\W\d_]{2,}")
_SERIAL = re.compile(r"\d{8}")


@lru_cache(256)
def is_decoration(url: str) -> bool:
    host, _, path = url.partition("?")[0].partition("//")[2].partition("/")
    if _SERVICES.search(f"{host}/{path[:1]}"):
        return True
    path = unquote(f"/{path}").lower()
    name = path.rpartition("/")[2]
    if name.endswith((".svg", ".ico")) or _DECORATION_FOLDERS.search(path):
        return True
    said = _WORD.findall(name)
    if _DECORATION.search(name):
        return len(said) <= _DESCRIPTIVE_WORDS
    distinctive = set(said) - _FILLERS
    return bool(distinctive) and distinctive <= _PLAIN_DECORATION and not _SERIAL.search(name)


def is_marked_as_decoration(element: Element) -> bool:
    return bool(
        _DECORATION_CLASS.search((element.attr("class") or "").lower())
        or _DECORATION_ALT.fullmatch((element.attr("alt") or "").strip().lower())
    )
