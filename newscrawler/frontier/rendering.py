"""Whether a page goes through the browser. Every page is read as plain HTML first."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from newscrawler.core.render_modes import RenderMode
from newscrawler.core.seeds import Seed
from newscrawler.core.traits import Fit
from newscrawler.core.urls import is_route, split_row_url
from newscrawler.errors import A_LIST, NO_TEXT, PART_GONE, Failed, NotAnArticle
from newscrawler.frontier.stand_ins import is_home
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Fetched, Reading

if TYPE_CHECKING:
    from newscrawler.core.calls import Answer, Call
    from newscrawler.core.entries import ListPage
    from newscrawler.discovery.shells import Scripted
    from newscrawler.frontier.services import Rules, Workers
    from newscrawler.storage.sites import SiteMemory

T = TypeVar("T")

# After so many renderings in vain, a seed's stories get one more try a week.
_STORY_TRIES, _NEXT_TRY_SECONDS = 5, 7 * 86400
_MOST_REMEMBERED = 200
# In Latin letters. A body this short may be the teaser of one that a script brings.
_TEASER, _A_LINE = 400, 60
# Not a challenge, a login or any other wall.
_LACKS_TEXT = (NO_TEXT, A_LIST, PART_GONE)
_PLACEHOLDER = re.compile(r"javascript|\{\{|^\W*(?:loading|正在加载|加载中)", re.IGNORECASE)
_SCRIPT = re.compile(rb"<script", re.IGNORECASE)


class Browser(Protocol):
    """Each call may raise `Failed`."""

    async def render(
        self, page: Fetched, read: Callable[[Fetched], Awaitable[T]], serves: Callable[[T], bool]
    ) -> tuple[T, Failed | None]:
        """What `read` makes of the drawn page, and why that may lack something.

        The page gets longer to draw if the first reading does not serve.
        """

    async def render_to_end(
        self,
        page: Fetched,
        has_new: Callable[[Fetched], Awaitable[bool]],
        may_press: Callable[[], bool],
    ) -> Failed | None:
        """Draw it, and press or scroll on while that brings more. Says why it may lack some."""

    async def render_list(
        self,
        name: str,
        first_url: str,
        number: int,
        shell: Callable[[], Awaitable[Fetched]],
        read: "Callable[[Fetched], Awaitable[ListPage]]",
    ) -> "tuple[ListPage, list[tuple[Call, Answer]]]":
        """That page of a list, and what its scripts have asked for.

        Stories that have no address are named after `first_url`, where their list begins.
        """

    async def ask(self, call: "Call", page_url: str) -> "Answer | Failed":
        """Send what a page's script once sent. This starts no browser."""

    def forget(self, calls: "list[Call]", page_url: str) -> None:
        """Cached scripts that held a list, which has changed."""


class Rendering:
    def __init__(
        self,
        mode: RenderMode,
        browser: Callable[["Workers"], Browser],
        workers: "Workers",
        rules: "Rules",
    ) -> None:
        self._mode, self._browser, self._workers, self._rules = mode, browser, workers, rules

    @cached_property
    def browser(self) -> Browser:
        return self._browser(self._workers)

    def mode_for(self, seed: Seed, page: Fetched | None = None) -> RenderMode:
        """The rule's, else the seed's, else the run's. A run's `never` holds for all."""
        if self._mode == "never" or (page and "html" not in (page.content_type or "html").lower()):
            return "never"
        if page and jobs.is_file(page):
            return "never"
        rule = self._rules.for_reading(page.url if page else seed.url)
        return (rule and rule.render) or seed.render or self._mode

    async def signs(self, page: Fetched) -> "Scripted | None":
        if not _SCRIPT.search(page.body):
            return None
        return await self._workers.run_for(partial(jobs.scripted, page), page.url)

    async def story(
        self,
        seed: Seed,
        page: Fetched,
        memory: "SiteMemory",
        read: Callable[[Fetched], Awaitable[Reading]],
    ) -> tuple[Fetched, Reading]:
        """The page that is to count, as it came or as it was drawn, and its reading."""
        mode = self.mode_for(seed, page)
        # The home page says nothing of the routes in its fragment, however much text it has.
        is_routed = has_route(page.url) and (is_home(page.url) or split_row_url(page.url)[1])
        if mode == "always" or (mode == "auto" and is_routed):
            return await self._drawn(page, read)
        plain = await read(page)
        if not (signs := _may_lack_text(plain) and await self.signs(page)):
            return page, plain
        if (signs.is_bare or signs.has_hole) and _only_asks_for_scripts(plain):
            plain = replace(plain, result=NotAnArticle(NO_TEXT), traits=None)
        is_shell = signs.is_bare or signs.has_hole or (signs.has_gap and not _size(plain))
        is_wanted = mode == "auto" and (is_shell or memory.needs_browser or has_route(page.url))
        # One section's briefs, which the browser adds nothing to, say nothing of a shell.
        purpose = f"{'teasers' if _size(plain) else 'shells'} {seed.id}"
        if not (is_wanted and is_worth_a_try(memory, purpose, _STORY_TRIES)):
            return page, plain
        try:
            drawn = await self._drawn(page, read)
        except Failed:
            in_vain, _ = memory.rendered_in_vain.get(purpose, (0, 0))
            is_usual = memory.needs_browser and in_vain < _STORY_TRIES
            is_needed = signs.is_bare or is_usual or (signs.has_hole and not _size(plain))
            if plain.traits and not is_needed:
                return page, plain
            raise
        has_helped = _size(drawn[1]) > 1.5 * _size(plain) or bool(
            drawn[1].traits and not plain.traits
        )
        note_try(memory, purpose, has_helped)
        memory.needs_browser |= has_helped
        return drawn if has_helped or not plain.traits else (page, plain)

    async def _drawn(
        self, page: Fetched, read: Callable[[Fetched], Awaitable[Reading]]
    ) -> tuple[Fetched, Reading]:
        async def with_page(snapshot: Fetched) -> tuple[Fetched, Reading]:
            return snapshot, await read(snapshot)

        drawn, trouble = await self.browser.render(
            page, with_page, lambda both: not _may_lack_text(both[1])
        )
        if _only_asks_for_scripts(drawn[1]):
            raise trouble or Failed("its scripts drew no story", transient=True)
        size = drawn[1].traits.size if drawn[1].traits else 0
        if trouble and size < (_TEASER if trouble.transient else _A_LINE):
            raise trouble
        return drawn


def has_route(url: str) -> bool:
    return is_route(url.partition("#")[2])


def _only_asks_for_scripts(reading: Reading) -> bool:
    """With its row's title and time, even an empty shell can pass for a story."""
    result, traits = reading.result, reading.traits
    if isinstance(result, NotAnArticle) or (traits and traits.is_on_topic):
        return False
    return len(result.body) < _TEASER and bool(_PLACEHOLDER.search(result.body))


def _size(reading: Reading) -> float:
    """Of the story's text. Nothing if all that was found may be the site's footer."""
    if not (traits := reading.traits):
        return 0
    is_its_own = traits.is_on_topic or traits.fit is Fit.SAME_TITLE or traits.size > 4 * _TEASER
    return traits.size + 1 if is_its_own or traits.is_dated else 0


def _may_lack_text(reading: Reading) -> bool:
    result = reading.result
    if isinstance(result, NotAnArticle):
        return str(result) in _LACKS_TEXT
    return _size(reading) < _TEASER and not (result.partial or result.attachments)


def is_worth_a_try(memory: "SiteMemory", purpose: str, tries: int = 1) -> bool:
    in_vain, last_at = memory.rendered_in_vain.get(purpose, (0, 0))
    return in_vain < tries or time.time() - last_at > _NEXT_TRY_SECONDS


def note_try(memory: "SiteMemory", purpose: str, has_helped: bool) -> None:
    in_vain, _ = memory.rendered_in_vain.pop(purpose, (0, 0))
    if not has_helped:
        others = list(memory.rendered_in_vain.items())[-_MOST_REMEMBERED:]
        memory.rendered_in_vain = {**dict(others), purpose: (in_vain + 1, time.time())}
