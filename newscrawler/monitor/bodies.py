"""An article's HTML as the monitor shows it."""

from dataclasses import dataclass

import turbohtml

from newscrawler.core.safe_html import full_text, sanitised
from newscrawler.storage.connection import Row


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
