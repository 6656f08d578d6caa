"""The calls that run in a worker for attached files."""

import re
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from newscrawler.core.documents import COMPOUND, PICTURE_ENDINGS, ZIP, format_of
from newscrawler.errors import Refused

if TYPE_CHECKING:
    from newscrawler.extraction.file_texts import Reading

NOT_THE_FILE = "a web page or a message in place of the file"
CUT_OFF = "the response was cut off"
# All files count as one host, which leaves a worker free for pages.
HOST = "//files"

# By so much a new time stamp or id changes a compressed file's size.
_STAMP_BYTES = 32
_BY_PART = {
    "word/document.xml": "docx",
    "xl/workbook.xml": "xlsx",
    "ppt/presentation.xml": "pptx",
    "OFD.xml": "ofd",
}
_ZIPPED = ("docm", "xlsm", "odt", "ods", "odp")
_COMPOUND = ("doc", "xls", "ppt", "wps", "et", "dps", "hwp")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8")
_PICTURE_ENDINGS = {b"\x89": "png", b"\xff": "jpg", b"G": "gif"}
_MESSAGE = re.compile(rb"(?:\xef\xbb\xbf|\s)*[<{]")
# Offices' systems often export HTML or XML under the name of a Word or Excel file.
_EXPORT = re.compile(rb"schemas-microsoft-com:office|progid=|^MIME-Version", re.IGNORECASE)


def ending_for(path: Path, said: str | None, is_named: bool, may_be_cut_off: bool) -> str:
    """By its content. Raises `Refused` for a captcha, an error page or half a file.

    `said` is the ending that its name has, and `is_named` whether the server gave it a name.
    """
    with path.open("rb") as file:
        start = file.read(4096)
        file.seek(max(0, path.stat().st_size - 4096))
        end = file.read()
    found = format_of(start)
    if found == ZIP:
        return _zipped(path, said, may_be_cut_off)
    if found == COMPOUND:
        return said if said and said in _COMPOUND else {"xlsx": "xls"}.get(said or "", "doc")
    if found == "pdf" and may_be_cut_off and b"%%EOF" not in end:
        raise Refused(CUT_OFF)
    if ending := found or _unsigned(start, said, is_named):
        return ending
    raise Refused(NOT_THE_FILE)


def _zipped(path: Path, said: str | None, may_be_cut_off: bool) -> str:
    """Only the list of its parts is read."""
    try:
        with zipfile.ZipFile(path) as archive:
            parts = set(archive.namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        if may_be_cut_off:
            raise Refused(CUT_OFF) from None
        parts = set()
    if said and said in _ZIPPED:
        return said
    return next((ending for part, ending in _BY_PART.items() if part in parts), "zip")


def _unsigned(start: bytes, said: str | None, is_named: bool) -> str | None:
    if _PICTURE.match(start):
        return (
            _PICTURE_ENDINGS[start[:1]]
            if said in PICTURE_ENDINGS or (is_named and not said)
            else None
        )
    if said in ("doc", "xls", "wps") and _EXPORT.search(start):
        return said
    if _MESSAGE.match(start) or not start.strip():
        return said if is_named and said == "xls" and b"<table" in start.lower() else None
    if said in ("csv", "txt"):
        return said
    if b"\0" in start:
        return said or "bin"
    return "txt" if is_named and not said else None


def read_on(path: Path, reading: "Reading | None", seconds: float) -> "Reading":
    from newscrawler.extraction import file_texts

    return file_texts.read_on(path, reading or file_texts.Reading(), seconds)


def are_of_a_size(one: Path, other: Path) -> bool:
    return one.is_file() and abs(one.stat().st_size - other.stat().st_size) <= _STAMP_BYTES
