"""The text of a file that a user has written."""

import logging
import re
from itertools import islice

from w3lib.encoding import html_body_declared_encoding, html_to_unicode

from newscrawler.errors import printable

# With fewer characters outside ASCII than this, the library often guesses wrongly.
_ENOUGH = 40
# GBK's common characters are valid in a dozen other encodings. One inside a word is not Chinese.
_COMMON_GBK = rb"(?!(?<=[a-z])..[a-z])[\xa1\xa3\xb0-\xf7][\xa1-\xfe]"
_SHORT_GBK = re.compile(rb"(?:[\0-\x7f]*+%s){1,%d}[\0-\x7f]*+" % (_COMMON_GBK, _ENOUGH - 1))
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_TWO_BYTE_LETTERS = re.compile("[\u00c0-\u07ff]{2,}")
# A real word has the letters of one of these.
_ALPHABETS = (*(f"cp{number}" for number in range(1250, 1259)), "kz1048")


def typed_text(content: bytes, name: str | None = None) -> str:
    """With a `name`, a doubtful guess is logged. A ValueError's message goes on from the name."""
    may_be_gbk = _SHORT_GBK.fullmatch(content)
    # As in a browser, the country's domain settles what the bytes leave open.
    encoding, text = html_to_unicode(None, content, url="http://cn.cn/" if may_be_gbk else None)
    if "\0" in text or text.startswith("{\\rtf"):
        raise ValueError("is not plain text: save it as text, in UTF-8")
    if encoding.startswith("utf"):
        if may_be_gbk:
            _refuse_jumble(text)
    elif name and not text.isascii() and not html_body_declared_encoding(content):
        _show_guess(name, encoding, text)
    return text


def _refuse_jumble(text: str) -> None:
    """通知 in GBK is valid UTF-8 too, for a Hebrew accent and a Latin one."""
    for word in _TWO_BYTE_LETTERS.finditer(text):
        if all(len(word[0].encode(page, "ignore")) < len(word[0]) for page in _ALPHABETS):
            line = text.count("\n", 0, word.start()) + 1
            raise ValueError(
                f"could be in UTF-8 or GBK, which read line {line} differently: "
                "save it as UTF-8 with a byte-order mark"
            )


def _show_guess(name: str, encoding: str, text: str) -> None:
    found = list(islice(_NOT_ASCII.finditer(text), _ENOUGH))
    if len(found) < _ENOUGH:
        # Only letters go with it: what else stands beside it may be a secret.
        start = found[0].start()
        before = re.split(r"[^A-Za-z]", text[max(0, start - 8) : start])[-1]
        word = before + text[start] + re.split(r"[\0-@\[-`{-\x7f]", text[start + 1 : start + 12])[0]
        said = (
            f'{name} has too little text to be sure of its encoding. As {encoding} it has "{word}"'
        )
        logging.getLogger(__name__).warning(
            "%s: if that is wrong, save it as UTF-8.", printable(said)
        )
