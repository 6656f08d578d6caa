"""Where a link leads, by the WHATWG standard, and when two URLs are the same page."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit, urlunsplit

from ada_url import idna_to_ascii, join_url
from w3lib.url import canonicalize_url

from newscrawler.core.utils import md5

_TRACKING = re.compile(
    r"""(?:utm_\w+ | (?:pk|mtm|itm|hsa|ns|at)_(?:campaign|source|medium|kwd|keyword|content|term
            |channel|mchannel|linkname|fee|format|custom\d|link_\w+|ptr_\w+|bbc_team)
        | [gd]clid | gclsrc | [gw]braid | gad_source | fbclid | msclkid | yclid | ttclid | twclid
        | igshid | mc_[ce]id | mkt_tok | _ga | _gl | _hsenc | _hsmi | srsltid
        | wt[_.]z?mc(?:_id)? | xtor | cmpid | ocid | ncid | icid | intcmp | smid | smtyp | ito
        | ref_src | ref_url | guccounter | guce_referrer\w* | __twitter_impression
        | spm | scm | spm_id_from | isappinstalled | share_token | tt_from | wfr
        | phpsessid | jsessionid
    )(?:=.*)?
    # These names also carry ids on some sites, so they go only with a channel's name.
    | (?:ref|referrer|from|source|src|via|cmp|output)=
        (?:[\w.-]*(?:rss|feed|newsletter)[\w.-]* | atom | twitter | facebook | e?mail | share
        | home(?:page)? | index | sidebar | timeline | (?:single|group)message | weibo | wechat)
    | rss=(?:1|yes|true)""",
    re.IGNORECASE | re.VERBOSE,
)
_PATH_SESSION = re.compile(r";jsessionid=[\w.!-]*", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"(?:(?!xn--)[a-z0-9-]{1,63}\.){1,3}[a-z]{2,20}")
# Ends a fragment that names one of a page's several stories. Browsers ignore it, as they do all
# from there on, and go to the element.
_STORY_MARK = ":~:"
_ORIGIN = re.compile(r"[^/?#]*//[^/?#]*")
# After a list's own address, it names a row that shows its story in the list's page.
_ROW_MARK = f"{_STORY_MARK}row="
_DEFAULT_PORTS = {None, 80, 443}
# Any valid base will do for a link that needs none, and this one makes all others fail.
_NO_BASE = "about:blank"
# Most URLs: an origin, and a path and query that nothing below would spell another way.
# Letters and digits are written out, which is matched far sooner than `\w`.
_PLAIN = re.compile(
    r"(https?://[a-z0-9.:-]++)((?>(?:/(?!\.)[a-zA-Z0-9_.~-]*+)+))"
    r"(?:\?(\w++=[\w.-]*+(?>(?:&\w++=[\w.-]*+)*)))?",
    re.ASCII,
)
# Most links: a way to a folder, and then only what resolving would leave as it is.
_SAFE = r"a-zA-Z0-9_.~!$&()*+,;=:@%-"
_PLAIN_LINK = re.compile(
    r"((?:https?:)?//[a-z0-9.:-]++/|/(?!/)|(?>(?:\.\.?/)+)|(?=\w)(?![^/?]*:))"
    rf"((?>(?:(?!\.|%2)[{_SAFE}]++/?)*)(?:\?[/?{_SAFE}]*+(?<!\?))?)(?:#.*)?",
    re.ASCII,
)


def absolute_url(base: str, href: str | None) -> str | None:
    """Resolve a link as a browser would, without its fragment. None unless it is http(s)."""
    if href is None:
        return None
    if plain := _PLAIN_LINK.fullmatch(href):
        way, rest = plain.groups()
        folder = _folder("" if way[:1] == "h" else base, way or "./")
        return folder and folder + rest
    return _joined(base, href)


@lru_cache(maxsize=1024)
def _folder(base: str, way: str) -> str | None:
    return _joined(base, way)


def _joined(base: str, href: str) -> str | None:
    try:
        url: str = join_url(base or _NO_BASE, href.strip())
    except ValueError:
        return None
    if not (url.startswith(("http://", "https://")) and _is_address(url.split("/", 3)[2])):
        return None
    return url.partition("#")[0].removesuffix("?")


@lru_cache(maxsize=1024)
def _is_address(netloc: str) -> bool:
    """Whether a request can be sent to this host and port."""
    if _PLAIN_NAME.fullmatch(netloc):
        return True
    try:
        parts = urlsplit(canonicalize_url(f"http://{netloc}/"))
        return bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def is_route(fragment: str) -> bool:
    """Whether a script draws another page for it, as for `#/story/7` and `#!story/7`."""
    is_path = fragment.startswith(("/", "!")) and len(fragment) > 1 and fragment != "!/"
    return is_path or _ROW_MARK in fragment


def row_url_start(list_url: str) -> str:
    """With a row's name, the address of a story that has none. Browsers open the list for it."""
    page, _, fragment = list_url.partition("#")
    return f"{page}#{fragment}{_ROW_MARK}"


def split_row_url(url: str) -> tuple[str, str]:
    """Its list's URL and its row's name, which is empty for any other kind of URL."""
    list_url, _, name = url.partition(_ROW_MARK)
    return (list_url.removesuffix("#"), unquote(name)) if name and "#" in list_url else (url, "")


def story_fragment(url: str) -> str:
    """The fragment with its "#", if it makes the URL another story's. Most do not."""
    fragment = url.partition("#")[2]
    return f"#{fragment}" if is_route(fragment) or fragment.endswith(_STORY_MARK) else ""


def with_story_fragment(url: str) -> str:
    """The same URL, saying that its fragment, if it has one, names a story."""
    return url + _STORY_MARK if url.partition("#")[2] and not story_fragment(url) else url


def story_anchor(url: str) -> str | None:
    """The id of the element that holds the story, on a page of several."""
    fragment = url.partition("#")[2]
    return unquote(fragment.removesuffix(_STORY_MARK)) if fragment.endswith(_STORY_MARK) else None


@lru_cache(maxsize=1024)
def is_tracking(field: str) -> bool:
    """Of a query's `name=value`."""
    return bool(_TRACKING.fullmatch(field))


def clean_url(url: str) -> str:
    """The URL without tracking parameters, session id, login, and any fragment but a story's."""
    return url if _plain_parts(url) else _cleaned(url)


@lru_cache(maxsize=16)
def _plain_parts(url: str) -> re.Match[str] | None:
    """Where the URL is clean as it stands, and canonical but for the order of its fields."""
    plain = _PLAIN.fullmatch(url)
    return None if plain and plain[3] and any(map(is_tracking, plain[3].split("&"))) else plain


@lru_cache(maxsize=1024)
def _cleaned(url: str) -> str:
    parts = urlsplit(url)
    query = "&".join(pair for pair in parts.query.split("&") if not is_tracking(pair))
    path = _PATH_SESSION.sub("", parts.path) or "/"
    return urlunsplit(
        (parts.scheme, parts.netloc.rpartition("@")[2], path, query, "")
    ) + story_fragment(url)


@lru_cache(maxsize=1024)
def canonical_url(url: str) -> str:
    """Cleaned, with its parameters in order and one spelling of each escape."""
    return canonicalize_url(clean_url(url))


@lru_cache(maxsize=1024)
def host_of(url: str) -> str:
    """The host name in lower case, without `www.`."""
    return (urlsplit(url).hostname or "").removeprefix("www.")


def origin_of(url: str) -> str:
    """Its scheme and host as they are written. Several times quicker than `urlsplit`."""
    return found[0] if (found := _ORIGIN.match(url)) else ""


@lru_cache(maxsize=1024)
def url_id(url: str) -> str:
    """The md5 that all spellings of a page share: http or https, with `www.` or without."""
    return md5(url_key(url))


def url_key(url: str) -> str:
    """What `url_id` is the md5 of."""
    if plain := _plain_parts(url) or _plain_parts(_cleaned(url)):
        origin, path, query = plain.groups("")
        if "&" in query:
            query = "&".join(sorted(query.split("&"), key=lambda field: field.split("=")))
        return f"{_origin_key(origin)}{path}?{query}"
    return _key(url)


@lru_cache(maxsize=1024)
def _origin_key(origin: str) -> str:
    if _PLAIN_NAME.fullmatch(name := origin.partition("//")[2]):
        return name.removeprefix("www.")
    return _key(f"{origin}/").removesuffix("/?")


@lru_cache(maxsize=1024)
def _key(url: str) -> str:
    canonical = canonical_url(url)
    parts = urlsplit(canonical)
    port = "" if parts.port in _DEFAULT_PORTS else f":{parts.port}"
    return f"{host_of(canonical)}{port}{parts.path}?{parts.query}{unquote(story_fragment(url))}"


def ascii_host(host: str) -> str:
    """Scrapy's requests hold a name in punycode; Twisted and seed files may hold it in Unicode."""
    return (host if host.isascii() else idna_to_ascii(host).decode()).lower().rstrip(".")
