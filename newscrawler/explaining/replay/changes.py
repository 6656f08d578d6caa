"""What a new reading changes in a stored article."""

from collections.abc import Mapping, Sequence
from typing import Any

from newscrawler.core.attached import added_files, stored_files
from newscrawler.storage.connection import Row

_FIELDS = ("title", "published_at", "authors", "source", "tags", "language", "body", "body_html")


def changes_to(
    stored: Row, read: Mapping[str, Any], missed: Sequence[str], *, picture_is_ruled: bool
) -> Row:
    """A value is never replaced with nothing, nor where the rule for it does not fit the page.

    The page may have an earlier design, for which an earlier rule was right.
    """
    changes = {name: read[name] for name in _FIELDS if read[name] and read[name] != stored[name]}
    for name in _FIELDS:
        if stored[name] and f"article.{name.removesuffix('_html')}" in missed:
            changes.pop(name, None)
    if not read["body"]:
        changes.pop("body_html", None)
    if "published_at" in changes and read["published_text"]:
        changes["published_text"] = read["published_text"]
    extra = stored["extra"] | {k: v for k, v in read["extra"].items() if v is not None}
    if extra != stored["extra"]:
        changes["extra"] = extra
    known = stored_files(stored)
    if added := {file.url for file in added_files(stored_files(read), known)}:
        more = [file for file in read["attachments"] if file["url"] in added]
        changes["attachments"] = stored["attachments"] + more
    # It takes a request to tell a spacer, so an automatic candidate that lost once stays out.
    pictures, had = read["image_urls"], stored["front_image_url"]
    if "article.front_image" in missed:
        return changes
    if pictures and (had != pictures[0] if picture_is_ruled else had and had not in pictures):
        changes["front_image_url"] = pictures[0]
    return changes
