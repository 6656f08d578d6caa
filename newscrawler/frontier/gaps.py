"""Keep a seed's record of the stretches of its list that have not been read."""

import time
from collections.abc import Iterable

from newscrawler.core.entries import DAY
from newscrawler.storage.memories import Gap, GapKind, SeedMemory, Source

# After this long a gap is taken for lasting, and no longer reported.
KEPT_SECONDS = 30 * DAY
# A shorter list with no pager may well be all that there is.
FULL_PAGE = 5


def note(memory: SeedMemory, kind: GapKind, url: str, page: int = 0) -> None:
    """`page` tells one gap in the news from the next, whatever token the pager's links carry."""
    for gap in memory.gaps:
        if (gap.kind, gap.page) == (kind, page):
            gap.url, gap.visits = url, gap.visits + 1
            return
    if page:
        close_in_news(memory)
    memory.gaps.append(Gap(kind, url, time.time(), page))


def note_sitemaps(memory: SeedMemory, sources: Iterable[Source]) -> None:
    close(memory, "unread")
    memory.gaps += [Gap("unread", s.url, s.unread_since) for s in sources if s.unread_since]
    forget_lasting(memory)


def in_news(memory: SeedMemory) -> Gap | None:
    return next((gap for gap in memory.gaps if gap.page), None)


def in_backfill(memory: SeedMemory) -> Gap | None:
    return next((gap for gap in memory.gaps if gap.kind == "unread" and not gap.page), None)


def age(memory: SeedMemory, kind: GapKind) -> float:
    """In seconds, of the oldest gap of this kind. 0 if there is none."""
    return max((time.time() - gap.since for gap in memory.gaps if gap.kind == kind), default=0)


def is_stubborn(gap: Gap | None) -> bool:
    """Whether to go back to it once a day, and no longer on every visit."""
    return gap is not None and gap.visits > 50 and time.time() - gap.since > DAY


def close_in_news(memory: SeedMemory) -> None:
    memory.gaps = [gap for gap in memory.gaps if not gap.page]


def close(memory: SeedMemory, kind: GapKind) -> None:
    memory.gaps = [gap for gap in memory.gaps if gap.page or gap.kind != kind]


def is_lasting(gap: Gap | None) -> bool:
    return gap is not None and time.time() - gap.since > KEPT_SECONDS


def forget_lasting(memory: SeedMemory) -> None:
    """A gap in the news is left to the walk that comes to it, which has links to settle."""
    memory.gaps = [gap for gap in memory.gaps if gap.page or not is_lasting(gap)]
