"""Recognises the page that a site shows before it lets a reader follow a link to another."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

from newscrawler.core.reporting import is_reported
from newscrawler.core.wordlists import joined
from newscrawler.extraction.body import Body
from newscrawler.extraction.body.blocks import Layout
from newscrawler.extraction.body.measures import PARAGRAPH, first_link, leaves_site
from newscrawler.extraction.page import Page

EXIT = "a warning about leaving the site"

_LONGEST_WARNING = 900
# The address and the way on may stand this many lines from the warning.
_REACH = 4
_ADDRESS = re.compile(r"https?://[!-~]+")
# For a warning whose script has yet to fill in the address. Few pages get as far as this.
_WARNING = joined(
    r"""(?:^|[您你].{0,12})(?:即[将將]|[将將]要?|正在)(?:[离離][开開]|跳[转轉]|[访訪][问問]|前往)
    .{0,40}(?:[网網][站址页頁]|本站|[链連][接結]|[页頁]面|是否[继繼][续續]|[账帐帳][号號])
    |\byou(?: are|.re| will be)(?: now)? (?:about to leave|leaving|(?:being )?redirected to)
    .{0,60}(?:site|page|link)\b"""
)


def is_exit(page: Page, layout: Layout, body: Body) -> bool:
    """For an undated page: a few words, and the address on another site that they are about."""
    if body.place is None or not body.lines or body.size > _LONGEST_WARNING:
        return False
    if is_reported(body.text):
        return False
    near = layout.lines[max(body.lines[0].index - _REACH, 0) : body.lines[-1].index + _REACH + 1]
    shown = _addresses(line.text for line in near)
    # Unlike a link to a source, a button has a short label and does not spell out its address.
    buttons = _addresses(first_link(x) for x in near if x.size < PARAGRAPH and "://" not in x.text)
    query = urlsplit(page.url).query
    bound_for = _addresses([query, *dict(parse_qsl(query)).values(), page.meta("refresh") or ""])
    # A story too may name an address and have a button for it, but then it has more to say.
    targets = bound_for & (shown | buttons)
    if body.size < _LONGEST_WARNING / 3:
        targets |= shown & buttons
    if any(leaves_site(page.url, address) for address in targets):
        return True
    return any(re.search(_WARNING, line.text[:300].lower()) for line in body.lines[:3])


def _addresses(texts: Iterable[str]) -> set[str]:
    found = (_ADDRESS.findall(unquote(text[:2000])) for text in texts)
    return {address.rstrip("/.'\"") for addresses in found for address in addresses}
