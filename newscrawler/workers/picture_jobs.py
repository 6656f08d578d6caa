"""The calls that run in a worker for pictures, and for the pages that show them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from newscrawler.errors import Refused
from newscrawler.gallery.pictures import Picture, inspect_picture
from newscrawler.storage.files import sync, write_whole

if TYPE_CHECKING:
    from newscrawler.gallery.copies import Copy
    from newscrawler.gallery.found import Findings
    from newscrawler.gallery.scope import Scope

Kept = Picture | Refused | OSError


def keep_pictures(
    contents: Sequence[bytes], least_size: tuple[int, int], folder: Path | None, writer_id: str
) -> list[Kept]:
    """Check each picture and, given a folder, save those that are no spacers."""
    results: list[Kept] = []
    saved = []
    for content in contents:
        try:
            picture = inspect_picture(content)
            if folder and not picture.is_spacer(least_size):
                write_whole(folder, picture.path, content, writer_id)
                saved.append(picture.path)
            results.append(picture)
        except (Refused, OSError) as error:
            results.append(error)
    try:
        if folder:  # here, since in the crawl's process each system call interrupts the reactor
            sync(folder, saved)
    except OSError as error:
        return [error] * len(contents)
    return results


def read_drawn_page(body: bytes, url: str, scope: "Scope") -> "tuple[Findings, Copy]":
    from newscrawler.extraction.limits import parse_within_limits
    from newscrawler.gallery import pages

    document = parse_within_limits(body, url, "text/html; charset=utf-8")
    return pages.read_page(document, url, scope, is_drawn=True)


def read_plain_page(
    body: bytes, url: str, content_type: str | None, scope: "Scope"
) -> "tuple[Findings, Copy, bool]":
    """With whether it needs the browser."""
    from newscrawler.extraction.limits import parse_within_limits
    from newscrawler.gallery import pages, signs

    document = parse_within_limits(body, url, content_type)
    seen = signs.signs_of(document, url)
    findings, copy = pages.read_page(document, url, scope)
    is_empty = not (findings.links or findings.pictures)
    if seen.loads_more or (seen.awaits_pictures and findings.held < 2):
        return findings, copy, True
    if not seen.is_short:
        return findings, copy, False
    from newscrawler.discovery.shells import scripted

    shell = scripted(parse_within_limits(body, url, content_type))
    if findings.held > 1:  # then only its links may be missing
        return findings, copy, shell.is_bare and seen.has_app and not findings.links
    has_place = shell.has_hole or shell.has_gap or (shell.has_room and not findings.links)
    return findings, copy, has_place or (shell.is_bare and is_empty)


def read_style_sheet(body: bytes, url: str, content_type: str) -> "Findings":
    from newscrawler.core.markup import decode
    from newscrawler.gallery import pages

    return pages.read_style_sheet(decode(body, url, content_type), url)
