"""maven-metadata.xml: read a repository's, and write the local copy's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

from newscrawler.maven.coordinates import SNAPSHOT, Coordinates, is_name


@dataclass(frozen=True)
class Metadata:
    group_id: str
    artifact_id: str
    # An artifact's file names its versions, and a group's its plugins.
    versions: list[str]
    plugins: list[str]
    # A snapshot's file names the files of its latest build; an old one, only the build.
    names_files: bool
    jars: list[str]
    build: str | None


def root_of(content: bytes, tag: str) -> Element | None:
    # No entity is ever expanded. Without the zero bytes, this finds them in UTF-16 too.
    if b"<!ENTITY" in content.replace(b"\0", b""):
        return None
    try:
        root = fromstring(content.lstrip())
    except (ParseError, ValueError, LookupError):
        return None
    return root if root.tag.rpartition("}")[2] == tag else None


def read_metadata(content: bytes) -> Metadata | None:
    if (root := root_of(content, "metadata")) is None:
        return None
    artifact, version = text_at(root, "artifactId"), text_at(root, "version")
    stamp, number = (
        text_at(root, f"versioning/snapshot/{n}") for n in ("timestamp", "buildNumber")
    )
    build = f"{version.removesuffix(SNAPSHOT)}{stamp}-{number}"
    files = all_at(root, "versioning/snapshotVersions/snapshotVersion")
    jars = (
        "-".join(filter(None, (artifact, text_at(file, "value"), text_at(file, "classifier"))))
        + ".jar"
        for file in files
        if text_at(file, "extension") == "jar"
    )
    return Metadata(
        text_at(root, "groupId"),
        artifact,
        versions=_names(each.text for each in all_at(root, "versioning/versions/version")),
        plugins=_names(each.text for each in all_at(root, "plugins/plugin/artifactId")),
        names_files=bool(files),
        jars=_names(jars),
        build=build if stamp and number and is_name(build) else None,
    )


def all_at(element: Element, path: str) -> list[Element]:
    return element.findall("{*}" + path.replace("/", "/{*}"))


def text_at(element: Element, path: str) -> str:
    return next(((found.text or "").strip() for found in all_at(element, path)), "")


def _names(texts: Iterable[str | None]) -> list[str]:
    return list(filter(is_name, dict.fromkeys((text or "").strip() for text in texts)))


def artifact_metadata(jar: Coordinates, versions: Iterable[str]) -> bytes:
    """What Maven needs to resolve a range of versions."""
    root = _with(Element("metadata"), groupId=jar.group_id, artifactId=jar.artifact_id)
    listed = SubElement(SubElement(root, "versioning"), "versions")
    for version in sorted(versions):
        _with(listed, version=version)
    return _document(root)


def snapshot_metadata(
    version: str, builds: Sequence[Coordinates], poms: Sequence[Coordinates] = ()
) -> bytes:
    """What Maven needs to get from 1.0-SNAPSHOT to the latest timestamped files."""

    def build_of(jar: Coordinates) -> tuple[str, int]:
        stamp, number = jar.version.removeprefix(version.removesuffix(SNAPSHOT)).split("-")
        return stamp, int(number)

    last = max([*builds, *poms], key=build_of)
    stamp, number = build_of(last)
    updated = stamp.replace(".", "")
    root = Element("metadata", modelVersion="1.1.0")
    _with(root, groupId=last.group_id, artifactId=last.artifact_id, version=version)
    versioning = _with(SubElement(root, "versioning"), lastUpdated=updated)
    _with(SubElement(versioning, "snapshot"), timestamp=stamp, buildNumber=str(number))
    files = SubElement(versioning, "snapshotVersions")
    for kind, some in {"jar": builds, "pom": poms}.items():
        for classifier, it in {it.classifier: it for it in sorted(some, key=build_of)}.items():
            file = SubElement(files, "snapshotVersion")
            _with(file, classifier=classifier, extension=kind, value=it.version, updated=updated)
    return _document(root)


def _with(parent: Element, **texts: str | None) -> Element:
    for tag, text in texts.items():
        if text:
            SubElement(parent, tag).text = text
    return parent


def _document(root: Element) -> bytes:
    content: bytes = tostring(root, "UTF-8", xml_declaration=True)
    return content + b"\n"
