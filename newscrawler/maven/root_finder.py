"""Give jars their coordinates, which takes knowing where their repository begins."""

import asyncio
import logging
from collections.abc import Sequence

from newscrawler.errors import Failed
from newscrawler.maven import roots
from newscrawler.maven.coordinates import coordinates_of, without_group
from newscrawler.maven.jars import Jar
from newscrawler.maven.metadata import Metadata
from newscrawler.maven.paths import above, decoded, files_view, names_in
from newscrawler.maven.remote import Client

logger = logging.getLogger(__name__)

Names = tuple[str, ...]


class RootFinder:
    """A seed may have several repositories below it, so each top group is looked at by itself."""

    def __init__(self, client: Client) -> None:
        self.stated: Sequence[str] | None = None
        self._client = client
        self._tops: set[Names] = set()
        # Each is a root with the first folder of a group, as some metadata has confirmed them.
        self._confirmed: set[Names] = set()
        self._asking = asyncio.Lock()
        self._asked: set[Names] = set()
        self._has_warned = False

    def note_listing(self, folder: str, children: Sequence[str]) -> None:
        if roots.looks_like_root(names := names_in(files_view(folder)), children):
            self._tops.add(tuple(names))

    def note_metadata(self, artifact: Sequence[str], metadata: Metadata) -> None:
        if (root := roots.root_by_metadata(artifact, metadata)) is not None:
            self._tops.add(tuple(root))
            self._confirmed.add(tuple(artifact[: len(root) + 1]))

    async def identify(self, jars: Sequence[Jar], *, may_have_metadata: bool) -> None:
        """Raises `Failed` if the metadata is out of reach for now: a guess would be stored."""
        found: dict[Names, Sequence[str] | None] = {}
        folders = {folder: names_in(folder) for folder in {jar.folder for jar in jars}}
        for jar in jars:
            names = [*folders[jar.folder], decoded(jar.url.rpartition("/")[2])]
            if not without_group(names):
                continue
            if (artifact := tuple(names[:-2])) not in found:
                found[artifact] = await self._root(artifact, jar, may_have_metadata)
            if (root := found[artifact]) is not None:
                jar.coordinates = coordinates_of(names[len(root) :])

    async def _root(self, artifact: Names, jar: Jar, may_ask: bool) -> Sequence[str] | None:
        if (root := self._known_root(artifact)) is not None:
            return root
        if may_ask:
            await self._ask(artifact, above(jar.url, 2))
        if (root := self._known_root(artifact)) is None:
            root = roots.root_by_custom(artifact, self._tops)
        if root is None and not self._has_warned:
            self._has_warned = True
            logger.warning("Cannot tell the group of %s: give its seed a root= option.", jar.url)
        return root

    def _known_root(self, artifact: Names) -> Sequence[str] | None:
        if self.stated is not None:
            return self.stated
        for length in range(1, len(artifact)):
            if artifact[:length] in self._confirmed:
                return artifact[: length - 1]
        return roots.evident_root(artifact)

    async def _ask(self, artifact: Names, folder: str) -> None:
        async with self._asking:
            if artifact in self._asked or self._known_root(artifact) is not None:
                return
            try:
                if metadata := await self._client.metadata(folder, is_guess=True):
                    self.note_metadata(artifact, metadata)
            except Failed as failure:
                if failure.transient or self._client.halt:
                    raise
                logger.info("No metadata for %s (%s)", folder, failure.reason)
            self._asked.add(artifact)
