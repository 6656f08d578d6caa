"""Walk down from a seed, by listings where there are any and by metadata where there are none."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from w3lib.url import safe_url_string

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed
from newscrawler.maven import paths, unlisted
from newscrawler.maven.jars import Jar, Listing
from newscrawler.maven.metadata import Metadata
from newscrawler.maven.paths import above, child, files_view, names_in
from newscrawler.maven.remote import Client
from newscrawler.maven.root_finder import RootFinder

C = TypeVar("C", bound=Client)

MAX_DEPTH = 32
# What servers answer for a folder that they do not list.
_NOT_LISTED = (400, 403, 404, 405, 406, 409, 410, 422, 501)


@dataclass(frozen=True, slots=True)
class Folder:
    url: str
    parent: str | None = None
    # A hash of each listing on the way here, the seed's first.
    lineage: tuple[int, ...] = ()
    # False where the parent's listing shows no maven-metadata.xml.
    below_metadata: bool = True
    # For Nexus 3's view of a seed: the seed's own folder, and why that gave no listing.
    stands_for: "tuple[Folder, Failed] | None" = None


# The folders to ask for next, and jars with their coordinates.
Found = AsyncIterator[Folder | list[Jar]]


class Walk(Generic[C]):
    """Its methods raise `Failed` for a folder that cannot be read."""

    def __init__(self, seed: Seed, client: C) -> None:
        self.seed = seed
        self.client = client
        self._roots = RootFinder(client)
        self._start = paths.as_folder(safe_url_string(seed.url))

    def first_folder(self) -> Folder:
        if refusal := paths.bulk_refusal(self._start):
            raise Failed(refusal)
        self._begin_at(self._start)
        return Folder(self._start)

    def listed(self, folder: Folder, url: str, listing: Listing) -> Found:
        """`url` is the folder that answered, after any redirects."""
        if not listing.recognised:
            why = Failed(f"no directory listing, and no {paths.METADATA}")
            return self._without_listing(folder, why)
        if url != folder.url and self._leads_elsewhere(folder, url):
            return self._without_listing(folder, Failed("redirects to another folder"))
        if not folder.parent:
            self._begin_at(url)
        elif url != folder.url:
            url, listing = folder.url, listing.moved(url, folder.url)
        return self._read_listed(folder, url, listing)

    def not_listed(self, folder: Folder, failure: Failed) -> Found:
        if self.client.halt or failure.status not in _NOT_LISTED:
            raise failure
        self.client.hides_files |= failure.status == 403
        return self._without_listing(folder, failure)

    async def missed(self, folder: Folder, failure: Failed) -> None:
        if not folder.parent:
            self.client.visited(failure)
        url = folder.url if folder.parent else self.seed.url
        await self.client.missed(url, failure, folder.parent)

    async def _succeeded(self, folder: Folder) -> None:
        if not folder.parent:
            self.client.visited(None)
        await self.client.succeeded(folder.url if folder.parent else self.seed.url)

    def _begin_at(self, folder: str) -> None:
        """A stated root lies as many levels above the seed, wherever the seed has moved."""
        if self.seed.root:
            own = paths.as_folder(self.seed.url)
            levels = len(names_in(files_view(own))) - len(names_in(files_view(self.seed.root)))
            names = names_in(files_view(folder))
            self._roots.stated = names[: max(0, len(names) - levels)]
        self._start = folder

    def _leads_elsewhere(self, folder: Folder, found: str) -> bool:
        if refusal := paths.bulk_refusal(found):
            raise Failed(refusal)
        url = folder.url
        names, own = names_in(found), names_in(url)[len(names_in(self._start)) :]
        leads_up = url.partition(":")[2].startswith(found.partition(":")[2]) and (
            names != names_in(url)
        )
        return leads_up or bool(folder.parent and names[-len(own) :] != own)

    async def _read_listed(self, folder: Folder, url: str, listing: Listing) -> Found:
        _check_depth(folder)
        names = [each[len(url) : -1] for each in listing.folders]
        # A group may repeat its parent's names once. A link to itself repeats them for ever.
        mark = hash(tuple(names))
        if len(names) > 1 and folder.lineage.count(mark) > 1:
            raise Failed("repeats the folders above it")
        if names:
            self._roots.note_listing(url, names)
        await self._roots.identify(listing.jars, may_have_metadata=folder.below_metadata)
        await self._succeeded(folder)
        lineage = (*folder.lineage, mark)
        for each in listing.folders:
            yield Folder(each, url, lineage, listing.has_metadata)
        if listing.jars:
            yield listing.jars

    async def _without_listing(self, folder: Folder, why: Failed) -> Found:
        """Raises `why` if there is no metadata to go by either."""
        _check_depth(folder)
        if folder.stands_for:
            folder, why = folder.stands_for
        elif not folder.parent and (view := paths.browse_view(folder.url)):
            yield Folder(view, stands_for=(folder, why))
            return
        client, url = self.client, files_view(folder.url)
        metadata = await client.metadata(url)
        if metadata and (metadata.versions or metadata.plugins):
            self._roots.note_metadata(names_in(url), metadata)
            jars = await unlisted.jars_of_versions(client, url, metadata.versions)
        elif (of_version := await self._jars_of_version(folder, url, metadata)) is None:
            raise why
        else:
            jars = of_version
        await self._roots.identify(jars, may_have_metadata=True)
        await self._succeeded(folder)
        if jars:
            yield jars
        for name in metadata.plugins if metadata else ():
            plugin = Folder(child(url, name) + "/", url, (*folder.lineage, 0))
            async for each in self._plugin(plugin):
                yield each

    async def _plugin(self, folder: Folder) -> Found:
        if self.client.halt:
            return
        try:
            async for each in self._without_listing(folder, Failed(f"no {paths.METADATA}")):
                yield each
        except Failed as failure:
            await self.missed(folder, failure)

    async def _jars_of_version(
        self, folder: Folder, url: str, metadata: Metadata | None
    ) -> list[Jar] | None:
        """None if nothing shows the folder to be a version's."""
        client = self.client
        if not unlisted.may_be_version(url) or (folder.parent and not metadata):
            return None
        if metadata:
            self._roots.note_metadata(names_in(url)[:-1], metadata)
        jars = await unlisted.jars_of_version(client, url, metadata)
        if jars or metadata:
            return jars
        artifact, version = above(url, 1), names_in(url)[-1]
        metadata = await client.metadata(artifact)
        if not metadata or version not in metadata.versions:
            return None
        return await unlisted.jars_of_versions(client, artifact, [version])


def _check_depth(folder: Folder) -> None:
    if len(folder.lineage) > MAX_DEPTH:
        raise Failed(f"more than {MAX_DEPTH} folders below its seed")
