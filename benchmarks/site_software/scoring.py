"""What is wrong with a stored post. A field that the theme leaves out must be empty."""

from collections.abc import Iterator
from datetime import UTC, datetime
from html import unescape
from typing import Any

from benchmarks.site_software.posts import Post
from benchmarks.site_software.programs import Program
from newscrawler.core.models import moment_from_iso

FIELDS = ("title", "time", "authors", "tags", "body")
# The programs set quotes and dashes in their own ways.
_TYPOGRAPHY = str.maketrans("“”‘’–", "\"\"''-")


def faults(post: Post, row: dict[str, Any], page: str, program: Program) -> Iterator[str]:
    """Each starts with its field's name."""
    page = unescape(page)
    if (row["title"] or "").translate(_TYPOGRAPHY) != post.title.translate(_TYPOGRAPHY):
        yield f"title {row['title']!r}, not {post.title!r}"
    stored = row["published_at"]
    if not (_is_right_time(stored, post.time, page) if program.shows_time else stored is None):
        yield f"time {stored}, not {post.time.isoformat() if program.shows_time else None}"
    authors = [post.author] if program.shows_author and post.author in page else []
    if row["authors"] != authors:
        yield f"authors {row['authors']}, not {authors}"
    tags = sorted(tag.lower() for tag in post.tags if program.shows_tags)
    if sorted(tag.lower() for tag in row["tags"]) != tags:
        yield f"tags {row['tags']}, not {tags}"
    if _letters(row["body"]) != _letters(post.text):
        lost = [line[:30] for line in post.text.splitlines() if _is_missing(line, row["body"])]
        added = [line[:30] for line in row["body"].splitlines() if _is_missing(line, post.text)]
        yield f"body lacks {lost} and adds {added}"


def _is_right_time(stored: str | None, time: datetime, page: str) -> bool:
    moment = moment_from_iso(stored)
    if isinstance(moment, datetime):
        return moment == time
    gives_clock = f"{time:%H:%M}" in page or f"{time.astimezone(UTC):%H:%M}" in page
    return moment == time.date() and not gives_clock


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _is_missing(line: str, text: str) -> bool:
    return _letters(line) not in _letters(text)
