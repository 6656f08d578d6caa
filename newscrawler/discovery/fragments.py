"""Stories whose addresses differ only after the "#"."""

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from newscrawler.discovery.addresses import address_of
from newscrawler.discovery.wording import HEADLINE_WIDTH, READ_MORE, label_width

if TYPE_CHECKING:
    from newscrawler.discovery.outline import Anchor

_NO_STORY = re.compile(r"(?i)comment|respond|disqus|reply|^(?:more|top$|:~:|utm_|xtor)|[\s{]")


def keep_rows_apart(anchors: "list[Anchor]", page_url: str) -> None:
    """Give its fragment back to each of several like links that lead into one page."""
    groups: dict[object, dict[str, Anchor]] = defaultdict(dict)
    for anchor in anchors:
        box, href = anchor.box, anchor.box.element.attr("href") or ""
        if "#" in href and label_width(anchor.text) >= HEADLINE_WIDTH / 2:
            fragment = href.strip().partition("#")[2]
            if fragment and not _NO_STORY.search(fragment) and not READ_MORE.fullmatch(anchor.text):
                page = anchor.address.key if anchor.address else None
                if page or href.startswith("#"):
                    groups[page, box.depth, box.names].setdefault(fragment, anchor)
    lists = [rows for rows in groups.values() if len({it.text for it in rows.values()}) > 1]
    if not lists:
        return
    # A story with a headline of its own may have links to its parts under it.
    whole = {
        it.address.key
        for it in anchors
        if it.address and label_width(it.text) >= HEADLINE_WIDTH
        if "#" not in (it.box.element.attr("href") or "")
    }
    for rows in lists:
        for fragment, anchor in rows.items():
            if not anchor.address or anchor.address.key not in whole:
                url = (anchor.address.url if anchor.address else page_url).partition("#")[0]
                anchor.address = address_of(f"{url}#{fragment}")
