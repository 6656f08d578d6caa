"""Bring a saved jar's POM into the local repository, with its parents and what they import."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from weakref import WeakValueDictionary

from cachetools import LRUCache

from newscrawler.downloads.maven_client import MavenClient
from newscrawler.errors import Failed
from newscrawler.maven.coordinates import SNAPSHOT, Coordinates, coordinates_of
from newscrawler.maven.jars import Jar
from newscrawler.maven.local import LocalRepository, local_path
from newscrawler.maven.paths import above, child
from newscrawler.maven.poms import Pom, filled_in, read_pom
from newscrawler.maven.versions import highest_in

# For one jar. A large framework's list of versions takes some two hundred.
MOST_POMS = 1000
_ABSENT = (400, 403, 404, 410)
_LACKING = "a POM that Maven needs and this repository lacks"


class PomStore:
    def __init__(
        self,
        repository: LocalRepository,
        save: Callable[[MavenClient, Jar, str], Awaitable[object]],
    ) -> None:
        """`save` checks and places a file as it does a jar."""
        self._folder, self._has, self._save = repository.folder, repository.has, save
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._read: LRUCache[str, Pom | None] = LRUCache(2 * MOST_POMS)

    async def add(self, client: MavenClient, jar: Jar) -> None:
        if not (own := jar.pom()) or not own.coordinates:
            return
        root = above(jar.url, 3 + len(own.coordinates.group_id.split(".")))
        pom = await self._get(client, own, jar.url, is_needed=jar.poms is not None)
        lineages, asked = [[pom]] if pom else [], 0
        seen: set[Coordinates] = set()

        async def get(named: Coordinates) -> Pom | None:
            nonlocal asked
            if (asked := asked + 1) > MOST_POMS:
                raise Failed(f"it needs more than {MOST_POMS:,} other POMs")
            return await self._get(client, await _located(client, root, named), own.url)

        try:
            for lineage in lineages:
                while (named := lineage[-1].parent) and (
                    pom := await get(filled_in(named, lineage))
                ):
                    if pom in lineage:
                        break
                    lineage.append(pom)
                for named in (filled_in(each, lineage) for it in lineage for each in it.imports):
                    if named not in seen:
                        seen.add(named)
                        lineages += [[pom]] if (pom := await get(named)) else []
        except Failed as failure:
            await client.failed(own.url, failure, jar.url)

    async def _get(
        self, client: MavenClient, file: Jar, referrer: str, is_needed: bool = True
    ) -> Pom | None:
        """None if it cannot be had, or read."""
        path = local_path(file.url, file.coordinates)
        async with self._locks.setdefault(path.casefold(), asyncio.Lock()):
            if file.url not in self._read:
                try:
                    # Only a snapshot with no timestamp in its name is ever published again.
                    may_change = file.url.endswith(f"{SNAPSHOT}.pom")
                    if may_change or not await asyncio.to_thread(self._has, path):
                        await self._save(client, file, path)
                except Failed as failure:
                    self._read[file.url] = None
                    if failure.status in _ABSENT and not client.halt:
                        if not is_needed:
                            return None
                        failure = Failed(_LACKING, failure.status)
                    await client.failed(file.url, failure, referrer)
                else:
                    self._read[file.url] = await asyncio.to_thread(read_pom, self._folder / path)
                    await client.succeeded(file.url)
            return self._read[file.url]


async def _located(client: MavenClient, root: str, named: Coordinates) -> Jar:
    names = [*named.group_id.split("."), named.artifact_id]
    folder, version = root, named.version
    file = f"{named.artifact_id}-{version}.jar"
    if "${" in f"{named.group_id}{file}" or not coordinates_of([*names, version, file]):
        raise Failed(f"it names a POM that cannot be told: {':'.join([*names[-1:], version])}")
    for name in names:
        folder = child(folder, name) + "/"
    if re.match(r"[\[(]", version):
        listed = await client.metadata(folder, is_guess=True)
        version = highest_in(version, listed.versions if listed else []) or version
    folder = child(folder, version) + "/"
    if version.endswith(SNAPSHOT) and (found := await client.metadata(folder, is_guess=True)):
        version = found.build or version
    return Jar(
        child(folder, f"{named.artifact_id}-{version}.pom"),
        coordinates=replace(named, version=version),
    )
