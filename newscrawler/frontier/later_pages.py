"""Which of a story's later pages a look asks for. The kept copies stand in for the others."""

import time
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import inf
from typing import Any

from newscrawler.core.attached import stored_files
from newscrawler.core.edits import Difference, was_no_part_of
from newscrawler.core.entries import epoch
from newscrawler.core.kept import KeptPage
from newscrawler.core.models import Article
from newscrawler.core.server_time import TOLERANCE
from newscrawler.core.traits import is_placeholder, traits_of
from newscrawler.core.urls import url_id
from newscrawler.core.validators import conditions, validators
from newscrawler.errors import Failed
from newscrawler.frontier import looks
from newscrawler.frontier.comparing import Comparing
from newscrawler.frontier.stories import Result
from newscrawler.frontier.tasks import Ending
from newscrawler.storage.rechecks import MOST_LOOKS
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Comparison, Fetched

# As to https, and on to a file server.
_REDIRECTS_A_FILE = 2


@dataclass(eq=False)
class LaterPages(Comparing):
    """Pages are numbered from 0."""

    # Those for later pages and files.
    _part_requests: int = 0
    # The kept pages, and how each reads today.
    _old_pages: list[KeptPage] = field(default_factory=list)
    _copies: list[Article] = field(default_factory=list)
    # Whether its first page has come with other validators.
    _is_modified: bool = False
    _has_skipped: bool = False
    # Whether every page is needed, as for a new version.
    _reads_all: bool = False

    @property
    def _is_unsettled(self) -> bool:
        """Whether the stored text may be wrong or incomplete, on any of its pages."""
        watch = replace(self.watch, missing_page=None)  # which says nothing against the others
        return bool(looks.is_unfinished(watch) or watch.strayed_at or watch.is_audited)

    @property
    def _later_pages(self) -> int:
        return max(self.watch.later_pages, len(self._copies) - 1)

    @cached_property
    def asks_for_parts(self) -> bool:
        """Once its first page has come: for its later pages and files."""
        files = sum(bool(file.path) for file in stored_files(self.stored))
        parts = self._later_pages + files
        return looks.asks_for_parts(self.watch, parts, self._room, is_modified=self._is_modified)

    @property
    def _room(self) -> float:
        """How many of the story's five requests are left."""
        if self.watch.is_audited or (self._tells_of_an_edit and looks.is_past_its_week(self.watch)):
            return inf
        made = self._hops.requests(is_found=True) + self._part_requests
        return MOST_LOOKS - self.watch.looks - made

    @property
    def _tells_of_an_edit(self) -> bool:
        """By a new time of update on its first page. Some templates give their own clock as one."""
        updated = self.pages[0].updated_at if self.pages else None
        seen_at = self.watch.replaced_at or self.watch.stored_at
        return bool(updated and seen_at < epoch(updated) < time.time() - TOLERANCE)

    @property
    def _checks_next_page(self) -> bool:
        """One request is kept for the last: corrections go there, and so does text that reflows."""
        is_last = len(self.pages) >= len(self._copies) - 1
        return self.asks_for_parts and self._room > (0 if is_last else 1)

    def part_options(self, most_redirects: float = _REDIRECTS_A_FILE) -> dict[str, Any]:
        """Count a request for a later page or a file that is only checked, and give its `meta`."""
        self._part_requests += 1
        last = self._part_requests + most_redirects

        def may_follow(_url: str) -> bool:
            has_room = self._part_requests < last or self.watch.is_audited
            self._part_requests += has_room
            return has_room

        return {"max_retry_times": 0, "may_follow": may_follow}

    async def read_first_page(self, page: Fetched) -> None:
        known = self.watch.etag, self.watch.last_modified
        self._is_modified = page.status != 304 and any(known) and validators(page.headers) != known
        await super().read_first_page(page)
        if self._is_unchanged:
            if self.watch.later_pages and self.asks_for_parts:
                await self._begin_with_its_copy()
            return
        self._reads_all = self._is_replaced or self._is_unsettled
        if self.pages[0].next_page and not await self._load_copies() and not self._reads_all:
            self._go_on_without_copies()

    async def _load_copies(self) -> bool:
        if self.tools.keeps_pages and (old := await self._read_kept()):
            self._old_pages, self._copies = list(old.story.pages), old.pages
        return bool(self._copies)

    async def _begin_with_its_copy(self) -> None:
        if await self._load_copies():
            self._use_copy()
            self._first = self._kept[0].headers, traits_of(self.pages[0], self.queued.link)
            self._is_unchanged = False

    def _go_on_without_copies(self) -> None:
        """It is read whole, or else a first page that is as it was speaks for the rest."""
        watch = self.watch
        is_as_before = self.site.keys_of(self.traits) == (watch.text_key, watch.title_key)
        checks_all = self.asks_for_parts and self._room >= watch.later_pages
        if is_as_before and not (checks_all or watch.needs_later_pages):
            self.pages, self._first, self._is_unchanged = [], None, True
        else:
            self._reads_all = True

    async def later_page(self) -> str | None:
        while url := await super().later_page():
            if self._checks_next_page or self._is_needed(url):
                return url
            self._skip()
        if self._has_skipped and (self._has_reflowed or await self._has_a_new_version()):
            self._go_back_to_its_first_page()
            return await self.later_page()
        return None

    def _is_needed(self, url: str) -> bool:
        """Whether the page that comes next is asked for at any look, and must be had."""
        number = len(self.pages)
        if self._reads_all or number in self.watch.unconfirmed_pages or number > len(self._copies):
            return True
        # With the page before it, which may no longer link to it.
        if self.watch.missing_page and number >= len(self._copies) - 1:
            return True
        return url_id(url) != url_id(self._copies[number - 1].next_page or "")

    def _skip(self) -> None:
        self._has_skipped = True
        if len(self.pages) < len(self._copies):
            self._use_copy()
        else:  # its last page links to another story
            self._is_complete = True

    def _use_copy(self) -> None:
        number = len(self.pages)
        self._kept[number:] = [self._old_pages[number]]
        self.pages.append(self._copies[number])

    def later_page_options(self, url: str) -> dict[str, Any]:
        is_needed = self._is_needed(url)
        self._part_requests += is_needed
        meta = {} if is_needed else self.part_options(self._room - 1)
        old = self._old_pages[len(self.pages) : len(self._copies)]
        is_kept = old and url_id(old[0].url) == url_id(url) and any(validators(old[0].headers))
        if self._is_unsettled or not is_kept:
            return {"meta": meta}
        headers = conditions(*validators(old[0].headers))
        return {"headers": headers, "meta": meta | {"handle_httpstatus_list": [304]}}

    async def read_later_page(self, page: Fetched) -> None:
        if page.status == 304:
            self._use_copy()
        else:
            await super().read_later_page(page)

    async def miss_later_page(self, failure: Failed) -> None:
        # One that was only to be checked must not keep an edit of another from being found.
        url = self.pages[-1].next_page or ""
        if len(self.pages) <= self._later_pages and not self._is_needed(url):
            self._skip()
        else:
            await super().miss_later_page(failure)

    @property
    def _has_reflowed(self) -> bool:
        """Whether a page now opens with what the kept copy of the one before it had."""
        openings = ((n, self.pages[n].body.partition("\n")[0]) for n in self._changed_pages if n)
        return any(
            line in self._copies[n - 1].body and line not in self._copies[n].body
            for n, line in openings
        )

    async def _has_a_new_version(self) -> bool:
        """If the skipped pages are as they were. Otherwise this is the look's one comparison."""
        trial = copy(self)
        if await Comparing.result(trial):
            self._has_agreed = trial._has_agreed
            return True
        vars(self).update(vars(trial))
        return False

    def _go_back_to_its_first_page(self) -> None:
        del self.pages[1:], self._kept[1:]
        self._reads_all, self._has_skipped, self._is_complete = True, False, False

    async def result(self) -> Result | None:
        """No version is stored with a page that was not seen."""
        return None if self._has_skipped else await super().result()

    async def _compare(self, article: Article) -> Comparison:
        """A counter or an advert at every page's foot has changed in the skipped ones too."""
        comparison = await super()._compare(article)
        pairs = [(self._copies[number], self.pages[number]) for number in self._changed_pages]
        if not (self._has_skipped and pairs and len(self.pages) == len(self._copies)):
            return comparison
        found = await self.tools.workers.run_for(partial(jobs.compare_pages, pairs), article.url)
        return comparison._replace(difference=found)

    def _stood_in(self, comparison: Comparison) -> bool:
        return self._has_lost_only_placeholders or super()._stood_in(comparison)

    def _has_lost_a_stand_in(self, found: Difference) -> bool:
        return self._has_lost_only_placeholders or super()._has_lost_a_stand_in(found)

    @property
    def _has_lost_only_placeholders(self) -> bool:
        changed = self._changed_pages
        return len(self._copies) > 1 and bool(changed) and all(map(self._held_a_place, changed))

    def _held_a_place(self, number: int) -> bool:
        old, new = self._copies[number], self.pages[number]
        return is_placeholder(old) or (number > 0 and was_no_part_of(self.pages[0], old, new))

    @property
    def _changed_pages(self) -> list[int]:
        pairs = enumerate(zip(self._copies, self.pages, strict=False))
        return [n for n, (old, new) in pairs if (old.title, old.body) != (new.title, new.body)]

    def _validators(self) -> tuple[str | None, str | None]:
        """A 304 is of use only with the copy that it speaks of, which leads to the next page."""
        if not self.pages[0].next_page or self.ending is Ending.STORED or self._is_only_repaged:
            return super()._validators()
        return validators(self._old_pages[0].headers) if self._old_pages else (None, None)

    @property
    def _is_only_repaged(self) -> bool:
        """Whether the same text has come on other pages, so that those are worth keeping."""
        old, new = ([(it.url, it.body) for it in each] for each in (self._copies, self.pages))
        return self._is_unchanged and len(new) > 1 and not self._has_skipped and old != new
