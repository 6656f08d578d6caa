"""The folder of saved pages."""

import asyncio
import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from newscrawler.errors import Fatal
from newscrawler.extensions.lifecycle import Lifecycle
from newscrawler.gallery.copies import Copy
from newscrawler.gallery.names import page_file
from newscrawler.pipelines.picture_store import PictureStore
from newscrawler.storage.files import remove_drafts, write_whole


class SavedPages:
    def __init__(self, data: Path, store: PictureStore, lifecycle: Lifecycle) -> None:
        self.folder = folder = data / "pages"
        self._writer_id = store.writer_id
        self._lifecycle = lifecycle
        # A browser cannot open a bucket, so pages then point to where a copy of it would go.
        pictures = store.folder or data / "images"
        try:
            # Relative, so that the two folders can move together.
            way = Path(os.path.relpath(pictures, folder / "host")).as_posix()
            self._pictures = quote(os.fsencode(way))
        except ValueError:  # on another drive
            self._pictures = pictures.as_uri()
        remove_drafts(folder, self._writer_id)

    async def save(self, url: str, copy: Copy, paths: Mapping[str, str | None]) -> None:
        def write() -> None:
            files = {key: f"{self._pictures}/{path}" for key, path in paths.items() if path}
            write_whole(self.folder, page_file(url), copy.filled(files), self._writer_id)

        try:
            await asyncio.to_thread(write)
        except OSError as error:
            raise self._lifecycle.abort(Fatal.cannot_write(self.folder, error)) from error
