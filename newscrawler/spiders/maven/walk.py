"""Walk down from a seed, by listings where there are any and by metadata where there are none."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from w3lib.url import safe_url_string

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed
from newscrawler.frontier.tree import walk_tree
from newscrawler.maven import paths
from newscrawler.maven.jars import Jar, Listing
from newscrawler.maven.paths import above, child, files_view, names_in
from newscrawler.spiders.maven import unlisted
from newscrawler.spiders.maven.client import Client
from newscrawler.spiders.maven.roots import RootFinder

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
    # False below a folder that had no listing.
    is_listed: bool = True


class Walk:
    def __init__(
        self, seed: Seed, client: Client, found: Callable[[list[Jar]], Awaitable[None]]
    ) -> None:
        self._seed = seed
        self._client = client
        self._found = found
        self._roots = RootFinder(client)
        self._start = paths.as_folder(safe_url_string(seed.url))

    async def open(self) -> list[Folder]:
        """Read the seed's own folder and return those below it, or raise `Failed`."""
        if refusal := paths.bulk_refusal(self._start):
            raise Failed(refusal)
        self._begin_at(self._start)
        return await self._read(Folder(self._start))

    async def descend(self, folders: list[Folder], width: int) -> None:
        async def visit(folder: Folder | None) -> list[Folder]:
            return await self._visit(folder) if folder else folders

        await walk_tree(None, visit, width=width, depth_first=True)

    def _begin_at(self, folder: str) -> None:
        """A stated root lies as many levels above the seed, wherever the seed has moved."""
        if self._seed.root:
            own = paths.as_folder(self._seed.url)
            levels = len(names_in(files_view(own))) - len(names_in(files_view(self._seed.root)))
            names = names_in(files_view(folder))
            self._roots.stated = names[: max(0, len(names) - levels)]
        self._start = folder

    async def _visit(self, folder: Folder) -> list[Folder]:
        if self._client.halt:
            return []
        try:
            below = await self._read(folder)
        except Failed as failure:
            await self._client.missed(folder.url, failure, folder.parent)
            return []
        await self._client.succeeded(folder.url)
        return below

    async def _read(self, folder: Folder) -> list[Folder]:
        if len(folder.lineage) > MAX_DEPTH:
            raise Failed(f"more than {MAX_DEPTH} folders below its seed")
        try:
            if not folder.is_listed:
                raise _NoListing(Failed(f"no {paths.METADATA}"))
            url, listing = await self._listing(folder)
        except _NoListing as missing:
            below = await self._read_unlisted(folder)
            if below is None:
                raise missing.failure from None
            return below
        return await self._read_listed(folder, url, listing)

    async def _listing(self, folder: Folder) -> tuple[str, Listing]:
        try:
            return await self._listing_at(folder.url, folder)
        except _NoListing as missing:
            if folder.parent or not (view := paths.browse_view(folder.url)):
                raise
            try:
                return await self._listing_at(view, folder)
            except _NoListing:
                raise missing from None

    async def _listing_at(self, url: str, folder: Folder) -> tuple[str, Listing]:
        is_seed = folder.parent is None
        try:
            found, listing = await self._client.listing(url, may_be_hidden=is_seed)
        except Failed as failure:
            if self._client.halt or failure.status not in _NOT_LISTED:
                raise
            self._client.hides_files |= failure.status == 403
            raise _NoListing(failure) from None
        if not listing.recognised:
            raise _NoListing(Failed(f"no directory listing, and no {paths.METADATA}"))
        if found != url:
            self._check_redirect(url, found, is_seed)
        if is_seed:
            self._begin_at(found)
            return found, listing
        return url, listing if found == url else listing.moved(found, url)

    def _check_redirect(self, url: str, found: str, is_seed: bool) -> None:
        if refusal := paths.bulk_refusal(found):
            raise Failed(refusal)
        names, own = names_in(found), names_in(url)[len(names_in(self._start)) :]
        leads_up = url.partition(":")[2].startswith(found.partition(":")[2]) and (
            names != names_in(url)
        )
        if leads_up or not (is_seed or names[-len(own) :] == own):
            raise _NoListing(Failed("redirects to another folder"))

    async def _read_listed(self, folder: Folder, url: str, listing: Listing) -> list[Folder]:
        below = []
        if listing.folders:
            names = [each[len(url) : -1] for each in listing.folders]
            # A group may repeat its parent's names once. A link to itself repeats them for ever.
            mark = hash(tuple(names))
            if len(names) > 1 and folder.lineage.count(mark) > 1:
                raise Failed("repeats the folders above it")
            self._roots.note_listing(url, names)
            lineage = (*folder.lineage, mark)
            below = [Folder(each, url, lineage, listing.has_metadata) for each in listing.folders]
        await self._take(listing.jars, folder.below_metadata)
        return below

    async def _read_unlisted(self, folder: Folder) -> list[Folder] | None:
        """None if there is no metadata to go by."""
        client, url = self._client, files_view(folder.url)
        metadata = await client.metadata(url)
        if metadata and (metadata.versions or metadata.plugins):
            self._roots.note_metadata(names_in(url), metadata)
            await self._take(await unlisted.jars_of_versions(client, url, metadata.versions))
            lineage = (*folder.lineage, 0)
            plugins = (child(url, name) + "/" for name in metadata.plugins)
            return [Folder(each, url, lineage, is_listed=False) for each in plugins]
        if not unlisted.may_be_version(url) or (folder.parent and not metadata):
            return None
        if metadata:
            self._roots.note_metadata(names_in(url)[:-1], metadata)
        jars = await unlisted.jars_of_version(client, url, metadata)
        if not jars and not metadata:
            artifact, version = above(url, 1), names_in(url)[-1]
            metadata = await client.metadata(artifact)
            if not metadata or version not in metadata.versions:
                return None
            jars = await unlisted.jars_of_versions(client, artifact, [version])
        await self._take(jars)
        return []

    async def _take(self, jars: list[Jar], may_have_metadata: bool = True) -> None:
        if jars:
            await self._roots.identify(jars, may_have_metadata=may_have_metadata)
            await self._found(jars)


class _NoListing(Exception):
    def __init__(self, failure: Failed) -> None:
        # What is recorded if there is no metadata either.
        self.failure = failure
