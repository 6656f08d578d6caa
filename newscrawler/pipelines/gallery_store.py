"""The files of the images spider: its pictures, and the folder of saved pages."""

import asyncio
import os
from functools import partial
from pathlib import Path
from urllib.parse import quote

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.errors import Failed, Fatal, Refused
from newscrawler.extensions.config import data_dir
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.extensions.workers import Workers
from newscrawler.frontier.batching import Batcher
from newscrawler.frontier.galleries import WEB_PAGE, Page
from newscrawler.gallery.copies import Copy
from newscrawler.gallery.names import page_file
from newscrawler.gallery.pictures import NOT_A_PICTURE, Picture, inspect_picture
from newscrawler.pipelines.picture_store import PictureStore
from newscrawler.storage.files import remove_drafts, sync, write_whole

# Anything thinner is a tracker, a spacer or a rule. Icons and logos are pictures too.
LEAST_SIZE = (8, 8)
# A page's file name, its copy, and the way to each of its pictures.
_Finished = tuple[str, Copy, dict[str, str]]


class GalleryStore:
    """Until it is opened, as under `scrapy parse`, it checks pictures and saves nothing."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.pages = data_dir(crawler.settings) / "pages"
        self.is_open = False
        self._writing: Batcher[_Finished, None] = Batcher(
            lambda pages: asyncio.to_thread(self._write, pages), wait=0.05
        )

    async def open(self) -> None:
        self._pictures = await PictureStore.open(self._crawler, LEAST_SIZE)
        await asyncio.to_thread(remove_drafts, self.pages, self._pictures.writer_id)
        # A browser cannot open a bucket, so pages then point to where a copy of it would go.
        pictures = self._pictures.folder or self.pages.with_name("images")
        self._way_to_pictures = _way_from(self.pages / "host", pictures)
        self.is_open = True

    async def save_picture(self, response: Response) -> Picture | None:
        """None for a spacer. Raises `Failed`."""
        if response.status != 200:
            raise status_failure(response)
        try:
            picture = await (self._pictures.keep if self.is_open else self._inspect)(response)
        except (Refused, RuntimeError) as error:
            if isinstance(response, HtmlResponse) and str(error) == NOT_A_PICTURE:
                raise Failed(WEB_PAGE) from None
            assert response.request
            raise failure_of(error, response.request) from None
        if not picture:
            self._crawler.stats.inc_value("images/spacers")
        return picture

    async def _inspect(self, response: Response) -> Picture | None:
        job = partial(inspect_picture, response.body)
        picture = await extension(self._crawler, Workers).run(job, response)
        return None if picture.is_spacer(LEAST_SIZE) else picture

    async def save_page(self, page: Page) -> None:
        url, paths, copy = page.shown.page_url, page.shown.paths, page.copy
        if not (url and copy) or (page.link.doubtful and not any(paths.values())):
            return
        files = {key: f"{self._way_to_pictures}/{path}" for key, path in paths.items() if path}
        try:
            await self._writing.ask([(page_file(url), copy, files)])
        except OSError as error:
            unwritable = Fatal.cannot_write(self.pages, error)
            raise extension(self._crawler, Lifecycle).abort(unwritable) from error
        self._crawler.stats.inc_value("images/pages_saved")

    def _write(self, pages: list[_Finished]) -> None:
        for name, copy, files in pages:
            write_whole(self.pages, name, copy.filled(files), self._pictures.writer_id)
        sync(self.pages, [name for name, *_ in pages])


def _way_from(page_folder: Path, pictures: Path) -> str:
    try:
        # Relative, so that the two folders can move together.
        return quote(os.fsencode(Path(os.path.relpath(pictures, page_folder)).as_posix()))
    except ValueError:  # on another drive
        return pictures.as_uri()
