"""What a worker needs to know of a response."""

from datetime import UTC, datetime, tzinfo

from scrapy.http import Headers, Response

from newscrawler.core.kept import HEADERS
from newscrawler.core.urls import story_fragment
from newscrawler.workers.jobs import Fetched


def content_type(headers: Headers) -> str:
    return (headers.get("Content-Type") or b"").decode("latin-1")


def fetched(response: Response, zone: tzinfo | None) -> Fetched:
    kind = content_type(response.headers) or None
    found = ((name, response.headers.get(name)) for name in HEADERS)
    headers = {name: value.decode("latin-1") for name, value in found if value}
    redirects = tuple(response.meta.get("redirect_reasons", ())) if response.request else ()
    stamp = response.meta.get("fetched_at") if response.request else None
    at = datetime.fromtimestamp(stamp, UTC) if stamp else datetime.now(UTC)
    body, url, status = response.body, response.url, response.status
    if response.request and "#" not in url:
        url += story_fragment(response.request.url)
    has_length = "partial" not in response.flags
    return Fetched(body, url, kind, zone, at, status, headers, redirects, has_length)
