"""`scrapy crawl maven_jars`: list, and if asked download, every jar below a repository URL."""

import sys
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from scrapy import Request, signals
from scrapy.http import Response
from twisted.python.failure import Failure

from newscrawler.core.seeds import Seed
from newscrawler.downloads.maven_client import MavenClient
from newscrawler.errors import Failed
from newscrawler.frontier.arguments import MavenArguments
from newscrawler.frontier.jars import NewJars
from newscrawler.frontier.tasks import Ending
from newscrawler.items import JarItem, table_of
from newscrawler.loaders import load_jar
from newscrawler.maven.paths import as_folder
from newscrawler.maven.report import Report
from newscrawler.maven.walk import Folder, Found, Walk
from newscrawler.middlewares.bans import BanMiddleware
from newscrawler.middlewares.tasks import why
from newscrawler.pipelines.jar_store import JarStore
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage import schema
from newscrawler.storage.jars import has_jars

Output = AsyncIterator[Request | JarItem]

MAX_LISTING_BYTES = 50 * 2**20


class MavenSpider(SeedSpider):
    name = "maven_jars"
    Arguments = MavenArguments
    arguments: MavenArguments
    table = schema.jars
    custom_settings = {  # noqa: RUF012
        "METAREFRESH_ENABLED": False,
        "MAVEN_ENABLED": True,
    }
    # For PerHostDownloader. A listing is held until its jars are committed.
    response_backlog = 32
    # Neither exists under `scrapy parse`, which leaves the archive alone.
    _new_jars: NewJars | None = None
    _files: JarStore | None = None

    async def prepare(self) -> None:
        self._report = Report(is_first=not await self.database.run(has_jars))
        self._unfinished: set[str] = set()
        self._new_jars = NewJars(self.database, self.outcomes, self._report)
        self._files = JarStore(self.crawler) if self.arguments.download else None
        # Once the live display is gone, which takes over standard output.
        self.crawler.signals.connect(self._print_report, signals.engine_stopped)

    def places(self) -> dict[str, object]:
        return {"Downloads": self._files.repository.folder} if self._files else {}

    async def follow(self, seed: Seed) -> None:
        assert self._new_jars
        self._unfinished.add(seed.id)
        walk = self._walk(seed)
        await walk.client.open()
        self._new_jars.begin(walk)
        try:
            request = self._request(walk, walk.first_folder())
            await self.run(seed, request, partial(self._item_ended, walk))
        except Failed as failure:
            await walk.missed(Folder(seed.url), failure)
        finally:
            walk.client.close()
            self._new_jars.end(walk)
        if not (walk.client.halt or walk.client.has_missed_folders):
            self._unfinished.discard(seed.id)

    async def parse_listing(self, response: Response) -> Output:
        walk = response.meta.get("walk") or self._walk(Seed(response.url))
        folder = response.meta.get("folder") or walk.first_folder()
        url = response.url if response.url == folder.url else as_folder(response.url)
        listing = await walk.client.listing(response, url)
        async for each in self._go_on(walk, walk.listed(folder, url, listing)):
            yield each

    async def listing_failed(self, failure: Failure) -> Output:
        """A server that lists no folders may still have metadata."""
        meta = failure.request.meta  # type: ignore[attr-defined]
        walk, folder = meta["walk"], meta["folder"]
        # After a halt, the folders that were waiting are left for the next run.
        if not walk.client.halt:
            reason = walk.client.noted(folder.url, why(failure))
            async for each in self._go_on(walk, walk.not_listed(folder, reason)):
                yield each

    async def _go_on(self, walk: Walk[MavenClient], found: Found) -> Output:
        save = partial(self._files.save, walk.client) if self._files else None
        async for each in found:
            if isinstance(each, Folder):
                if not walk.client.halt:
                    yield self._request(walk, each)
            elif self._new_jars:
                async for jar, saved in self._new_jars.among(walk, each, save):
                    yield load_jar(jar, walk.seed, **saved)
            else:
                for jar in each:
                    yield load_jar(jar, walk.seed)

    def _walk(self, seed: Seed) -> Walk[MavenClient]:
        bans = self.crawler.get_downloader_middleware(BanMiddleware)
        has_banned = bans.has_banned if bans else lambda netloc: False
        return Walk(seed, MavenClient(self.crawler, seed, has_banned))

    def _request(self, walk: Walk[MavenClient], folder: Folder) -> Request:
        meta = {
            "walk": walk,
            "folder": folder,
            "may_be_hidden": not folder.parent,
            "download_maxsize": MAX_LISTING_BYTES,
        }
        # Depth first, which keeps the fewest folders waiting.
        priority = walk.seed.priority * 1000 + len(folder.lineage)
        callbacks = {"callback": self.parse_listing, "errback": self.listing_failed}
        return self.page_request(folder.url, None, meta=meta, priority=priority, **callbacks)

    async def record_failure(self, seed: Seed, request: Request, failure: Failed) -> None:
        if "folder" in request.meta:
            await request.meta["walk"].missed(request.meta["folder"], failure)
        else:  # one that a user's middleware has added
            await super().record_failure(seed, request, failure)

    async def _item_ended(
        self, walk: Walk[MavenClient], item: Any, ending: Ending | Failed
    ) -> None:
        if self._new_jars and table_of(item, self) is self.table:
            self._new_jars.item_ended(walk, item.get("url_id"), is_stored=ending is Ending.STORED)
        await self.record_item(walk.seed, item, ending)

    async def _print_report(self) -> None:
        remark = ""
        if self._files:
            await self._files.close()
            remark += f", {self._files.count:,} downloaded"
        if not any(tally.readable for tally in self.outcomes.tallies.values()):
            return  # the command ends with the reason, and "0 jars" would be untrue
        if self._unfinished:
            remark += "; there may be more, as not every folder was read"
        is_taken = any(str(name) in ("-", "stdout:") for name in self.settings.getdict("FEEDS"))
        await self._report.finish(sys.stderr if is_taken else sys.stdout, remark)
