"""Attached files: which kinds there are, what they are called, and how their bytes begin."""

import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import unquote_to_bytes, urlsplit

from newscrawler.core.text import one_line

ENDINGS = (
    *("pdf", "doc", "docx", "docm", "xls", "xlsx", "xlsm", "ppt", "pptx", "rtf", "csv"),
    *("odt", "ods", "odp", "wps", "et", "dps", "ofd", "ceb", "caj", "hwp"),
    *("zip", "rar", "7z", "tar", "gz", "tgz"),
)
# Pages link to these for many reasons, so they count only where they are called attachments.
PICTURE_ENDINGS = ("jpg", "jpeg", "png", "gif", "bmp", "tif", "tiff", "webp")
PLAIN_ENDINGS = (*PICTURE_ENDINGS, "txt")
# Those whose text can be read.
READABLE = ("pdf", "docx", "xlsx", "xls", "txt")
MEDIA_TYPES = (
    *("application/pdf", "application/x-pdf", "application/msword", "application/rtf"),
    *("application/vnd.ms-", "application/vnd.openxml", "application/vnd.oasis.opendocument"),
    *("application/zip", "application/x-zip", "application/x-rar", "application/vnd.rar"),
    *("application/x-7z", "application/ofd"),
)
# Word and Excel files are the first kind since 2007, and were the second before.
ZIP, COMPOUND = "zip", "compound"
_SIGNATURES = {
    b"PK\x03\x04": ZIP,
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": COMPOUND,
    b"Rar!\x1a\x07": "rar",
    b"7z\xbc\xaf\x27\x1c": "7z",
    b"{\\rtf": "rtf",
}
_PDF = re.compile(rb"[^<]{0,1000}?%PDF-\d")
_ENDING = re.compile(rf"[^./\\]\.({'|'.join(ENDINGS + PLAIN_ENDINGS)})\Z", re.IGNORECASE)
_PARAMETER = re.compile(rb'filename(\*?)\s*=\s*(?:"([^"]*)"|([^;]*))', re.IGNORECASE)
_ENCODED_WORD = re.compile(rb"=\?([\w-]+)\?B\?([\w+/=]*)\?=", re.IGNORECASE)
# Liferay puts a file's id after its name, and Plone the name of a view.
_AFTER_THE_NAME = re.compile(r";.*|/(?:[\da-f-]{36}|(?:@@|at_)download(?:/file)?)$")
_LONGEST_NAME = 250


def ending_of(name: str | None, or_plain: bool = False) -> str | None:
    """Such as "pdf", if it is a document's or an archive's name, or one of the plain kinds."""
    found = _ENDING.search(name[-10:]) if name else None
    ending = found[1].lower() if found else None
    return ending if or_plain or ending not in PLAIN_ENDINGS else None


def format_of(start: bytes) -> str | None:
    """By a file's first kilobyte."""
    known = (name for signature, name in _SIGNATURES.items() if start.startswith(signature))
    return next(known, "pdf" if _PDF.match(start) else None)


def file_name(text: str | None) -> str | None:
    name = one_line(text or "")
    return name and (name if len(name) <= _LONGEST_NAME else f"{name[:200]}…{name[-20:]}")


def name_in_url(url: str, or_plain: bool = False) -> str | None:
    """In its path or, as in download.jsp?file=a.pdf, in its query."""
    parts = urlsplit(url)
    values = (pair.partition("=")[2] for pair in parts.query.split("&"))
    for written in (_AFTER_THE_NAME.sub("", parts.path), *values):
        if ending_of(name := _last_step(_text(unquote_to_bytes(written))), or_plain):
            return name
    return None


def name_in_header(disposition: bytes | None) -> str | None:
    """By RFC 6266, or as servers really write it: in bare GBK or UTF-8, escaped, or as in mail."""
    found = {star: quoted or bare for star, quoted, bare in _PARAMETER.findall(disposition or b"")}
    written, charset = found.get(b"*") or found.get(b"") or b"", b"utf-8"
    if found.get(b"*") and written.count(b"'") >= 2:
        charset, _, written = written.split(b"'", 2)
    elif words := _ENCODED_WORD.findall(written):
        with suppress(ValueError):
            charset, written = words[0][0], b"".join(b64decode(word) for _, word in words)
    return _last_step(_text(unquote_to_bytes(written), charset.decode("latin-1")))


def _text(written: bytes, charset: str = "utf-8") -> str:
    """Neither a header nor an address says its encoding, and Chinese servers use GBK in both."""
    for encoding in (charset, "gb18030"):
        with suppress(ValueError, LookupError):
            return written.decode(encoding)
    return written.decode("latin-1")


def _last_step(path: str) -> str | None:
    return file_name(re.split(r"[/\\]", path)[-1])


def is_declared_document(url: str, content_type: str, disposition: bytes | None) -> bool:
    """Whether a response's headers say that it is one."""
    kind = content_type.lower()
    if kind.startswith(MEDIA_TYPES) or (disposition and ending_of(name_in_header(disposition))):
        return True
    return ("octet-stream" in kind or "download" in kind) and bool(name_in_url(url))
