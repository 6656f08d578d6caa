"""Lists that a page carries as data, for its scripts or for search engines."""

import re
from collections.abc import Iterator

from turbohtml import Document

from newscrawler.core.javascript import STRING, string_value, without_comments
from newscrawler.core.json_ld import JsonObject, read_json_ld
from newscrawler.core.models import Link
from newscrawler.core.page_addresses import UrlType, address_of
from newscrawler.core.urls import absolute_url
from newscrawler.discovery.values import Clock, make_link, string_in, unescaped

_DATASTORE = re.compile(
    r"(?:<script[^<>]{0,200}>\s*+)?<datastore>(.*?)(?:</datastore>(?:\s*+</script>)?|\Z)", re.DOTALL
)
_PART = re.compile(r"<(record|nextgroup)>\s*+<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_PAGE_TAG = re.compile(r"(?i)<(?:!doctype|html|head|body)\b")
_TABLE_ROWS = re.compile(r"(?is)(?>(?:\s++|<!--.*?-->)*)<t(?:r|body)\b")
_HREF = re.compile(r'href="([^"]+)"')
_TERM = re.compile(rf"{STRING}|[\w$]++")
_STATEMENT = re.compile(
    rf"document\.write(?:ln)?\s*+\((?P<terms>(?>(?:{_TERM.pattern}|[\s+]++)+))\)"
    rf"|(?<![\w$.])(?P<name>[\w$]++)\s*+=\s*+(?P<value>{STRING})(?!\s*+[+.])|{STRING}"
)
_STORY_TYPE = re.compile(r"Article|Posting|Report")


def with_records_shown(page: str) -> str:
    """The page with the rows of a Hanweb `<datastore>` where its script would put them."""
    return _DATASTORE.sub(_shown_records, page) if "<datastore>" in page else page


def _shown_records(store: re.Match[str]) -> str:
    parts = _PART.findall(store[1])
    rows = _in_container("".join(markup for name, markup in parts if name == "record"))
    groups = (_HREF.search(markup) for name, markup in parts if name == "nextgroup")
    return rows + "".join(f'<p><a href="{it[1]}">下一页</a></p>' for it in groups if it)


def as_page(text: str) -> str:
    """The bare rows that a "load more" button loads get the container that they are meant for."""
    return text if _PAGE_TAG.search(text) else _in_container(text)


def _in_container(markup: str) -> str:
    # The parser drops table rows that are in no table.
    tag = "table" if _TABLE_ROWS.match(markup) else "div"
    return f"<{tag}>{markup}</{tag}>"


def hidden_markup(document: Document) -> str:
    """The links that scripts write out, or take from a `<textarea>` or template."""
    pieces: list[str] = []
    written: list[str] = []
    for element in document.select("textarea, template, script:not([src])"):
        if element.tag == "template":
            pieces.append(element.inner_html)
        elif element.tag == "textarea" or re.search("html|template", element.attr("type") or ""):
            pieces.append(element.text)
        elif "document.write" in element.text:
            written += _written_by(element.text)
    return "".join(_in_container(it) for it in (*pieces, "".join(written)) if "href" in it)


def _written_by(script: str) -> Iterator[str]:
    """What each `document.write` writes, where it joins only texts and variables set to texts."""
    variables: dict[str, str] = {}
    # Each use of a variable repeats its text, which must not multiply the page's size.
    allowance = 3 * len(script)
    for found in _STATEMENT.finditer(without_comments(script)):
        if found["name"]:
            variables[found["name"]] = string_value(found["value"])
        elif found["terms"]:
            terms = _TERM.findall(found["terms"])
            allowance -= sum(len(variables.get(term, "")) for term in terms)
            if allowance >= 0 and all(term[0] in "'\"" or term in variables for term in terms):
                yield from (variables[it] if it in variables else string_value(it) for it in terms)


def listed_in_json_ld(document: Document, base: str, clock: Clock) -> list[Link]:
    """The stories of a schema.org ItemList, Blog or CollectionPage."""
    links = []
    for member in _members(document):
        item = member.get("item")
        facts = member | (item if isinstance(item, dict) else {"url": item or member.get("url")})
        written = string_in(facts, "url") or string_in(facts, "mainEntityOfPage", "@id")
        url = absolute_url(base, written or string_in(facts, "@id"))
        if not url or address_of(url).key == address_of(base).key:
            continue
        url_type, kind = address_of(url).url_type, str(facts.get("@type"))
        if "Navigation" not in kind and (url_type is UrlType.STORY or _STORY_TYPE.search(kind)):
            title = unescaped(string_in(facts, "headline") or string_in(facts, "name") or "")
            image = absolute_url(base, string_in(facts, "image", "url"))
            links.append(
                make_link(url, title, clock.read(string_in(facts, "datePublished")), image)
            )
    return links


def _members(document: Document) -> Iterator[JsonObject]:
    for node in read_json_ld(document):
        if "Breadcrumb" not in str(node.get("@type")):
            for name in ("itemListElement", "blogPost", "hasPart"):
                if isinstance(members := node.get(name), list):
                    yield from (it if isinstance(it, dict) else {"url": it} for it in members)
