"""Ask for something only if it has changed."""

from collections.abc import Mapping


def validators(headers: Mapping[str, str]) -> tuple[str | None, str | None]:
    return headers.get("ETag"), headers.get("Last-Modified")


def conditions(etag: str | None, last_modified: str | None) -> dict[str, bytes]:
    """The headers of a conditional request, from those of the last response."""
    validators = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    return {name: value.encode("latin-1") for name, value in validators.items() if value}
