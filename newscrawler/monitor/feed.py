"""Articles as an Atom feed (RFC 4287), the last to arrive first, in pages (RFC 5005)."""

import re
import time
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlencode
from uuid import NAMESPACE_URL, UUID, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from flask import Blueprint, Response, request
from sqlalchemy import Connection

from newscrawler.core.models import moment_from_iso
from newscrawler.core.safe_html import full_text
from newscrawler.core.utils import md5
from newscrawler.monitor import formats, parameters, seed_names
from newscrawler.monitor.archive import archive
from newscrawler.monitor.health.wording import iso_time
from newscrawler.search import queries
from newscrawler.search.arrivals import Arrival, Arrivals
from newscrawler.storage import browsing
from newscrawler.storage.connection import Row
from newscrawler.storage.counts import DAY
from newscrawler.storage.known_seeds import seed_ids

routes = Blueprint("feed", __name__)

USUAL_LIMIT, MAX_LIMIT = 50, 500
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Last-Modified has whole seconds, and an article may be committed a little after its time.
_SETTLED_SECONDS = 2


class _Choice(NamedTuple):
    entries: list[Arrival]
    # The position up to which the reader now has everything.
    reached: int
    # Asks for the next page.
    older: int | None


@routes.get("/feed.xml")
def feed() -> Response:
    parameters.allow_only(*parameters.FILTERS, "limit", "before")
    filters, limit = parameters.filters(), parameters.number("limit", MAX_LIMIT) or USUAL_LIMIT
    before = parameters.number("before")
    with archive().reading() as connection:
        arrivals = Arrivals(connection, filters)
        chosen = _choose(connection, arrivals, limit, before)
        found = queries.by_ids(connection, [each.article_id for each in chosen.entries])
        names = archive().summary(connection, seed_names.of_articles)
        seeds = names.among(sorted(seed_ids(connection, filters.seeds)))
    stored = [formats.instant(article["stored_at"]) for article in found]
    named = ", ".join([names(seed.title, seed.url) for seed in seeds] or filters.seeds)
    root = _head(named, filters.q, max(stored, default=0))
    if chosen.older:
        _add(root, "link", rel="next", href=_absolute(before=chosen.older))
    if before:
        _add(root, "link", rel="first", href=_absolute(before=None))
    entries = list(map(_entry, found))
    root.extend(entries)
    response = Response(
        f'<?xml version="1.0" encoding="utf-8"?>\n{_text(root)}\n', mimetype="application/atom+xml"
    )
    # Only of the usual entries, so that it stays the same once a reader has caught up.
    digest = md5("".join([named, *map(_text, entries[:limit])]))
    response.set_etag(f"{chosen.reached}-{digest}")
    # No time of storage tells of a story that a seed has listed late, or that waits for its group.
    is_in_order = stored and stored[0] == max(stored) and not arrivals.is_held
    # curl drops an answer that is no newer than its last, so a reader would never get the rest.
    is_whole = stored and chosen.reached == chosen.entries[0].position
    if is_in_order and is_whole and stored[0] < time.time() - _SETTLED_SECONDS:
        response.last_modified = datetime.fromtimestamp(stored[0], UTC)
    response.make_conditional(request)
    return response


def _choose(connection: Connection, arrivals: Arrivals, limit: int, before: int | None) -> _Choice:
    """The latest, and as far as can be told all that this reader lacks: few follow pages."""
    seen = _last_seen()
    takes_the_day = seen is None and not before and not request.args.get("limit")
    latest = arrivals.before(before, (MAX_LIMIT if takes_the_day else limit) + 1)
    if takes_the_day:
        ids = [each.article_id for each in latest[:MAX_LIMIT]]
        recent = browsing.stored_since(connection, ids, iso_time(time.time() - DAY) or "")
        limit = max([limit, *(place for place, each in enumerate(ids, 1) if each in recent)])
    older, latest = latest[limit - 1].position if len(latest) > limit else None, latest[:limit]
    reached = latest[0].position if latest else 0
    if seen is None or before or not older or seen >= older:
        return _Choice(latest, reached, older)
    unseen = arrivals.after(seen, MAX_LIMIT)
    # A reader that is further behind than one answer holds goes on from there next time.
    if len(unseen) == MAX_LIMIT and unseen[-1].position < older:
        reached = unseen[-1].position
    return _Choice(sorted({*latest, *unseen}, reverse=True), reached, older)


def _last_seen() -> int | None:
    """A reader sends back its ETag, which says how far it has got."""
    found = re.search(r'"([0-9]{1,18})-[0-9a-f]{32}', request.headers.get("If-None-Match", ""))
    return int(found[1]) if found else None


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
    _add(entry, "content", full_text(article), type="html")
    return entry
