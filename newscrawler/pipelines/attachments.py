"""Save the files that are attached to each article, and read their text for search."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from functools import cached_property, partial
from typing import Any, Self

from cachetools import TTLCache
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response

from newscrawler.core.attached import stored_files
from newscrawler.core.documents import name_in_url
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed, Stopped
from newscrawler.extensions.config import data_dir
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.frontier.revisits import Bounds
from newscrawler.items import ArticleItem
from newscrawler.pipelines.candidates import Download, Outcome, Patience, Search, all_of
from newscrawler.pipelines.debts import Debts
from newscrawler.pipelines.file_store import FileStore
from newscrawler.pipelines.file_texts import FileTexts
from newscrawler.storage import attachments, changes, debts
from newscrawler.storage.connection import Row

logger = logging.getLogger(__name__)

# For so long, articles that have the same file share one download.
_SHARED_SECONDS = 1800


class AttachmentsPipeline:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._most = settings.getint("ATTACHMENTS_PER_ARTICLE")
        self._patience = Patience(settings.getfloat("ATTACHMENTS_WAIT"))
        self._debts = Debts(crawler, debts.FILES, self._search_again, self._fields_to_change)
        self._texts = FileTexts(crawler)
        self._downloads: TTLCache[str, asyncio.Task[Outcome]] = TTLCache(
            settings.getint("MEDIA_CACHE_SIZE") or 1, _SHARED_SECONDS
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @cached_property
    def _store(self) -> FileStore:
        return FileStore(self._crawler)

    @property
    def _is_wanted(self) -> bool:
        """Not under `-a attachments=false`."""
        return getattr(getattr(self._crawler.spider, "arguments", None), "attachments", True)

    async def close_spider(self) -> None:
        await self._patience.close()
        if "_store" in vars(self):
            await self._store.close()

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, ArticleItem) and item.get("attachments") and self._is_wanted:
            try:
                await self._add_files(item)
            except Stopped as stop:
                raise DropItem("the crawl is ending") from stop
        return item

    async def take(self, url: str, response: Response) -> None:
        """A story that is a file has been downloaded already."""
        await self._share(url, self._store.keep(url, response))

    async def retry_owed(self, seed: Seed, bounds: Bounds, only_late: bool = False) -> None:
        """Fill in the files that a seed's stored articles are owed, or just the late ones."""
        if self._is_wanted:
            await self._debts.retry(seed, bounds, only_late)
        await self._texts.catch_up()

    async def look_again(self, article: Row, new_meta: Callable[[], dict[str, Any]]) -> bool:
        """At the files that it had saved before this look. True if one has been replaced."""
        paths = {it.url: it.path for it in stored_files(article) if it.path}
        if not (paths and self._is_wanted):
            return False
        listed = await self._listed(article["url_id"])
        names = {it["url"]: it["name"] for it in listed if it["url"] in paths}
        search = Search(wants_all=True)
        for url in names:
            search.note(url, await self._download(article["url"], names, url, meta=new_meta()))
        for url, failure in search.failures.items():
            logger.debug("%s stays as it was saved: %s.", url, failure.reason)
        current = {it["url"]: it["path"] for it in listed}
        search.saved = {url: it for url, it in search.saved.items() if it.path != current[url]}
        if not search.saved:
            return False
        alike = [
            await self._store.are_alike(paths[url], str(it.path))
            for url, it in search.saved.items()
        ]
        fields = await self._fields_to_change(article["url_id"], search)
        kind: changes.Kind = "correction" if all(alike) else "revision"
        change = changes.change(kind, article["url"], article["url_id"], fields)
        await asyncio.to_thread(changes.log, data_dir(self._crawler.settings), change)
        await extension(self._crawler, Database).write(changes.apply, change)
        return kind == "revision"

    async def _add_files(self, item: ArticleItem) -> None:
        files = item["attachments"]
        names = self._unsaved_names(files)
        download: Download = partial(self._download, item["url"], names)
        if self._debts.can_owe(item):
            download = partial(self._patience.unless_late, download)
        search = await all_of(list(names), download)
        await self._debts.note(search, item)
        if unsaved := [file["url"] for file in files[self._most :] if not file["path"]]:
            failure = Failed(f"past the limit of {self._most} files an article")
            first = Search(failures={unsaved[0]: failure}, to_record=unsaved[:1])
            await self._debts.note(first, item)
        for url in search.saved:
            extension(self._crawler, Outcomes).worked(url_id(url))
        item["attachments"] = _with_saved(files, search)
        await self._texts.read(dict(item))

    def _unsaved_names(self, files: list[Row]) -> dict[str, str | None]:
        """By URL, of the files within the limit."""
        return {file["url"]: file["name"] for file in files[: self._most] if not file["path"]}

    async def _search_again(self, owed: debts.Owed) -> Search:
        names = self._unsaved_names(await self._listed(owed.article_id))
        # A late file's first download counts. One that has failed before is tried afresh.
        download = partial(self._download, owed.article_url, names, afresh=owed.attempts > 0)
        return await all_of([url for url in owed.urls if url in names], download)

    async def _fields_to_change(self, article_id: str, search: Search) -> Row:
        article = await self._stored(article_id)
        files = _with_saved(article["attachments"] or [], search)
        await self._texts.read(article | {"attachments": files})
        return {"attachments": files}

    async def _listed(self, article_id: str) -> list[Row]:
        return list((await self._stored(article_id))["attachments"] or [])

    async def _stored(self, article_id: str) -> Row:
        found = await extension(self._crawler, Database).run(attachments.owners, [article_id])
        return found[0] if found else {"url_id": article_id, "attachments": []}

    async def _download(
        self,
        page_url: str,
        names: dict[str, str | None],
        url: str,
        *,
        afresh: bool = False,
        meta: dict[str, Any] | None = None,
    ) -> Outcome:
        task = self._downloads.get(url)
        if not task or (afresh and task.done() and task.result().failure):
            task = self._share(url, self._store.download(url, names[url], page_url, meta or {}))
        return await asyncio.shield(task)

    def _share(self, url: str, saving: Coroutine[Any, Any, Outcome]) -> asyncio.Task[Outcome]:
        task = self._downloads[url] = asyncio.create_task(saving)
        return task


def _with_saved(files: list[Row], search: Search) -> list[Row]:
    """The server's name for a file serves where the page has none."""
    filled = []
    for file in files:
        if saved := search.saved.get(file["url"]):
            has_name = file["name"] not in (None, name_in_url(file["url"], or_plain=True))
            name = file["name"] if has_name else saved.name or file["name"]
            file = file | {"name": name, "path": saved.path}
        filled.append(file)
    return filled
