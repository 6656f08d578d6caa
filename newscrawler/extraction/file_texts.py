"""The text of a PDF, Word, Excel or text file. For the workers: it can take any time."""

import re
import threading
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from xml.parsers import expat

from newscrawler.core.markup import decode
from newscrawler.core.text import writable
from newscrawler.errors import Refused

MOST_CHARACTERS = 50_000_000
MOST_PAGES = 20_000
MOST_MINUTES = 20
MOST_UNPACKED = 150 * 2**20
# In characters. Whatever handles a file's text does so one part at a time.
PART = 100_000
# Twice the longest query, so that each phrase is whole in some part.
OVERLAP = 2000
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main "
_WORD_TEXT, _WORD_BREAKS = f"{_WORD}t", {_WORD + name for name in ("p", "br", "tab")}
# A PDF breaks its lines anywhere, also inside a Chinese word.
_BROKEN_WORD = re.compile(r"(?<=[\u3040-\u9fff])[ \r\n]{1,3}(?=[\u3040-\u9fff])|[\x02\ufffe]\s*")
_PAGES_AT_ONCE = 250
# PDFium has one state for a whole process.
_PDFIUM = threading.Lock()


@dataclass
class Reading:
    """A file's text so far. Its parts are compressed, since they pass between processes."""

    parts: list[bytes] = field(default_factory=list)
    rest: str = ""
    length: int = 0
    seconds: float = 0
    # The page of a PDF to go on from. None once all is read.
    page: int | None = 0

    def add(self, text: str) -> None:
        if (length := self.length + len(text)) > MOST_CHARACTERS:
            raise Refused(f"it has more than {MOST_CHARACTERS:,} characters")
        self.length, text, start = length, self.rest + text, 0
        while len(text) - start > PART:
            end = _break_before(text, start + PART)
            self._keep(text[start:end])
            start = _break_before(text, end - OVERLAP)
        self.rest = text[start:]

    def end(self) -> None:
        self._keep(self.rest)
        self.rest, self.page = "", None

    def _keep(self, part: str) -> None:
        self.parts.append(zlib.compress(writable(part).strip().encode(), 1))


def _break_before(text: str, place: int) -> int:
    """Or half a word would be found as a word."""
    found = (text.rfind(mark, place - OVERLAP, place) for mark in "\n \t。;,")
    return next((each + 1 for each in found if each >= 0), place)


def read_on(path: Path, reading: Reading, seconds: float) -> Reading:
    """To its end, or a PDF for so long. Raises `Refused`, and `OSError` if it is not there."""
    if reading.seconds > MOST_MINUTES * 60:
        raise Refused(f"reading it took more than {MOST_MINUTES} minutes")
    began = time.monotonic()
    with path.open("rb"):
        try:
            if path.suffix == ".pdf":
                _pdf(path, reading, began + seconds)
            else:
                for piece in _READERS[path.suffix](path):
                    reading.add(piece)
                reading.end()
        except (Refused, MemoryError):
            raise
        except Exception as error:  # each library has errors of its own
            raise Refused(f"it is damaged or locked ({type(error).__name__})") from None
    reading.seconds += time.monotonic() - began
    return reading


def _pdf(path: Path, reading: Reading, deadline: float) -> None:
    import pypdfium2

    with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as document:
        if len(document) > MOST_PAGES:
            raise Refused(f"it has more than {MOST_PAGES:,} pages")
        # PDFium keeps the fonts and streams of each page that it has read.
        for number in range(reading.page or 0, len(document))[:_PAGES_AT_ONCE]:
            with closing(document[number]) as page:
                text = _BROKEN_WORD.sub("", page.get_textpage().get_text_bounded())
            reading.add(text.replace("\r\n", "\n") + "\n")
            reading.page = number + 1
            if time.monotonic() > deadline:
                break
        if reading.page == len(document):
            reading.end()


def _word(path: Path) -> Iterator[str]:
    """As a stream, since the tree of a long report's tables is more than a worker may hold."""
    _check_unpacked_size(path)
    pieces: list[str] = []

    def opened(tag: str, _: object) -> None:
        parser.CharacterDataHandler = pieces.append if tag == _WORD_TEXT else None
        if tag in _WORD_BREAKS:
            pieces.append("\n")

    def closed(_: str) -> None:
        parser.CharacterDataHandler = None

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    with zipfile.ZipFile(path) as archive, archive.open("word/document.xml") as document:
        while content := document.read(2**20):
            parser.Parse(content)
            yield "".join(pieces)
            pieces.clear()
    parser.Parse(b"", True)
    yield "".join(pieces)


def _excel(path: Path) -> Iterator[str]:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        _check_unpacked_size(path)
    with CalamineWorkbook.from_path(path) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name)
            rows = sheet.iter_rows() if sheet.height else iter(())
            lines = (" ".join(_cell(value) for value in row if value != "") + "\n" for row in rows)
            while some := "".join(islice(lines, 1000)):
                yield some


def _plain(path: Path) -> Iterator[str]:
    yield decode(path.read_bytes(), "", "text/plain")


def _cell(value: object) -> str:
    """Excel has no whole numbers, but a candidate's number is searched for as one."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
            raise Refused(f"it unpacks to more than {MOST_UNPACKED // 2**20} MB")


_READERS: dict[str, Callable[[Path], Iterator[str]]] = {
    ".docx": _word,
    ".xlsx": _excel,
    ".xls": _excel,
    ".txt": _plain,
}
