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


def read_metadata(content: bytes) -> Metadata | None:
    # No entity is ever expanded. Without the zero bytes, this finds them in UTF-16 too.
    if b"<!ENTITY" in content.replace(b"\0", b""):
        return None
    try:
        root = fromstring(content.lstrip())
    except (ParseError, ValueError, LookupError):
        return None
    if root.tag.rpartition("}")[2] != "metadata":
        return None
    artifact, version = _text(root, "artifactId"), _text(root, "version")
    stamp, number = (_text(root, f"versioning/snapshot/{n}") for n in ("timestamp", "buildNumber"))
    build = f"{version.removesuffix(SNAPSHOT)}{stamp}-{number}"
    files = _all(root, "versioning/snapshotVersions/snapshotVersion")
    jars = (
        "-".join(filter(None, (artifact, _text(file, "value"), _text(file, "classifier")))) + ".jar"
        for file in files
        if _text(file, "extension") == "jar"
    )
    return Metadata(
        _text(root, "groupId"),
        artifact,
        versions=_names(each.text for each in _all(root, "versioning/versions/version")),
        plugins=_names(each.text for each in _all(root, "plugins/plugin/artifactId")),
        names_files=bool(files),
        jars=_names(jars),
        build=build if stamp and number and is_name(build) else None,
    )


def _all(element: Element, path: str) -> list[Element]:
    return element.findall("{*}" + path.replace("/", "/{*}"))


def _text(element: Element, path: str) -> str:
    return next(((found.text or "").strip() for found in _all(element, path)), "")


def _names(texts: Iterable[str | None]) -> list[str]:
    return list(filter(is_name, dict.fromkeys((text or "").strip() for text in texts)))


def artifact_metadata(jar: Coordinates, versions: Iterable[str]) -> bytes:
    """What Maven needs to resolve a range of versions."""
    root = _with(Element("metadata"), groupId=jar.group_id, artifactId=jar.artifact_id)
    listed = SubElement(SubElement(root, "versioning"), "versions")
    for version in sorted(versions):
        _with(listed, version=version)
    return _document(root)


def snapshot_metadata(version: str, builds: Sequence[Coordinates]) -> bytes:
    """What Maven needs to get from 1.0-SNAPSHOT to the latest timestamped jars."""

    def build_of(jar: Coordinates) -> tuple[str, int]:
        stamp, number = jar.version.removeprefix(version.removesuffix(SNAPSHOT)).split("-")
        return stamp, int(number)

    ordered = sorted(builds, key=build_of)
    last = ordered[-1]
    stamp, number = build_of(last)
    updated = stamp.replace(".", "")
    root = Element("metadata", modelVersion="1.1.0")
    _with(root, groupId=last.group_id, artifactId=last.artifact_id, version=version)
    versioning = _with(SubElement(root, "versioning"), lastUpdated=updated)
    _with(SubElement(versioning, "snapshot"), timestamp=stamp, buildNumber=str(number))
    files = SubElement(versioning, "snapshotVersions")
    for classifier, jar in {jar.classifier: jar for jar in ordered}.items():
        file = SubElement(files, "snapshotVersion")
        _with(file, classifier=classifier, extension="jar", value=jar.version, updated=updated)
    return _document(root)


def _with(parent: Element, **texts: str | None) -> Element:
    for tag, text in texts.items():
        if text:
            SubElement(parent, tag).text = text
    return parent


def _document(root: Element) -> bytes:
    content: bytes = tostring(root, "UTF-8", xml_declaration=True)
    return content + b"\n"
