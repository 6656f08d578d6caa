"""Redirects that a page makes itself: by a Refresh header, a meta tag or a script."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

from turbohtml import Document, Element
from w3lib.encoding import html_to_unicode

from newscrawler.core.markup import APP_MOUNTS, base_url, parse
from newscrawler.core.query_encoding import with_encoded_query
from newscrawler.core.script_redirects import MAY_LEAVE, script_target
from newscrawler.core.urls import absolute_url, origin_of

_REFRESH = re.compile(
    r"""\s*+([\d.]++)(?:\s*+[;,]|\s)\s*+(?>url\s*+=\s*+|)(?:"([^"]++)|'([^']++)|([^"'].*))""",
    re.IGNORECASE | re.DOTALL,
)
# A page with something to read is left only if a browser would leave it at once.
_AT_ONCE = 1
# Of text outside links, in UTF-8: "This page has moved", and a footer.
_STUB_BYTES = 400
_NOT_SHOWN = "script, style, noscript, template, title, a, nav, header, footer"
_MOUNTS = f"{APP_MOUNTS}, [v-cloak]"
_CONTAINERS, _MOST_PLACES = ("div", "main", "section", "article"), 100
# A number or a slug, and none of the words by which a page for browsers without scripts is named.
_NAMES_A_STORY = re.compile(r"\d|\w-\w++-\w")
_NAMES_A_FALLBACK = re.compile(
    r"(?i)script|(?:\b|_|no)js(?![a-z])|browser|unsupported|fallback|error"
)


def redirect_target(
    body: bytes, url: str, content_type: str | None, refresh: str | None, longest_delay: float
) -> str | None:
    """Where the page leads on to, if that is not itself. `refresh` is the header."""
    encoding, text = html_to_unicode(content_type, body, url=url)
    document = parse(text, url)
    base = base_url(document, url)
    refreshes = _refreshes(document, in_noscript=False)
    scripts = [each.text for each in document.select("script:not([src])") if _is_code(each)]
    in_noscript = (_link_in(each, longest_delay) for each in _refreshes(document, in_noscript=True))
    onward = next(filter(None, in_noscript), None)
    if onward and _is_fallback(onward, document, scripts):
        onward = None
    on_load = "".join(each.attr("onload") or "" for each in document.select("body"))
    is_stub, query = _is_stub(document), urlsplit(url).query

    def links() -> Iterator[str | None]:
        longest = longest_delay if is_stub else _AT_ONCE
        yield absolute_url(url, _link_in(refresh or "", longest))
        yield from (_link_in(each, longest) for each in refreshes)
        if is_stub:
            yield from (script_target(script, on_load, query) for script in ("", *scripts))
            yield onward

    link = next(filter(None, links()), None)
    target = absolute_url(base, with_encoded_query(link, encoding)) if link else None
    return target if target != absolute_url(url, "") else None


def _is_fallback(link: str, document: Document, scripts: list[str]) -> bool:
    """Whether scripts draw the page, so that only a browser without them is sent to the link."""
    has_external = document.select_one("script[src]")
    if (scripts or has_external) and document.select_one(_MOUNTS):
        return True
    anchors = (it for it in document.select("a") if not it.closest("noscript, nav, header, footer"))
    is_its_only_link = {it.attr("href") for it in anchors} == {link}
    if is_its_only_link or not has_external or MAY_LEAVE.search("".join(scripts)):
        return False
    name = link.removeprefix(origin_of(link))
    is_a_story = _NAMES_A_STORY.search(name) and not _NAMES_A_FALLBACK.search(name)
    return not is_a_story or _has_an_empty_place(document)


def _has_an_empty_place(document: Document) -> bool:
    places = (it for it in document.select("body *") if it.tag in _CONTAINERS or "-" in it.tag)
    return any(not it.text.strip() for it in islice(places, _MOST_PLACES))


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
