"""Hanweb's JPaas, which many Chinese government sites run, loads each list as a "unit".

The section page names the unit in a script's attributes, and the reply is JSON around its HTML.
"""

import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from turbohtml import Document

from newscrawler.core.urls import absolute_url, host_of

_PATH = "/page/build/unit"
_PARAMETER = re.compile(r"'(\w{1,40})'\s*+:\s*+'([^']{0,200})'")
# Templates name their units freely. The first kind of name is surely the section's own list.
_OWN_LIST = re.compile("分页|当前栏目")
_SOME_LIST = re.compile("列表|内容|list", re.IGNORECASE)


def unit_url(document: Document, url: str, *, shows_list: bool) -> str | None:
    """Where the section's list is loaded from. `shows_list` says that the page has one already."""
    units = []
    for script in document.select(f'script[querydata][url$="{_PATH}"]')[:50]:
        target = absolute_url(url, script.attr("url"))
        query = dict(_PARAMETER.findall(script.attr("querydata") or ""))
        name = query.get("tagId", "")
        rank = 2 if _OWN_LIST.search(name) else 1 if _SOME_LIST.search(name) else 0
        if target and query and host_of(target) == host_of(url) and (rank == 2 or not shows_list):
            units.append((rank, f"{target}?{urlencode(query)}"))
    return max(units, key=lambda unit: unit[0])[1] if units else None


def _is_unit(url: str) -> bool:
    return urlsplit(url).path.endswith(_PATH)


def next_unit_url(document: Document, url: str) -> str | None:
    """From the counts that a unit leaves on an empty box, for a script to make a pager of."""
    pager = document.select_one("[count][rows][pageno]") if _is_unit(url) else None
    counts = [pager.attr(name) or "" for name in ("count", "rows", "pageno")] if pager else [""]
    if not all(it.isdecimal() and len(it) < 9 for it in counts):
        return None
    total, size, current = map(int, counts)
    if not 0 < current * size < total:
        return None
    parts = urlsplit(url)
    position = json.dumps({"pageNo": current + 1, "pageSize": size}, separators=(",", ":"))
    query = dict(parse_qsl(parts.query, keep_blank_values=True)) | {"paramJson": position}
    return parts._replace(query=urlencode(query)).geturl()
