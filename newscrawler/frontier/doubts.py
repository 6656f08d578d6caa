"""Whether a page is the story that was linked to. A site's answer is evidence, and not truth."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

from newscrawler.core.entries import DAY
from newscrawler.core.identity import are_kin
from newscrawler.core.traits import SHORT, Fit, Traits
from newscrawler.errors import Failed
from newscrawler.frontier.sites import APART, ENOUGH_PAGES, LATELY, Site
from newscrawler.storage.sites import Doubt, Sample

HOUR = 3600
_A_LINE = SHORT / 4

# A page is believed after all once it has stayed the same for so many looks and seconds.
Patience = Sequence[tuple[int, float]]
AT_ONCE: Patience = ((1, 0),)
_AN_HOUR: Patience = ((2, 0.75 * HOUR),)
_A_DAY: Patience = ((2, 20 * HOUR),)
_SEVERAL_LOOKS: Patience = ((3, 20 * HOUR), (2, 44 * HOUR))
_THREE_DAYS: Patience = ((3, 3 * DAY - HOUR),)


@dataclass(frozen=True)
class Reason:
    text: str
    patience: Patience = field(default=_SEVERAL_LOOKS, compare=False)

    @property
    def is_slight(self) -> bool:
        """Whether all else about the page speaks for a story."""
        return self.patience in (AT_ONCE, _AN_HOUR)

    def settles_in(self, doubt: Doubt) -> float | None:
        """The seconds after which one more look that finds the same would be enough."""
        waits = (seconds for looks, seconds in self.patience if looks <= doubt.looks + 1)
        wait = min(waits, default=None)
        return None if wait is None else max(APART, doubt.first_at + wait - time.time())

    def is_outlasted(self, doubt: Doubt) -> bool:
        lasted = doubt.last_at - doubt.first_at
        return any(doubt.looks >= looks and lasted >= seconds for looks, seconds in self.patience)


CUT_OFF = Reason("the page is cut off")
# On a site that has yet to give a page with an end.
LEFT_OPEN = Reason("the page seems to be cut off", ((2, 0),))
A_NOTICE = Reason("a notice that has stood in for other stories", ())
UNLIKE_ITS_ROW = Reason("the page is not the story that the list named")
UNLIKE_ITS_SITE = Reason("the page is unlike the site's stories")
A_DETOUR = Reason("a temporary redirect to what seems to be a notice", _THREE_DAYS)
SHARED = Reason("the same page as at other addresses", ())
# With a headline or a date of its own it may yet be a story, if a terse one.
SHARED_TEXT = Reason("the same text as at other addresses", _THREE_DAYS)
NO_CONTINUATION = Reason("the page does not go on with the story")
A_COPY = Reason("the same story as at another address", _A_DAY)
# Posted twice, or one of several notices of a day that have one headline.
A_DOUBLE = replace(A_COPY, patience=_AN_HOUR)
A_MIX_UP = Reason("the same story as at an address that was listed for another", _THREE_DAYS)
A_STRAY = Reason("a redirect to what seems to be another story", _A_DAY)
# In place of a stored story.
ANOTHERS = Reason("the text of another story")
OFF_ITS_HEADLINE = Reason("a text that has nothing to do with its headline", _A_DAY)
COPIES = (A_COPY, A_DOUBLE, A_MIX_UP, A_STRAY, ANOTHERS)
# These say nothing of whether a stored story is still there.
PASSING = (CUT_OFF, LEFT_OPEN, A_NOTICE, ANOTHERS, OFF_ITS_HEADLINE)


class Doubted(Failed):
    is_doubt = True

    def __init__(self, cause: Reason, settles_in: float | None = None) -> None:
        super().__init__(cause.text, transient=True)
        self.cause, self.settles_in = cause, settles_in

    def detached(self) -> "Doubted":
        return Doubted(self.cause, self.settles_in)


def is_plain(traits: Traits, site: Site) -> bool:
    """Whether it can be judged at once, with no wait for the pages that come with it."""
    if not site.is_known or traits.is_short:
        return False
    if traits.fit is Fit.SAME_TITLE:
        return not _may_be_filler(traits)
    return traits.is_dated and traits.fit is not Fit.OTHER and traits.size >= 2 * SHORT


def _may_be_filler(traits: Traits) -> bool:
    """Whether a long text could be a notice or a paywall that stands under the story's headline."""
    return not (traits.has_own_subject or traits.has_files) and traits.size < 4 * SHORT


def may_hold_a_place(traits: Traits, site: Site, seed_id: str) -> bool:
    """Off its headline and far shorter than the other stories, which is too little to doubt it."""
    samples = site.samples(seed_id)
    if len(samples) < 3 and traits.fit is Fit.UNKNOWN and traits.is_short:
        return True  # there is nothing to weigh it against
    if is_a_repeated_line(traits, site):
        return True
    return (
        (traits.is_excuse or not traits.has_media)
        and _may_be_filler(traits)
        and _share_far_longer(samples, traits) >= 0.6
    )


def is_a_repeated_line(traits: Traits, site: Site) -> bool:
    """Off its headline, and but for its numbers under two others too. So may a forecast be."""
    if not traits.is_short or traits.is_on_topic:
        return False
    peers = (peer.traits for peer in site.peers.values())
    return len({it.title_key for it in peers if it.wording_key == traits.wording_key}) > 2


def is_thin(traits: Traits) -> bool:
    return traits.is_short or not (traits.fit is Fit.SAME_TITLE or traits.size >= 2 * SHORT)


def doubt_of(
    link_id: str, urls: Sequence[str], traits: Traits, site: Site, seed_id: str = ""
) -> Reason | None:
    """`urls` are the one that was linked to, and the one that answered."""
    is_named = traits.fit is Fit.SAME_TITLE
    if is_named and not _may_be_filler(traits) and (traits.has_files or not traits.is_short):
        return None
    if traits.wording_key in site.memory.notices and not _is_substantial(traits):
        # A brief that a cache has handed out for others is a story at its own address.
        is_borne_out = is_named or (traits.is_dated and traits.fit is Fit.UNKNOWN)
        may_be_a_brief = is_borne_out and traits.has_own_subject and not traits.is_excuse
        is_alone = may_be_a_brief and not _sharers(link_id, urls, traits, site)
        return replace(A_NOTICE, patience=_THREE_DAYS) if is_alone else A_NOTICE
    samples = site.samples(seed_id)
    if is_named and not traits.is_short:
        if other_headlines(traits, site) >= 2:
            return SHARED_TEXT
        return _doubt_of_placeholder(traits, site, samples) if traits.is_excuse else None
    sharers = _sharers(link_id, urls, traits, site)
    if sharers >= (2 if _is_substantial(traits) else 1):
        return shared(traits)
    if _is_a_bare_line(traits) and not is_named:
        return replace(UNLIKE_ITS_SITE, patience=() if traits.is_excuse else _SEVERAL_LOOKS)
    if traits.fit is Fit.OTHER and not _rows_mislead(traits, samples):
        reason = UNLIKE_ITS_ROW
    elif placeholder := _doubt_of_placeholder(traits, site, samples):
        return placeholder
    elif _is_out_of_place(traits, samples, site.has_a_past):
        reason = UNLIKE_ITS_SITE
    else:
        return None
    # A redirect or a cache may hand out a sound story that is another link's.
    is_its_own = not sharers and (urls[0] == urls[-1] or are_kin(urls[0], urls[-1]))
    return replace(reason, patience=_patience(traits, samples)) if is_its_own else reason


def _is_a_bare_line(traits: Traits) -> bool:
    """Whatever the site's other stories are like, only time can speak for it."""
    return traits.size < _A_LINE and not (traits.is_dated or traits.has_media or traits.has_files)


def _patience(traits: Traits, samples: Sequence[Sample]) -> Patience:
    """The more that speaks for an odd page, the sooner it is believed."""
    if traits.is_excuse:
        return _SEVERAL_LOOKS if traits.fit is Fit.UNKNOWN else _THREE_DAYS
    if traits.fit is Fit.SAME_TITLE and traits.has_own_subject:
        return _AN_HOUR
    if _lacks_date(traits, samples):
        return _SEVERAL_LOOKS
    is_full = traits.size >= (SHORT if traits.has_own_subject else 2.5 * SHORT)
    if traits.is_timed_as_listed and is_full:
        return AT_ONCE
    is_likely = traits.has_own_subject and (traits.is_timed_as_listed or traits.size >= 2 * SHORT)
    return _AN_HOUR if is_likely or traits.size >= 4 * SHORT else _A_DAY


def _doubt_of_placeholder(traits: Traits, site: Site, samples: Sequence[Sample]) -> Reason | None:
    """It takes two signs: a brief may be short, or worded like another, or about an outage."""
    is_vouched_for = traits.has_own_subject and (
        traits.fit is Fit.SAME_TITLE or not traits.is_excuse
    )
    if is_vouched_for or traits.has_media or traits.has_files:
        return None
    is_repeated = other_headlines(traits, site) > 0
    is_far_shorter = len(samples) >= 3 and _share_far_longer(samples, traits) >= 0.6
    if is_repeated + is_far_shorter + traits.is_excuse < 2:
        return None
    return (
        SHARED_TEXT
        if is_repeated
        else replace(UNLIKE_ITS_SITE, patience=_patience(traits, samples))
    )


def has_stood_in(key: str, traits: Traits, site: Site) -> bool:
    """Whether a story's later page is one that other addresses gave in place of theirs."""
    doubted = (doubt for other, doubt in site.memory.doubts.items() if other != key)
    wording = traits.wording_key
    return wording in site.memory.notices or any(d.wording_key == wording for d in doubted)


def shared(traits: Traits) -> Reason:
    if traits.fit is Fit.SAME_TITLE and traits.has_own_subject and not traits.is_excuse:
        return replace(SHARED_TEXT, patience=_AN_HOUR)  # such as the same warning on two days
    may_be_a_story = traits.fit is Fit.SAME_TITLE or (
        (traits.is_dated or traits.size >= 4 * SHORT) and traits.fit is not Fit.OTHER
    )
    return SHARED_TEXT if may_be_a_story else SHARED


def _is_substantial(traits: Traits) -> bool:
    has_its_subject = traits.has_own_subject or traits.size >= 2.5 * SHORT
    is_titled = traits.title_key is not None and traits.fit is not Fit.OTHER
    return is_titled and has_its_subject and not traits.is_short


def _sharers(link_id: str, urls: Sequence[str], traits: Traits, site: Site) -> int:
    """How many other links gave this page. Another spelling of its address does not count."""
    wording, title = traits.wording_key, traits.title_key
    # A notice stays one, while a story is its own again once a cache has stopped handing it out.
    since = time.time() - LATELY if _is_substantial(traits) else 0
    sharers = {
        key
        for key, doubt in site.memory.doubts.items()
        if key not in site.peers and doubt.last_at > since and _is_same_page(traits, doubt)
    }
    sharers.update(
        key
        for key, peer in site.peers.items()
        # Nearly all differ in both keys, and are spared the call.
        if peer.traits.wording_key == wording or peer.traits.title_key == title
        if _is_same_page(traits, peer.traits)
        and not _is_same_link(urls, traits, peer.url, peer.traits)
    )
    return len(sharers - {link_id})


def other_headlines(traits: Traits, site: Site) -> int:
    """Under how many this text has stood. Prices and forecasts differ only in their numbers."""
    is_no_form = traits.only_echoes or traits.is_excuse or traits.is_stamped
    key = attrgetter("wording_key" if is_no_form else "text_key")
    pages: list[Doubt | Traits] = [peer.traits for peer in site.peers.values()]
    pages += site.memory.doubts.values()
    return len({it.title_key for it in pages if key(it) == key(traits)} - {traits.title_key})


def _is_same_link(urls: Sequence[str], traits: Traits, other_url: str, other: Traits) -> bool:
    both_fit = traits.fit is other.fit is Fit.SAME_TITLE and traits.title_key == other.title_key
    return both_fit or (
        traits.fit is not Fit.OTHER and any(are_kin(url, other_url) for url in urls)
    )


def _is_same_page(traits: Traits, other: Doubt | Traits) -> bool:
    same_title = traits.title_key is not None and traits.title_key == other.title_key
    if traits.fit is Fit.OTHER:
        return traits.wording_key == other.wording_key or (same_title and traits.size < 4 * SHORT)
    if traits.title_key and not traits.is_short:
        return same_title and traits.wording_key == other.wording_key
    if traits.is_dated and traits.title_key and not (same_title or traits.is_stamped):
        # Prices and forecasts differ in nothing but their numbers.
        return traits.text_key == other.text_key
    return traits.wording_key == other.wording_key


def _share(samples: Sequence[Sample], holds: Callable[[Sample], bool]) -> float:
    return sum(map(holds, samples)) / max(1, len(samples))


def _lacks_date(traits: Traits, samples: Sequence[Sample]) -> bool:
    """On a site whose stories have one, or that has yet to show any."""
    return not traits.is_dated and (
        len(samples) < 3 or _share(samples, lambda s: s.is_dated) >= 0.4
    )


def _share_far_longer(samples: Sequence[Sample], traits: Traits) -> float:
    return _share(samples, lambda s: s.size >= max(SHORT, 2.5 * traits.size))


def _rows_mislead(traits: Traits, samples: Sequence[Sample]) -> bool:
    """Whether this site's rows are often worded unlike stories such as this one."""
    if traits.is_dated and not traits.is_short:
        like = _share(samples, lambda s: s.is_unlike_its_row and s.is_dated and s.size >= SHORT)
        return like >= 0.25 and like * len(samples) >= 2
    return len(samples) >= 6 and _share(samples, lambda s: s.is_unlike_its_row) >= 0.85


def _is_out_of_place(traits: Traits, samples: Sequence[Sample], has_a_past: bool) -> bool:
    if len(samples) < 3 or traits.has_files:
        return False
    lacks_date = _lacks_date(traits, samples)
    longer = _share_far_longer(samples, traits)
    is_terse = traits.is_short and not traits.has_media
    if traits.fit is Fit.SAME_TITLE:
        # A placeholder under the story's own headline, or a real brief.
        is_unheard_of = has_a_past and longer >= 0.9 and not traits.is_on_topic
        return is_terse and ((lacks_date and longer >= 0.6) or is_unheard_of)
    # With no row to bear it out, a long page needs a date, or a headline that its text is about.
    is_alone = traits.fit is Fit.UNKNOWN and not (traits.title_key and traits.is_on_topic)
    is_alone = is_alone and _share(samples, lambda s: s.is_dated) >= 0.8
    if lacks_date and (traits.size < 2.5 * SHORT or (is_alone and len(samples) >= ENOUGH_PAGES)):
        return True
    # A notice may run to a paragraph, and carry today's date.
    is_shortest = _share(samples, lambda s: s.size >= 1.3 * traits.size) >= 0.8
    if is_alone and traits.size < 2 * SHORT and is_shortest:
        return True
    return is_terse and longer >= 0.4 and not (traits.is_dated and traits.is_on_topic)
