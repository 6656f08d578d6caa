"""Take each picture to one outcome, however many pages and seeds show it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.utils.datatypes import LocalCache

from newscrawler.core.seeds import Seed
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.errors import Failed, Refused, Stopped
from newscrawler.gallery.found import Sought
from newscrawler.gallery.pictures import NOT_A_PICTURE, Picture
from newscrawler.loaders import ImageLoader
from newscrawler.pipelines.picture_store import PictureStore, picture_headers
from newscrawler.spiders.base import SeedSpider
from newscrawler.spiders.harvest import Harvest
from newscrawler.storage import images, records

_REMEMBERED = 2000
_WEB_PAGE = "a web page, not a picture"


@dataclass
class Album:
    """What one walk of a seed has lately made of pictures, so that a logo is asked for once."""

    seed: Seed
    # The path of each, or None where there is nothing to show.
    recent: LocalCache[str, str | None] = field(default_factory=lambda: LocalCache(_REMEMBERED))
    failed: LocalCache[str, bool] = field(default_factory=lambda: LocalCache(10 * _REMEMBERED))


@dataclass
class Haul:
    """What came of one page's pictures."""

    album: Album
    page_url: str | None
    # Where a link has turned out to be a picture: the response that is already here.
    response: Response | None = None
    paths: dict[str, str | None] = field(default_factory=dict)
    # Links that look like pictures but lead to pages.
    pages: list[Sought] = field(default_factory=list)

    def settle(self, url_id: str, path: str | None) -> None:
        self.paths[url_id] = self.album.recent[url_id] = path


class Collector:
    def __init__(self, spider: SeedSpider, store: PictureStore) -> None:
        self._spider = spider
        self._store = store
        self._harvest = Harvest(spider)
        self._downloads = _Downloads(spider)
        self._claims: dict[str, asyncio.Event] = {}
        # These go on through the pipelines even if their seed is cancelled.
        self._sent: LocalCache[str, str] = LocalCache(_REMEMBERED)

    async def collect(self, haul: Haul, pictures: Sequence[Sought]) -> None:
        """Fill the haul. For a picture that another page is fetching, wait for that page."""
        album = haul.album
        while pictures:
            for sought in pictures:
                if sought.url_id in album.recent or sought.url_id in album.failed:
                    haul.paths[sought.url_id] = album.recent.get(sought.url_id)
            unsettled = {each.url_id: each for each in pictures if each.url_id not in haul.paths}
            others = {self._claims[key] for key in unsettled if key in self._claims}
            if mine := [each for key, each in unsettled.items() if key not in self._claims]:
                await self._claim(haul, mine)
            for claim in others:
                await claim.wait()
            fallbacks = [
                each.fallback
                for each in pictures
                if each.fallback and haul.paths.get(each.url_id, "waiting") is None
            ]
            pictures = [each for each in pictures if each.url_id not in haul.paths] + fallbacks

    async def _claim(self, haul: Haul, pictures: list[Sought]) -> None:
        seed, ids, done = haul.album.seed, [each.url_id for each in pictures], asyncio.Event()
        self._claims |= dict.fromkeys(ids, done)
        try:
            known, failed = await self._spider.database.run(images.history, seed.id, ids)
            known |= {key: self._sent[key] for key in ids if key in self._sent}
            self._spider.outcomes.known(seed, sum(map(bool, known.values())))
            async with asyncio.TaskGroup() as tasks:
                for sought in pictures:
                    if sought.url_id in known:
                        haul.settle(sought.url_id, known[sought.url_id])
                    else:
                        tasks.create_task(self._take(haul, sought, sought.url_id in failed))
        finally:
            for key in ids:
                del self._claims[key]
            done.set()

    async def _take(self, haul: Haul, sought: Sought, failed_before: bool) -> None:
        spider, seed = self._spider, haul.album.seed
        try:
            picture, size = await self._fetch(haul, sought)
        except Failed as failure:
            haul.paths[sought.url_id], haul.album.failed[sought.url_id] = None, True
            if sought.linked and failure.reason == _WEB_PAGE:
                haul.pages.append(sought)
            await spider.outcomes.failed(seed, sought.url, failure, haul.page_url)
            return
        haul.settle(sought.url_id, picture.path if picture else None)
        if not picture:
            spider.crawler.stats.inc_value("images/spacers")
            await spider.database.write(images.add_spacers, (seed.id, sought.url_id))
        else:
            self._sent[sought.url_id] = picture.path
            item = ImageLoader.load(
                sought.url,
                seed,
                page_url=haul.page_url,
                alt=sought.alt,
                size=size,
                checksum=picture.sha256,
                **{name: getattr(picture, name) for name in ("path", "width", "height", "format")},
            )
            if not await self._harvest.deliver(seed, [item], haul.page_url):
                return
        if failed_before:
            await spider.database.write(records.clear_failures, sought.url_id)

    async def _fetch(self, haul: Haul, sought: Sought) -> tuple[Picture | None, int]:
        response = haul.response or await self._downloads.get(sought.url, haul.page_url)
        size = len(response.body)
        self._downloads.hold(size)
        try:
            return await self._store.keep(response), size
        except Refused as refusal:
            is_page = isinstance(response, HtmlResponse) and str(refusal) == NOT_A_PICTURE
            raise Failed(_WEB_PAGE if is_page else str(refusal)) from None
        except RuntimeError as error:
            raise failure_of(error, Request(response.url)) from None
        finally:
            self._downloads.hold(-size)


class _Downloads:
    """Pictures go straight to the downloader, as those of Scrapy's media pipelines do.

    The scheduler's and the scraper's limits do not reach them, so the same ones are kept here.
    """

    def __init__(self, spider: SeedSpider) -> None:
        settings = spider.settings
        self._engine = spider.crawler.engine
        self._meta = {"download_maxsize": settings.getint("IMAGES_MAXSIZE")}
        self._per_host = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        # The other half is left to pages. Scrapy takes 0 for no limit.
        self._all = asyncio.Semaphore(max(1, (settings.getint("CONCURRENT_REQUESTS") or 512) // 2))
        self._spare_bytes = settings.getint("SCRAPER_SLOT_MAX_ACTIVE_SIZE")
        self._has_room = asyncio.Event()
        self._has_room.set()

    def hold(self, size: int) -> None:
        """Count the bytes of a response that waits for a worker; negative when it is done."""
        self._spare_bytes -= size
        (self._has_room.set if self._spare_bytes >= 0 else self._has_room.clear)()

    async def get(self, url: str, page_url: str | None) -> Response:
        host = urlsplit(url).hostname or ""
        turn = self._hosts.get(host) or asyncio.Semaphore(self._per_host)
        self._hosts[host] = turn
        async with turn, self._all:
            await self._has_room.wait()
            try:
                request = Request(url, headers=picture_headers(page_url), meta=self._meta)
            except ValueError:
                raise Failed("not a valid URL") from None
            try:
                response = await self._engine.download_async(request)
            except Stopped:
                raise
            except Exception as error:
                raise failure_of(error, request).detached() from None
        if response.status != 200:
            raise status_failure(response)
        return response
