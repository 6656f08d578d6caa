"""Which page comes next, by a pager's links, a script that writes one, or a declared address.

Lists and stories each say where their pagers stand, and which addresses may be their pages.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from newscrawler.core.javascript import without_comments
from newscrawler.core.page_addresses import Address, address_of
from newscrawler.core.paging.labels import Role, number_in
from newscrawler.core.paging.numbering import (
    counts_on,
    is_early_index,
    is_first_page_of,
    is_following,
    is_other_month,
    is_paged,
    is_same_list,
    numbering_of,
    step,
)
from newscrawler.core.paging.scripts import counts_pages
from newscrawler.core.paging.written import written_pager
from newscrawler.core.urls import absolute_url

_POSITION = re.compile(
    r"(?<![\d/-])([1-9]\d{0,4}) ?[页頁]? ?(?:/|of|von|из|de|sur|di) ?共? ?"
    r"(\d{1,5})(?![\d/-])(?! ?[条筆件])"
)
_PAGE_WORD = re.compile(
    r"(?i)(?:page|seite|p[aá]gina|страница|[页頁]次?)\W{0,3}1\b|\d ?(?:[页頁]|ページ)"
)
_BEFORE_TOTAL = ("共", "/", "of")


@dataclass(slots=True, eq=False)
class PageLink:
    """Without a target, it is disabled or only a script can work it."""

    target: Address | None
    number: int | None
    role: Role | None
    is_marked_current: bool = False


@dataclass(frozen=True, slots=True)
class Verdict:
    """What one pager says."""

    next_page: str | None
    # Whether it shows that no page follows, as against not saying where that page is.
    has_ended: bool = False
    # Whether its URLs are plainly pages of this very list or story.
    is_own: bool = True
    is_numbered: bool = False

    @property
    def leads_somewhere(self) -> bool:
        """False for the dots of a slider, and for a pager that only a script can work."""
        return self.is_own or self.has_ended or self.next_page is not None


def next_page(
    here: Address, verdicts: Iterable[Verdict], declared: Iterable[str | None]
) -> str | None:
    """The first pager that knows decides. What the page declares counts where that is silent."""
    decisive = [it for it in verdicts if it.next_page or it.has_ended]
    # "Newer" and "Older" may stand in separate boxes.
    for verdict in decisive:
        if verdict.next_page and (verdict.is_own or verdict is decisive[0]):
            return verdict.next_page
    if decisive and decisive[0].is_own:
        return None
    return next((url for url in declared if url and _is_later(here, address_of(url))), None)


def read_script(here: Address, base: str, script: str) -> Verdict | None:
    """None if the script writes no pager."""
    if not (counts_pages(script) and (written := written_pager(without_comments(script), here))):
        return None
    url = absolute_url(base, written.next_page)
    return Verdict(url, has_ended=url is None)


def read_links(
    here: Address, links: Sequence[PageLink], among: Sequence[str] = (), caption: str = ""
) -> Verdict:
    """`among` are the texts from the first number to the last; `caption` is all of the pager's."""
    numbered = [it for it in links if it.number is not None]
    # The parts of a date may each link to an archive.
    numbered = [it for it in numbered if not (it.target and is_other_month(here, it.target))]
    position = _position(caption)
    current = _current_number(here, numbered, among, position) if numbered else None
    direction = _direction(numbered)
    passed = {here.key}
    following = None
    if current is not None:
        for link in numbered:
            assert link.number is not None
            ahead = (link.number - current) * direction
            if link.target and ahead <= 0:
                passed.add(link.target.key)
            elif link.target and ahead == 1 and link.target.key != here.key:
                following = following or link.target
    at_end = bool(position and position[0] == position[1] and direction > 0)
    if not following and not at_end:
        following = _by_role(here, links, passed)
    # Links that run a script lead on to somewhere unknown.
    unknown = any(not it.target and (it.number or 0) > (current or 1) for it in numbered)
    targets = [it.target for it in links if it.target]
    return Verdict(
        following.url if following else None,
        has_ended=not following and not unknown and (at_end or bool(targets)),
        is_own=any(is_same_list(here, it) or is_first_page_of(here, it) for it in targets),
        is_numbered=current is not None,
    )


def _direction(numbered: list[PageLink]) -> int:
    """-1 where the labels count down, the newest page having the highest."""
    numbers = [it.number for it in numbered if it.number is not None and it.target]
    falls = sum(a > b for a, b in pairwise(numbers))
    return -1 if 2 * falls >= len(numbers) > 1 else 1


def counts_more_pages(caption: str) -> bool:
    """For the text under a list. With no word for "page", a "1/4" may be a date or a slide's."""
    position = _position(caption) if _PAGE_WORD.search(caption) else None
    return position is not None and position[0] == 1 < position[1]


def _position(caption: str) -> tuple[int, int] | None:
    """From a text such as "Page 3 of 18" or "3/18"."""
    found = _POSITION.search(caption[:400])
    # "41 - 60 of 60" counts stories.
    if not found or caption[: found.start()].rstrip().endswith(("-", "–", "to")):
        return None
    return (int(found[1]), int(found[2])) if int(found[1]) <= int(found[2]) else None


def _current_number(
    here: Address, numbered: list[PageLink], among: Sequence[str], position: tuple[int, int] | None
) -> int | None:
    if len(marked := {it.number for it in numbered if it.is_marked_current}) == 1:
        return marked.pop()
    if (plain := _unlinked_number(numbered, among)) is not None:
        return plain
    if (
        len(dead := {it.number for it in numbered if not it.target or it.target.key == here.key})
        == 1
    ):
        return dead.pop()
    if position:
        return position[0]
    steps = [(it, step(here, it.target)) for it in numbered if it.target]
    for link, ahead in steps:
        if ahead in (1, -1) and link.number is not None:
            return link.number - ahead
    lowest = min(it.number or 0 for it in numbered)
    return 1 if lowest <= 2 and not any(ahead for _, ahead in steps) else None


def _unlinked_number(numbered: list[PageLink], among: Sequence[str]) -> int | None:
    """The one number that is no link, and has a linked neighbour. The first text only leads in."""
    linked = {it.number for it in numbered}
    for before, text in pairwise(among):
        number = number_in(text)
        is_gap = number is not None and number not in linked and {number - 1, number + 1} & linked
        # A total, as in "共 9 页", follows a word.
        if is_gap and not before.endswith(_BEFORE_TOTAL):
            return number
    return None


def _by_role(here: Address, links: Sequence[PageLink], passed: set[str]) -> Address | None:
    numbering = numbering_of(here)
    options = [
        (link.role, link.target, step(here, link.target))
        for link in links
        if link.role and link.target and link.target.key not in passed
        if link.target.site == here.site and not is_first_page_of(here, link.target)
        if not is_other_month(here, link.target)
    ]
    counts_down = any(role is Role.LAST and (ahead or 0) < 0 for role, _, ahead in options)
    # With numbers or a last page, a pager shows for itself which way it counts.
    is_bare = all(link.role in (Role.BACK, Role.NEXT) for link in links)
    if numbering and not counts_down and (numbering.named or (is_bare and is_early_index(here))):
        # The URL knows better than the label: blogs call the newer page "next".
        if following := next((target for _, target, ahead in options if ahead == 1), None):
            return following
        options = [option for option in options if option[2] is None or option[2] > 0]
    for role, target, _ in sorted(options, key=lambda option: option[0].value):
        if role in (Role.OLDER, Role.NEXT):
            return target
        is_sole_way = not numbering and len(links) == 1 and is_early_index(target)
        if role is Role.BACK and not counts_down and (is_following(here, target) or is_sole_way):
            return target
        is_page = is_same_list(here, target) or is_paged(target)
        in_pager = role is not Role.MORE and len(links) > 2
        if role not in (Role.BACK, Role.LAST) and (is_page or in_pager):
            return target
    return None


def _is_later(here: Address, there: Address) -> bool:
    ahead = step(here, there)
    if there.key == here.key or is_first_page_of(here, there) or (ahead is not None and ahead < 1):
        return False
    return is_same_list(here, there) or is_paged(there) or counts_on(here, there)
