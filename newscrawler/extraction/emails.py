"""Email addresses that Cloudflare and Joomla scramble, and that their scripts show to a reader."""

import re
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from html import unescape

from turbohtml import Document, Element, Text

_LONGEST = 5000
_MOST = 1000
_ASSIGNED = re.compile(r"\baddy(_text)?\w+ ?=(?: ?addy\w+)?((?>(?: ?\+? ?'[^']*+')+))")
_TAG = re.compile(r"<[^<>]*>")


def _from_hex(element: Element) -> str:
    key, *scrambled = bytes.fromhex((element.attr("data-cfemail") or "")[:_LONGEST])
    return bytes(byte ^ key for byte in scrambled).decode()


def _from_base64(element: Element) -> str:
    return _plain(b64decode((element.attr("text") or "")[:_LONGEST]).decode())


def _from_script(element: Element) -> str:
    script = element.next_sibling
    found = _ASSIGNED.findall(script.text[:_LONGEST]) if script is not None else []
    # The link's text where it has one of its own, else the parts of its address.
    sums = [strings for is_text, strings in found if is_text] or [it for _, it in found]
    return _plain("".join("".join(sums).split("'")[1::2]))


def _plain(markup: str) -> str:
    return unescape(_TAG.sub("", markup))


# A selector with one tag needs no walk through the page.
_READERS: dict[str, Callable[[Element], str]] = {
    "a[data-cfemail]": _from_hex,
    "span[data-cfemail]": _from_hex,
    "joomla-hidden-mail": _from_base64,
    "span[id^=cloak]": _from_script,
}


def show_emails(document: Document) -> None:
    for selector, read in _READERS.items():
        for element in document.select(selector)[:_MOST]:
            # A browser would leave a broken one as it is too.
            with suppress(ValueError):
                if address := read(element):
                    _show(address, element)


def _show(address: str, element: Element) -> None:
    if (link := element.closest("a[href*='/cdn-cgi/l/email-protection#']")) is not None:
        link.attrs["href"] = f"mailto:{address}"
    element.replace_with(Text(address))
