"""From a jar's place in Maven's layout to its coordinates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

SNAPSHOT = "SNAPSHOT"

_GROUP_PART = re.compile(r"[\w+~$@-]+")
_NAME = re.compile(r"[^\\/:\"<>|?*\x00-\x1f\x7f-\x9f]+")
_NEEDS_NO_ESCAPE = re.compile(r"[\w.-]+", re.ASCII)
_BUILD = re.compile(r"\d{8}\.\d{6}-\d+(?=-|$)")


@dataclass(frozen=True, slots=True)
class Coordinates:
    group_id: str
    artifact_id: str
    # Of a timestamped snapshot, the build's own version and not its folder's.
    version: str
    classifier: str | None

    @property
    def purl(self) -> str:
        plain = f"pkg:maven/{self.group_id}/{self.artifact_id}@{self.version}"
        if _NEEDS_NO_ESCAPE.fullmatch(
            f"{self.group_id}{self.artifact_id}{self.version}{self.classifier or ''}"
        ):
            return f"{plain}?classifier={self.classifier}" if self.classifier else plain
        from packageurl import PackageURL  # late: few jars need it

        qualifiers = {"classifier": self.classifier} if self.classifier else None
        return PackageURL(
            "maven", self.group_id, self.artifact_id, self.version, qualifiers
        ).to_string()


def is_name(text: str) -> bool:
    """Whether Maven takes this as an artifact's id or a version."""
    return bool(_NAME.fullmatch(text)) and not text.startswith(".")


def without_group(names: Sequence[str]) -> Coordinates | None:
    """What a path that ends in artifact/version/file says, if those three agree."""
    if len(names) < 4 or not all(map(is_name, names[-3:])):
        return None
    artifact, version, file = names[-3:]
    if not file.startswith(f"{artifact}-") or not file.endswith(".jar"):
        return None
    stem, base = file[len(artifact) + 1 : -len(".jar")], version.removesuffix(SNAPSHOT)
    if base != version and stem.startswith(base) and (build := _BUILD.match(stem, len(base))):
        version = base + build[0]
    if stem == version:
        return Coordinates("", artifact, version, None)
    classifier = stem[len(version) + 1 :]
    fits = classifier and stem.startswith(f"{version}-")
    return Coordinates("", artifact, version, classifier) if fits else None


def coordinates_of(names: Sequence[str]) -> Coordinates | None:
    """`names` is a jar's path below the root. None for a jar outside the layout."""
    found, group = without_group(names), names[:-3]
    if found and all(map(_GROUP_PART.fullmatch, group)):
        return Coordinates(".".join(group), found.artifact_id, found.version, found.classifier)
    return None
