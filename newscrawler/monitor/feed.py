"""Articles as an Atom feed (RFC 4287), newest publication first."""

import re
import time
from datetime import UTC, datetime
from urllib.parse import urlencode
from uuid import NAMESPACE_URL, UUID, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from flask import Blueprint, Response, request

from newscrawler.core.models import moment_from_iso
from newscrawler.monitor import bodies, formats, parameters
from newscrawler.monitor.archive import archive
from newscrawler.monitor.health.wording import iso_time
from newscrawler.search import queries
from newscrawler.storage.connection import Row

routes = Blueprint("feed", __name__)

USUAL_LIMIT, MAX_LIMIT = 50, 500
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Last-Modified has whole seconds, and an article may be committed a little after its time.
_SETTLED_SECONDS = 2


@routes.get("/feed.xml")
def feed() -> Response:
    parameters.allow_only(*parameters.FILTERS, "limit")
    filters, limit = parameters.filters(), parameters.number("limit", MAX_LIMIT) or USUAL_LIMIT
    with archive().reading() as connection:
        found = queries.newest(connection, filters, limit).articles
    updated = max((formats.instant(article["stored_at"]) for article in found), default=0)
    root = _head(parameters.written_filters(), found, updated)
    root.extend(map(_entry, found))
    text = _NOT_XML.sub("", tostring(root, "unicode"))
    response = Response(
        f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n', mimetype="application/atom+xml"
    )
    response.add_etag()
    if found and updated < time.time() - _SETTLED_SECONDS:
        response.last_modified = datetime.fromtimestamp(updated, UTC)
    response.make_conditional(request)
    return response


def _add(parent: Element, name: str, text: str | None = None, **attributes: str) -> Element:
    element = SubElement(parent, name, attributes)
    element.text = text
    return element


def _head(written: dict[str, str], found: list[Row], updated: int) -> Element:
    query = f"?{urlencode(written)}" if written else ""
    seed = written.get("seed") and ((found and found[0]["seed_title"]) or written["seed"])
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    # The same under whatever host name it is read.
    _add(root, "id", uuid5(NAMESPACE_URL, f"newscrawler:feed{query}").urn)
    _add(root, "title", " · ".join(filter(None, (seed, written.get("q")))) or "newscrawler")
    _add(root, "updated", iso_time(updated))
    _add(_add(root, "author"), "name", seed or "newscrawler")
    _add(root, "link", rel="self", href=request.host_url.rstrip("/") + parameters.here())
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
    _add(entry, "updated", iso_time(article["sort_time"]))
    for name in article["authors"] or filter(None, [article["source"] or article["seed_title"]]):
        _add(_add(entry, "author"), "name", str(name))
    for tag in article["tags"] or ():
        _add(entry, "category", term=str(tag))
    _add(entry, "content", bodies.full_text(article), type="html")
    return entry
