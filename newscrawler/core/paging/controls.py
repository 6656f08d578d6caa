"""Which of a page's buttons lead further down its list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from newscrawler.core.paging.labels import LOAD_WORDS, Role, number_in, role_of_sign, role_of_words

_LOADS = re.compile(rf"(?i)load[-_ ]?more|more[-_]?(?:btn|button)|{LOAD_WORDS}")
_NEXT = re.compile(r"(?i)next(?![a-z]{2})|(?:chevron|angle|arrow)[-_]?right")
_OF_SLIDES = re.compile(r"(?i)swiper|slick|carousel|slide|banner|calendar")
_OF_SOMETHING_ELSE = re.compile(rf"{_OF_SLIDES.pattern}|comment|menu|dropdown")
_PAGER = re.compile(r"(?i)pag(?:e|in)")


@dataclass(frozen=True)
class Control:
    # Its text, and what it tells screen readers.
    labels: tuple[str, ...]
    # The classes and ids of it and around it.
    names: str
    is_aside: bool = False

    @property
    def role(self) -> Role | None:
        if _OF_SOMETHING_ELSE.search(self.names):
            return None
        for read in (role_of_words, role_of_sign):
            if role := next(filter(None, map(read, filter(None, self.labels))), None):
                return role
        if _LOADS.search(self.names):
            return Role.MORE
        return Role.MARKED_NEXT if _NEXT.search(self.names) else None

    @property
    def loads_more(self) -> bool:
        """A bare "More" may as well open a menu."""
        is_plain = any(" " in label or len(label) > 4 for label in self.labels)
        says_so = is_plain or _LOADS.search(" ".join((self.names, *self.labels)))
        return self.role is Role.MORE and bool(says_so)


def leading_on(controls: Sequence[Control], to_page: int) -> list[int]:
    """The places of those worth pressing, the likeliest first."""
    ranked = []
    numbers = [set(map(number_in, control.labels)) for control in controls]
    for place, control in enumerate(controls):
        role = control.role
        # The number of the page in view may be no button.
        beside = set().union(*numbers[max(0, place - 1) : place + 2])
        is_in_pager = _PAGER.search(control.names) or beside & {
            to_page - 2,
            to_page - 1,
            to_page + 1,
        }
        if control.loads_more or role in (Role.OLDER, Role.NEXT):
            rank = 0
        elif is_in_pager and to_page in numbers[place] and not _OF_SLIDES.search(control.names):
            rank = 1
        elif role in (Role.MARKED_NEXT, Role.ARROW, Role.MORE) and not control.is_aside:
            rank = 2
        elif role is Role.DOUBLE_ARROW and _PAGER.search(control.names):
            rank = 3
        else:
            continue
        ranked.append((control.is_aside, rank, -place))
    return [-place for *_, place in sorted(ranked)]
