"""The web pages among the records of WARC files and WACZ packages."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from newscrawler.core.urls import absolute_url
from newscrawler.errors import Fatal, printable
from newscrawler.ingest import warc
from newscrawler.ingest.report import Report
from newscrawler.ingest.unpacking import Damage
from newscrawler.workers.capture_jobs import Capture

_STATUS = re.compile(r"HTTP/\S+\s+(\d{3})")
_HTML = re.compile(r"text/html|application/xhtml\+xml|$", re.IGNORECASE)
_ZIP = b"PK\x03\x04"


class Found(NamedTuple):
    capture: Capture
    # The file and the offset.
    where: str


class _NoPage(Exception):
    """The message is the reason that is counted."""


def total_size(paths: Sequence[Path]) -> int:
    """Raises `Fatal` for a file that cannot be read, before any is begun."""
    for path in paths:
        try:
            if path.exists() and not path.is_file():
                raise Fatal(f"{path} is not a file: name the WARC files themselves.")
            path.open("rb").close()
        except OSError as error:
            raise Fatal(f"Cannot read {path}: {error.strerror}.") from error
    return sum(path.stat().st_size for path in paths)


def read_captures(paths: Sequence[Path], largest: int, report: Report) -> Iterator[Found | None]:
    """None for each other record, so that a file with no page can be interrupted too."""
    for path in paths:
        done = report.bytes_read
        try:
            with path.open("rb") as file:
                for name, member in _warcs_in(file, printable(str(path))):
                    for found in _captures_in(member, name, largest, report):
                        report.bytes_read = done + file.tell()
                        yield found
                report.bytes_read = done + file.seek(0, 2)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
            report.damaged(printable(str(path)), f"it cannot be read to its end ({error})")


def _warcs_in(file: IO[bytes], name: str) -> Iterator[tuple[str, IO[bytes]]]:
    if file.read(len(_ZIP)) != _ZIP:
        yield name, file
        return
    with zipfile.ZipFile(file) as package:
        members = [it for it in package.namelist() if it.lower().endswith((".warc", ".warc.gz"))]
        if not members:
            raise zipfile.BadZipFile("it is a zip file with no WARC file in it")
        for member in members:
            with package.open(member) as inner:
                yield f"{name}, {printable(member)}", inner


def _captures_in(
    file: IO[bytes], name: str, largest: int, report: Report
) -> Iterator[Found | None]:
    for record in warc.read_records(file, largest):
        found, where = None, f"{name}, {record.place}"
        if isinstance(record, Damage):
            report.damaged(where, record.reason)
        elif record.fields.get("warc-type") == "revisit":
            report.leave_out("a revisit, which repeats another capture")
        elif record.fields.get("warc-type") in ("response", "resource"):
            try:
                found = Found(_capture(record), where)
            except _NoPage as reason:
                report.leave_out(str(reason))
            except ValueError as error:
                report.damaged(where, str(error))
        yield found


def _capture(record: warc.Record) -> Capture:
    """Raises `_NoPage`, or ValueError for damage."""
    fields = record.fields
    # wget writes the angle brackets that the grammar of WARC 1.0 had by mistake.
    if not (url := absolute_url("", fields.get("warc-target-uri", "").strip("<>"))):
        raise _NoPage("not a web page")
    headers, start = {"content-type": fields.get("content-type", "")}, 0
    if fields["warc-type"] == "response":
        head = warc.split_head(record.block, "latin-1")
        if not (head and (status := _STATUS.match(head[0]))):
            raise _NoPage("no HTTP response")
        if status[1] not in ("200", "203"):
            raise _NoPage(f"HTTP {status[1]}")
        _, headers, start = head
    if not _HTML.match(headers.get("content-type", "")):
        raise _NoPage("not a web page")
    if record.is_too_large:
        raise _NoPage("larger than DOWNLOAD_MAXSIZE")
    if not warc.fits_its_digest(record):
        raise ValueError("it does not fit its WARC-Block-Digest")
    is_truncated = "warc-truncated" in fields or "warc-segment-number" in fields
    return Capture(
        url, _time(fields.get("warc-date", "")), headers, record.block[start:], is_truncated
    )


def _time(text: str) -> datetime:
    try:
        at = datetime.fromisoformat(text)
        return at.replace(tzinfo=at.tzinfo or UTC, microsecond=0).astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError("it has no valid WARC-Date") from None
