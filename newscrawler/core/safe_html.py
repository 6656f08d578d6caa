"""An article's HTML, cleaned again on its way out: the database is not trusted to have done it."""

from collections.abc import Mapping
from html import escape
from typing import Any

from turbohtml.clean import OnDisallowed, Policy, Sanitizer

_TAGS = """p br hr h2 h3 h4 h5 h6 a img strong em b i code pre sub sup s del ul ol li dl dt dd
    blockquote figure figcaption table caption thead tbody tr td th"""
_ATTRIBUTES = {
    "a": "href",
    "img": "src alt",
    "td": "colspan rowspan",
    "th": "colspan rowspan",
    "ol": "start type reversed",
    "li": "value",
}
_WITH_CONTENT = """script style template svg math iframe object noembed noframes noscript title
    select textarea"""
_SANITIZER = Sanitizer(
    Policy(
        tags=frozenset(_TAGS.split()),
        attributes={tag: frozenset(names.split()) for tag, names in _ATTRIBUTES.items()},
        url_schemes=frozenset(["http", "https"]),
        allow_relative_urls=False,
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=frozenset(_WITH_CONTENT.split()),
        add_link_rel=frozenset(["nofollow", "noopener", "noreferrer"]),
    )
)


def sanitised(html: str) -> str:
    return _SANITIZER.sanitize(html)


def full_text(article: Mapping[str, Any]) -> str:
    """As safe HTML. Its pictures are the publisher's."""
    lines = (f"<p>{escape(line)}</p>" for line in article["body"].splitlines() if line.strip())
    return sanitised(article["body_html"] or "".join(lines))
