"""Articles as an Atom feed (RFC 4287), the last to arrive first, in pages (RFC 5005)."""

import re
import time
from datetime import UTC, datetime
from urllib.parse import urlencode
from uuid import NAMESPACE_URL, UUID, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from flask import Blueprint, Response, request

from newscrawler.core.models import moment_from_iso
from newscrawler.core.utils import md5
from newscrawler.monitor import bodies, formats, parameters, seed_names
from newscrawler.monitor.archive import archive
from newscrawler.monitor.health.wording import iso_time
from newscrawler.search import queries
from newscrawler.search.arrivals import Arrivals
from newscrawler.storage.connection import Row
from newscrawler.storage.known_seeds import seed_ids

routes = Blueprint("feed", __name__)

USUAL_LIMIT, MAX_LIMIT = 50, 500
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Last-Modified has whole seconds, and an article may be committed a little after its time.
_SETTLED_SECONDS = 2


@routes.get("/feed.xml")
def feed() -> Response:
    parameters.allow_only(*parameters.FILTERS, "limit", "before")
    filters, limit = parameters.filters(), parameters.number("limit", MAX_LIMIT) or USUAL_LIMIT
    before = parameters.number("before")
    with archive().reading() as connection:
        arrivals = Arrivals(connection, filters)
        latest = arrivals.before(before, limit + 1)
        has_older, latest = len(latest) > limit, latest[:limit]
        reached = latest[0].position if latest else 0
        unseen = []
        if has_older and not before and (seen := _last_seen()) < latest[-1].position:
            unseen = arrivals.after(seen, MAX_LIMIT)
            # A reader that is further behind than one answer holds goes on from there next time.
            if len(unseen) == MAX_LIMIT and unseen[-1] < latest[-1]:
                reached = unseen[-1].position
        shown = sorted({*latest, *unseen}, reverse=True)
        found = queries.by_ids(connection, [each.article_id for each in shown])
        names = archive().summary(connection, seed_names.of_articles)
        seeds = names.among(sorted(seed_ids(connection, filters.seeds)))
    stored = [formats.instant(article["stored_at"]) for article in found]
    named = ", ".join([names(seed.title, seed.url) for seed in seeds] or filters.seeds)
    root = _head(named, filters.q, max(stored, default=0))
    if has_older:
        _add(root, "link", rel="next", href=_absolute(before=latest[-1].position))
    if before:
        _add(root, "link", rel="first", href=_absolute(before=None))
    entries = list(map(_entry, found))
    root.extend(entries)
    response = Response(
        f'<?xml version="1.0" encoding="utf-8"?>\n{_text(root)}\n', mimetype="application/atom+xml"
    )
    # Only of the usual entries, so that it stays the same once a reader has caught up.
    digest = md5("".join([named, *map(_text, entries[:limit])]))
    response.set_etag(f"{reached}-{digest}")
    # A story that a seed has listed late is news that no time of storage tells of.
    if stored and stored[0] == max(stored) and stored[0] < time.time() - _SETTLED_SECONDS:
        response.last_modified = datetime.fromtimestamp(stored[0], UTC)
    response.make_conditional(request)
    return response


def _last_seen() -> int:
    """Few readers follow pages, but they send back the ETag, which says how far they have got."""
    found = re.search(r'"([0-9]{1,18})-[0-9a-f]{32}', request.headers.get("If-None-Match", ""))
    return int(found[1]) if found else 2**62


def _absolute(**changes: object) -> str:
    return request.host_url.rstrip("/") + parameters.here(**changes)


def _text(element: Element) -> str:
    return _NOT_XML.sub("", tostring(element, "unicode"))


def _add(parent: Element, name: str, text: str | None = None, **attributes: str) -> Element:
    element = SubElement(parent, name, attributes)
    element.text = text
    return element


def _head(seed: str, words: str | None, updated: int) -> Element:
    written = parameters.written_filters()
    query = f"?{urlencode(written, doseq=True)}" if written else ""
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    # The same under whatever host name it is read.
    _add(root, "id", uuid5(NAMESPACE_URL, f"newscrawler:feed{query}").urn)
    _add(root, "title", " · ".join(filter(None, (seed, words))) or "newscrawler")
    _add(root, "updated", iso_time(updated))
    _add(_add(root, "author"), "name", seed or "newscrawler")
    _add(root, "link", rel="self", href=_absolute())
    _add(root, "link", rel="alternate", href=f"{request.host_url}articles{query}")
    return root


def _entry(article: Row) -> Element:
    language = formats.language_tag(article["language"])
    entry = Element("entry", {"xml:lang": language} if language else {})
    _add(entry, "id", UUID(article["url_id"], version=3).urn)
    _add(entry, "title", article["title"] or article["url"])
    if url := formats.web_url(article["url"]):
        _add(entry, "link", rel="alternate", href=url)
    # Atom has no form for a bare date or a time with no zone.
    if getattr(moment_from_iso(article["published_at"] or None), "tzinfo", None):
        _add(entry, "published", article["published_at"])
    # Some readers pass over an entry that is dated before their last poll.
    _add(entry, "updated", iso_time(formats.instant(article["stored_at"])))
    for name in article["authors"] or filter(None, [article["source"] or article["seed_title"]]):
        _add(_add(entry, "author"), "name", str(name))
    for tag in article["tags"] or ():
        _add(entry, "category", term=str(tag))
    _add(entry, "content", bodies.full_text(article), type="html")
    return entry
