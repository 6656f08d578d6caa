"""The text of a file that a user has written."""

import logging
import re
from itertools import islice

from w3lib.encoding import html_body_declared_encoding, html_to_unicode

from newscrawler.errors import printable

logger = logging.getLogger(__name__)

_ADDRESS = re.compile(rb"https?://[\w.-]+")
# With fewer characters outside ASCII than this, the bytes may well fit several encodings.
_ENOUGH = 40
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_TWO_BYTE_LETTERS = re.compile("[\u00c0-\u07ff]{2,}")
# A real word has the letters of one of these.
_ALPHABETS = (*(f"cp{number}" for number in range(1250, 1259)), "kz1048")


def typed_text(content: bytes, name: str | None = None) -> str:
    """With a `name`, a doubtful reading is logged. A ValueError's message goes on from the name."""
    # As in a browser, the country in an address settles what the bytes leave open.
    address = _ADDRESS.search(content)
    encoding, text = html_to_unicode(None, content, url=address[0].decode() if address else None)
    if "\0" in text or text.startswith("{\\rtf"):
        raise ValueError("is not plain text: save it as text, in UTF-8")
    if name and not html_body_declared_encoding(content) and (word := _in_doubt(text, encoding)):
        logger.warning(
            '%s has too little text to be sure of its encoding. As %s it has "%s": '
            "if that is wrong, save it as UTF-8.",
            *(printable(name), encoding, printable(word)),
        )
    return text


def _in_doubt(text: str, encoding: str) -> str | None:
    """A word to show the user, if the file may be in another encoding."""
    found = list(islice(_NOT_ASCII.finditer(text), _ENOUGH))
    if not 0 < len(found) < _ENOUGH:
        return None
    if encoding.startswith("utf"):
        # 通知 in GBK is valid UTF-8 too, for a Hebrew accent and a Latin one.
        return next(filter(_is_in_no_alphabet, _TWO_BYTE_LETTERS.findall(text)), None)
    # Only letters go with it: what else stands beside it may be a secret.
    start = found[0].start()
    before = re.split(r"[^A-Za-z]", text[max(0, start - 8) : start])[-1]
    return before + text[start] + re.split(r"[\0-@\[-`{-\x7f]", text[start + 1 : start + 12])[0]


def _is_in_no_alphabet(word: str) -> bool:
    return all(len(word.encode(page, "ignore")) < len(word) for page in _ALPHABETS)
