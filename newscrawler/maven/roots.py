"""Where a repository begins, which is all that tells a group from the folders above it.

A root is given as the names in its path. `artifact` is the path of an artifact's folder.
"""

import re
from collections.abc import Collection, Sequence

from newscrawler.maven.metadata import Metadata

_GENERIC_DOMAINS = frozenset(("com", "org", "net", "io"))
_GROUP_STARTS = _GENERIC_DOMAINS | frozenset(
    "edu gov javax jakarta ar at au be br ca ch cn cz de dk es eu fi fr jp kr nl nz pl ru se tw uk"
    " za".split()
)
# Nexus 2, Nexus 3 and Archiva, Artifactory, GitLab, then the usual names on plain web servers.
_USUAL_ROOT = re.compile(
    r"""/(?: content/(?:repositories|groups)/[^/]+ | service/local/repositories/[^/]+/content
        | \.m2/repository | repository/[^/]+ | artifactory/(?:list/)?[^/]+ | packages/maven
        | maven2 | m2 | m2repo(?:sitory)? )/""",
    re.VERBOSE,
)


def root_by_metadata(artifact: Sequence[str], metadata: Metadata) -> Sequence[str] | None:
    own = [*metadata.group_id.split("."), metadata.artifact_id]
    return artifact[: -len(own)] if list(artifact[-len(own) :]) == own else None


def evident_root(artifact: Sequence[str]) -> Sequence[str] | None:
    """A usual name for a root, right before a domain name or a group of one folder."""
    folders = artifact[:-1]
    root = _usual_root(folders[:-1])
    if root is None:
        return None
    group = folders[len(root) :]
    is_old_style = list(group) == [artifact[-1]] and _GROUP_STARTS.isdisjoint(root)
    return root if group[0] in _GENERIC_DOMAINS or is_old_style else None


def _usual_root(folders: Sequence[str]) -> Sequence[str] | None:
    found = _USUAL_ROOT.search("/".join(["", *folders, ""]))
    return folders[: found.string.count("/", 0, found.end()) - 1] if found else None


def root_by_custom(
    artifact: Sequence[str], tops: Collection[Sequence[str]]
) -> Sequence[str] | None:
    """For an artifact with no metadata. `tops` are folders known to be roots, or to look so."""
    folders = artifact[:-1]
    domain = next((n for n, name in enumerate(folders) if name in _GROUP_STARTS), None)
    # The group needs a folder at least, and has begun by its first domain name.
    outside = folders[: len(folders) - 1 if domain is None else domain]
    for top in sorted(tops, key=len, reverse=True):
        if list(outside[: len(top)]) == list(top):
            return top
    if usual := _usual_root(outside):
        return usual
    # Groups from before the domain rule are one folder, named like their artifact.
    return outside if domain is not None or not outside or folders[-1] == artifact[-1] else None


def looks_like_root(folder: Sequence[str], children: Collection[str]) -> bool:
    return _GROUP_STARTS.isdisjoint(folder) and not _GENERIC_DOMAINS.isdisjoint(children)
