"""Rows of HTML that come inside a JSON reply, as many "load more" buttons get them."""

import html
import json
import re

from newscrawler.discovery.feeds import has_too_many_objects, names_json_feed
from newscrawler.discovery.values import json_text

_MARKUP_KEY = re.compile(r"(?i)(?:\w*_)?(?:html|markup|rendered)|content|data|rows|posts|output")
_NEXT_KEY = re.compile(r"(?i)next_?(?:page)?_?(?:url|link|href)?|(?:load_?)?more_?url")


def markup_in(reply: bytes) -> str | None:
    """The reply's rows, and after them a button for the next address that it names."""
    if names_json_feed(reply) or has_too_many_objects(reply):
        return None
    try:
        data = json.loads(reply, strict=False)
    except (ValueError, RecursionError):
        return None
    if not isinstance(data, dict) or isinstance(data.get("items"), list):
        return None
    inner = data.get("data")
    fields = data | inner if isinstance(inner, dict) else data
    texts = {key: value for key, value in fields.items() if isinstance(value, str)}
    rows = [it for key, it in texts.items() if key == "html" or _is_markup(key, it)]
    if not rows:
        return None
    onward = (html.escape(it) for key, it in texts.items() if _NEXT_KEY.fullmatch(key))
    buttons = "".join(f'<button data-url="{it}">Load more</button>' for it in onward)
    return json_text(max(rows, key=len) + buttons)


def _is_markup(key: str, value: str) -> bool:
    return bool(_MARKUP_KEY.fullmatch(key)) and "href" in value
