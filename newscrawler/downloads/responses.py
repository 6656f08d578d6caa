"""What a worker needs to know of a response."""

from datetime import UTC, datetime, tzinfo

from scrapy.http import Headers, Response

from newscrawler.workers.jobs import Fetched


def content_type(headers: Headers) -> str:
    return (headers.get("Content-Type") or b"").decode("latin-1")


def fetched(response: Response, zone: tzinfo | None) -> Fetched:
    kind = content_type(response.headers) or None
    return Fetched(response.body, response.url, kind, zone, datetime.now(UTC))
