"""A POM, as far as it names other POMs without which Maven cannot read it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from newscrawler.maven.coordinates import Coordinates
from newscrawler.maven.metadata import all_at, root_of, text_at

MOST_BYTES = 10 * 2**20
_PROPERTY = re.compile(
    r"\$\{(?:(?:project|pom)\.(?=version|groupId|artifactId|parent\.))?([^}]*)\}"
)
# Maven knows HTML's entities, and old POMs have them in people's names.
_HTML_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z]\w*;")
_IDS = "groupId", "artifactId", "version"
_MOST_NESTED, _LONGEST = 10, 500


@dataclass(frozen=True)
class Pom:
    parent: Coordinates | None
    imports: list[Coordinates]
    properties: dict[str, str]


def read_pom(path: Path) -> Pom | None:
    root = root_of(_HTML_ENTITY.sub(b"", path.read_bytes()), "project")
    if root is None:
        return None
    profiles = [each for each in all_at(root, "profiles/profile") if all_at(each, "activation")]
    by_default = [it for it in profiles if text_at(it, "activation/activeByDefault") == "true"]
    # Whether the others apply depends on the machine, so they only add.
    properties = {
        each.tag.rpartition("}")[2]: (each.text or "").strip()
        for part in (*profiles, root, *by_default)
        for each in all_at(part, "properties/*")
    }
    for name in _IDS:
        properties[f"parent.{name}"] = inherited = text_at(root, f"parent/{name}")
        properties[name] = text_at(root, name) or inherited
    imports = [
        _named_by(each)
        for part in (root, *profiles)
        for each in all_at(part, "dependencyManagement/dependencies/dependency")
        if text_at(each, "scope") == "import"
    ]
    return Pom(next(map(_named_by, all_at(root, "parent")), None), imports, properties)


def _named_by(element: Element) -> Coordinates:
    group, artifact, version = (text_at(element, name) for name in _IDS)
    return Coordinates(group, artifact, version, None)


def filled_in(named: Coordinates, lineage: Sequence[Pom]) -> Coordinates:
    """`lineage` is a POM and then its parents. What a parent imports goes by the child's values."""

    def value(found: re.Match[str]) -> str:
        known = (pom.properties[found[1]] for pom in lineage if found[1] in pom.properties)
        return next(known, found[0])[:_LONGEST]

    texts = [named.group_id, named.artifact_id, named.version]
    for _ in range(_MOST_NESTED):
        texts = [_PROPERTY.sub(value, text[:_LONGEST]) for text in texts]
    return Coordinates(texts[0], texts[1], texts[2], None)
