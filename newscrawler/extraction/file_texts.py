"""The text of a PDF, Word, Excel or text file. For the workers: it can take any time."""

import re
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from newscrawler.core.markup import decode
from newscrawler.core.text import writable
from newscrawler.errors import Refused

MOST_CHARACTERS = 500_000
MOST_UNPACKED = 150 * 2**20
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A PDF breaks its lines anywhere, also inside a Chinese word.
_BROKEN_WORD = re.compile(r"(?<=[\u3040-\u9fff])[ \r\n]{1,3}(?=[\u3040-\u9fff])|[\x02\ufffe]\s*")
# PDFium has one state for a whole process.
_PDFIUM = threading.Lock()


def read_text(path: Path) -> tuple[str, bool]:
    """With whether that is all of it. Raises `Refused`, and `OSError` if the file is not there."""
    pieces, length = [], 0
    with path.open("rb"):
        try:
            for piece in _READERS[path.suffix](path):
                pieces.append(piece)
                if (length := length + len(piece)) > MOST_CHARACTERS:
                    break
        except (Refused, MemoryError):
            raise
        except Exception as error:  # each library has errors of its own
            raise Refused(f"it is damaged or locked ({type(error).__name__})") from None
    return writable("".join(pieces))[:MOST_CHARACTERS].strip(), length <= MOST_CHARACTERS


def _pdf(path: Path) -> Iterator[str]:
    import pypdfium2

    with _PDFIUM, closing(pypdfium2.PdfDocument(path)) as document:
        for number in range(len(document)):
            with closing(document[number]) as page:
                text = _BROKEN_WORD.sub("", page.get_textpage().get_text_bounded())
            yield text.replace("\r\n", "\n") + "\n"


def _word(path: Path) -> Iterator[str]:
    import docx

    _check_unpacked_size(path)
    # Its own `paragraphs` leave out tables and text boxes, and most forms are tables.
    tags = (_WORD + name for name in ("t", "p", "br", "tab"))
    for element in docx.Document(str(path)).element.body.iter(*tags):
        yield element.text or "" if element.tag == f"{_WORD}t" else "\n"


def _excel(path: Path) -> Iterator[str]:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        _check_unpacked_size(path)
    with CalamineWorkbook.from_path(path) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name)
            for row in sheet.iter_rows() if sheet.height else ():
                yield " ".join(_cell(value) for value in row if value != "") + "\n"


def _plain(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        yield decode(file.read(4 * MOST_CHARACTERS + 4), "", "text/plain")


def _cell(value: object) -> str:
    """Excel has no whole numbers, but a candidate's number is searched for as one."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_unpacked_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
            raise Refused(f"it unpacks to more than {MOST_UNPACKED // 2**20} MB")


_READERS: dict[str, Callable[[Path], Iterator[str]]] = {
    ".pdf": _pdf,
    ".docx": _word,
    ".xlsx": _excel,
    ".xls": _excel,
    ".txt": _plain,
}
