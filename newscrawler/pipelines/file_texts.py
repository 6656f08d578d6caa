"""Have the workers read attached files, and store their text for search."""

import asyncio
import zlib
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from scrapy.crawler import Crawler
from sqlalchemy import Connection, select

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed, Refused
from newscrawler.extensions.config import data_dir
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.extensions.workers import Workers
from newscrawler.storage import attachments, records
from newscrawler.storage.attachments import Readable
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import articles
from newscrawler.workers import file_jobs

_ARTICLES_AT_ONCE = 50


class FileTexts:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._folder = data_dir(crawler.settings)
        self._database = extension(crawler, Database)
        self._catching_up: asyncio.Task[None] | None = None

    async def read(self, article: Row) -> None:
        """Those of its files that have not been read yet."""
        key = article.get("url_id") or url_id(article["url"])
        if files := attachments.readable(key, article["attachments"] or []):
            for file in await self._database.run(attachments.without_text, files):
                await self._read(file, article)

    async def catch_up(self) -> None:
        """Once a run: the files of articles that came from the JSON-lines files."""
        if not self._catching_up:
            self._catching_up = asyncio.create_task(self._read_all())
        await asyncio.shield(self._catching_up)

    async def _read_all(self) -> None:
        after = ""
        while some := await self._database.run(attachments.with_unread, after, _ARTICLES_AT_ONCE):
            for article in some:
                await self.read(article)
            after = some[-1]["url_id"]

    async def _read(self, file: Readable, article: Row) -> None:
        path = self._folder / file.path
        if not await asyncio.to_thread(path.is_file):
            return  # it stays among the unread, for the node that has it
        try:
            parts = await read_parts(self._crawler, path)
            for number in (*range(1, len(parts)), 0):
                await self._database.run(_save, file, parts[number], number)
        except (Refused, RuntimeError) as error:
            await self._refuse(file, article, str(error).strip().rpartition("\n")[2])

    async def _refuse(self, file: Readable, article: Row, cause: str) -> None:
        seed = Seed(
            article.get("seed_url") or urljoin(article["url"], "/"), article.get("seed_title")
        )
        url = next(it["url"] for it in article["attachments"] if it.get("path") == file.path)
        failure = Failed(f"saved, but not searched: {cause}")
        outcomes = extension(self._crawler, Outcomes)
        await outcomes.failed(seed, url, failure, article["url"], kind="file")
        await self._database.run(_save, file, zlib.compress(b""), 0)


async def read_parts(crawler: Crawler, path: Path) -> list[bytes]:
    """A file's text, in as many jobs as keep each within a worker's limits. Raises `Refused`."""
    seconds, reading = crawler.settings.getfloat("WORKER_TIMEOUT") / 6, None
    parts: list[bytes] = []
    while not reading or reading.page is not None:
        job = partial(file_jobs.read_on, path, reading, seconds)
        reading = await extension(crawler, Workers).run_for(job, file_jobs.HOST)
        parts, reading.parts = parts + reading.parts, []
    return parts


def _save(connection: Connection, file: Readable, packed: bytes, number: int) -> None:
    text = zlib.decompress(packed).decode()
    records.check_size(connection, {"text": text})
    attachments.save_text(connection, file, text, number)
    if not number:
        stored = select(articles.c.id).where(articles.c.url_id == file.url_id)
        records.reindex(connection, connection.scalars(stored).all())
