"""One of several stories on a page, which a list links to as `page.html#id`."""

from collections.abc import Callable
from dataclasses import replace
from html import escape

from turbohtml import Element, Node

from newscrawler.core.markup import base_url
from newscrawler.core.models import Article, Link
from newscrawler.core.plain_text import tidy
from newscrawler.core.traits import own_title, titles_agree
from newscrawler.errors import PART_GONE, NotAnArticle
from newscrawler.extraction.limits import parse_within_limits

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_ANY_HEADING = ", ".join(_HEADINGS)
# The time of a page that is dated as a whole is not its parts'.
_PAGE = '<html lang="{}"><base href="{}"><title>{}</title><article><h1>{}</h1>{}</article></html>'


def read_part(
    body: bytes,
    content_type: str | None,
    row: Link,
    anchor: str,
    read: Callable[[bytes | str], Article],
) -> Article:
    """With its row's title. A page that lacks the element must have that as a heading."""
    document = parse_within_limits(body, row.url, content_type)
    marked = document.select("[id], a[name]")
    start = next((it for it in marked if anchor in (it.attr("id"), it.attr("name"))), None)
    if start is None and row.title:
        headings = document.select("h2, h3, h4, h5, h6")
        start = next((it for it in headings if tidy(it.text) == row.title), None)
    if start and (nodes := _extent(start)):
        title = row.title or ""
        if heading := next(filter(None, map(_heading_in, nodes)), None):
            title = title or tidy(heading.text) or ""
            nodes = [node for node in nodes if node != heading]
            heading.extract()
        language = (document.root and document.root.attr("lang")) or ""
        head = map(escape, (language, base_url(document, row.url), title, title))
        try:
            article = read(_PAGE.format(*head, "".join(node.html for node in nodes)))
        except NotAnArticle:
            # A brief is too short to pass for a page of its own.
            if not (lines := list(filter(None, (tidy(node.text) for node in nodes)))):
                raise
            html = "\n".join(f"<p>{escape(line)}</p>" for line in lines)
            article = Article(row.url, title, row.published_at, row.published_text)
            article.body, article.body_html = "\n".join(lines), html
    else:
        article = read(body)
        # It has left a page of the latest few, or a cached copy has yet to get it.
        if not titles_agree(row.title or "", own_title(article) or ""):
            raise NotAnArticle(PART_GONE)
    return replace(article, title=row.title or article.title, canonical_url=None, next_page=None)


def _heading_in(node: Node) -> Element | None:
    if not isinstance(node, Element):
        return None
    return node if node.tag in _HEADINGS else node.select_one(_ANY_HEADING)


def _extent(start: Element) -> list[Node]:
    """The element, or where it is only a heading or a mark, all up to the next of its kind."""
    start = start.closest(_ANY_HEADING) or start
    is_mark = not start.text.strip()
    if not (is_mark or start.tag in (*_HEADINGS, "a", "dt")):
        return [start]
    parent = start.parent
    if isinstance(parent, Element) and parent.text.strip() == start.text.strip():
        start = parent  # it stands alone in a wrapper
    nodes: list[Node] = [start]
    for node in start.next_siblings:
        if isinstance(node, Element) and _starts_another(node, start):
            break
        nodes.append(node)
    return nodes


def _starts_another(node: Element, start: Element) -> bool:
    if start.tag in _HEADINGS:
        return node.tag in _HEADINGS and node.tag <= start.tag
    is_marked = node.matches("[id], a[name]") or bool(node.select_one("[id], a[name]"))
    return node.tag == start.tag and is_marked
