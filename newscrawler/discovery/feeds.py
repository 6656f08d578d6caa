"""RSS, RDF, Atom and JSON feeds."""

import io
import json

from newscrawler.discovery.values import Clock, distinct, make_link
from newscrawler.models import Listing
from newscrawler.urls import absolute_url


def read_xml_feed(content: bytes, url: str, clock: Clock) -> Listing:
    import feedparser

    headers = {"content-type": "application/xml; charset=utf-8", "content-location": url}
    feed = feedparser.parse(io.BytesIO(content), response_headers=headers)
    return Listing(
        "feed",
        distinct(
            make_link(u, e.get("title"), clock.read(e.get("published")))
            for e in feed.entries
            if (u := absolute_url(url, e.get("link")))
        ),
    )


def read_json_feed(content: bytes, url: str, clock: Clock) -> Listing:
    feed = json.loads(content)
    return Listing(
        "feed",
        distinct(
            make_link(u, e.get("title"), clock.read(e.get("date_published")))
            for e in feed["items"]
            if (u := absolute_url(url, e.get("url")))
        ),
    )
