"""What a URL alone says about the page behind it."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from urllib.parse import unquote

from newscrawler.core.sites import site_of
from newscrawler.core.urls import absolute_url, clean_url, is_route, is_tracking, split_row_url

Shape = tuple[object, ...]


class UrlType(Enum):
    STORY = auto()  # has an id, a date or a slug
    PLAIN = auto()
    INDEX = auto()  # a tag, category, author, archive or list
    NEVER = auto()  # a login, share link, advert, feed or picture


@dataclass(slots=True, eq=False)
class Address:
    url: str
    host: str
    site: str
    path: str
    query: str
    # Equal for two spellings of one page. Much cheaper than `url_id`, and a little looser.
    key: str
    # A route, or the id of one row's story in a page of several. Links lose any other fragment.
    fragment: str = ""

    # Worked out when first asked for, which for a menu's links is never.
    _url_type: UrlType | None = field(default=None, init=False)
    _shape: Shape = field(default=(), init=False)

    @property
    def field_names(self) -> tuple[str, ...]:
        return tuple(pair.partition("=")[0] for pair in self.query.split("&"))

    @property
    def url_type(self) -> UrlType:
        if self._url_type is None:
            self._url_type = _look_of(self)
        return self._url_type

    @property
    def shape(self) -> Shape:
        """Equal for the URLs that one template makes, as those of a site's stories are."""
        if not self._shape:
            self._shape = _shape_of(self)
        return self._shape

    @property
    def family(self) -> Shape:
        """The shape without the query, where the path names the story: blocks add their own."""
        is_named = self.query and _STORY_PATH.search(self.path[:300])
        return (*self.shape[:-1], ()) if is_named else self.shape

    @property
    def is_home(self) -> bool:
        return not self.query and self.fragment in _HOME_ROUTES and bool(_HOME.fullmatch(self.path))

    @property
    def is_calendar(self) -> bool:
        path, query = self.path, self.query
        is_month = _CALENDAR_QUERY.search(query) if query else _MONTH_PATH.search(path)
        return bool(is_month or ("alend" in path and _CALENDAR_PATH.search(path)))


_EXTENSION = r"\.(?:[sxdj]?html?|php|aspx?|jspx?|do|action|cfm)"
_LANGUAGE = r"(?:en|eng|de|fr|es|pt|ru|ja|jp|ko|ar|nl|zh|cn|tw|chs|cht)(?:[-_][a-z]{2,4})?"
_HOME = re.compile(rf"(?i)(?:/{_LANGUAGE})?(?:/(?:index|default|home|main)(?:{_EXTENSION})?)?/?")
_A_STORYS_ROUTE = "/story/100000"
_HOME_ROUTES = {"", "/", "!", "!/", "/home", "/index"}
_HOST = re.compile(r"\w++://(?>(?s:.*)@|)(\[.*?]|[^:]*+)")
_DEFAULT_FILE = re.compile(rf"(?:index|default){_EXTENSION}", re.IGNORECASE)
# The patterns for paths start with their slash, to which a search can skip.
_MONTH_PATH = re.compile(
    r"""/(?:19|20)\d\d(?:[/-](?:0[1-9]|1[0-2])(?:[/-][0-3]\d)?(?:/|/index\.html?|\.html?)?$
        | _\d\d_\d\d_archive)""",
    re.VERBOSE,
)
_CALENDAR_PATH = re.compile(r"/(?:\w+[_-])?(?:calendar|kalender|calendario)(?:[/.]|$)")
_CALENDAR_QUERY = re.compile(r"(?:^|&)(?:m=(?:19|20)\d{4,6}(?:&|$)|(?:month|mon|cal\w*|ym)=\d)")
_NEVER_HOST = re.compile(
    r"""(?:^|\.)(?:facebook|twitter|x|instagram|linkedin|pinterest|whatsapp|addtoany|addthis
        |doubleclick|googleadservices|googlesyndication|taboola|outbrain|jiathis|tiktok)
      \.(?:com|net)$
    | ^(?:t\.me|wa\.me|telegram\.me|line\.me|b\.hatena\.ne\.jp|(?:plus|accounts|play)\.google\.com
        |(?:connect|wpa|sns\.qzone)\.qq\.com|service\.weibo\.com|(?:pos|cpro)\.baidu\.com
        |(?:apps|itunes)\.apple\.com|(?:www\.)?(?:mii?beian|beian(?:\.\w+)?)\.gov\.cn)$
    | ^(?:ads?|adclick|adserver|passport|login|sso)\.(?!(?:com?|org|net)\.)[^./]+\.
    """,
    re.VERBOSE,
)
_NEVER_PATH = re.compile(
    r"""/(?:(?:wp-login|wp-admin|log[io]n|log-in|logout|sign-?(?:in|up)|register|sharer?|submit
        |subscribe|adclick|cart|feed|rss|atom|trackback|print)(?:\.\w{2,6})?/?$ | cdn-cgi/)""",
    re.VERBOSE,
)
_NEVER_ENDINGS = tuple(".jpg .jpeg .png .gif .webp .svg .avif .bmp .css .js .rss .exe .apk".split())
_NEVER_QUERY = re.compile(
    r"(?:^|&)(?:(?:share|replytocom|add-to-cart|feed)=|(?:action|do|mod|a)=(?:log(?:in|ging)|register))"
)
_INDEX = re.compile(
    rf"""/(?:(?:tags?|tagged|categor(?:y|ies|ia|ie)|kategor(?:ie|i|iya)|cat|rubri(?:cs?|k|ka|que)
        |authors?|aut(?:or|oren|eur|ore)|users?|profiles?|members?|people|staff|by|writers?
        |label|keywords?|schlagwort|etiqueta|taxonomy/term|search)/[^/?]+/?\?
    | (?:topics?|themen|thema|temas?|sections?|category/[^/?]+)/[^\d/?.]{{1,25}}/?\?
    | (?:authors?|autor|profiles?)/\d+/[^/?]+/?\? | page/\d+/?\? | col/col\d+/
    | (?:list|lists|\w{{1,12}}list|list[_-][\d_-]+|list\d+|index[_-]\d{{1,3}}|search|tags?|sitemap
        |about(?:[_-]?us)?|contacts?(?:[_-]?us)?|privacy(?:-policy)?|terms(?:-of-\w+)?|impressum
        |datenschutz)(?:{_EXTENSION}|/)?\?)""",
    re.VERBOSE,
)
_INDEX_QUERY = re.compile(r"(?:[^&]*&)?(?:cat|catid|category|tag|author|s|q|classid|paged?)=[^&]*")
_STORY_QUERY = re.compile(
    r"(?:^|&)(?:p|s|n|(?!pag|cat)\w{0,6}no|sn|num|idx|seq|post|story|article|news|item|__biz|(?!cat|class|type|col|menu"
    r"|channel|tag|term|sort|wbtree|site|lang|page)\w{0,16}id)=[^&]*(?:\d|[^&]{10})"
)
_STORY_PATH = re.compile(
    r"""\d{4} | [^\W\d_]{2}[-_+]\w+?[-_+][^\W_]+[-_+]?[^\W_]{2} | [^\x00-\x7f]{7} | /s/[\w-]{16}
    | \.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|wps|ofd)$
    | (?:article|news|post|story|detail|show|view|content|info|node|archives?|entry|item|blog
      |/[anp])s?[/_-]?\d | /posts?/(?!index\.)[^/]+/?$
    | /(?=[a-z]*\d)[a-z\d]{6,}(?:\.\w+|/)?$""",
    re.VERBOSE,
)
_ID_SEGMENT = re.compile(r"[a-z]{0,8}[\d_,.-]+|[\da-f-]{16,}|(?=[a-z]*+\d)[a-z\d]{8,}")


@lru_cache(1024)
def _host_and_site(origin: str) -> tuple[str, str]:
    host = found[1].lower().removeprefix("www.") if (found := _HOST.match(origin)) else ""
    return host, site_of(host)


def address_of(url: str) -> Address:
    page, _, fragment = url.partition("#")
    page, _, query = (clean_url(page) if ";" in page else page).partition("?")
    end = page.find("/", len("https://"))
    origin, path = (page[:end], page[end:]) if end > 0 else (page, "")
    host, site = _host_and_site(origin)
    if "%" in path:
        path = unquote(path, errors="surrogateescape")  # paths in GBK must stay apart too
    if query:
        query = "&".join(sorted(it for it in query.split("&") if it and not is_tracking(it)))
    folder, _, name = path.rpartition("/")
    key = f"{host}{folder if not name or _DEFAULT_FILE.fullmatch(name) else path}?{query}"
    return Address(url, host, site, path, query, f"{key}#{fragment}" if fragment else key, fragment)


def link_address(base: str, href: str | None) -> Address | None:
    """Where a link leads. Of fragments, it keeps only a route."""
    url = absolute_url(base, href)
    if url and href and "#" in href and is_route(route := href.strip().partition("#")[2]):
        url = f"{url.partition('#')[0]}#{route}"
    return address_of(url) if url else None


def _routed(address: Address) -> Address:
    """The address as if the server, and not a script, read its fragment."""
    # A row's name is a headline, whose words say nothing of the kind of page.
    route = _A_STORYS_ROUTE if split_row_url(address.url)[1] else unquote(address.fragment)
    path, _, query = route.lstrip("!/").partition("?")
    return Address(address.url, address.host, address.site, f"/{path}", query, address.key)


@lru_cache(1024)
def _is_never_host(host: str) -> bool:
    return bool(_NEVER_HOST.search(host))


def _look_of(address: Address) -> UrlType:
    if address.fragment and is_route(address.fragment):
        return _look_of(_routed(address))
    if address.fragment not in _HOME_ROUTES:
        return UrlType.STORY
    path, query = address.path.lower()[:300] or "/", address.query.lower()[:300]
    if _is_never_host(address.host) or _NEVER_PATH.search(path) or address.is_home:
        return UrlType.NEVER
    if path.endswith(_NEVER_ENDINGS) or (query and _NEVER_QUERY.search(query)):
        return UrlType.NEVER
    if query and _STORY_QUERY.search(query) and "list" not in path:
        return UrlType.STORY
    if address.is_calendar or _INDEX.search(f"{path}?") or _INDEX_QUERY.fullmatch(query):
        return UrlType.INDEX
    return UrlType.STORY if _STORY_PATH.search(path) else UrlType.PLAIN


@lru_cache(1024)
def _is_id(segment: str) -> bool:
    return bool(_ID_SEGMENT.fullmatch(segment))


def _shape_of(address: Address) -> Shape:
    if is_route(address.fragment):
        return _shape_of(_routed(address))
    stem, _, extension = address.path.lower().rpartition(".")
    if not stem or "/" in extension:
        stem, extension = address.path.lower(), ""
    segments = map(_is_id, filter(None, stem.split("/")))
    if not address.query:
        return address.site, extension, *segments, ()
    return address.site, extension, *segments, address.field_names
