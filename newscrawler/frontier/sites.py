"""A site while its stories are being read: its memory, and the pages that arrive side by side."""

import asyncio
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from newscrawler.core.dates.habits import learn
from newscrawler.core.entries import DAY
from newscrawler.core.kept import Dictionary
from newscrawler.core.models import Article, DateHabits
from newscrawler.core.sites import site_key
from newscrawler.core.traits import Fit, Traits
from newscrawler.core.utils import md5
from newscrawler.storage import pages, sites
from newscrawler.storage.sites import LATEST, Doubt, Sample, Section, SiteMemory

V = TypeVar("V")

# So many pages say what a site is like. The wait for them is bounded, since it holds a response.
ENOUGH_PAGES = 7
_LONGEST_WAIT = 15
# Well under what makes Scrapy stop sending requests.
_MOST_HELD = 10 * 2**20
_MOST_SAMPLES, _MOST_PEERS, _MOST_DOUBTS, _MOST_NOTICES, _MOST_LINES = 400, 100, 1000, 50, 200
# So many of a section's stories are kept, however many the others have had since.
_SAMPLES_A_SECTION = 10
_MOST_ORIGINS, _MOST_SECTIONS = 3, 1000
_LONGEST_HEADLINE = 300
# Looks closer together than this count as one.
APART = 1800
# A link that is tried daily and has not given a page for so long gives it no more.
LATELY = 2 * DAY


@dataclass(frozen=True, slots=True)
class Peer:
    """A page of this run, believed or not."""

    # The one that was linked to.
    url: str
    traits: Traits
    seed_id: str = ""


@dataclass
class Held:
    """The bytes of all the responses that wait for their peers."""

    size: int = 0


class Site:
    def __init__(self, url: str, held: Held | None = None) -> None:
        self._held = held or Held()
        # Any of its addresses. A site that is not to be saved has none.
        self.url = url
        self.key = url and site_key(url)
        self.memory = SiteMemory()
        # Whether earlier visits have shown what it is like.
        self.has_a_past = False
        self.last_dictionary: Dictionary | None = None
        self.is_making_dictionary = False
        # By the link's `url_id`.
        self.peers: dict[str, Peer] = {}
        # With the seed that has taken each up.
        self._unread: dict[str, str] = {}
        self._uncompared: set[str] = set()
        self._arrivals: Counter[str] = Counter()
        self._arrived = asyncio.Event()
        self._changed_in: defaultdict[int, set[str]] = defaultdict(set)
        self._new_headlines: set[str] = set()

    @property
    def is_known(self) -> bool:
        return len(self.memory.samples) >= ENOUGH_PAGES

    def dictionary(self) -> Dictionary | None:
        """To compress its pages with."""
        last = self.last_dictionary
        return last if last and last.made_at > time.time() - pages.DICTIONARY_SECONDS else None

    @property
    def lacks_dictionary(self) -> bool:
        return not (self.dictionary() or self.is_making_dictionary)

    def keys_of(self, traits: Traits) -> tuple[str, str | None]:
        """Of its text and of its title, on this site: another site's copy is a story of its own."""
        title_key = traits.title_key and md5(self.key + traits.title_key)
        return md5(self.key + traits.text_key), title_key

    def note_other_origin(self, origin: str) -> None:
        _put(self.memory.other_origins, origin, None, _MOST_ORIGINS)

    def expect(self, link_id: str, seed_id: str = "") -> None:
        self._unread[link_id] = seed_id

    def arrive(self, link_id: str, peer: Peer | None = None) -> None:
        """The link has been read, or has ended with no page."""
        if peer:
            _put(self.peers, link_id, peer, _MOST_PEERS)
            self._arrivals[peer.seed_id] += 1
        self._unread.pop(link_id, None)
        self._arrived.set()
        self._arrived = asyncio.Event()

    def expect_comparison(self, link_id: str) -> None:
        """The link's page has come, and is to be compared with its stored story."""
        self._uncompared.add(link_id)

    def end_comparison(self, link_id: str) -> None:
        self._uncompared.discard(link_id)
        self.arrive(link_id)

    async def wait_for_comparisons(self, size: int) -> None:
        """Until the pages that came beside this one have shown which of their lines changed."""
        await self.wait_for_peers(size)
        await self._wait_until(lambda: not self._uncompared, size, is_doubtful=False)

    async def wait_for_peers(self, size: int, *, is_doubtful: bool = False) -> None:
        """Until there are enough pages to compare with, or no more are coming.

        `size` is that of the response, which is held meanwhile.
        """
        group = ENOUGH_PAGES * (1 + is_doubtful)
        enough = math.ceil(self._arrivals.total() / group) * group
        await self._wait_until(
            lambda: self._arrivals.total() >= enough or not self._unread, size, is_doubtful
        )

    async def wait_for_other_links(self, link_id: str) -> None:
        """Until those that are under way beside this one have shown whether the site works."""
        self.end_comparison(link_id)
        await self._wait_until(lambda: not (self._unread or self._uncompared), 0, is_doubtful=False)

    async def wait_for_section(self, seed_id: str, size: int) -> None:
        """Until a section that is new has shown what it is like, or no more of it is coming."""
        lacking = ENOUGH_PAGES * (len(self._samples_of(seed_id)) < ENOUGH_PAGES)

        def is_enough() -> bool:
            return self._arrivals[seed_id] >= lacking or seed_id not in self._unread.values()

        await self._wait_until(is_enough, size, is_doubtful=False)

    async def wait_for_date_order(self, seed_id: str, size: int) -> None:
        """Until a page of the section has shown it, or no more are coming."""

        def is_enough() -> bool:
            if self.memory.section(seed_id).date_orders or not self._unread:
                return True
            return bool(self.memory.date_orders) and seed_id not in self._unread.values()

        await self._wait_until(is_enough, size, is_doubtful=False)

    async def _wait_until(
        self, is_enough: Callable[[], bool], size: int, is_doubtful: bool
    ) -> None:
        if self._held.size + size > _MOST_HELD * (1 + is_doubtful):
            return
        self._held.size += size
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT):
                    while not is_enough():
                        await self._arrived.wait()
        finally:
            self._held.size -= size

    def samples(self, seed_id: str) -> list[Sample]:
        """The section's latest stories, or the whole site's until it has enough of its own."""
        own = self._samples_of(seed_id)
        if ENOUGH_PAGES <= len(own) < len(self.memory.samples):
            return own
        if len(self.memory.samples) < LATEST:
            return self._with_peers()
        return list(self.memory.samples.values())[-LATEST:]

    def _samples_of(self, seed_id: str) -> list[Sample]:
        return [it for it in self.memory.samples.values() if it.seed_id == seed_id]

    def _with_peers(self) -> list[Sample]:
        """Its latest stories, and this run's pages that are unique."""
        samples = dict(self.memory.samples)
        counts = Counter(peer.traits.wording_key for peer in self.peers.values())
        for peer in self.peers.values():
            key = peer.traits.wording_key
            if counts[key] == 1 and key not in self.memory.notices:
                samples.setdefault(key, _sample(peer.traits, peer.seed_id))
        return list(samples.values())

    def recurring_lines(self, seed_id: str = "") -> frozenset[int]:
        samples = list(self.memory.samples.values())
        if len(samples) < LATEST or len(self._samples_of(seed_id)) < _SAMPLES_A_SECTION:
            samples = self._with_peers()
        return sites.recurring_in(samples, seed_id)

    def note_doubt(
        self, link_id: str, traits: Traits, now: float, *, is_copy: bool, is_cut_off: bool = False
    ) -> Doubt:
        doubt = self.memory.doubts.get(link_id)
        if not doubt or doubt.wording_key != traits.wording_key:
            doubt = Doubt(traits.wording_key, traits.text_key, traits.title_key, now, now, 1)
        elif now - doubt.last_at >= APART:
            doubt = doubt._replace(last_at=now, looks=doubt.looks + 1)
        doubt = doubt._replace(is_copy=is_copy or doubt.is_copy, is_cut_off=is_cut_off)
        _put(self.memory.doubts, link_id, doubt, _MOST_DOUBTS)
        return doubt

    def rivals(self, link_id: str, text_key: str | None) -> list[Doubt]:
        """Other links that have lately given the stored text with this key, and may own it."""
        since = time.time() - LATELY
        return [
            doubt
            for key, doubt in self.memory.doubts.items()
            if doubt.is_copy and doubt.last_at > since and key != link_id
            if md5(self.key + doubt.text_key) == text_key
        ]

    def has_come_elsewhere(self, link_id: str, text_key: str | None) -> bool:
        peers = (peer for key, peer in self.peers.items() if key != link_id)
        has_come = any(self.keys_of(peer.traits)[0] == text_key for peer in peers)
        return has_come or bool(self.rivals(link_id, text_key))

    def note_story(self, link_id: str, traits: Traits, now: float, seed_id: str = "") -> None:
        self.note_page(link_id, traits)
        samples = self.memory.samples
        _put(samples, traits.wording_key, _sample(traits, seed_id), _MOST_SAMPLES)
        counts = Counter(sample.seed_id for sample in samples.values())
        for key, sample in list(samples.items())[:-LATEST]:
            if counts[sample.seed_id] > _SAMPLES_A_SECTION:
                counts[sample.seed_id] -= 1
                del samples[key]
        self.memory.worked_at = now

    def note_page(self, link_id: str, traits: Traits | None) -> None:
        """The link has given its own page, or a 304. Whatever else it gave was a stand-in."""
        doubt = self.memory.doubts.pop(link_id, None)
        if not doubt or doubt.is_copy or doubt.is_cut_off:
            return
        if doubt.wording_key != (traits and traits.wording_key):
            self.note_notice(doubt.wording_key)

    def note_dates(self, shown: DateHabits) -> None:
        if shown.orders or shown.stamps or shown.month_starts:
            habits = learn(self.memory.date_habits, shown)
            self.memory.date_orders = list(habits.orders)
            self.memory.date_stamps = [stamp.isoformat() for stamp in habits.stamps]
            self.memory.date_languages = list(habits.languages)
            self.memory.month_starts = list(map(str, habits.month_starts))

    def is_shared_end(self, end_key: str, traits: Traits) -> bool:
        """Note how a page stops. Two stories that stop with the same line have reached a footer."""
        story = traits.title_key or traits.wording_key
        first = self.memory.open_ends.get(end_key, story)
        is_shared = bool(end_key) and first != story
        _put(self.memory.open_ends, end_key, None if is_shared else first, _MOST_NOTICES)
        return is_shared

    def note_usual_end(self, end_key: str, now: float) -> None:
        _put(self.memory.usual_ends, end_key, now, _MOST_NOTICES)

    def note_section(self, seed_id: str, section: Section) -> None:
        _put(self.memory.sections, seed_id, section, _MOST_SECTIONS)

    def note_section_dates(self, seed_id: str, article: Article) -> None:
        self.note_dates(article.date_habits)
        own = self.memory.section(seed_id)
        language = (article.language or own.language).partition("-")[0]
        orders = learn(DateHabits(tuple(own.date_orders)), DateHabits(article.date_habits.orders))
        self.note_section(seed_id, own._replace(language=language, date_orders=orders.orders))

    def note_notice(self, wording_key: str) -> None:
        self.memory.samples.pop(wording_key, None)
        if wording_key not in self.memory.notices:
            self.memory.notices = [*self.memory.notices[1 - _MOST_NOTICES :], wording_key]

    def note_changed_lines(self, link_id: str, lines: Collection[int]) -> None:
        for line in list(lines)[:20]:
            self._changed_in[line].add(link_id)
            if len(self._changed_in[line]) == 3:
                self.note_roaming_line(line)
        self.end_comparison(link_id)

    def note_reworded_lines(self, lines: Iterable[int]) -> None:
        known = self.memory.reworded_lines
        self.memory.reworded_lines = list(dict.fromkeys([*known, *lines]))[-_MOST_LINES:]

    def added_lines(self) -> set[int]:
        """What came to or left three stories at once. A reworded line may be a shared fact."""
        return set(self.memory.roaming_lines) - set(self.memory.reworded_lines)

    def note_headline(self, link_id: str, title: str | None) -> None:
        if title:
            _put(self.memory.headlines, link_id, title[:_LONGEST_HEADLINE], 2 * ENOUGH_PAGES)
            self._new_headlines = self.memory.headlines.keys() & {*self._new_headlines, link_id}

    def headlines_beside(self, link_id: str) -> tuple[list[str], int]:
        """Those of other links, the latest last, and how many of them are from this run."""
        others = {key: title for key, title in self.memory.headlines.items() if key != link_id}
        return list(others.values()), len(self._new_headlines.intersection(others))

    def note_roaming_line(self, line: int) -> None:
        others = [each for each in self.memory.roaming_lines if each != line]
        self.memory.roaming_lines = [*others[1 - _MOST_LINES :], line]

    def have_changed_elsewhere(self, lines: Collection[int]) -> bool:
        """Whether each of a story's changed lines has changed in another story of this run too."""
        return all(len(self._changed_in.get(line, ())) > 1 for line in lines)

    def are_edges(self, lines: Collection[int]) -> bool:
        """Whether each of them opens or closes two of the latest stories."""
        samples = self.memory.samples.values()
        return all(sum(line in it.edges for it in samples) >= 2 for line in lines)

    def are_others_too(self, lines: Collection[int]) -> bool:
        """Whether each stands or has changed in a second story, as adverts from one pool do."""
        return all(self.have_changed_elsewhere([line]) or self.are_edges([line]) for line in lines)

    def unshared(self, forms: dict[int, int]) -> list[int]:
        """The lines whose forms no other story has, if there are enough others to tell."""
        has_others = len(self.memory.samples) > 2
        return [line for line, form in forms.items() if has_others and not self.are_edges([form])]

    def own_lines(self, seed_id: str = "") -> set[int]:
        """Lines that are the site's, such as an advert, wherever they turn up."""
        return {*self.memory.roaming_lines, *self.recurring_lines(seed_id)}


def _sample(traits: Traits, seed_id: str) -> Sample:
    is_unlike = traits.fit is Fit.OTHER
    return Sample(round(traits.size), traits.is_dated, is_unlike, traits.edges, seed_id)


def _put(latest: dict[str, V], key: str, value: V, most: int) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > most:
        del latest[next(iter(latest))]
