"""The second step of a later look: whether what differs is an edit, a correction or nothing."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from newscrawler.core.attached import added_files, stored_files, with_saved_files
from newscrawler.core.cut_pages import Cut
from newscrawler.core.dates import day_of, find_moment
from newscrawler.core.edits import Difference, is_written_anew, strange_part
from newscrawler.core.entries import epoch
from newscrawler.core.identity import as_article
from newscrawler.core.models import Article, KnownSheets, Moment, moment_from_iso
from newscrawler.core.traits import Fit, line_key
from newscrawler.errors import Refused
from newscrawler.frontier import borrowed, headlines, looks
from newscrawler.frontier.cluster.node import digest
from newscrawler.frontier.stories import Result
from newscrawler.frontier.wrong_texts import WrongTexts
from newscrawler.storage import pages
from newscrawler.storage.rechecks import HOUR
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Comparison

# What an edit leaves as it was first seen.
_TIME, _PICTURE = ("published_at", "published_text"), ("front_image_url", "front_image_path")
_STEPS = {"revision": 1, "withdrawal": -1}


class Kept(NamedTuple):
    story: pages.KeptStory
    # As they read today, with these style sheets.
    pages: list[Article]
    sheets: KnownSheets


@dataclass(eq=False)
class Comparing(WrongTexts):
    _old: Kept | None = None
    _kind: str | None = None
    _unconfirmed: str | None = None
    # Whether it is taken for an edit although it has nothing to do with the stored text.
    _is_astray: bool = False
    _is_another_story: bool = False
    # The wording of a line off its headline that has given way. It is a flash only once.
    _former_line: str | None = None
    # Of a label that its headline has gained: nothing tells yet, or other headlines do so far.
    _may_be_the_sites: bool = False
    _seems_the_sites: bool = False

    async def result(self) -> Result | None:
        if self._is_unchanged:
            return None
        article = await self.article()
        key = self.reading_key(await self.as_read())
        if key == self.watch.reading_key and article.partial == self.stored["partial"]:
            is_trimmed = self.stored["body"] != article.body == self._stored_without_site_lines
            if is_trimmed or self._is_redated(article):
                self._kind = "correction"
                files = stored_files(self.stored)
                return Result(*self._as_stored(replace(article, attachments=files)))
            self._is_unchanged = True
            return None
        comparison = await self._compare(article)
        found = await self._less_what_no_editor_did(comparison.difference)
        comparison = comparison._replace(difference=found)
        if found.garbled > 0:
            return None
        if found.garbled or self._is_only_restyled(article, found):
            self._kind, self._is_replaced = "correction", False
            return Result(*self._as_stored(self._with_files(article, comparison)))
        self._was_junk = self._is_replaced and self._stood_in(comparison)
        if self.has_moved_on:
            return None
        strange = self._strange_part(article, comparison.difference)
        if self._is_back(strange):
            self._kind = await self._kind_of_return(article, comparison, key)
        elif strange and await self._was_anothers(article, comparison, strange):
            self._kind, self._is_another_story = "correction", self._is_replaced
        else:
            self._kind = await self._kind_of_change(article, comparison, key)
            self._note_kind(article, comparison, strange)
        # A cache may still have the version from before the last edit.
        is_unsure = self._is_sent_aside or key == self.watch.earlier_key
        is_unsure |= self._may_be_the_sites and not found.lines
        if self._kind == "revision" and is_unsure and not self._is_confirmed(key):
            self._kind = None
        article = self._with_files(article, comparison)
        return Result(*self._as_stored(article)) if self._kind else None

    def _is_redated(self, article: Article) -> bool:
        """Whether the page has put its time right."""
        old, new = moment_from_iso(self.stored["published_at"]), article.published_at
        text = article.published_text
        if not (old and new and text) or "published_at" in article.from_list:
            return False
        if text == self.stored["published_text"] or not _corrects(old, new, self.watch.stored_at):
            return False
        found = find_moment(text, language=article.language)
        return bool(found and found.absolute)

    async def _less_what_no_editor_did(self, found: Difference) -> Difference:
        """Countdowns and ages, and what the site has put on all its headlines."""
        found = found.after(time.time() - (self.watch.replaced_at or self.watch.stored_at))
        if not (found.affix and found.is_retitled) or self._is_replaced:
            return found
        if headlines.has(self.stored["title"] or "", found.affix):
            others = await self.tools.store.run(borrowed.neighbours, self.stored, "title")
            is_the_sites = headlines.was_the_sites(found.affix, self.site, others)
            return replace(found, is_retitled=not is_the_sites)
        verdict = await headlines.is_the_sites(found.affix, self.watch, self.site, self._size)
        self._seems_the_sites = bool(verdict) and not self.watch.is_audited
        self._may_be_the_sites = verdict is None and looks.can_wait_an_hour(self.watch)
        return replace(found, is_retitled=not verdict)

    def _is_only_restyled(self, article: Article, found: Difference) -> bool:
        """Whether the page is as it was, and more is known of what its style sheets hide."""
        if self.hidden_by == set(self.watch.hidden_by) or article.body == self.stored["body"]:
            return False
        is_changed = found.lines or found.is_retitled or self.has_moved_on
        return not is_changed and article.partial == self.stored["partial"]

    async def _stored_as_styled(self, article: Article) -> Article:
        """The stored story, less what style sheets have since been found to hide, or with it."""
        stored, before = self._as_it_is_stored(), set(self.watch.hidden_by)
        if self.hidden_by == before:
            return stored
        texts = (stored.body, article.body)[:: 1 if self.hidden_by < before else -1]
        is_same = await self.tools.workers.run_for(partial(jobs.is_part_of, *texts), article.url)
        return (
            replace(stored, body=article.body, body_html=article.body_html) if is_same else stored
        )

    def _strange_part(self, article: Article, found: Difference) -> str:
        """What has come in place of the stored text, or of a page of it, and is unrelated."""
        is_whole = not (self.stored["partial"] or article.partial or self.watch.is_from_feed)
        is_swap = is_whole and found.removed and found.added and not found.is_retitled
        if not (is_swap or self._is_replaced):
            return ""
        part = strange_part(self.stored["body"], [page.body for page in self.pages])
        return part or (article.body if self._is_replaced else "")

    async def _kind_of_return(
        self, article: Article, comparison: Comparison, key: str
    ) -> str | None:
        """The site has taken an unrelated text back, which therefore was no edit."""
        assert self._before_straying
        is_retitled = comparison.difference.is_retitled
        is_plain = not is_retitled and self._fits_far_better(article.body, self.stored["body"])
        if article.partial or not (is_plain or self._is_confirmed(key)):
            return None
        job = partial(jobs.compare, as_article(self._before_straying), article, None)
        found = (await self.tools.workers.run_for(job, article.url)).difference
        is_edited = found.is_retitled or found.without(self.site.own_lines(self.seed.id)).lines
        return "correction" if is_edited and key != self.watch.earlier_key else "withdrawal"

    def _note_kind(self, article: Article, comparison: Comparison, strange: str) -> None:
        is_retitled = comparison.difference.is_retitled
        is_new = is_retitled or self._is_dated_later(article)
        self._is_another_story = self._is_replaced and (is_new or self._kind == "correction")
        if self._kind == "revision" and self._is_next_edition(article, comparison.difference):
            self._is_another_story = True
            return
        is_named = is_new and self.traits.fit is Fit.SAME_TITLE
        has_grown = comparison.old.is_short and self.traits.has_own_subject and not is_new
        self._is_astray = bool(strange) and not (is_named or has_grown)
        if self._is_replaced and not is_new and self._has_outgrown(comparison.old):
            self._former_line = comparison.old.wording_key

    def _with_files(self, article: Article, comparison: Comparison) -> Article:
        """A file that the kept page had already, and that was missed, is no edit."""
        known = stored_files(self.stored)
        added = added_files(article.attachments, known)
        if added and not (self._kind or self._unconfirmed or article.partial):
            if set(added).isdisjoint(comparison.added_files):
                self._kind = "correction"
                return replace(article, attachments=known + added)
            self._kind = "revision"
        if self._is_replaced:
            return article
        return replace(article, attachments=with_saved_files(article.attachments, known))

    async def _compare(self, article: Article) -> Comparison:
        """With the kept page, read by today's release and rule: only the site can differ."""
        others = None
        if self._is_replaced:
            others = await self.tools.store.run(borrowed.neighbours, self.stored)
        if old := await self._read_kept():
            row, read = old.story.queued.link, await self.as_read()
            job = partial(jobs.compare_with_read, read, old.pages, row, others, old.sheets)
            with suppress(Refused):
                return await self.tools.workers.run_for(job, article.url)
        job = partial(jobs.compare, await self._stored_as_styled(article), article, None, others)
        comparison = await self.tools.workers.run_for(job, article.url)
        if self.watch.reader != self.reader(article.url) and not (
            self._is_replaced or self.watch.is_audited
        ):
            # Another release or rule takes other lines, and may cut the title elsewhere.
            found, rule = comparison.difference, self.tools.rules.for_reading(article.url)
            is_cut = (article.title or "") in (self.stored["title"] or "")
            is_retitled = found.is_retitled and not (is_cut or (rule and rule.article.title))
            return comparison._replace(
                difference=replace(
                    found, is_retitled=is_retitled, added=[], removed=[], wording={}, renumbered={}
                ),
                added_files=[],
            )
        return comparison

    async def _read_kept(self) -> Kept | None:
        """Once, unless more has been learnt of the style sheets since."""
        memory, sheets = self.site.memory, self.site.memory.sheet_rules
        if self._old and self._old.sheets == sheets:
            return self._old
        if kept := await self.tools.store.run(pages.load, self.watch.article_id):
            ruled = [(page, self.tools.rules.for_reading(page.url)) for page in kept.pages]
            known = self.seed.timezone, memory.date_habits_of(self.seed.id), sheets
            job = partial(jobs.read_each_kept, ruled, kept.queued.link, *known)
            with suppress(Refused):  # today's rule takes them for no story
                self._old = Kept(
                    kept, await self.tools.workers.run_for(job, self.stored["url"]), sheets
                )
                return self._old
        return None

    async def _kind_of_change(
        self, article: Article, comparison: Comparison, key: str
    ) -> str | None:
        found, was_partial = comparison.difference, self.stored["partial"]
        if self._was_junk:
            self.site.note_notice(comparison.old.wording_key)
        if self._is_edited_in_part(article, found):
            return "revision"
        goes_on = article.body.startswith(self.stored["body"]) and not found.is_retitled
        has_got_its_end = self.watch.is_left_open and self._cut is Cut.NONE and goes_on
        was_incomplete = was_partial or self.watch.is_from_feed or has_got_its_end
        is_completed = was_incomplete and not article.partial
        if self._was_junk or found.was_cut_off or is_completed:
            return "correction"
        if article.partial:
            is_fuller = was_partial and len(article.body) > len(self.stored["body"])
            return "correction" if is_fuller else None
        if self._is_next_edition(article, found):
            return "revision"
        if self._is_replaced:
            # Under the old headline, a text about something else may be a passing notice.
            is_named = self._is_under_its_headline and (
                found.is_retitled or self.traits.has_own_subject
            )
            is_later = self.traits.is_dated and self._is_dated_later(article)
            return "revision" if is_named or is_later or self._is_confirmed(key) else None
        if self._has_lost_a_stand_in(found) or self._has_only_gained_pages(found):
            return "correction"
        self.site.note_reworded_lines(key for pair in found.reworded for key in pair)
        self.site.note_changed_lines(self.queued.url_id, found.wordings)
        if found.lines:
            await self.site.wait_for_comparisons(self._size)
        if not found.is_retitled and self._is_walled_off(await self.as_read(), found):
            return None
        return self._kind_of_edit(article, found)

    def _has_only_gained_pages(self, found: Difference) -> bool:
        """A paragraph that is put in earlier, and pushes the rest on to a new page, is an edit."""
        if found.removed or found.reworded or found.is_retitled or not self.watch.pages:
            return False
        later = (page.body.split("\n") for page in self.pages[self.watch.pages :])
        return bool(found.added) and {line_key(x) for it in later for x in it} >= set(found.added)

    def _is_next_edition(self, article: Article, found: Difference) -> bool:
        """Of a report that is written to one form, and has the same address every day."""
        if self._is_replaced or self.stored["partial"] or not self._is_dated_later(article):
            return False
        return is_written_anew(self.stored["body"], article.body, found)

    def _kind_of_edit(self, article: Article, whole: Difference) -> str | None:
        found = whole.without(self.site.own_lines(self.seed.id))
        has_only_lost = bool(whole.removed) and not (whole.added or whole.reworded)
        if found.is_retitled or found.reworded:
            return "revision"
        if has_only_lost and not found.lines and len(article.body) < len(self.stored["body"]):
            return "correction"  # it was stored with a line of the site's, such as a warning
        # A line swapped for an unrelated one is often an advert. Half a text may be a fault.
        is_swap = whole.added and whole.removed and 0 < len(found.lines) <= 4
        if is_swap and self.site.are_others_too(found.lines):
            return None
        # So may a line that has turned up in a second story, such as a script's warning.
        is_shared = found.lines and self.site.have_changed_elsewhere(found.wordings)
        if is_shared and not found.removed and self.site.are_edges(found.lines):
            return None  # new stories come with it, so it is the site's
        if is_swap or is_shared or 2 * len(article.body) < len(self.stored["body"]):
            return "revision" if self._is_confirmed(digest(sorted(found.lines))) else None
        if not found.lines and (own := self.site.unshared(found.renumbered)):
            return "revision" if self._is_confirmed(digest(sorted(own))) else None
        return "revision" if found.lines else None

    def _is_edited_in_part(self, article: Article, found: Difference) -> bool:
        """Whether the part that is stored of a story has been changed, and not just added to."""
        watch = self.watch
        if self._was_junk or not (self.stored["partial"] or watch.is_from_feed):
            return False
        if self._is_replaced and found.is_retitled and self._is_dated_later(article):
            return True
        found = found.without(self.site.own_lines(self.seed.id))
        is_comparable = (
            watch.missing_page and len(self.pages) >= watch.pages and not self.is_suspect
        )
        return bool(is_comparable and (found.is_retitled or found.reworded))

    def _is_walled_off(self, article: Article, found: Difference) -> bool:
        """Whether much of the text has given way to lines that other stories have got too."""
        stored, changed = self.stored["body"], found.lines
        new = [line for line in article.body.split("\n") if line_key(line) in changed]
        # A teaser may break off in the middle of a paragraph.
        wall = [line for line in new if line.rstrip(".…[] ") not in stored]
        keys = found.without(self.site.own_lines(self.seed.id)).wordings_of(map(line_key, wall))
        left = len(article.body) - sum(map(len, wall))
        return bool(wall) and 3 * left < 2 * len(stored) and self.site.have_changed_elsewhere(keys)

    def _is_confirmed(self, key: str) -> bool:
        """One agreement with the last look settles every doubt of this one."""
        self._has_agreed |= key == self.watch.unconfirmed
        self._unconfirmed = None if self._has_agreed else key
        return self._unconfirmed is None

    def _as_stored(self, article: Article) -> tuple[Article, str, dict[str, Any]]:
        stored = self.stored
        fields = {
            name: stored[name] for name in ("seed_url", "seed_title", "stored_at", "original_url")
        }
        fields |= {
            "change": self._kind,
            "revision": stored["revision"] + _STEPS.get(self._kind or "", 0),
        }
        if not (self._is_replaced or self._is_another_story):
            lasting = _PICTURE if self._is_redated(article) else _PICTURE + _TIME
            fields |= {name: stored[name] for name in lasting if stored[name]}
        if fields.get("front_image_url"):
            fields["image_urls"] = []
        return article, stored["url"], fields


def _corrects(old: Moment, new: Moment, stored_at: float) -> bool:
    """A time that is only moved up to that of an update does not."""
    if epoch(new) > stored_at:
        return False
    is_other = day_of(new) != day_of(old) and epoch(new) != epoch(old)
    if isinstance(new, datetime):
        return is_other or not isinstance(old, datetime)
    # A bare day is in the publisher's zone, which may be any.
    start, end = epoch(new) - 14 * HOUR, epoch(new) + 36 * HOUR
    is_that_day = isinstance(old, datetime) and start <= epoch(old) < end
    may_be_an_update = epoch(old) < epoch(new) and stored_at < end
    return is_other and not (is_that_day or may_be_an_update)
