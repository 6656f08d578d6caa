"""From a response's bytes to its one parse."""

import turbohtml
from w3lib.encoding import html_to_unicode

from newscrawler.core.query_encoding import with_encoded_queries
from newscrawler.core.urls import absolute_url

# Where the frameworks of scripts draw a page.
APP_MOUNTS = (
    "#app, #root, #__next, #__nuxt, #___gatsby, #q-app, #svelte, app-root, [ng-app], [ng-view],"
    " [ui-view], [data-reactroot], router-view"
)


def decode(body: bytes | str, url: str, content_type: str | None = None) -> str:
    """Decode as a browser does: the header's charset beats the page's, and gb2312 means GBK."""
    if isinstance(body, str):
        return body
    encoding, text = html_to_unicode(content_type, body, url=url)
    return with_encoded_queries(text, encoding)


def parse(body: bytes | str, url: str, content_type: str | None = None) -> turbohtml.Document:
    text = decode(body, url, content_type)
    document = turbohtml.parse(text, positions=False, allow_declarative_shadow_roots=False)
    templates = reversed(document.select("template"))
    # A host has one shadow root: the first.
    roots = {x.parent: x for x in templates if x.matches("[shadowrootmode], [shadowroot]")}
    for template in roots.values():
        _show_shadow_root(template)
    return document


def _show_shadow_root(template: turbohtml.Element) -> None:
    """Put its content where a browser shows it, with the host's own children in their slots."""
    slots = {slot.attr("name") or "": slot for slot in reversed(template.select("slot"))}
    filled = set()
    for node in [*reversed(list(template.previous_siblings)), *template.next_siblings]:
        name = (node.attr("slot") if isinstance(node, turbohtml.Element) else None) or ""
        if name in slots and (isinstance(node, turbohtml.Element) or node.text.strip()):
            if name not in filled:
                filled.add(name)
                slots[name].clear()
            slots[name].append(node)
    for slot in slots.values():
        slot.unwrap()
    template.replace_with(*(node for content in template for node in list(content)))


def base_url(document: turbohtml.Document, url: str) -> str:
    """What the page's relative links are resolved against."""
    base = document.select_one("base[href]")
    return absolute_url(url, base.attr("href") if base else None) or url
