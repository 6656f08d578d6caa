"""Section pages and home pages."""

import re
from collections import defaultdict

from newscrawler.discovery.values import Clock, distinct, make_link
from newscrawler.locales import page_language
from newscrawler.markup import parse
from newscrawler.models import Link, Listing
from newscrawler.urls import absolute_url


def read_page(text: str, url: str, clock: Clock) -> Listing:
    document = parse(text, url)
    clock = clock.on_site(page_language(document), url)
    groups: dict[object, list[Link]] = defaultdict(list)
    listing = Listing("page")
    for anchor in document.select("a[href]"):
        if not (target := absolute_url(url, anchor.attr("href"))):
            continue
        title = anchor.attr("title") or anchor.text
        if re.match("下一[页頁]|Older|Next", title):
            listing.next_page = target
        elif len(title.encode()) > 14 and not anchor.closest("aside, nav, footer"):
            path = tuple(getattr(above, "tag", "") for above in anchor.ancestors)
            groups[path].append(make_link(target, title))
    listing.articles = distinct(max(groups.values(), key=len, default=[]))
    if (call := re.search(r"createPageHTML\((\d+), *(\d+)", text)) and int(call[2]) + 1 < int(
        call[1]
    ):
        listing.next_page = absolute_url(url, f"index_{int(call[2]) + 1}.htm")
    return listing
