"""Links to the pages that gather a site's stories by their subject."""

import re

_GATHERING = re.compile(
    r"(?:^|/)(?:tags?|tagged)(?:/(?!index\.|$)|\.html#)"
    r"|^(?:\w+://[^/]+/?|/?[\w/]*)(?:index\.php)?\?tag=."
    r"|(?P<broader>/(?:topics?|category|them(?:a|en)|temas?|schlagwort)(?=/))"
)


def is_tag_page(href: str, *, or_topic: bool = False) -> bool:
    """With `or_topic`, the pages of topics and categories count too."""
    return any(or_topic or not found["broader"] for found in _GATHERING.finditer(href))
