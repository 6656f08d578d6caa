"""Put another capture of a stored story in its place among that story's versions."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import newscrawler
from newscrawler.core.attached import stored_files, with_saved_files
from newscrawler.core.edits import SAME_TEXT, overlap
from newscrawler.core.identity import as_article
from newscrawler.core.plain_text import width
from newscrawler.core.text import iso_text
from newscrawler.core.traits import SHORT, Traits, line_key, traits_of
from newscrawler.ingest.report import Outcome
from newscrawler.ingest.stories import Reader, Story
from newscrawler.ingest.writing import Writer
from newscrawler.storage import pages, records
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import revisions
from newscrawler.workers import jobs

_TEXT = (
    *("title", "updated_at", "authors", "source", "tags", "language", "body", "body_html"),
    *("extra", "partial", "crawler_version", "captured_at"),
)
# An edit leaves it as it was first seen.
_PUBLISHED = ("published_at", "published_text")
_LONGEST_ADVERT = 150


@dataclass
class History:
    writer: Writer
    reader: Reader
    # Oldest first, each with `seen_at`. The last is the article.
    versions: list[Row]
    # When the article's text was last seen, if that is known.
    last_seen: float
    story: Story
    # The story as it would be stored.
    record: Row
    # Lines that are the site's.
    own_lines: set[int]

    @property
    def _article(self) -> Row:
        return self.versions[-1]

    async def place(self) -> tuple[Outcome, bool]:
        """Also returns whether the story's pages are those of the article's text from now on."""
        at, article = self.story.captured_at, self._article
        if self._completes():
            self._correct()
            return Outcome.COMPLETED, True
        if article["captured_at"] == at:
            return Outcome.KNOWN, self._has_text_of(article)
        if self._is_lesser() or any(version["captured_at"] == at for version in self.versions):
            return Outcome.KNOWN, False
        before = next((it for it in reversed(self.versions) if it["seen_at"] <= at), None)
        after = next((it for it in self.versions if it["seen_at"] > at), None)
        if before and not await self._differs_from(before):
            return Outcome.KNOWN, False
        if not after:
            return Outcome.REVISED, self._revise()
        is_other = await self._differs_from(after)
        if is_other:
            version = {name: self.record.get(name) for name in records.fields(revisions)}
            version |= {name: article[name] for name in ("url", "url_id", "seed_url", "seed_title")}
            version |= {"revision": after["revision"], "replaced_at": after["seen_at"]}
            self.writer.change("earlier", article, version)
        elif after["captured_at"]:
            self.writer.change("seen", article, {"revision": after["revision"], "captured_at": at})
        if not before and article["captured_at"] and not self._is_replaced():
            self._date_as_first_seen()
        return Outcome.REVISED if is_other else Outcome.KNOWN, False

    def _has_text_of(self, version: Row) -> bool:
        return all(version[name] == self.record[name] for name in ("title", "body"))

    def _is_replaced(self) -> bool:
        """Whether the address has another text altogether."""
        return overlap(self._article["body"], self.record["body"]) < SAME_TEXT

    def _completes(self) -> bool:
        """Whether what is stored is a part of this story, or only stood in for it."""
        stored, new = self._article, self.record
        if self._has_text_of(stored) and stored["partial"] == new["partial"]:
            return False
        if not self._is_replaced():
            is_fuller = not new["partial"] or len(new["body"]) > len(stored["body"])
            return bool(stored["partial"]) and is_fuller
        may_be_wrong = stored["captured_at"] or stored["seen_at"] < self.story.captured_at
        return bool(may_be_wrong) and _stands_in(self._stored_traits(), self.story.traits)

    def _is_lesser(self) -> bool:
        if self._is_replaced() and _stands_in(self.story.traits, self._stored_traits()):
            return True
        return bool(self.record["partial"]) and self.record["partial"] != self._article["partial"]

    def _stored_traits(self) -> Traits:
        return traits_of(as_article(self._article), None)

    async def _differs_from(self, version: Row) -> bool:
        """By more than counters, teasers and adverts."""
        if self._has_text_of(version):
            return False
        new, is_article = self.story.article, version is self._article
        kept = pages.load(self.writer.connection, version["url_id"]) if is_article else None
        if kept:  # read by today's release and rule, so that only the site can differ
            ruled = [(page, self.reader.rule(page.url)) for page in kept.pages]
            job = partial(jobs.compare_with_kept, new, ruled, kept.queued.link, kept.seed.timezone)
        else:
            job = partial(jobs.compare, as_article(version), as_article(self.record), None)
        found = (await self.reader.run(job)).difference.without(self.own_lines)
        if found.is_retitled or found.reworded:
            return True
        if not kept and version["crawler_version"] != newscrawler.__version__:
            return overlap(version["body"], new.body) < SAME_TEXT  # it took other lines
        # A short line that is swapped for an unrelated one is mostly an advert.
        lines = f"{version['body']}\n{new.body}".split("\n")
        longest = max((width(line) for line in lines if line_key(line) in found.lines), default=0)
        is_swap = found.added and found.removed and len(found.lines) <= 4
        is_updated = version["updated_at"] != self.record["updated_at"]
        return bool(found.lines) and (is_updated or not is_swap or longest > _LONGEST_ADVERT)

    def _new_fields(self) -> Row:
        stored, is_replaced = self._article, self._is_replaced()
        names = [*_TEXT, *(_PUBLISHED if is_replaced or not stored["published_at"] else ())]
        if is_replaced or not stored["front_image_url"]:
            names += ["front_image_url", "front_image_path"]
        files = with_saved_files(stored_files(self.record), stored_files(stored))
        return {name: self.record[name] for name in names} | {
            "extra": stored["extra"] | self.record["extra"],
            "attachments": [{"url": it.url, "name": it.name, "path": it.path} for it in files],
        }

    def _correct(self) -> None:
        self.writer.change("correction", self._article, self._new_fields())

    def _revise(self) -> bool:
        """False if the article's text was seen again after this one, and so stays the latest."""
        fields = self._new_fields()
        self.writer.change("revision", self._article, fields)
        if self.last_seen <= self.story.at.timestamp():
            return True
        back = {name: self._article[name] for name in fields}
        back["captured_at"] = iso_text(datetime.fromtimestamp(self.last_seen, UTC))
        self.writer.change("revision", self._article, back)
        return False

    def _date_as_first_seen(self) -> None:
        if self.record["published_at"] not in (None, self._article["published_at"]):
            fields = {name: self.record[name] for name in _PUBLISHED}
            self.writer.change("correction", self._article, fields)


def _stands_in(page: Traits, story: Traits) -> bool:
    """Whether it is a notice or a placeholder, going by the other text at its address."""
    if not page.is_dated and story.is_dated:
        return page.size < 2.5 * SHORT
    return page.is_short and not page.has_media and story.size > 2 * page.size
