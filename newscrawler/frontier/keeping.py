"""Keep stories' pages for `replay`, and let go of them once they are old."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from newscrawler.core.entries import DAY
from newscrawler.errors import Refused
from newscrawler.frontier.services import Store
from newscrawler.storage import pages
from newscrawler.storage.pages import KeptStory

logger = logging.getLogger(__name__)

_PRUNING_SECONDS = 3600


async def keep(store: Store, story: KeptStory) -> None:
    if not story.pages:
        return
    try:
        await store.write(pages.keep, story)
    except Refused as refusal:
        logger.warning("Cannot keep the page %r for replay: %s.", story.pages[0].url, refusal)


async def keep_pruning(
    store: Store, days: float, sure_time: Callable[[], Awaitable[float]]
) -> None:
    # A run that keeps nothing leaves alone what other runs have kept.
    while days > 0:
        # The machine's word is not enough: a clock that has jumped ahead would delete them all.
        while await store.run(pages.prune, await sure_time() - days * DAY):
            pass
        await asyncio.sleep(_PRUNING_SECONDS)
