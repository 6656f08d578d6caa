"""Coordinates, roots and places on the disk."""

from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packageurl import PackageURL

from newscrawler.maven.coordinates import Coordinates, coordinates_of
from newscrawler.maven.local import local_path
from newscrawler.maven.paths import as_folder, bulk_refusal
from newscrawler.maven.roots import evident_root, root_by_custom

quick = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("kiln_2.13/1.0/kiln_2.13-1.0.jar", ("kiln_2.13", "1.0", None)),
        ("kiln/1.0-jre/kiln-1.0-jre.jar", ("kiln", "1.0-jre", None)),
        ("kiln/1.0/kiln-1.0-jdk1.8-tests.jar", ("kiln", "1.0", "jdk1.8-tests")),
        ("kiln/1.0+7/kiln-1.0+7.jar", ("kiln", "1.0+7", None)),
        ("kiln/2-SNAPSHOT/kiln-2-SNAPSHOT-tests.jar", ("kiln", "2-SNAPSHOT", "tests")),
        ("kiln/2-SNAPSHOT/kiln-2-20210304.050607-12-x.jar", ("kiln", "2-20210304.050607-12", "x")),
        ("kiln/1.0/kiln-1.01.jar", None),
        ("kiln/1.0/other-1.0.jar", None),
        ("kiln/1.0/jars/kiln.jar", None),
    ],
)
def test_coordinates(path, expected):
    found = coordinates_of(f"org/acme/{path}".split("/"))
    assert found == (expected and Coordinates("org.acme", *expected))


@quick
@given(*[st.text("ab1._-+ é@", min_size=1).filter(lambda t: t == t.strip())] * 3)
def test_a_purl_is_the_one_that_the_reference_library_writes(artifact, version, classifier):
    expected = PackageURL("maven", "org.acme", artifact, version, {"classifier": classifier})
    assert Coordinates("org.acme", artifact, version, classifier).purl == expected.to_string()


@pytest.mark.parametrize(
    ("root", "artifact", "is_evident"),
    [
        ("maven2", "org/acme/kiln", True),
        ("maven2", "kiln/kiln", True),
        ("de/maven2", "org/acme/kiln", True),
        ("nexus/content/groups/public", "com/acme/repository/kiln", True),
        ("artifactory/libs", "acme/tools/kiln", False),
        ("maven2", "acme/io/kiln", False),
        ("files", "org/acme/repository/kiln/kiln", False),
        ("", "org/acme/kiln", False),
    ],
)
def test_roots_without_metadata(root, artifact, is_evident):
    names, expected = f"{root}/{artifact}".strip("/").split("/"), root.split("/") if root else []
    assert evident_root(names) == (expected if is_evident else None)
    assert is_evident or root_by_custom(names, []) == expected


def test_a_root_that_nothing_shows_is_unknown():
    assert root_by_custom(["files", "acme", "tools", "kiln"], []) is None
    assert root_by_custom(["files", "acme", "tools", "kiln"], [["files"]]) == ["files"]


@pytest.mark.parametrize(
    ("url", "is_refused"),
    [
        ("https://repo1.maven.org/maven2", True),
        ("http://REPO.maven.apache.org./", True),
        ("https://repo1.maven.org/maven2/org/", True),
        ("https://repo1.maven.org/maven2/junit/../", True),
        ("https://repo1.maven.org/maven2/junit/", False),
        ("https://repo.example/maven2/", False),
    ],
)
def test_what_counts_as_a_bulk_walk_of_central(url, is_refused):
    assert bool(bulk_refusal(as_folder(url))) == is_refused


NAMES = st.sampled_from(["..", ".", "a/../..", "..\\..", "C:", "nul", "a\0", "a.", "é" * 300])


@quick
@given(st.lists(NAMES | st.text(min_size=1), min_size=1, max_size=4))
def test_any_url_has_a_safe_place(names):
    url = "http://repo.example:81/" + "/".join(quote(name, safe="") for name in names)
    path = local_path(url, None)
    parts = PurePosixPath(path).parts
    assert parts == PureWindowsPath(path).parts and len(parts) == len(names) + 2
    for part in parts:
        assert part[-1] not in ". " and "\0" not in part and len(part.encode()) <= 240
        assert not PureWindowsPath(part).is_reserved()
