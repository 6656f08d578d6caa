"""A page that the user has saved."""

from pathlib import Path

from newscrawler.core.entries import MAX_LIST_BYTES
from newscrawler.core.markup import parse
from newscrawler.core.urls import absolute_url
from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal, printable
from newscrawler.rules import Rule

# Reserved, so that it can never be a real site's.
UNKNOWN_ADDRESS = "http://unknown.invalid/page.html"
_HEAD_BYTES = 2**18


def read_saved(file: Path) -> bytes:
    try:
        with user_path(file).open("rb") as stream:
            body = stream.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        hint = "; a URL starts with http:// or https://" if "." in str(file.parent)[1:] else ""
        raise Fatal(printable(f"Cannot read the file {file}: {error.strerror}{hint}.")) from error
    if len(body) > MAX_LIST_BYTES:
        raise Fatal(f"The file {file} is larger than {MAX_LIST_BYTES // 2**20} MB.")
    return body


def address_of(body: bytes, trial: Rule | None) -> str:
    """The one that the page gives itself, else one that the rule holds for."""
    head = parse(body[:_HEAD_BYTES], UNKNOWN_ADDRESS)
    for element in head.select('link[rel="canonical"], meta[property="og:url"]'):
        if url := absolute_url("", element.attr("href") or element.attr("content")):
            return url
    return f"http://{trial.host}{trial.path.rstrip('/')}/page.html" if trial else UNKNOWN_ADDRESS
