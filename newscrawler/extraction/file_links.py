"""Which of a page's elements lead to a file, and what they call it."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from turbohtml import Element, Text

from newscrawler.core.documents import (
    ENDINGS,
    MEDIA_TYPES,
    PLAIN_ENDINGS,
    ending_of,
    file_name,
    name_in_url,
)
from newscrawler.core.markup import parse
from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import absolute_url
from newscrawler.core.wordlists import wording

_ENDING = rf"\.(?:{'|'.join(ENDINGS)})(?![a-z\d])"
_ANY_ENDING = re.compile(_ENDING)
# Each begins with plain letters, which are found several times quicker than a choice of words.
_HINTS = [
    re.compile(hint.encode())
    for hint in (
        rf"\.(?:{'|'.join(ENDINGS + PLAIN_ENDINGS)})(?![a-z\d])",
        *("pdf", "down", "attach", "annex", "fujian", "file(?<!profile)", "document"),
        *("附件", "下(?:载|載)"),
        # After a link, a bracket that may have its type. Before it, a number in a list of files.
        *(r"\x01\s*(?:[(\[]|（)", r"\x02\s*\d+(?:\.|、|．)\s*\0"),
    )
]
_ENDING_IN_SCRIPT = re.compile(r"\.(?<![)\]].)(?i:" + "|".join(ENDINGS) + r""")(?=[\\"'?<\s])""")
# A viewer may take a file's address in base64.
_FRAMED_HINT = re.compile("pdf|application/|ahr0c")
_NAME = re.compile(rf".*\S{_ENDING}", re.IGNORECASE)
_STATED_TYPE = re.compile(r"[(\[（]\s*(?:pdf|docx?|xlsx?|word|excel|zip)\b[^()]{0,30}[)\]）]", re.I)
_SERVING = re.compile(r"download|downfile|attach|annex|fujian|get_?file|(?:^|/)(?:down|files?)[./]")
_PAGE_OR_MEDIA = re.compile(
    r"\.(?:s?html?|jpe?g|png|gif|webp|svg|bmp|mp[34]|m3u8|mov|exe|apk|dmg|js|css)$"
)
# As the systems that many councils use have it.
_A_DOCUMENTS = re.compile(r"/(?:documentcenter/view|show(?:published)?document)(?:/|\?id=)\d")
_ID = re.compile(r"/(?:\d+|[\da-f-]{16,})(?:/download)?/?$")
_VIEWER = re.compile(r"view|pdf_?\.?js|embed|reader|\.s?html?$")
_CLICKED = ("button", "input", "span")
_TARGETS = ("data-url", "data-href", "data-downloadurl", "data-download-url", "data-file")
_VIEWED = ("file", "src", "url", "furl", "fileurl", "pdf", "pdfurl", "path")
_SOURCES = ("pdfsrc", "data-pdf", "src", "data-src", "data")
# An address with a folder, or any that a function is called with.
_QUOTED = re.compile(rf"""(\(\s*)?["']([^"'<>\n]{{1,500}}{_ENDING}(?:\?[^"'\s]*)?)["']""", re.I)
_ARGUMENT = re.compile(r"""[(,=]\s*["']((?:https?:|\.*)/[^"'\s]+)["']\s*(?!\s*\+)""")
_NO_NAME = wording(
    r"""\W*(?:(?:请?点[击此]|點[擊此]|这里|此处|立即|在线|附件|文件|下载|下載|查看|预览|打开|全文
    |[\d.,]++ ?[km]b|click|here|to|download|view|open|the|this|file
    |pdf|docx?|xlsx?|word|excel|zip)\W*)*"""
)
_LABEL_WITHIN = re.compile(r"\s*附件\s*[\d一二三四五六七八九:：]")
_LABEL_BEFORE = re.compile(r"附件\s*\d*\s*[:：【]\s*(?:\d[.、]\s*)?$")
_NUMBER = re.compile(r"\s*\d+[.、．]\s*")
_LONGEST_SCRIPT = 50_000
_LONGEST_URL = 2000


@dataclass(frozen=True, slots=True)
class FileLink:
    url: str
    name: str | None = None
    # In a frame or a viewer, and so a part of the page.
    is_shown: bool = False


def likely_holders(elements: list[Element]) -> list[Element]:
    """Those that may lead to a file. This glance is all that most links and scripts get."""
    clicked, said, found = [], [], []
    for it in elements:
        if it.tag != "a" and not _is_clicked(it):
            if _may_show_a_file(it):
                found.append(it)
            continue
        href = it.attr("href") or ""
        if len(href) < 2 or href[0] in "jJ":
            href = " ".join(filter(None, map(it.attr, ("onclick", "href", *_TARGETS))))
        before, after = it.previous_sibling, it.next_sibling
        clicked.append(it)
        said.append(
            f"{href} {it.attr('title') or ''} {it.attr('download') or ''} {it.text[-60:]}"
            f"\1{after.data[:12] if type(after) is Text else ''}"
            f"\2{before.data[-12:] if type(before) is Text else ''}\0"
        )
    # One search of all that they say costs a fraction of one for each.
    text = "".join(said).encode(errors="replace").lower()
    places = sorted(hit.start() for hint in _HINTS for hit in hint.finditer(text))
    numbers = set(accumulate(text.count(0, *span) for span in pairwise([0, *places])))
    return found + [clicked[number] for number in numbers]


def _may_show_a_file(element: Element) -> bool:
    if (tag := element.tag) == "script":
        source = element.text
        return len(source) <= _LONGEST_SCRIPT and bool(_ENDING_IN_SCRIPT.search(source))
    if tag == "iframe":  # mostly an advert or a player
        said = unquote(" ".join(filter(None, map(element.attr, (*_SOURCES, "type"))))).lower()
        return bool(_ANY_ENDING.search(said) or _FRAMED_HINT.search(said) or _hints_at_a_file(said))
    return True


def _is_clicked(element: Element) -> bool:
    tag = element.tag
    return tag == "a" or (tag in _CLICKED and not any(map(element.attr, _SOURCES)))


def _hints_at_a_file(address: str) -> bool:
    # Several times quicker than a pattern.
    is_named = "down" in address or "attach" in address or "annex" in address or "fujian" in address
    return is_named or ("file" in address and "file" in address.replace("profile", ""))


def file_links(element: Element, base: str, *, is_labelled: bool = False) -> list[FileLink]:
    """`is_labelled` where the page says that attachments follow."""
    if element.tag == "script":
        return list(_in_script(element.text, base))
    if _is_clicked(element):
        link = _of_anchor(element, base, is_labelled)
        return [link] if link else []
    sources = filter(None, map(element.attr, _SOURCES))
    written = next((source for source in sources if source != "about:blank"), None)
    if not written and (parameter := element.select_one("param[name=src i]")):
        written = parameter.attr("value")
    if not (url := _address(base, written)):
        return []
    is_file = name_in_url(url) or _has_file_type(element) or _is_served(url)
    return [FileLink(url, _name(element.attr("title")), True)] if is_file else []


def _of_anchor(anchor: Element, base: str, is_labelled: bool) -> FileLink | None:
    href = (anchor.attr("href") or "#").strip()
    if href.startswith("#") or href.lower().startswith("javascript:"):
        called = _QUOTED.search(code := f"{href} {anchor.attr('onclick') or ''}"[:_LONGEST_URL])
        target = next(filter(None, map(anchor.attr, _TARGETS)), "")
        served = next(
            (it for it in _ARGUMENT.findall(code) if _hints_at_a_file(it.lower())), target
        )
        href = called[2] if called and "/" in called[2] else served
    if not (url := _address(base, href)):
        return None
    text, path = tidy(anchor.text[:500]), urlsplit(url).path.lower()
    name = _name(text, anchor.attr("title"), anchor.attr("download"))
    if _is_plain_file(anchor, url, text) and (is_labelled or _is_called_attached(anchor, text)):
        return FileLink(url, name)
    if _PAGE_OR_MEDIA.search(path) and not (_SERVING.search(path) and ending_of(name)):
        return None
    is_said = ending_of(name) or _has_file_type(anchor) or _STATED_TYPE.search(text)
    if is_labelled and _is_followed_by_its_type(anchor):
        return FileLink(url, name)
    is_served = ((text or is_labelled) and _is_served(url, is_labelled)) or (
        _is_called_attached(anchor, text) and not path.endswith("/")
    )
    return FileLink(url, name) if name_in_url(url) or is_said or is_served else None


def _is_plain_file(anchor: Element, url: str, text: str) -> bool:
    """A scan or a text file. Not one of the story's pictures, which links to its full size."""
    # A button that shares the story names its picture in the query.
    path = urlsplit(url).path
    name = name_in_url(url, or_plain=True) if _hints_at_a_file(path.lower()) else path
    endings = ending_of(text, or_plain=True), ending_of(name, or_plain=True)
    return (
        bool(text)
        and any(it in PLAIN_ENDINGS for it in endings)
        and not anchor.closest("figure, .wp-caption")
    )


def _is_called_attached(anchor: Element, text: str) -> bool:
    """As in "附件：<a>" or in a row that names a file, where the address may say nothing."""
    before = anchor.previous_sibling
    if type(before) is Text and "附件" in before.data:
        return bool(_LABEL_BEFORE.search(before.data[-12:]))
    if type(before) is Text and _NUMBER.fullmatch(before.data) and (box := anchor.parent):
        return bool(_LABEL_WITHIN.match("".join(islice(box.stripped_strings, 2))))
    if text.strip().lower() in ("下载", "下載", "download") and (row := anchor.closest("tr, li")):
        return any(map(ending_of, islice(row.stripped_strings, 10)))
    return "附件" in text and bool(_LABEL_WITHIN.match(text))


def _is_followed_by_its_type(anchor: Element) -> bool:
    after = anchor.next_sibling
    return type(after) is Text and bool(_STATED_TYPE.match(after.data[:80].lstrip()))


def _has_file_type(element: Element) -> bool:
    return (element.attr("type") or "").lower().startswith(MEDIA_TYPES)


def _is_served(url: str, is_labelled: bool = False) -> bool:
    """Whether a program hands out a file there by its number, as download.jsp?id=7 does."""
    parts = urlsplit(url.lower())
    if _PAGE_OR_MEDIA.search(parts.path) or _PAGE_OR_MEDIA.search(parts.query):
        return False
    if _A_DOCUMENTS.search(f"{parts.path}?{parts.query}"):
        return True
    if is_labelled and _hints_at_a_file(f"{parts.path}?{parts.query}"):
        return True
    if parts.query:
        return bool(_SERVING.search("/".join(parts.path.split("/")[-2:])))
    return bool(_SERVING.search(parts.path) and _ID.search(parts.path))


def _address(base: str, written: str | None) -> str | None:
    """For a viewer, that of the file which it shows."""
    url = absolute_url(base, written) if written and len(written) < _LONGEST_URL else None
    if not url or "?" not in url:
        return url
    parts = urlsplit(url)
    is_viewer = _VIEWER.search(parts.path.lower())
    if ending_of(parts.path) or not (is_viewer or "furl=" in parts.query):
        return url
    for key, value in parse_qsl(parts.query, encoding="latin-1"):
        if key.lower() in _VIEWED and (shown := absolute_url(url, _unwrapped(value))):
            is_address = "/" in value or ".htm" in parts.path or shown.split("/")[2] != parts.netloc
            if (is_address or value.startswith("aHR0c")) and (
                name_in_url(shown) or _is_served(shown) or "pdf" in parts.path.lower()
            ):
                return shown
    return url


def _unwrapped(value: str) -> str:
    """Bytes outside ASCII stay as the page wrote them. Some viewers take base64 of "http…"."""
    if value.startswith("aHR0c"):
        with suppress(ValueError):
            value = b64decode(value.replace(" ", "+") + "==").decode("latin-1")
    if re.match(r"(?:https?%3A)?%2F", value, re.IGNORECASE):
        value = unquote(value, "latin-1")
    return re.sub(r"[\x80-\xff]", lambda byte: f"%{ord(byte[0]):02X}", value)


def _in_script(source: str, base: str) -> Iterator[FileLink]:
    """Scripts write links and frames into the page, or hand an address to a viewer."""
    source = re.sub(r"\\([\"'/])", r"\1", source)
    if re.search(r"<(?:a|iframe|embed)\s", source, re.IGNORECASE):
        for element in parse(source, base).select("a[href], iframe, embed"):
            # Not an address that the script has yet to put together.
            if not re.search(r"""["'+]$|["']\s*\+|\$\{""", element.attr("href") or ""):
                yield from file_links(element, base)
    for call, written in _QUOTED.findall(source):
        if (call or "/" in written) and (url := _address(base, written)) and name_in_url(url):
            yield FileLink(url, is_shown=bool(call))


def _name(*texts: str | None) -> str | None:
    """A whole file name, without the size that may follow it. Else any words but "download"."""
    said = [text for text in (tidy((text or "")[:500]) for text in texts) if text]
    said.sort(key=lambda text: "..." in text or "…" in text)
    said = [text for text in said if not text.startswith(("http://", "https://"))]
    if whole := next(filter(None, map(_NAME.match, said)), None):
        return file_name(
            re.sub(r"^(?:点击)?(?:下载|download)\s*[:：]\s*", "", whole[0], flags=re.I)
        )
    return file_name(next((text for text in said if not _NO_NAME.fullmatch(text.lower())), None))
