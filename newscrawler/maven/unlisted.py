"""Find jars on a server that lists no folders, from maven-metadata.xml and checksum files."""

from collections.abc import Mapping, Sequence

from newscrawler.errors import Failed
from newscrawler.maven.coordinates import SNAPSHOT, is_name
from newscrawler.maven.jars import Jar
from newscrawler.maven.metadata import Metadata
from newscrawler.maven.paths import METADATA, child, names_in
from newscrawler.maven.remote import Client

# A release's metadata names no files, so these are looked for beside the main jar.
USUAL_CLASSIFIERS = ("sources", "javadoc", "tests")
_ALWAYS_PUBLISHED = ("sha1", "md5")


async def jars_of_versions(client: Client, folder: str, versions: Sequence[str]) -> list[Jar]:
    """A version may be a POM or a WAR alone. Its jar's checksum file shows that it is not."""
    jars: list[Jar] = []
    unproven: dict[str, str] = {}
    has_checksums = False
    for version in versions:
        place = child(folder, version) + "/"
        try:
            build = await client.metadata(place) if version.endswith(SNAPSHOT) else None
            found = await jars_of_version(client, place, build)
        except Failed as failure:
            await client.missed(place, failure, folder + METADATA)
            if client.halt:
                return jars
            continue
        await client.succeeded(place)
        jars += found
        has_checksums |= any(jar.checksums for jar in found)
        if not found and not (build and build.names_files):
            unproven[place] = f"{_stem(place, build)}.jar"
    if unproven and not has_checksums and not await _algorithm(client, folder + METADATA):
        jars += await _existing(client, unproven, folder + METADATA)
    return jars


async def _existing(client: Client, urls: Mapping[str, str], referrer: str) -> list[Jar]:
    """Where no checksums are published at all, only asking for each folder's jar can tell."""
    jars = []
    for place, url in urls.items():
        try:
            if await client.exists(url):
                jars.append(Jar(url))
        except Failed as failure:
            await client.missed(place, failure, referrer)
            if client.halt:
                break
    return jars


async def jars_of_version(client: Client, folder: str, build: Metadata | None) -> list[Jar]:
    if build and build.names_files:
        return [Jar(child(folder, name)) for name in build.jars]
    stem = _stem(folder, build)
    if not (algorithm := await _algorithm(client, f"{stem}.jar")):
        return []
    others = [f"{stem}-{classifier}.jar" for classifier in USUAL_CLASSIFIERS]
    urls = [f"{stem}.jar", *[url for url in others if await client.checksum(url, algorithm)]]
    return [Jar(url, checksums=(algorithm,)) for url in urls]


def may_be_version(folder: str) -> bool:
    names = names_in(folder)
    return len(names) > 2 and all(map(is_name, names[-2:]))


def _stem(folder: str, build: Metadata | None) -> str:
    artifact, version = names_in(folder)[-2:]
    return child(folder, f"{artifact}-{(build and build.build) or version}")


async def _algorithm(client: Client, url: str) -> str | None:
    for algorithm in _ALWAYS_PUBLISHED:
        if await client.checksum(url, algorithm):
            return algorithm
    return None
