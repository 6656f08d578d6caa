"""What a worker needs to know of a response."""

from datetime import UTC, datetime, tzinfo

from scrapy.http import Headers, Response

from newscrawler.workers.jobs import Fetched

_HEADERS = ("Content-Type", "Content-Language", "Date", "Last-Modified", "ETag")


def content_type(headers: Headers) -> str:
    return (headers.get("Content-Type") or b"").decode("latin-1")


def fetched(response: Response, zone: tzinfo | None) -> Fetched:
    kind = content_type(response.headers) or None
    found = ((name, response.headers.get(name)) for name in _HEADERS)
    headers = {name: value.decode("latin-1") for name, value in found if value}
    redirects = tuple(response.meta.get("redirect_reasons", ())) if response.request else ()
    at = datetime.now(UTC)
    return Fetched(response.body, response.url, kind, zone, at, response.status, headers, redirects)
