"""Turn a list's pages in the browser, by a press or a scroll."""

import re
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from newscrawler.core.paging.controls import Control, leading_on
from newscrawler.core.urls import is_route
from newscrawler.downloads.browser.sitting import LOOK, STARE, Sitting

_CONTROLS_TRIED = 3
# In place of a control's rank.
_SCROLL = -1


class Pager:
    """It outlasts its tab, and finds its place in another."""

    def __init__(self, sitting: Sitting, follows_links: bool = False) -> None:
        self.sitting, self._follows_links = sitting, follows_links
        # For each page after the first, the rank of the control that led to it.
        self._moves: list[int] = []
        # The quiet after which it had drawn its first page.
        self.quiet = LOOK

    async def turn(self, has_new_rows: Callable[[], Awaitable[bool]]) -> bool:
        """False at the list's end."""
        before = await self.sitting.tab.ask(str, "address")
        for move in await self._moves_to_try():
            await self._make(move, len(self._moves))
            if _section(await self.sitting.tab.ask(str, "address")) != _section(before):
                await self.find_place()  # that "more" was another section's
                continue
            self._moves.append(move)
            if await has_new_rows():
                return True
            await self.sitting.tab.settle(STARE)
            if await has_new_rows():
                return True
            if (trouble := self.sitting.traffic.trouble) and trouble.transient:
                raise trouble
            self._moves.pop()
        return False

    async def find_place(self) -> None:
        """Load it and turn as before. Its scripts get the answers that they got then."""
        await self.sitting.load(self.quiet)
        for turned, move in enumerate(self._moves):
            await self._make(move, turned)

    async def _controls(self, turned: int) -> list[int]:
        controls = await self.sitting.tab.ask(list[Control], "controls", self._follows_links)
        return leading_on(controls, turned + 2)

    async def _moves_to_try(self) -> list[int]:
        """A list that went on by a button has ended when that button brings nothing."""
        count = min(len(await self._controls(len(self._moves))), _CONTROLS_TRIED)
        if self._moves and 0 <= self._moves[-1] < count:
            return self._moves[-1:]
        moves = [*range(count), _SCROLL]
        return sorted(moves, key=lambda move: [move] != self._moves[-1:])

    async def _make(self, move: int, turned: int) -> None:
        tab = self.sitting.tab
        self.sitting.traffic.begin_press()
        if move == _SCROLL:
            await tab.ask(bool, "scroll")
        elif places := (await self._controls(turned))[move:]:
            await tab.ask(bool, "press", places[0])
        await tab.settle(LOOK)


def _section(url: str) -> str:
    """What the addresses of one list's pages share."""
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0] if is_route(parts.fragment) else ""
    return re.sub(r"page|index|\bp\b|\.\w+$|[\W\d_]", "", parts.path + route)
