"""Whether a stored text that has given way was ever the story: a notice, or another one's."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from newscrawler.core.edits import Difference
from newscrawler.core.entries import DAY, epoch
from newscrawler.core.models import Article, moment_from_iso
from newscrawler.core.traits import SHORT, Fit, Traits, fits_far_better
from newscrawler.frontier import borrowed, doubts
from newscrawler.frontier.rereading import Rereading
from newscrawler.search.sketches import sketch
from newscrawler.storage.connection import Row
from newscrawler.workers.jobs import Comparison


@dataclass(eq=False)
class WrongTexts(Rereading):
    _was_junk: bool = False
    # With the last look.
    _has_agreed: bool = False

    async def _was_anothers(self, article: Article, comparison: Comparison, strange: str) -> bool:
        """Whether the stored text was never this story's. Raises `Failed` if the new one is not."""
        old = comparison.old
        if comparison.difference.is_retitled or self._is_dated_later(article):
            # What came out after it was stored has taken over the address.
            is_newer = article.published_at and epoch(article.published_at) > self.watch.stored_at
            if is_newer or old.fit is Fit.SAME_TITLE:
                return False
            return self._was_there_before(article, old) or await self._is_given_elsewhere()
        if await self._owner_of(strange):
            raise doubts.Doubted(doubts.ANOTHERS)
        if not self._is_replaced or self._was_junk or self.stored["partial"] or article.partial:
            return False
        if not old.is_short and self._fits_far_better(self.stored["body"], article.body):
            self._doubt(doubts.OFF_ITS_HEADLINE, self.traits, self.queued.url_id)
            self._has_agreed = True
        if self.stored["revision"] > 1:
            return False
        owner = await self._owner_of(self.stored["body"])
        is_better = self._fits_far_better(article.body, self.stored["body"])
        is_borrowed = owner and (owner["id"] < self.stored["id"] or is_better)
        return bool(is_borrowed) or comparison.was_beside_the_point

    def _was_there_before(self, article: Article, old: Traits) -> bool:
        """Whether this story was out already when its address gave the stored one."""
        stored, own = moment_from_iso(self.stored["published_at"]), article.published_at
        if not (stored and own and self._is_replaced and self.stored["revision"] == 1):
            return False
        first_at = self.watch.first_at
        if first_at and epoch(stored) < first_at - 7 * DAY < epoch(own):
            return True
        # A flash gives way to its story, and a story that keeps its time has been rewritten.
        if old.is_short or old.fit is not Fit.UNKNOWN or epoch(own) == epoch(stored):
            return False
        # An address that is reused may lag behind its stories' times. A new one has had no other.
        is_exact = self.watch.has_appeared and isinstance(own, datetime) and own.tzinfo
        return epoch(own) < max(epoch(stored), self.watch.stored_at - (60 if is_exact else DAY))

    def _fits_far_better(self, text: str, other: str) -> bool:
        return fits_far_better(self.stored["title"], text, other)

    async def _owner_of(self, text: str) -> Row | None:
        made = await self.tools.workers.run_for(partial(sketch, text), self.stored["url"])
        keys = made.keys if made else ()
        return await self.tools.store.run(borrowed.owner, text, keys, self.stored)

    def _stood_in(self, comparison: Comparison) -> bool:
        """Whether what is stored was a notice or a placeholder, now that another text has come.

        That takes evidence, since its text leaves the archive. Without any, it was a story.
        """
        old, new, watch = comparison.old, self.traits, self.watch
        # A cache may have handed out a sound story in place of others.
        is_sound = old.fit is Fit.SAME_TITLE and old.has_own_subject and not old.is_short
        if (
            old.wording_key in self.site.memory.notices and not is_sound
        ) or comparison.is_set_right:
            return True
        is_retitled = comparison.difference.is_retitled
        if is_retitled and self._is_dated_later(self.pages[0]) and not old.is_excuse:
            return False
        if not old.has_own_subject and (watch.is_shared or doubts.other_headlines(old, self.site)):
            return True
        if self._is_too_late_for_a_flash(old) and not is_retitled:
            return True
        if (
            comparison.said_nothing
            or old.fit is Fit.SAME_TITLE
            or (old.title_key and not is_retitled)
        ):
            return comparison.said_nothing
        # It had another headline, and no row spoke for it.
        is_stray = old.fit is Fit.OTHER or (old.fit is Fit.UNKNOWN and not old.is_on_topic)
        is_small = old.size < min(2.5 * SHORT, max(SHORT, new.size))
        is_unchecked = is_small and not (watch.reader and (old.is_dated or not old.is_short))
        # Only a redirect led to it, which has not lasted.
        was_a_detour = self.has_moved_on and old.size < 2.5 * SHORT
        is_odd = was_a_detour or (new.is_dated and not old.is_dated)
        return watch.is_suspect or is_unchecked or (is_stray and is_odd)

    def _is_too_late_for_a_flash(self, old: Traits) -> bool:
        """Whether a line off its headline has become a story that was done when it was stored."""
        published = moment_from_iso(self.stored["published_at"])
        was_old = published and epoch(published) < self.watch.stored_at - 7 * DAY
        updated = moment_from_iso(self.stored["updated_at"])
        # Many pages give their publication as their last update for ever.
        is_kept_up = published and updated and epoch(updated) > epoch(published) + 60
        was_done = was_old or (is_kept_up and updated == self.pages[0].updated_at)
        return bool(was_done) and self._has_outgrown(old)

    def _has_outgrown(self, old: Traits) -> bool:
        """Whether a story has taken the place of a line off its headline."""
        has_grown = self.traits.size >= max(SHORT, 2.5 * old.size)
        is_bare = old.is_short and not (old.is_on_topic or old.has_media)
        return is_bare and has_grown and not self._is_dated_later(self.pages[0])

    def _has_lost_a_stand_in(self, found: Difference) -> bool:
        """Lines of a later page believed for want of better, or that an earlier release misread."""
        watch = self.watch
        is_unsure = (watch.is_audited and not watch.reader) or (
            watch.is_suspect and (len(self.pages) > 1 or not found.removed)
        )
        return is_unsure and bool(found.lines) and not (found.reworded or found.is_retitled)
