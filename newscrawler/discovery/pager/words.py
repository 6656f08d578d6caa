"""What a pager's control does, by its labels, names and picture."""

import re
from functools import lru_cache
from itertools import islice

from newscrawler.core.paging.labels import Role, role_of_sign, role_of_words
from newscrawler.core.plain_text import tidy
from newscrawler.discovery.names import CACHED_NAMES
from newscrawler.discovery.outline import Anchor

_NAMES = {
    Role.LAST: re.compile(r"(?<![a-z])(?:last|end)(?![a-z])|lastpage"),
    Role.MARKED_NEXT: re.compile(r"next|older|(?<![a-z])nxt|(?:chevron|angle|arrow)[-_]right"),
    Role.BACK: re.compile(r"prev(?!iew)|newer"),
    Role.MORE: re.compile(r"(?:load|show)[-_]?more"),
}
_ANY_NAME = re.compile("last|end|next|older|nxt|right|prev|newer|more")
_INNER = ("img", "i", "svg", "span")
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)month|year|week|\bday|slide|image|photo|comment|[月年篇张張]|monat|месяц"
)


def role_of(anchor: Anchor, by_markup: bool = True) -> Role | None:
    """Without `by_markup`, only its text counts, which is much less to look at."""
    if not by_markup:
        return _said_role(anchor.text)
    box = anchor.box
    element, parent = box.element, box.parent
    said = [anchor.text, element.attr("aria-label"), element.attr("title"), element.attr("value")]
    names = box.names
    if relation := element.attr("rel"):
        names = f"{relation} {names}"
    if parent and parent.names and parent.links == 1:
        names = f"{names} {parent.names}"
    if inner := next(element.iter_elements(_INNER), None):
        said.append(inner.attr("alt"))
        # A label may come twice, once for screen readers.
        said += islice(element.stripped_strings, 3) if box.end_text - box.first_text > 1 else []
        names += f" {inner.attr('class') or ''} {(inner.attr('src') or '')[-30:]}".lower()
    for label in said:
        if label and len(label) < 60 and (role := _said_role(label)):
            return role
    named = _named_role(names) if names else None
    signed = role_of_sign(anchor.text) if 0 < len(anchor.text) < 14 else None
    if not (named or signed) or any(_OF_SOMETHING_ELSE.search(it) for it in said if it):
        return None
    # A menu's last entry has the class "last" too.
    return signed if named is Role.LAST and not signed else named or signed


@lru_cache(CACHED_NAMES)
def _said_role(label: str) -> Role | None:
    return role_of_words(tidy(label))


@lru_cache(CACHED_NAMES)
def _named_role(names: str) -> Role | None:
    if not _ANY_NAME.search(names):
        return None
    return next((role for role, name in _NAMES.items() if name.search(names)), None)
