"""Directory listings, in the markup of each kind of server."""

from datetime import UTC, datetime
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.maven.listings import read_listing

FOLDER = "https://repo.example/maven2/org/acme/kiln/1.0/"
JAR = "kiln-1.0.jar"
LOCAL = datetime(2021, 3, 4, 5, 6)
ZONED = datetime(2021, 3, 4, 5, 6, 7, tzinfo=UTC)

ROWS = {
    "central": (
        f'<pre><a href="{JAR}" title="{JAR}">kil...</a>   2021-03-04 05:06    2048   \n</pre>',
        2048,
        LOCAL,
    ),
    "nginx": (f'<pre><a href="{JAR}">kiln..&gt;</a>  04-Mar-2021 05:06  1999\n</pre>', 1999, LOCAL),
    "httpd": (
        f'<tr><td><a href="{JAR}"><img src="/icons/x.gif"></a></td><td><A HREF="{JAR}">{JAR}</A>'
        "</td><td>2021-03-04 05:06  </td><td>1.5K</td><td>&nbsp;</td></tr>",
        1536,
        LOCAL,
    ),
    "artifactory": (
        f'<pre><a href="{JAR}">{JAR}</a>  04-Mar-2021 05:06  2.50 MB\n</pre>',
        2621440,
        LOCAL,
    ),
    "nexus 2 behind a proxy": (
        f'<tr><td><a href="http://inner:8081/maven2/org/acme/kiln/1.0/{JAR}">{JAR}</a></td>'
        "<td>Thu Mar 04 05:06:07 UTC 2021</td><td>\n 77\n</td></tr>",
        77,
        ZONED,
    ),
    "archiva": (f'<ul><li><a href="./{JAR}">{JAR}</li></ul>', None, None),
    "bintray": (f'<pre><a onclick="navi(event)" href=":{JAR}">{JAR}</a></pre>', None, None),
}


def read(html, folder=FOLDER):
    return read_listing(html.encode(), folder)


def links(*hrefs):
    return "".join(f'<a href="{href}">name</a>\n' for href in hrefs)


@pytest.mark.parametrize("server", ROWS)
def test_a_row_gives_its_jar_with_size_and_time(server):
    html, size, time = ROWS[server]
    (jar,) = read(html).jars
    assert (jar.url, jar.size, jar.modified_at) == (FOLDER + JAR, size, time)


def test_only_folders_and_jars_below_are_taken():
    listing = read(
        links("../", "./", "/", "?C=N;O=D", "#top", "/maven2/org/", "../2.0/", "mailto:a@b.example")
        + links("a.pom", "a.jar.asc", "a.zip", "a.tar.gz", ".index/", "%2e%2e/", "a%2F..%2Fb.jar")
        + links("sub/?C=M", "sub/", "sub/deep.jar", "a.jar", "a.jar.md5", "a.jar.sha256", "a.jar")
    )
    assert listing.folders == [f"{FOLDER}sub/"]
    assert [(jar.url, jar.checksums) for jar in listing.jars] == [
        (f"{FOLDER}a.jar", ("sha256", "md5"))
    ]


def test_nexus_3_shows_a_snapshot_build_as_a_folder_that_its_files_are_not_in():
    browse = "https://repo.example/service/rest/repository/browse/all/acme/kiln/1-SNAPSHOT/"
    file = "https://repo.example/repository/all/acme/kiln/1-SNAPSHOT/kiln-1-20210304.050607-2.jar"
    elsewhere = file.replace("/all/", "/other/")
    listing = read(links("../", file, elsewhere), f"{browse}1-20210304.050607-2/")
    assert [jar.url for jar in listing.jars] == [file]


def test_an_empty_folder_is_a_listing_and_a_login_form_is_not():
    assert read("<title>Index of /empty</title>").recognised
    assert not read(f"<title>Sign in</title><form></form>{links('forgot', '/help/')}").recognised


PIECES = ["..", ".", "/", "\\", "%2e", "%2F", "%5c", "a", "é", " ", ":", "//", "?", "[", ".jar"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, FOLDER]), max_size=8).map("".join))
def test_no_link_leads_out_of_the_folder(href):
    listing = read(links(href, f"{href}/", f"{href}.jar"))
    for url in [*listing.folders, *(jar.url for jar in listing.jars)]:
        assert url.startswith(FOLDER) and url != FOLDER
        assert ".." not in unquote(url).replace("\\", "/").split("/")
