"""Checksum files, maven-metadata.xml and logins."""

import hashlib

import pytest
from w3lib.http import basic_auth_header

from newscrawler.errors import Fatal
from newscrawler.maven.checksums import Checksum, read_checksum
from newscrawler.maven.coordinates import Coordinates
from newscrawler.maven.logins import Origin, authorizations
from newscrawler.maven.metadata import read_metadata, snapshot_metadata
from tests.support.repositories import metadata_xml

SHA1 = hashlib.sha1(b"kiln").hexdigest()
GROUPED = " ".join(SHA1[start : start + 4] for start in range(0, 40, 4)).upper()


@pytest.mark.parametrize(
    "content",
    [
        SHA1.encode(),
        f"{SHA1.upper()}  -\r\n".encode(),
        f"{SHA1} *target/kiln-1.0.jar\n".encode(),
        f"SHA1(kiln-1.0.jar)= {SHA1}\n".encode(),
        f"SHA1 (kiln-1.0.jar) = {SHA1}".encode(),
        f"kiln-1.0.jar {SHA1}".encode(),
        f"kiln-1.0.jar: {GROUPED}".encode(),
        SHA1.encode("utf-16"),
        bytes.fromhex(SHA1),
    ],
)
def test_spellings_of_a_checksum(content):
    assert read_checksum(content, "sha1") == Checksum("sha1", SHA1)


@pytest.mark.parametrize("text", ["", SHA1[:-1], f"{SHA1}00", f"<p>Not found, request {SHA1}"])
def test_what_is_no_checksum(text):
    assert read_checksum(text.encode(), "sha1") is None


def test_metadata_gives_only_versions_that_are_folder_names():
    content = metadata_xml("org.acme", "kiln", ["1.0", " 2.0+1 ", "1.0", "..", "../x", ""])
    namespaced = content.replace(b"<metadata>", b'<metadata xmlns="urn:maven">')
    assert read_metadata(content).versions == read_metadata(namespaced).versions == ["1.0", "2.0+1"]


@pytest.mark.parametrize(
    "content", [b"", b"<html/>", b"<metadata>", b'<!DOCTYPE m [<!ENTITY a "b">]><metadata/>']
)
def test_what_is_no_metadata(content):
    assert read_metadata(content) is None


def test_the_local_metadata_of_a_snapshot_names_each_latest_jar():
    builds = [("1-20210304.050607-10", None), ("1-20210304.050607-9", None)]
    builds += [("1-20210301.000000-1", "tests")]
    jars = [Coordinates("org.acme", "kiln", *build) for build in builds]
    metadata = read_metadata(snapshot_metadata("1-SNAPSHOT", jars))
    assert metadata.build == "1-20210304.050607-10"
    assert set(metadata.jars) == {
        "kiln-1-20210304.050607-10.jar",
        "kiln-1-20210301.000000-1-tests.jar",
    }


def test_a_login_is_for_one_server(tmp_path):
    (tmp_path / "netrc").write_text("default login anyone password anywhere\n")
    login = {"NETRC": str(tmp_path / "netrc"), "MAVEN_USERNAME": "ci", "MAVEN_PASSWORD": "secret"}
    seeds = ["https://repo1.maven.org/maven2/junit/", "https://a.example/m2/", "https://b.example/"]
    expected = {Origin("https", "a.example", 443): basic_auth_header("ci", "secret")}

    assert authorizations(seeds[:2], login) == expected
    assert authorizations(seeds, login | {"MAVEN_HOST": "a.example"}) == expected
    with pytest.raises(Fatal, match="MAVEN_HOST"):
        authorizations(seeds, login)
    with pytest.raises(Fatal, match="both"):
        authorizations(seeds, login | {"MAVEN_PASSWORD": ""})
