"""`scrapy crawl maven_jars`: what it finds, what it asks for, and when it stops."""

import itertools

import pytest
from w3lib.http import basic_auth_header

from tests.support.repositories import FORBIDDEN, Nexus3, Repository, index_page, metadata_xml
from tests.support.server import NOT_FOUND, Reply, Site, redirect

KILN = "org/acme/kiln/1.0/kiln-1.0.jar"
SNAPSHOT = """<version>3-SNAPSHOT</version><versioning><snapshotVersions>
    <snapshotVersion><extension>pom</extension><value>3-20240305.093000-2</value></snapshotVersion>
    <snapshotVersion><extension>jar</extension><value>3-20240305.093000-2</value>
    <classifier>linux</classifier></snapshotVersion></snapshotVersions></versioning>"""


def crawl(crawler, *seeds, **settings):
    return crawler.seeds("[maven_jars]", *seeds).crawl(spider="maven_jars", **settings)


def purls(crawler):
    return {row["url"]: row["purl"] for row in crawler.table("jars")}


def test_every_jar_is_listed_once_and_a_second_run_reports_what_is_new(any_crawler):
    site, crawler = Repository(), any_crawler
    odd = "org/acme/kiln_2.13/2.0+7/kiln_2.13-2.0+7-jdk1.8.jar"
    urls = [site.add(KILN), site.add(odd), site.add("tools/loose.jar")]
    # Large enough to be read in a worker.
    urls += [site.add(KILN.replace(".jar", f"-part{number}.jar")) for number in range(40)]
    output = crawl(crawler, site.seed, site.url("org/acme/"))

    crawler.assert_holds(urls, "jars")
    assert output.endswith("\n".join([*sorted(urls), "43 jars, 43 new\n"]))
    assert all(path.endswith(("/", "robots.txt")) and "?" not in path for path in site.paths())
    rows = {row["url"]: row for row in crawler.lines("jars")}
    expected = {
        "group_id": "org.acme",
        "artifact_id": "kiln_2.13",
        "version": "2.0+7",
        "classifier": "jdk1.8",
        "purl": "pkg:maven/org.acme/kiln_2.13@2.0%2B7?classifier=jdk1.8",
        "size": len(site.files[odd]),
        "modified_at": "2024-03-05T09:30:00",
        "path": None,
    }
    assert expected.items() <= rows[urls[1]].items()
    assert {rows[urls[2]][name] for name in ("group_id", "artifact_id", "version")} == {None}

    urls += [site.add("org/acme/kiln/1.1/kiln-1.1.jar"), site.add(KILN[:-4] + "-late.jar")]
    output = crawl(crawler, site.seed)
    assert output.endswith(".jar\nNew version: org.acme:kiln:1.1\n45 jars, 2 new\n")
    crawler.assert_holds(urls, "jars")


def test_the_root_is_worked_out_from_any_level_or_stated(crawler):
    path, purl = "acme/tools/kiln/1.0/kiln-1.0.jar", "pkg:maven/acme.tools/kiln@1.0"
    seeds, expected = [], {}
    for level in ("", "acme/", "acme/tools/kiln", "acme/tools/kiln/1.0/"):
        site = Repository("/files/shared/")
        site.describe("acme.tools", "kiln", "1.0")
        expected[site.add(path)] = purl
        seeds.append(site.url(level))
    nexus, moved, bare = Nexus3(), Repository(), Repository("/files/")
    moved.routes["/old/"] = redirect(moved.seed, 301)
    expected |= {nexus.add(path): purl, moved.add(path): purl, bare.add(path): None}
    output = crawl(crawler, *seeds, nexus.seed, f"{moved.origin}/old/", bare.url("acme/"))

    assert purls(crawler) == expected
    assert f"Cannot tell the group of {bare.url(path)}" in output
    assert not crawler.failures()
    crawl(crawler, f"{bare.url('acme/')} root={bare.seed}")
    assert purls(crawler)[bare.url(path)] == purl


def test_without_listings_the_metadata_is_used(crawler):
    seeds, expected = [], set()
    for answer in (NOT_FOUND, FORBIDDEN, Reply(b"<title>Our packages</title>")):
        site = Repository("/files/")
        site.no_listing = site.absent = answer
        site.describe("org.acme", "kiln", "1.0", "2.0-pom-only", "3-SNAPSHOT")
        folder = "org/acme/kiln/3-SNAPSHOT/"
        site.files[f"{folder}maven-metadata.xml"] = metadata_xml("org.acme", "kiln", more=SNAPSHOT)
        jars = (KILN, f"{KILN[:-4]}-sources.jar", f"{folder}kiln-3-20240305.093000-2-linux.jar")
        expected |= set(map(site.add, jars))
        seeds.append(site.url("org/acme/kiln/"))
    version, unsummed, group = Repository(), Repository(), Repository()
    for other in (version, unsummed, group):
        other.no_listing = NOT_FOUND
        other.describe("org.acme", "kiln", "1.0", "2.0-pom-only")
        expected.add(other.add(KILN, checksum=None if other is unsummed else "md5"))
    plugins = "<plugins><plugin><artifactId>kiln</artifactId></plugin></plugins>"
    group.files["org/acme/maven-metadata.xml"] = f"<metadata>{plugins}</metadata>".encode()
    seeds += [version.url("org/acme/kiln/1.0/"), unsummed.url("org/acme/kiln/")]
    crawl(crawler, *seeds, group.url("org/acme/"))

    assert set(crawler.urls("jars")) == expected
    assert {row["group_id"] for row in crawler.lines("jars")} == {"org.acme"}
    assert not crawler.failures()
    assert not any(each.jar_requests() for each in (site, version, group))
    assert len(unsummed.jar_requests()) == 2


def test_folders_that_fail_or_loop_are_recorded_until_they_mend(crawler):
    site = Repository()
    urls = [site.add(path) for path in (KILN, "gone/a.jar", "up/a.jar", "away/a.jar")]
    site.add("loop/a.pom")
    site.routes["/elsewhere/away/"] = index_page({"a.jar": 1})
    broken = {"/maven2/gone/": NOT_FOUND, "/maven2/up/": redirect("/maven2/")}
    site.routes |= broken | {"/maven2/away/": redirect("/elsewhere/away/")}
    for depth in range(5):
        for names in itertools.product(("a/", "b/"), repeat=depth):
            site.routes[f"/maven2/loop/{''.join(names)}"] = index_page({"a/": "-", "b/": "-"})
    output = crawl(crawler, site.seed)

    loops = {site.url(f"loop/{a}/{b}/"): "repeats the folders above it" for a in "ab" for b in "ab"}
    faults = {site.url("gone/"): "HTTP 404", site.url("up/"): "redirects to another folder"}
    assert crawler.reasons() == faults | loops
    assert crawler.urls("jars") == sorted([urls[0], urls[3]])
    assert "2 jars, 2 new; there may be more" in output
    for path in broken:
        del site.routes[path]
    crawl(crawler, site.seed)
    assert crawler.reasons() == loops


def test_retry_after_is_honoured_and_403_ends_the_walk(crawler):
    site = Repository()
    urls = [site.add(f"org/acme/kiln/{n}/kiln-{n}.jar") for n in range(1, 10)]
    replies = iter([Reply(status=429, headers={"Retry-After": "1"}), None])
    site.routes["/maven2/org/"] = lambda: next(replies)
    site.routes["/maven2/org/acme/kiln/3/"] = FORBIDDEN
    output = crawl(crawler, site.seed, CONCURRENT_REQUESTS_PER_DOMAIN=1)

    first, second = (hit for hit in site.hits if hit.path == "/maven2/org/")
    assert second.at - first.at >= 1
    assert site.hits[-1].status == 403
    assert crawler.urls("jars") == urls[:2]
    assert crawler.failures()[site.url("org/acme/kiln/3/")]["status"] == 403
    assert "stopped early: HTTP 403" in output and "there may be more" in output


def test_a_403_that_follows_a_429_is_a_ban_even_for_a_seed(crawler):
    site = Repository()
    replies = iter([Reply(status=429, headers={"Retry-After": "0.1"})])
    site.routes["/maven2/"] = lambda: next(replies, FORBIDDEN)
    result = crawler.attempt(f"url={site.seed}", spider="maven_jars")

    assert result.status == 1 and "HTTP 403" in result.output.splitlines()[-1]
    assert [hit.status for hit in site.hits] == [200, 429, 403]


def test_a_seed_that_robots_txt_blocks_is_not_reported_as_empty(crawler):
    site = Repository()
    site.add(KILN)
    site.robots = "User-agent: *\nDisallow: /maven2/\n"
    result = crawler.attempt(f"url={site.seed}", spider="maven_jars")

    assert result.status == 1
    assert "forbidden by robots.txt" in result.output.splitlines()[-1]
    assert "0 jars" not in result.output
    assert site.paths() == ["/robots.txt"]


def test_centrals_root_is_refused_before_any_request(crawler):
    # Whatever was sent would go to this proxy, and no further.
    proxy = Site()
    crawler.environment |= {"http_proxy": proxy.origin, "https_proxy": proxy.origin}
    result = crawler.attempt("url=https://repo1.maven.org/maven2/", spider="maven_jars")

    assert result.status == 1
    assert "maven2/.index/" in result.output.splitlines()[-1]
    assert proxy.connections == 0


class Private(Repository):
    login = basic_auth_header("builder", "pässword-77", "utf-8").decode()

    def answer(self, path, headers):
        reply = super().answer(path, headers)
        return reply if headers["Authorization"] == self.login else Reply(status=401)


@pytest.mark.parametrize("source", ["environment", "netrc"])
def test_a_login_goes_to_its_own_server_and_nowhere_else(crawler, source):
    site, storage = Private(), Repository()
    site.add(KILN)
    site.routes[f"/maven2/{KILN}"] = redirect(storage.add(KILN))
    site.routes["/old/"] = redirect(site.seed)
    storage.add("empty/a.pom")
    netrc = crawler.folder / "netrc"
    netrc.write_text("default login anyone password anywhere\n")
    crawler.environment["NETRC"] = str(netrc)
    crawler.seeds("[maven_jars]", f"{site.origin}/old/")
    refused = crawler.attempt(spider="maven_jars")
    assert refused.status == 1 and "HTTP 401: the login" in refused.output

    if source == "netrc":
        netrc.write_text(f"machine {site.host} login builder password pässword-77\n", "utf-8")
    else:
        crawler.environment |= {"MAVEN_USERNAME": "builder", "MAVEN_PASSWORD": "pässword-77"}
        crawler.environment["MAVEN_HOST"] = site.host
    crawler.seeds("[maven_jars]", f"{site.origin}/old/", storage.url("empty/"))
    output = crawler.crawl("download=true", spider="maven_jars", LOG_LEVEL="DEBUG")

    assert (crawler.data / "repository" / KILN).read_bytes() == storage.files[KILN]
    assert not any(hit.headers["Authorization"] for hit in storage.hits)
    kept = [file.read_bytes() for file in crawler.data.rglob("*") if file.is_file()]
    for content in (output.encode(), *kept):
        assert b"ssword-77" not in content and site.login.split()[1].encode() not in content
