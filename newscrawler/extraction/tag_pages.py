"""Links to the pages that gather a site's stories by their subject."""

import re

_GATHERING = re.compile(
    r"(?:^|/)(?:tags?|tagged)(?:/(?!index\.|$)|\.html#)"
    r"|^(?:\w+://[^/]+/?|/?[\w/]*)(?:index\.php)?\?tag=."
    r"|(?P<broader>/(?:topics?|category|them(?:a|en)|temas?|schlagwort)(?=/))"
)


def is_tag_page(href: str, *, or_topic: bool = False) -> bool:
    """With `or_topic`, the pages of topics and categories count too."""
    found = _GATHERING.search(href)
    while found and found["broader"] and not or_topic:
        found = _GATHERING.search(href, found.end())
    return found is not None
