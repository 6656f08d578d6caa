"""`scrapy crawl maven_jars`: list, and if asked download, every jar below a repository URL."""

import os
import sys
from typing import Any

from scrapy import signals

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed
from newscrawler.frontier.arguments import MavenArguments
from newscrawler.maven.report import Report
from newscrawler.spiders.base import SeedSpider
from newscrawler.spiders.maven.client import Client
from newscrawler.spiders.maven.downloads import Downloads
from newscrawler.spiders.maven.records import Records
from newscrawler.spiders.maven.walk import Walk
from newscrawler.storage import schema
from newscrawler.storage.jars import has_jars


class MavenSpider(SeedSpider):
    name = "maven_jars"
    Arguments = MavenArguments
    arguments: MavenArguments
    table = schema.jars
    custom_settings = {"METAREFRESH_ENABLED": False, "MAVEN_ENABLED": True}  # noqa: RUF012

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self._is_first_run: bool | None = None
        self._unfinished: set[str] = set()

    def join_crawl(self) -> None:
        super().join_crawl()
        self._report = Report()
        self._downloads = Downloads(self) if self.arguments.download else None
        self._records = Records(self, self._report, self._downloads)
        # Once the live display is gone, which takes over standard output.
        self.crawler.signals.connect(self._finish, signals.engine_stopped)

    def places(self) -> dict[str, object]:
        return {"Downloads": self._downloads.repository.folder} if self._downloads else {}

    async def follow(self, seed: Seed) -> None:
        self._unfinished.add(seed.id)
        is_empty = not await self.database.run(has_jars)
        if self._is_first_run is None:
            self._is_first_run = is_empty
        client = Client(self, seed)
        await client.recall_failures()
        async with self._records.receiving(seed, client) as receive:
            await self._walk(seed, client, Walk(seed, client, receive))
        if not (client.halt or client.has_missed_folders):
            self._unfinished.discard(seed.id)

    async def _walk(self, seed: Seed, client: Client, walk: Walk) -> None:
        try:
            folders = await walk.open()
        except Failed as failure:
            self.outcomes.visited(seed, failure)
            await client.missed(seed.url, failure, None)
            return
        self.outcomes.visited(seed, None)
        await client.succeeded(seed.url)
        await walk.descend(folders, 2 * self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        if client.halt:
            self.outcomes.tally(seed).problem = f"stopped early: {client.halt.reason}"

    async def _finish(self) -> None:
        remark = ""
        if self._downloads:
            await self._downloads.close()
            remark += f", {self._downloads.count:,} downloaded"
        if not any(tally.readable for tally in self.outcomes.tallies.values()):
            return  # the command ends with the reason, and "0 jars" would be untrue
        if self._unfinished:
            remark += "; there may be more, as not every folder was read"
        is_taken = any(str(name) in ("-", "stdout:") for name in self.settings.getdict("FEEDS"))
        out = sys.stderr if is_taken else sys.stdout
        try:
            await self._report.finish(out, remark, is_first=bool(self._is_first_run))
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python would try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), out.fileno())
