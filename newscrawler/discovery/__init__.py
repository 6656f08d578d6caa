"""From a section page, home page, feed, sitemap or robots.txt to articles and the next page."""

from datetime import datetime, tzinfo

from newscrawler.discovery.content import Format, identify
from newscrawler.discovery.feeds import read_json_feed, read_xml_feed
from newscrawler.discovery.pages import read_page
from newscrawler.discovery.sitemaps import read_robots, read_text_sitemap, read_xml_sitemap
from newscrawler.discovery.values import Clock
from newscrawler.models import Listing

__all__ = ["discover"]


def discover(
    body: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
) -> Listing:
    """Read whatever `url` answered with. The content decides how, not the URL or the header.

    `content_type` is the header, for its charset. A time written without a zone takes `zone`,
    else the one that the site implies; "3 hours ago" counts back from `now`.
    Raises `Refused` for content of another kind or past a limit.
    """
    form, content = identify(body, url, content_type)
    clock = Clock(zone, now)
    match form:
        case Format.PAGE:
            return read_page(content.decode(errors="replace"), url, clock)
        case Format.XML_FEED:
            return read_xml_feed(content, url, clock)
        case Format.JSON_FEED:
            return read_json_feed(content, url, clock)
        case Format.XML_SITEMAP:
            return read_xml_sitemap(content, url, clock)
        case Format.TEXT_SITEMAP:
            return read_text_sitemap(content, url)
        case Format.ROBOTS:
            return read_robots(content, url)
