"""Have the workers read attached files, and store their text for search."""

import asyncio
import logging
from functools import partial

from scrapy.crawler import Crawler
from sqlalchemy import Connection, select

from newscrawler.errors import Refused
from newscrawler.extensions.config import data_dir
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.workers import Workers
from newscrawler.storage import attachments, records
from newscrawler.storage.attachments import Readable
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import articles
from newscrawler.workers import file_jobs

logger = logging.getLogger(__name__)

_ARTICLES_AT_ONCE = 50


class FileTexts:
    def __init__(self, crawler: Crawler) -> None:
        self._folder = data_dir(crawler.settings)
        self._database = extension(crawler, Database)
        self._workers = extension(crawler, Workers)
        self._catching_up: asyncio.Task[None] | None = None

    async def read(self, url_id: str, attached: list[Row]) -> None:
        """Those of an article's files that have not been read yet."""
        if files := attachments.readable(url_id, attached):
            for file in await self._database.run(attachments.without_text, files):
                await self._read(file)

    async def catch_up(self) -> None:
        """Once a run: the files of articles that came from the JSON-lines files."""
        if not self._catching_up:
            self._catching_up = asyncio.create_task(self._read_all())
        await asyncio.shield(self._catching_up)

    async def _read_all(self) -> None:
        after = ""
        while files := await self._database.run(attachments.unread, after, _ARTICLES_AT_ONCE):
            for file in files:
                await self._read(file)
            after = files[-1].url_id

    async def _read(self, file: Readable) -> None:
        path = self._folder / file.path
        if not await asyncio.to_thread(path.is_file):
            return  # it stays among the unread, for the node that has it
        try:
            job = partial(file_jobs.read_text, path)
            text, is_whole = await self._workers.run_for(job, file_jobs.HOST)
            await self._database.run(_save, file, text)
            if not is_whole:
                logger.warning("Search has only the first %d characters of %s.", len(text), path)
        except (Refused, RuntimeError) as error:
            cause = str(error).strip().rpartition("\n")[2]
            logger.warning("Search will not look into %s: %s.", path, cause)
            await self._database.run(_save, file, "")


def _save(connection: Connection, file: Readable, text: str) -> None:
    records.check_size(connection, {"text": text})
    attachments.save_text(connection, file, text)
    stored = select(articles.c.id).where(articles.c.url_id == file.url_id)
    records.reindex(connection, connection.scalars(stored).all())
