"""Keep stories' pages for `replay`, and let go of them once they are old."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from uuid import uuid4

from newscrawler.core.entries import DAY
from newscrawler.core.kept import DICTIONARY_BYTES, Dictionary
from newscrawler.errors import Refused
from newscrawler.frontier.services import Store
from newscrawler.frontier.sites import Site
from newscrawler.storage import pages
from newscrawler.storage.pages import KeptStory

logger = logging.getLogger(__name__)

_PRUNING_SECONDS = 3600


async def keep(store: Store, story: KeptStory, site: Site | None) -> None:
    """With `site`, the story is believed, and its page may become the site's dictionary."""
    if not story.pages:
        return
    first = story.pages[0]
    if (
        site
        and site.lacks_dictionary
        and not first.dictionary
        and len(first.packed) in DICTIONARY_BYTES
    ):
        made = Dictionary(uuid4().hex, time.time(), first.packed)
        story = replace(
            story, pages=[replace(first, packed=b"", dictionary=made), *story.pages[1:]]
        )
        site.is_making_dictionary = True
        try:
            await store.run(pages.add_dictionary, site.key, made)
        finally:
            site.is_making_dictionary = False
        # Only now that it is stored may other pages come to need it.
        site.last_dictionary = made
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
