"""The site's own name, which turns up where a title or an author should be."""

from collections.abc import Iterator

from newscrawler.core.urls import host_of
from newscrawler.extraction.metadata.candidates import declared_text, letters
from newscrawler.extraction.metadata.lines import short_text
from newscrawler.extraction.page import Page

_NAME_TAGS = (
    "og:site_name",
    "application-name",
    "sitename",
    "publisher",
    "apple-mobile-web-app-title",
)


def site_names(page: Page) -> set[str]:
    """The names that the site goes by, reduced to their letters."""
    nodes = page.resolve(page.article_node.get("publisher"))
    nodes += [node for node in page.json_ld if node.get("@type") == "WebSite"][:3]
    names = [page.meta(tag) for tag in _NAME_TAGS] + [node.get("name") for node in nodes]
    names += _home_link_texts(page)
    host = host_of(page.url)
    labels = host.split(".")
    names += [host, f"www.{host}", ".".join(labels[-2:]), *labels[-2:-1]]
    return {letters(declared_text(name)) for name in names if name} - {""}


def _home_link_texts(page: Page) -> Iterator[str | None]:
    """A logo links to the home page, and says the site's name or stands for it."""
    for link in page.document.select('a[href="/"], a[rel=home]')[:3]:
        picture = link.select_one("img")
        yield picture.attr("alt") if picture else "".join(short_text(link) or ())
