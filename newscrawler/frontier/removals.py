"""Which answers say that a stored story is gone, and when they are believed."""

from newscrawler.core.identity import TO_THE_HOME_PAGE, TO_THE_LIST
from newscrawler.errors import A_LOGIN, LED_AWAY, NO_TEXT, PART_GONE, Failed
from newscrawler.frontier.doubts import PASSING, UNLIKE_ITS_ROW, UNLIKE_ITS_SITE, Doubted
from newscrawler.frontier.looks import A_DAY_APART
from newscrawler.storage.rechecks import HOUR, MOST_LOOKS, Watch
from newscrawler.storage.sites import SiteMemory

ELSEWHERE = "it leads to another page"
_NOT_FOUND = "not found"
_BESIDE_SECONDS = 120


def says_it_is_gone(failure: Failed, wording_key: str | None, *, is_read_alike: bool) -> str | None:
    """In which way, if it does. `is_read_alike` if by the release and rule that found the story."""
    if failure.reason == PART_GONE:  # the page may be a notice, so the site must be seen to work
        return PART_GONE
    if failure.is_missing or (_NOT_FOUND in failure.reason and not failure.transient):
        return _NOT_FOUND
    is_banned = failure.status == 451 or is_shut(failure)
    if is_banned or failure.reason in (TO_THE_HOME_PAGE, TO_THE_LIST, ELSEWHERE, LED_AWAY):
        return failure.reason
    if failure.reason == NO_TEXT and is_read_alike:
        return NO_TEXT
    is_stand_in = isinstance(failure, Doubted) and failure.cause not in PASSING
    return f"another page, {wording_key}" if is_stand_in else None


def is_shut(failure: Failed) -> bool:
    return failure.status == 403 or failure.reason == A_LOGIN


def agrees(watch: Watch, said: str) -> bool:
    """With the look that first found it gone. At the last look, the way may differ."""
    return bool(watch.missing_since) and (said == watch.gone_as or watch.looks >= MOST_LOOKS)


def is_confirmed(watch: Watch, failure: Failed, worked_at: float) -> bool:
    """By a second such answer. `worked_at` is when the site last gave a story."""
    assert watch.missing_since
    if watch.looked_at - watch.missing_since < A_DAY_APART:
        return False
    # Short of a 404, the site must be seen to work for its other stories: lately, or beside
    # the first look if no other address has given this page.
    is_alone = isinstance(failure, Doubted) and failure.cause in (UNLIKE_ITS_ROW, UNLIKE_ITS_SITE)
    since = watch.missing_since + (-_BESIDE_SECONDS if is_alone else A_DAY_APART / 2)
    return watch.gone_as == _NOT_FOUND or worked_at > since


def note_found(memory: SiteMemory, watch: Watch, published: float) -> None:
    oldest, found_at = memory.oldest_found
    if published <= oldest + HOUR or watch.looked_at > found_at + A_DAY_APART / 2:
        memory.oldest_found = published, watch.looked_at


def may_be_walled(watch: Watch, memory: SiteMemory, published: float) -> bool:
    """Some software answers an unpublished story with a 403, but so does a ban or an archive's
    paywall. Neither of those takes it off the list and leaves older stories open."""
    assert watch.missing_since
    oldest, found_at = memory.oldest_found
    is_older_open = oldest <= published + HOUR and found_at > watch.missing_since - _BESIDE_SECONDS
    return not (watch.is_unlisted and is_older_open)


def may_have_expired(watch: Watch, lifetime: float) -> bool:
    """Whether its link was older, when it first failed, than any that has been seen to work."""
    assert watch.missing_since
    return 0.9 * watch.link_age(watch.missing_since) > lifetime
