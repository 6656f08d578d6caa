"""Redirects that a page makes itself: by a Refresh header, a meta tag or a script."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from turbohtml import Document, Element
from w3lib.encoding import html_to_unicode

from newscrawler.core.markup import base_url, parse
from newscrawler.core.query_encoding import with_encoded_query
from newscrawler.core.script_redirects import script_target
from newscrawler.core.urls import absolute_url

_REFRESH = re.compile(
    r"""\s*+([\d.]++)(?:\s*+[;,]|\s)\s*+(?>url\s*+=\s*+|)(?:"([^"]++)|'([^']++)|([^"'].*))""",
    re.IGNORECASE | re.DOTALL,
)
# A page with something to read is left only if a browser would leave it at once.
_AT_ONCE = 1
# Of text outside links, in UTF-8: "This page has moved", and a footer.
_STUB_BYTES = 400
_NOT_SHOWN = "script, style, noscript, template, title, a, nav, header, footer"


def redirect_target(
    body: bytes, url: str, content_type: str | None, refresh: str | None, longest_delay: float
) -> str | None:
    """Where the page leads on to, if that is not itself. `refresh` is the header."""
    encoding, text = html_to_unicode(content_type, body, url=url)
    document = parse(text, url)
    base = base_url(document, url)
    refreshes, fallbacks = (_refreshes(document, it) for it in (False, True))
    scripts = [each.text for each in document.select("script:not([src])") if _is_code(each)]
    # A page that its scripts draw has a fallback for browsers without them, which is no redirect.
    is_drawn = document.select_one("script[src]") and "location" not in "".join(scripts)
    on_load = "".join(each.attr("onload") or "" for each in document.select("body"))
    is_stub, query = _is_stub(document), urlsplit(url).query

    def links() -> Iterator[str | None]:
        longest = longest_delay if is_stub else _AT_ONCE
        yield absolute_url(url, _link_in(refresh or "", longest))
        yield from (_link_in(each, longest) for each in refreshes)
        if is_stub:
            yield from (script_target(script, on_load, query) for script in ("", *scripts))
            yield from (_link_in(each, longest) for each in fallbacks if not is_drawn)

    link = next(filter(None, links()), None)
    target = absolute_url(base, with_encoded_query(link, encoding)) if link else None
    return target if target != absolute_url(url, "") else None


def _is_code(script: Element) -> bool:
    return (script.attr("type") or "javascript").lower().endswith(("script", "module"))


def _refreshes(document: Document, in_noscript: bool) -> list[str]:
    tags = document.select('meta[http-equiv="refresh" i]')
    return [it.attr("content") or "" for it in tags if bool(it.closest("noscript")) == in_noscript]


def _link_in(directive: str, longest_delay: float) -> str | None:
    found = _REFRESH.match(directive)
    if not found or float(found[1].partition(".")[0] or 0) > longest_delay:
        return None
    return found[2] or found[3] or found[4]


def _is_stub(document: Document) -> bool:
    """Takes the document apart."""
    document.remove(_NOT_SHOWN)
    return len("".join(document.text.split()).encode(errors="replace")) < _STUB_BYTES
