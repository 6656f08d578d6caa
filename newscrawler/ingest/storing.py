"""Store a captured story once, whichever of its addresses it was captured at."""

from collections.abc import Callable
from dataclasses import dataclass

from newscrawler.core.identity import canonical_of, is_copy, is_same_story, is_spelling_of
from newscrawler.core.recurring import without_recurring
from newscrawler.core.urls import clean_url, url_id
from newscrawler.errors import Refused
from newscrawler.frontier import doubts
from newscrawler.frontier.sites import Site
from newscrawler.ingest.report import Outcome
from newscrawler.ingest.stories import Reader, Story
from newscrawler.ingest.versions import History
from newscrawler.ingest.writing import Writer
from newscrawler.storage import rechecks, stories, versions
from newscrawler.storage.connection import Row
from newscrawler.storage.rechecks import Watch

# The item loader that a crawl uses: from an article, its URL, its seed and fields to its record.
Load = Callable[..., Row]


@dataclass
class Storing:
    writer: Writer
    reader: Reader
    load: Load

    async def store(self, story: Story, site: Site) -> None:
        """Raises `Refused` for a page that is not believed to be a story."""
        url, canonical = clean_url(story.article.url), canonical_of(story.article)
        self.writer.show(story.url_id, canonical and url_id(canonical), *site.keys_of(story.traits))
        connection = self.writer.connection
        if holder := stories.stored_id(connection, story.url_id):
            self.writer.report.count(await self._add_version(holder, story, site))
            return
        if canonical and url_id(canonical) != story.url_id:
            other = stories.find(connection, url_id(canonical))
            if other and is_same_story(other, story.article):
                holder = other["url_id"]
            elif not other and is_spelling_of(url, canonical):  # any other would take a request
                url = canonical
        if holder := holder or self._copy_of(story, site):
            self.writer.alias([story.url_id], holder)
            self.writer.report.count(Outcome.KNOWN)
            return
        _require_belief(story, site)
        site.note_story(story.url_id, story.traits, site.memory.worked_at)
        self.writer.add(record := self._record(story, url, site))
        self._note(record["url_id"], story, site)

    def _record(self, story: Story, url: str, site: Site) -> Row:
        article = without_recurring(story.article, site.recurring_lines())
        return self.load(article, url, story.seed, captured_at=story.captured_at)

    def _copy_of(self, story: Story, site: Site) -> str | None:
        """The article that is this story, under another address."""
        connection, keys = self.writer.connection, site.keys_of(story.traits)
        for key in rechecks.possible_copies(connection, rechecks.Marks(*keys)):
            if (other := stories.find(connection, key)) and is_copy(other, story.article, keys):
                return key
        return None

    async def _add_version(self, article_id: str, story: Story, site: Site) -> Outcome:
        self.writer.show(article_id)
        connection = self.writer.connection
        watch = rechecks.load(connection, [article_id]).get(article_id)
        # Editions of a page differ with no edit.
        is_own = story.url_id in (article_id, watch and watch.queued.url_id)
        if not (is_own and (known := versions.load(connection, article_id))):
            return Outcome.KNOWN
        if story.captured_at != known[-1]["captured_at"]:
            _require_belief(story, site)
        record = self._record(story, known[-1]["url"], site)
        seen = watch.looked_at if watch and not known[-1]["removed_at"] else 0
        history = History(self.writer, self.reader, known, seen, story, record, site.own_lines())
        outcome, is_current = await history.place()
        if is_current:
            self._note(article_id, story, site, watch)
        elif watch and known[-1]["captured_at"] and seen < story.at.timestamp():
            watch.looked_at = story.at.timestamp()
            self.writer.note(watch)
        return outcome

    def _note(self, article_id: str, story: Story, site: Site, watch: Watch | None = None) -> None:
        """The story is the article's text. A new watch is never due: no seed leads to it."""
        watch = watch or Watch(article_id, story.queued, None)
        watch.text_key, watch.title_key = site.keys_of(story.traits)
        watch.reading_key = watch.etag = watch.last_modified = None
        watch.pages, watch.looked_at = len(story.pages), max(watch.looked_at, story.at.timestamp())
        self.writer.note(watch, story)
        self.writer.alias((url_id(page.url) for page in story.pages), article_id)


def _require_belief(story: Story, site: Site) -> None:
    """There is no later look, so a page that a crawl would go back to is left out."""
    traits = story.traits
    # A mirror has a story at many addresses, which would count against it.
    if traits.is_dated and not traits.is_short:
        return
    if reason := doubts.doubt_of(story.url_id, [story.article.url], traits, site):
        if reason is doubts.SHARED:
            site.note_notice(traits.wording_key)
        raise Refused(reason.text)
