"""A rule as plain values. Whatever it does not name is None or empty."""

from typing import NamedTuple

from newscrawler.core.render_modes import RenderMode

# In place of an attribute's name: the text directly in an element, without its children's.
OWN_TEXT = "#text"
# The headers that have keys of their own under [request].
HEADER_KEYS = {"user_agent": "User-Agent", "cookie": "Cookie"}


class Selector(NamedTuple):
    query: str
    attribute: str | None = None

    @property
    def is_xpath(self) -> bool:
        return self.query.startswith(("/", "("))

    def __str__(self) -> str:
        if self.attribute == OWN_TEXT:
            return f"{self.query}::text"
        return f"{self.query}::attr({self.attribute})" if self.attribute else self.query


class Extra(NamedTuple):
    selector: Selector
    # One of `values.CONVERSIONS`.
    type: str = "text"


class ArticleRule(NamedTuple):
    title: Selector | None = None
    published_at: Selector | None = None
    authors: Selector | None = None
    source: Selector | None = None
    tags: Selector | None = None
    front_image: Selector | None = None
    body: Selector | None = None
    remove: tuple[Selector, ...] = ()
    next: Selector | None = None
    extra: tuple[tuple[str, Extra], ...] = ()


class ListRule(NamedTuple):
    articles: Selector | None = None
    next: Selector | None = None
    # A URL with {page} in it, the number of the list's first page, and what each page adds to it.
    page_url: str | None = None
    first_page: int | None = None
    page_step: int | None = None
    # JMESPath expressions, for a JSON or JSONP reply.
    items: str | None = None
    link: str | None = None
    title: str | None = None
    time: str | None = None
    next_link: str | None = None


class Secret(NamedTuple):
    """A value that only the environment holds."""

    variable: str


class RequestRule(NamedTuple):
    # With the user agent and the cookie.
    headers: tuple[tuple[str, str | Secret], ...] = ()
    proxy: str | Secret | None = None
    delay: float | None = None
    # PEM text, so that every node has it.
    ca_certificate: str | None = None


class Rule(NamedTuple):
    # As `book.site_of` gives it.
    host: str
    path: str = "/"
    list: ListRule = ListRule()
    article: ArticleRule = ArticleRule()
    request: RequestRule = RequestRule()
    render: RenderMode | None = None

    @property
    def name(self) -> str:
        """What tells rules apart: a second rule of this name replaces the first."""
        return self.host if self.path == "/" else self.host + self.path

    def for_reading(self) -> "Rule":
        """All that a worker needs."""
        return self._replace(request=RequestRule())
