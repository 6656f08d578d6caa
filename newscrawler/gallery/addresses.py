"""What an address is for, as far as it says so itself."""

import re
from urllib.parse import urlsplit

from newscrawler.core.urls import absolute_url
from newscrawler.errors import Refused

# Of one page's resolved addresses: a long base, repeated, must not fill the memory.
MOST_CHARACTERS = 20_000_000

_PICTURE_FILE = re.compile(r"\.(?:jpe?g|jfif|a?png|gif|webp|avif|svgz?|bmp)(?:[!@:][^/]*)?$", re.I)
_OTHER_FILE = re.compile(
    r"""\.(?:pdf|zip|gz|tgz|bz2|xz|zst|tar|rar|7z|jar|exe|msi|dmg|apk|iso|deb|rpm|docx?|xlsx?|pptx?
    |od[tsp]|rtf|epub|csv|txt|json|xml|rss|atom|ics|css|m?js|swf|mp[34]|m4[av]|m3u8|mov|avi|mkv|webm
    |wmv|flv|og[gv]|wav|flac|woff2?|[ot]tf|eot|ico|cur|htc|tiff?|psd|eps|heic|jxl)$""",
    re.VERBOSE | re.IGNORECASE,
)
_STAND_IN = re.compile(
    r"""/(?:spacer|blank|pixel|1x1|1px|clear|cleardot|trans|transparent|shim|beacon|__utm
    |(?:lazy[_-]?)?(?:load|loading|placeholder))\.(?:gif|png|svg)$""",
    re.VERBOSE | re.IGNORECASE,
)
_COUNTING_HOST = re.compile(
    r"""(?:^|\.)(?:(?:google-analytics|googletagmanager|googleadservices|scorecardresearch
    |quantserve|imrworldwide|statcounter|histats|xiti|cnzz|mmstat|adnxs|effectivemeasure)\.com
    |(?:doubleclick|2o7|omtrdc|demdex|chartbeat|wt-eu02|webtrekk)\.net|ioam\.de|met\.vgwort\.de
    |hit\.gemius\.pl|tns-counter\.ru|counter\.(?:yadro|rambler)\.ru|mc\.yandex\.\w+|51\.la
    |hm\.baidu\.com|bat\.bing\.com|ads\.linkedin\.com|ct\.pinterest\.com|analytics\.twitter\.com
    |(?:pixel|stats)\.wp\.com|top-fwz1\.mail\.ru)$""",
    re.VERBOSE,
)
_COUNTING_PATH = re.compile(r"/(?:matomo|piwik)\.php$|^/b/ss/|^/tr/?$|/(?:pixel|beacon|counter)/?$")

# A gap in a script's template, or a reference to a part of an SVG image.
_NO_ADDRESS = re.compile(r"(?:\$|%7B)%7B|/%23[^/]*$")


class Resolver:
    def __init__(self, base: str) -> None:
        self.base = base
        self._allowance = MOST_CHARACTERS

    def __call__(self, written: str | None) -> str | None:
        """None for an empty address or a bare fragment, which would be the page itself."""
        if not written or written.strip()[:1] in ("", "#"):
            return None
        url = absolute_url(self.base, written)
        self._allowance -= len(url or self.base)
        if self._allowance < 0:
            raise Refused(f"more than {MOST_CHARACTERS:,} characters of addresses")
        return url


def names_a_picture(url: str) -> bool:
    return bool(_PICTURE_FILE.search(urlsplit(url).path))


def names_another_file(url: str) -> bool:
    """Neither a page nor a picture in a format that is kept."""
    return bool(_OTHER_FILE.search(urlsplit(url).path))


def is_worth_fetching(url: str) -> bool:
    """False for trackers and spacers. Asking for a tracker would count as a visit."""
    parts = urlsplit(url)
    return not (
        _STAND_IN.search(parts.path)
        or _NO_ADDRESS.search(parts.path)
        or _COUNTING_HOST.search(parts.hostname or "")
        or _COUNTING_PATH.search(parts.path)
        or (not parts.query and _OTHER_FILE.search(parts.path))
    )
