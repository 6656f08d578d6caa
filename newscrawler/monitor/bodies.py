"""An article's HTML, cleaned again on its way out: the database is not trusted to have done it."""

from dataclasses import dataclass
from html import escape

import turbohtml
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from newscrawler.storage.connection import Row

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


def full_text(article: Row) -> str:
    """As safe HTML. Its pictures are the publisher's."""
    lines = (f"<p>{escape(line)}</p>" for line in article["body"].splitlines() if line.strip())
    return sanitised(article["body_html"] or "".join(lines))


@dataclass(frozen=True)
class Reading:
    html: str
    # How many pictures only the publisher has.
    remote_pictures: int


def for_reading(article: Row, shown_above: str | None, with_remote: bool) -> Reading:
    """`shown_above` is the URL of the picture whose stored copy heads the page."""
    document, remote = turbohtml.parse(f"<body>{full_text(article)}", positions=False), 0
    for image in document.select("img"):
        is_remote = image.attr("src") not in (None, shown_above)
        remote += is_remote
        if not (is_remote and with_remote):
            image.decompose()
    body = document.select_one("body")
    return Reading(sanitised(body.inner_html) if body else "", remote)
