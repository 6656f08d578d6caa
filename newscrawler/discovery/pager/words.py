"""What a pager's control does, by its labels, names and picture."""

import re
from itertools import islice

from newscrawler.core.paging.labels import Role, role_of_sign, role_of_words
from newscrawler.core.plain_text import tidy
from newscrawler.discovery.outline import Anchor

_NAMES = {
    Role.LAST: re.compile(r"(?<![a-z])(?:last|end)(?![a-z])|lastpage"),
    Role.MARKED_NEXT: re.compile(r"next|older|(?<![a-z])nxt|(?:chevron|angle|arrow)[-_]right"),
    Role.BACK: re.compile(r"prev(?!iew)|newer"),
    Role.MORE: re.compile(r"(?:load|show)[-_]?more"),
}
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)month|year|week|\bday|slide|image|photo|comment|[月年篇张張]|monat|месяц"
)


def role_of(anchor: Anchor) -> Role | None:
    if len(anchor.text) > 40:
        return None
    element = anchor.box.element
    inner = element.select_one("img, i, svg, span")
    labels = [
        element.attr("aria-label"),
        element.attr("title"),
        inner.attr("alt") if inner else None,
    ]
    # A label may come twice, once for screen readers.
    labels += islice(element.stripped_strings, 3) if inner else []
    said = [text for text in (anchor.text, *map(tidy, labels), tidy(element.attr("value"))) if text]
    if role := next(filter(None, map(role_of_words, said)), None):
        return role
    if any(_OF_SOMETHING_ELSE.search(text) for text in said):
        return None
    parent = anchor.box.parent
    names = f"{element.attr('rel') or ''} {anchor.box.names}"
    names += f" {parent.names}" if parent and parent.links == 1 else ""
    if inner:
        names += f" {inner.attr('class') or ''} {(inner.attr('src') or '')[-30:]}".lower()
    named = next((role for role, name in _NAMES.items() if name.search(names)), None)
    signed = role_of_sign(anchor.text)
    # A menu's last entry has the class "last" too.
    return signed if named is Role.LAST and not signed else named or signed
