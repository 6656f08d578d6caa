"""`scrapy crawl maven_jars -a download=true`."""

import gzip
import hashlib
import itertools
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.support import clock
from tests.support.repositories import FORBIDDEN, Repository, index_page, jar_bytes, metadata_xml
from tests.support.runner import PATIENCE, wait_until
from tests.support.server import Reply

MEGABYTE = 2**20


def jar(name, version="1.0"):
    return f"org/acme/{name}/{version}/{name}-{version}.jar"


def download(crawler, *sites, **settings):
    crawler.seeds("[maven_jars]", *sites)
    return crawler.crawl("download=true", spider="maven_jars", **settings)


def saved(crawler):
    """Every file in the local repository but the checksums, metadata and POMs."""
    folder = crawler.data / "repository"
    files = (file for file in folder.rglob("*") if file.suffix not in (".sha1", ".xml", ".pom"))
    return {str(file.relative_to(folder)): file.read_bytes() for file in files if file.is_file()}


def drafts(crawler):
    return list((crawler.data / "repository").glob("*.part"))


def test_listed_jars_are_downloaded_verified_and_never_fetched_twice(any_crawler):
    site, crawler = Repository(), any_crawler
    for algorithm in ("sha1", "md5", "sha512", None):
        site.add(jar(algorithm or "unsummed"), checksum=algorithm)
    site.add(jar("zipped"))
    packed = gzip.compress(site.files[jar("zipped")])
    site.routes[f"/maven2/{jar('zipped')}"] = Reply(packed, headers={"Content-Encoding": "gzip"})
    good = {path: content for path, content in site.files.items() if path.endswith(".jar")}
    faults = {
        site.add(jar("corrupt")): "does not match its published sha1 checksum",
        site.add(jar("page"), b"<html>", None): "not a whole jar, and no checksum is published",
        site.add(jar("garbled")): "its published checksum cannot be read",
        site.add(jar("busy")): "its sha1 checksum: HTTP 503",
    }
    site.files |= {jar("corrupt"): jar_bytes("other"), jar("garbled") + ".sha1": b"oops"}
    site.routes[f"/maven2/{jar('busy')}.sha1"] = Reply(status=503)
    crawler.crawl(f"url={site.seed}", spider="maven_jars")
    assert "9 jars, 0 new, 5 downloaded" in download(crawler, site)

    assert saved(crawler) == good
    assert crawler.reasons() == faults
    rows = {row["url"]: row for row in crawler.table("jars")}
    assert {row["path"] for row in rows.values()} == {None, *good}
    md5 = hashlib.md5(good[jar("md5")]).hexdigest()
    assert rows[site.url(jar("md5"))]["checksum"] == f"md5:{md5}"
    assert rows[site.url(jar("unsummed"))]["checksum"] is None
    assert len(crawler.lines("jars")) == 9

    for name in ("corrupt", "page", "garbled", "busy", "later"):
        site.add(jar(name))
    del site.routes[f"/maven2/{jar('busy')}.sha1"]
    (crawler.data / "repository" / jar("md5")).unlink()
    site.hits.clear()
    download(crawler, site)
    again = ("corrupt", "page", "garbled", "busy", "later", "md5")
    assert sorted(site.jar_requests()) == sorted(f"/maven2/{jar(name)}" for name in again)
    assert not crawler.failures()


def test_mirrors_share_a_file_and_only_a_snapshot_is_replaced(crawler):
    site, mirror, snapshot = Repository(), Repository(), jar("kiln", "2-SNAPSHOT")
    for path in (jar("same"), jar("differs"), snapshot):
        site.add(path)
    download(crawler, site)
    mirror.add(jar("same"))
    other = mirror.add(jar("differs"), jar_bytes("another build"))
    site.add(snapshot, jar_bytes("the next build"))
    site.time = "06-Mar-2024 10:00"
    site.hits.clear()
    download(crawler, site, mirror)

    assert saved(crawler) == {p: site.files[p] for p in (jar("same"), jar("differs"), snapshot)}
    assert site.jar_requests() + mirror.jar_requests() == [f"/maven2/{snapshot}"]
    reason = f"differs from {site.url(jar('differs'))}, which is saved in its place"
    assert crawler.reasons() == {other: reason}


def test_no_link_writes_outside_the_repository(crawler):
    class Anything(Repository):
        def get(self, path):
            return Reply(jar_bytes(path)) if path.endswith(".jar") else super().get(path)

    site = Anything()
    escapes = ["../../out.jar", "..%2F..%2Fout.jar", "%2e%2e/%2e%2e/out.jar", "..%5C..%5Cout.jar"]
    escapes += [f"{crawler.folder}/out.jar", f"file://{crawler.folder}/out.jar"]
    odd = ["C%3A.jar", "nul.jar", "a%00b.jar", f"{'x' * 300}.jar", "a.jar", "a.jar/b.jar"]
    site.routes["/maven2/"] = index_page(dict.fromkeys(escapes + odd, 1))
    download(crawler, site)

    assert not any("out.jar" in path for path in site.paths())
    written = [file for file in crawler.folder.rglob("*.jar") if file.is_file()]
    assert {file.relative_to(crawler.data).parts[:2] for file in written} == {
        ("repository", "_other")
    }
    # One name cannot be both a file and a folder.
    (reason,) = crawler.reasons().values()
    assert len(written) == 5 and reason.startswith("cannot be saved under its name")


@pytest.mark.slow
def test_jars_have_limits_of_their_own(crawler):
    def drip(count, seconds):
        for number in range(count):
            time.sleep(0.02)
            clock.jump(4 * (number < seconds / 4))
            yield b"\0"

    site = Repository()
    site.add(jar("large"), jar_bytes("", bytes(MEGABYTE)))
    site.add(jar("slow"), bytes(8))
    too_large = "larger than 2 MB (JARS_MAXSIZE)"
    faults = {site.add(jar("huge"), bytes(3 * MEGABYTE)): too_large}
    faults |= {site.add(jar(name)): too_large for name in ("endless", "bomb")}
    faults[site.add(jar("dripping"))] = "timed out: the response came too slowly"
    faults[site.add(jar("cut"))] = "the response was cut off"
    replies = {
        "slow": Reply(stream=lambda: drip(8, 32)),
        "endless": Reply(stream=lambda: itertools.repeat(bytes(2**16))),
        "bomb": Reply(gzip.compress(bytes(9 * MEGABYTE)), headers={"Content-Encoding": "gzip"}),
        "dripping": Reply(stream=lambda: drip(10**4, 64)),
        "cut": Reply(stream=lambda: [b"PK"], headers={"Content-Length": "99"}),
    }
    site.routes |= {f"/maven2/{jar(name)}": reply for name, reply in replies.items()}
    limits = {"JARS_MAXSIZE": 2 * MEGABYTE, "JARS_TIMEOUT": 60, "RETRY_TIMES": 0}
    limits["CONCURRENT_REQUESTS_PER_DOMAIN"] = 1  # the time that a drip takes passes for all
    download(crawler, site, DOWNLOAD_MAXSIZE=50_000, DOWNLOAD_TIMEOUT=30, **limits)

    assert crawler.reasons() == faults
    assert saved(crawler) == {path: site.files[path] for path in (jar("large"), jar("slow"))}


def stalling(site, path, megabytes):
    """Add a jar whose last byte comes only once the returned event is set."""
    site.add(path, bytes(megabytes * MEGABYTE + 1))
    go_on = threading.Event()

    def pieces():
        yield from itertools.repeat(bytes(MEGABYTE), megabytes)
        go_on.wait(PATIENCE)
        yield b"\0"

    site.routes[f"/maven2/{path}"] = Reply(stream=pieces)
    return go_on


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.slow
def test_a_download_that_is_broken_off_leaves_no_jar_and_is_made_up_for(crawler, number):
    site = Repository()
    urls = [site.add(jar("small")), site.url(jar("large"))]
    go_on = stalling(site, jar("large"), 12)
    with crawler.running(f"url={site.seed}", "download=true", spider="maven_jars") as process:
        wait_until(lambda: crawler.lines("jars"))
        # On the disk before the response has ended, so not kept in memory.
        wait_until(lambda: any(file.stat().st_size > 11 * MEGABYTE for file in drafts(crawler)))
        process.send_signal(number)
        status = process.wait(PATIENCE)
    assert not (crawler.data / "repository" / jar("large")).exists()
    if number == signal.SIGTERM:
        assert status == 0 and not drafts(crawler)
        assert "Traceback" not in process.log.read_text()
    go_on.set()
    download(crawler, site)

    assert saved(crawler) == {path: site.files[path] for path in (jar("small"), jar("large"))}
    assert site.jar_requests().count(f"/maven2/{jar('small')}") == 1
    crawler.assert_holds(urls, "jars")


def test_a_rebuilt_database_finds_the_jars_that_were_downloaded_later(crawler):
    site = Repository()
    site.add(jar("tool"))
    crawler.crawl(f"url={site.seed}", spider="maven_jars")
    download(crawler, site)
    before = crawler.table("jars")
    for file in crawler.data.glob("*.sqlite3*"):
        file.unlink()
    download(crawler, site)
    assert crawler.table("jars") == before and before[0]["path"]
    assert len(site.jar_requests()) == 1


CANCELLING = """
import asyncio, pathlib, sys
from newscrawler.commands import main
from newscrawler.spiders.maven_jars import MavenSpider

follow = MavenSpider.follow

async def follow_thrice(self, seed):
    async def until(wanted):
        while bool(list(pathlib.Path("data/repository").glob("*.part"))) != wanted:
            await asyncio.sleep(0.02)

    first = asyncio.create_task(follow(self, seed))
    await until(True)
    first.cancel()
    await until(False)
    # And again with the jar's record in the file, but not yet in the database.
    second = asyncio.create_task(follow(self, seed))
    while not (file := pathlib.Path("data/jars.jsonl")).exists() or not file.read_bytes():
        await asyncio.sleep(0.02)
    second.cancel()
    await follow(self, seed)

MavenSpider.follow = follow_thrice
main()
"""


@pytest.mark.slow
def test_a_cancelled_seed_lets_go_of_its_download_and_can_be_followed_again(crawler):
    site = Repository()
    go_on, route = stalling(site, jar("large"), 1), f"/maven2/{jar('large')}"
    replies = iter([site.routes[route]])
    site.routes[route] = lambda: next(replies, None)
    # With one connection, the second walk gets nowhere unless the first has hung up.
    settings = crawler.settings | {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "DOWNLOAD_TIMEOUT": 600}
    settings["DATABASE_FLUSH_INTERVAL"] = 1
    command = [sys.executable, "-c", CANCELLING, "crawl", "maven_jars", f"-aurl={site.seed}"]
    command += ["-adownload=true", *(f"-s{name}={value}" for name, value in settings.items())]
    options = {"cwd": crawler.folder, "env": crawler.environment, "timeout": PATIENCE}
    done = subprocess.run(command, capture_output=True, text=True, **options)
    go_on.set()

    assert done.returncode == 0 and "ERROR" not in done.stderr, done.stderr
    assert saved(crawler) == {jar("large"): site.files[jar("large")]}
    assert len(site.jar_requests()) == 2 and not crawler.failures()
    crawler.assert_holds([site.url(jar("large"))], "jars")


def named(tag, name, version, more=""):
    version = version and f"<version>{version}</version>"
    return (
        f"<{tag}><groupId>org.acme</groupId><artifactId>{name}</artifactId>{version}{more}</{tag}>"
    )


def managing(*dependencies):
    listed = f"<dependencies>{''.join(dependencies)}</dependencies>"
    return f"<packaging>pom</packaging><dependencyManagement>{listed}</dependencyManagement>"


def importing(name, version):
    return managing(named("dependency", name, version, "<type>pom</type><scope>import</scope>"))


def test_poms_are_checked_fetched_once_and_made_up_for(crawler):
    site = Repository()
    site.absent = FORBIDDEN
    for name in ("kiln", "torn", "orphan", "bare", "vague"):
        site.add(f"org/acme/all/{jar(name).removeprefix('org/acme/')}")
    del site.files["org/acme/all/bare/1.0/bare-1.0.pom"]
    own = {"group": "org.acme.all"}
    good = [site.add_pom("kiln", "1.0", named("parent", "base", "1"), **own)]
    good += [site.add_pom("base", "1", named("parent", "base", "1"))]
    good += [site.add_pom("orphan", "1.0", named("parent", "elsewhere", "1"), **own)]
    good += [vague := site.add_pom("vague", "1.0", importing("..", "${unknown}"), **own)]
    torn = site.add_pom("torn", "1.0", **own)
    site.files[torn] = site.files[torn][:50]
    seed = site.url("org/acme/all/")
    assert "5 jars, 5 new, 5 downloaded" in download(crawler, seed)

    folder = crawler.data / "repository"
    assert {str(file.relative_to(folder)) for file in folder.rglob("*.pom")} == set(good)
    lacking = "org/acme/elsewhere/1/elsewhere-1.pom"
    assert crawler.reasons() == {
        site.url(torn): "does not match its published sha1 checksum",
        site.url(lacking): "a POM that Maven needs and this repository lacks",
        site.url(vague): "it names a POM that cannot be told: ..:${unknown}",
    }
    site.add_pom("torn", "1.0", **own)
    site.add_pom("elsewhere", "1")
    site.hits.clear()
    download(crawler, seed)
    asked = {path for path in site.paths() if path.endswith((".pom", ".jar"))}
    assert asked == {f"/maven2/{path}" for path in (torn, lacking)}
    assert list(crawler.reasons()) == [site.url(vague)]


POM = """<project><modelVersion>4.0.0</modelVersion>
  <groupId>org.acme</groupId><artifactId>user</artifactId><version>1</version>
  <pluginRepositories><pluginRepository><id>central</id><url>{url}</url>
    <releases><checksumPolicy>fail</checksumPolicy></releases>
    <snapshots><checksumPolicy>fail</checksumPolicy></snapshots>
  </pluginRepository></pluginRepositories>
  <repositories><repository><id>central</id><url>{url}</url></repository></repositories>
  <build><extensions>
    <extension><groupId>org.acme</groupId><artifactId>kiln</artifactId>
      <version>1.0</version></extension>
    <extension><groupId>org.acme</groupId><artifactId>glaze</artifactId>
      <version>2-SNAPSHOT</version></extension>
  </extensions></build>
</project>"""


def test_maven_resolves_a_release_a_snapshot_and_their_dependencies(crawler, needs):
    """As build extensions, which Maven resolves itself, with no plugin to fetch first."""
    needs(None if shutil.which("mvn") else "Maven is not installed")
    site = Repository()
    builds = [f"org/acme/glaze/2-SNAPSHOT/glaze-2-20240305.09300{n}-{n}.jar" for n in (1, 2)]
    # Maven before 3.9 adds this library to every extension.
    implied = "org/codehaus/plexus/plexus-utils/1.1/plexus-utils-1.1.jar"
    for path in (jar("kiln"), *builds, implied, jar("clay", "3"), jar("sand")):
        site.add(path)
    site.add_pom("plexus-utils", "1.1", group="org.codehaus.plexus")
    site.add_pom("clay", "3")
    site.add_pom("sand", "1.0")
    # Only a list of versions, which a parent imports by the child's property, names clay's.
    needs_clay = f"<dependencies>{named('dependency', 'clay', '')}</dependencies>"
    chosen = "<name>Bj&oslash;rn</name><properties><list>7-SNAPSHOT</list></properties>"
    site.add_pom("kiln", "1.0", named("parent", "base", "[1,2)") + chosen + needs_clay)
    site.add_pom(
        "base", "1.5", importing("list", "${list}") + "<properties><list>6</list></properties>"
    )
    site.describe("org.acme", "base", "1", "1.5", "2")
    site.add_pom(
        "list", "7-SNAPSHOT", managing(named("dependency", "clay", "3")), "7-20240305.093000-1"
    )
    build = (
        "<snapshot><timestamp>20240305.093000</timestamp><buildNumber>1</buildNumber></snapshot>"
    )
    site.files["org/acme/list/7-SNAPSHOT/maven-metadata.xml"] = metadata_xml(
        "org.acme", "list", more=f"<version>7-SNAPSHOT</version><versioning>{build}</versioning>"
    )
    needs_sand = f"<dependencies>{named('dependency', 'sand', '1.0')}</dependencies>"
    site.add_pom("glaze", "2-SNAPSHOT", needs_sand, "2-20240305.093002-2")
    download(crawler, site)
    folder = crawler.folder
    (folder / "pom.xml").write_text(POM.format(url=(crawler.data / "repository").as_uri()))
    (folder / "settings.xml").write_text("<settings/>")
    command = ["mvn", "--batch-mode", "--offline", "-Daether.offline.protocols=file", "validate"]
    command += ["-s", "settings.xml", "-gs", "settings.xml", f"-Dmaven.repo.local={folder / 'm2'}"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE)

    assert done.returncode == 0 and "WARNING" not in done.stdout, done.stdout
    for path in (jar("kiln"), builds[1], jar("clay", "3"), jar("sand")):
        assert (folder / "m2" / path).read_bytes() == site.files[path]
