"""Gives a response to the reader for its format."""

from typing import TYPE_CHECKING

from newscrawler.core.models import Listing
from newscrawler.discovery.content import Format, identify
from newscrawler.discovery.feeds import names_json_feed, read_json_feed, read_xml_feed
from newscrawler.discovery.sitemaps import read_robots, read_text_sitemap, read_xml_sitemap
from newscrawler.discovery.values import Clock
from newscrawler.discovery.wrapped import markup_in
from newscrawler.errors import Refused
from newscrawler.rules import ListRule, Rule
from newscrawler.rules.paging import first_page_url, is_later_page, next_page_url, page_number

if TYPE_CHECKING:
    from newscrawler.discovery.pages import Reading


def read_list(
    body: bytes | str,
    url: str,
    content_type: str | None,
    clock: Clock,
    rule: Rule | None,
    readings: "list[Reading]",
) -> Listing:
    """`readings` is filled with what a page's links were chosen from."""
    keys = rule.list if rule else ListRule()
    found = identify(body, url, content_type, jsonp=bool(keys.link))
    if found.format is Format.PAGE:
        listing = _read_page(text := found.text(), url, clock, keys, readings)
        return _by_template(listing, keys, url, is_blank=not text or text.isspace())
    content = found.utf8()
    match found.format:
        case Format.XML_FEED:
            return read_xml_feed(content, url, clock)
        case Format.JSON_FEED | Format.JSONP:
            if rule and keys.link and not names_json_feed(content):
                return _read_json(content, url, clock, rule)
            if (markup := markup_in(content)) is not None:
                return _read_page(markup, url, clock, keys, readings)
            return read_json_feed(content, url, clock)
        case Format.XML_SITEMAP:
            return read_xml_sitemap(content, url, clock)
        case Format.TEXT_SITEMAP:
            return read_text_sitemap(content, url)
        case Format.ROBOTS:
            return read_robots(content, url)


def _read_page(
    text: str, url: str, clock: Clock, keys: ListRule, readings: "list[Reading]"
) -> Listing:
    # Its patterns take time to compile, which a crawl of feeds and sitemaps need not spend.
    from newscrawler.discovery.pages import read_page

    return read_page(text, url, clock, keys, readings)


def _by_template(listing: Listing, keys: ListRule, url: str, *, is_blank: bool) -> Listing:
    if not keys.page_url:
        return listing
    if is_blank and is_later_page(keys, url):
        return Listing("page", is_past_end=True)
    if page_number(keys, url) is None:
        if keys.link or not listing.articles or "list.articles" in listing.missed:
            listing.list_url = first_page_url(keys, url)
    elif keys.link:
        listing.missed.append("list.link")
    return listing


def _read_json(content: bytes, url: str, clock: Clock, rule: Rule) -> Listing:
    # Few crawls have such a rule, and JMESPath takes time to import.
    from newscrawler.discovery.replies import load_reply, read_reply

    data = load_reply(content.decode(errors="replace"))
    if data is None:
        raise Refused("a reply that is not valid JSON or JSONP")
    listing = read_reply(data, url, clock, rule)
    if listing.articles and rule.list.page_url and not listing.next_page:
        listing.next_page = next_page_url(rule.list, url)
    return listing
