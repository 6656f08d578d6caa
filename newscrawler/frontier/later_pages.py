"""Which of a story's later pages a look asks for. The kept copies stand in for the others."""

from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from newscrawler.core.attached import stored_files
from newscrawler.core.kept import KeptPage
from newscrawler.core.models import Article
from newscrawler.core.traits import traits_of
from newscrawler.core.urls import url_id
from newscrawler.core.validators import conditions
from newscrawler.errors import Failed, Refused
from newscrawler.frontier import looks
from newscrawler.frontier.comparing import Comparing
from newscrawler.frontier.tasks import Ending
from newscrawler.storage import pages
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Comparison, Fetched


@dataclass(eq=False)
class LaterPages(Comparing):
    # Those for later pages and files that the archive has. One that it lacks is tried apart.
    part_requests: int = 0
    # Each kept page, and how it reads today.
    _copies: list[tuple[KeptPage, Article]] = field(default_factory=list)
    # Whether its first page has come with other validators.
    _is_modified: bool = False
    _has_skipped: bool = False
    # Whether every page is needed, as for a new version.
    _reads_all: bool = False

    @property
    def _has_copies(self) -> bool:
        return self.tools.keeps_pages and (bool(self._copies) or self.ending is Ending.STORED)

    @property
    def _later_pages(self) -> int:
        return max(self.watch.later_pages, len(self._copies) - 1)

    @cached_property
    def _room(self) -> int:
        files = sum(bool(file.path) for file in stored_files(self.stored))
        parts, made = self._later_pages + files, self._hops.requests(is_found=True)
        return looks.room_for_parts(self.watch, parts, made, is_modified=self._is_modified)

    def may_ask(self, _url: str) -> bool:
        """For a later page, a file, or where one is redirected to. Counts the request if so."""
        has_room = self.part_requests < self._room
        self.part_requests += has_room
        return has_room or self.watch.is_audited

    def part_options(self) -> dict[str, Any]:
        """The `meta` of a request that `may_ask` has allowed."""
        return {"max_retry_times": 0, "may_follow": self.may_ask}

    async def read_first_page(self, page: Fetched) -> None:
        watch, said = self.watch, (page.headers.get("ETag"), page.headers.get("Last-Modified"))
        known = watch.etag, watch.last_modified
        self._is_modified = page.status != 304 and any(known) and said != known
        await super().read_first_page(page)
        self._reads_all = self._is_replaced or watch.is_audited or watch.is_from_feed
        if not self._is_unchanged:
            if self.pages[0].next_page and not self._reads_all:
                await self._load_copies()
                self._reads_all = not self._copies
                self._end_unless_all_fit()
        elif watch.later_pages and self._room:
            await self._load_copies()
            self._begin_with_its_copy(page)

    async def _load_copies(self) -> None:
        if not self.tools.keeps_pages:
            return
        if not (kept := await self.tools.store.run(pages.load, self.watch.article_id)):
            return
        ruled = [(page, self.tools.rules.for_reading(page.url)) for page in kept.pages]
        known = self.site.memory.date_habits, self.site.memory.sheet_rules
        job = partial(jobs.read_each_kept, ruled, kept.queued.link, self.seed.timezone, *known)
        try:
            read = await self.tools.workers.run_for(job, self.stored["url"])
        except Refused:
            return  # today's rule takes them for no story, so they stand in for nothing
        self._copies = list(zip(kept.pages, read, strict=False))

    def _begin_with_its_copy(self, not_modified: Fetched) -> None:
        if self._copies:
            self._use_copy()
            headers = self._kept[0].headers | not_modified.headers
            self._first = headers, traits_of(self.pages[0], self.queued.link)
            self._is_unchanged = False

    def _end_unless_all_fit(self) -> None:
        """With no copies, a first page that is as it was has to speak for the rest."""
        watch = self.watch
        is_as_before = self.site.keys_of(self.traits) == (watch.text_key, watch.title_key)
        is_sound = not (watch.missing_page or watch.doubted_pages)
        if not self._copies and is_as_before and is_sound and self._room < watch.later_pages:
            self.pages, self._first, self._is_unchanged = [], None, True

    async def later_page(self) -> str | None:
        while url := await super().later_page():
            if self.watch.is_audited or not self._is_had(url):
                return url
            if self._reads_all:
                self.part_requests += 1
                return url
            # The last ones first: corrections are appended, and text that flows on ends there.
            if len(self.pages) > self._later_pages - self._room and self.may_ask(url):
                return url
            self._skip()
        if self._has_skipped and await self._has_a_new_version():
            self._go_back_to_its_first_page()
            return await self.later_page()
        return None

    def _is_had(self, url: str) -> bool:
        """Whether the page that comes next has been read before, beyond doubt."""
        number, copies = len(self.pages), self._copies
        if number > self._later_pages or number in self.watch.doubted_pages:
            return False
        # Past its last page is a link that proved to be another story's, unless that has changed.
        return number != len(copies) or url_id(url) == url_id(copies[-1][1].next_page or "")

    def _skip(self) -> None:
        self._has_skipped = True
        if len(self.pages) < len(self._copies):
            self._use_copy()
        else:
            self._is_complete = True

    def _use_copy(self) -> None:
        kept, article = self._copies[len(self.pages)]
        self._kept[len(self.pages) :] = [kept]
        self.pages.append(article)

    async def _has_a_new_version(self) -> bool:
        """If the skipped pages are as they were. None is stored with a page that was not seen."""
        await self.as_read()
        trial = copy(self)
        has_one = bool(await trial.result())
        self._has_agreed = trial._has_agreed
        return has_one

    async def _compare(self, article: Article) -> Comparison:
        """A counter or an advert at every page's foot has changed in the skipped ones too."""
        comparison = await super()._compare(article)
        pairs = zip((old for _, old in self._copies), self.pages, strict=False)
        fetched = [(old, new) for old, new in pairs if old is not new]
        if not (self._has_skipped and fetched and len(self.pages) == len(self._copies)):
            return comparison
        found = await self.tools.workers.run_for(partial(jobs.compare_pages, fetched), article.url)
        return comparison._replace(difference=found)

    def _go_back_to_its_first_page(self) -> None:
        del self.pages[1:], self._kept[1:]
        self._reads_all, self._has_skipped, self._is_complete = True, False, False
        self._joined, self._doubted_pages = None, []
        if self._missing_page:
            self._missing_page = self._partial = None

    def later_page_options(self, url: str) -> dict[str, Any]:
        if not self._is_had(url):
            return {}
        meta = {} if self._reads_all else self.part_options()
        kept = self._copies[len(self.pages) :]
        if not (kept and url_id(kept[0][0].url) == url_id(url)):
            return {"meta": meta}
        said = kept[0][0].headers
        headers = conditions(said.get("ETag"), said.get("Last-Modified"))
        return {
            "headers": headers,
            "meta": meta | {"handle_httpstatus_list": [304] * bool(headers)},
        }

    async def read_later_page(self, page: Fetched) -> None:
        if page.status == 304:
            self._use_copy()
        else:
            await super().read_later_page(page)

    async def miss_later_page(self, failure: Failed) -> None:
        # A skipped page may no longer lead to this one. An edit of the first must count anyway.
        if self._has_skipped and self._is_had(self.pages[-1].next_page or ""):
            self._skip()
        else:
            await super().miss_later_page(failure)
