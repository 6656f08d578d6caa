import gzip
import re
import shutil
import signal
import subprocess
import zipfile
from datetime import timedelta
from itertools import permutations
from random import Random

import pytest

from newscrawler.storage import journal
from tests.support import clock, prose
from tests.support.newsroom import Newsroom
from tests.support.runner import PATIENCE, story_urls, wait_until
from tests.support.server import Reply
from tests.support.sites import Blog, Portal, story_page
from tests.support.warcs import CAPTURED, record, response, saved, zipped

HOUR = timedelta(hours=1)
DATED = '<time datetime="2021-03-01T10:00:00+01:00">1 March 2021</time>'


def url(number):
    return f"http://paper.example/news/{100_000 + number}.html"


def page(number=0, texts=None, extra=DATED):
    return story_page(prose.headline(Random(number), "en"), extra=extra, texts=texts).body


def bodies(crawler, table="articles"):
    return {row["url"]: row["body"] for row in crawler.table(table)}


def whole(*sites):
    return {s.origin + it.path: "\n".join(it.paragraphs) for s in sites for it in s.stories}


def test_what_wget_saved_is_stored_whole_and_not_fetched_again(any_crawler, needs):
    needs(not shutil.which("wget") and "wget is not installed")
    crawler, portal, blog = any_crawler, Portal(7), Blog(4)
    first = blog.stories[0].path
    packed = gzip.compress(blog.get(first).body)
    blog.routes[first] = Reply(packed, headers={"Content-Encoding": "gzip"})
    options = ["-q", "--no-proxy", "-r", "-l2", "-p", "--delete-after", "--warc-file=saved"]
    subprocess.run(["wget", *options, portal.seed, blog.seed], cwd=crawler.folder, timeout=PATIENCE)
    del blog.routes[first]
    portal.hits.clear(), blog.hits.clear()

    said = crawler.says("ingest", "saved.warc.gz")
    assert "11 stories stored" in said and "2 later pages" in said and "a list page" in said
    assert " 0 stories stored" in crawler.says("ingest", "saved.warc.gz")
    assert not portal.hits and not blog.hits
    assert bodies(crawler) == whole(portal, blog)

    crawler.seeds(portal, blog).crawl()
    assert not [path for site in (portal, blog) for path in site.paths() if path in site.by_path]
    crawler.assert_holds(story_urls(portal, blog))
    assert len(crawler.says("export", "articles", "--seed", blog.seed).splitlines()) == 4


@pytest.mark.slow
def test_our_own_export_gives_the_same_archive(crawler, new_runner, tmp_path_factory):
    crawler.seeds(Portal(6), Blog(2)).crawl("images=false")
    crawler.says("export", "articles", "-o", "pages.warc")
    assert " 0 stories stored" in crawler.says("ingest", "pages.warc")
    assert not crawler.table("revisions")
    other = new_runner(tmp_path_factory.mktemp("other"))
    other.says("ingest", crawler.folder / "pages.warc")

    def facts(runner):
        names = ("url", "title", "published_at", "body_html", "body_sha256", "partial")
        return sorted([row[name] for name in names] for row in runner.table())

    assert facts(other) == facts(crawler) and len(facts(other)) == 8


def test_other_archivers_records(crawler):
    rewritten = {"X-Crawler-Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}
    records = [
        record("", b"software: any", kind="warcinfo"),
        record(url(0), b"GET / HTTP/1.1\r\n\r\n", kind="request"),
        response(url(0), page(0), headers=rewritten),
        response(url(0), b"", CAPTURED + HOUR, kind="revisit"),
        record(url(1), page(1), kind="resource", Content_Type="text/html"),
        record("urn:text:" + url(1), page(2), kind="resource", Content_Type="text/html"),
        response(url(3), page(3)[:-300], WARC_Truncated="length"),
        response(url(4), page(4), status=404),
        response(url(5), b"%PDF-1.4", headers={"Content-Type": "application/pdf"}),
        response(url(0) + "?replytocom=77777", page(0)),
    ]
    with zipfile.ZipFile(crawler.folder / "crawl.wacz", "w") as package:
        package.writestr("datapackage.json", "{}")
        package.writestr("archive/data.warc.gz", zipped(records))
    said = crawler.says("ingest", "crawl.wacz")
    assert "1 left out: HTTP 404" in said and "1 left out: a revisit" in said
    partial = {row["url"]: row["partial"] for row in crawler.table()}
    assert partial == {url(0): None, url(1): None, url(3): "a page that is cut off"}

    crawler.says("ingest", saved(crawler, [response(url(3), page(3), CAPTURED - HOUR)]))
    assert [(row["partial"], row["revision"]) for row in crawler.table()] == [(None, 1)] * 3


def test_times_go_by_the_capture_and_rules_and_replay_apply(crawler):
    ago = '<div class="byline"><span class="date">3 hours ago</span></div><i class="k">Desk</i>'
    stamp = '<time datetime="2021-03-01 10:00">2021-03-01 10:00</time>'
    name = saved(crawler, [response(url(n), page(n, extra=x)) for n, x in enumerate([ago, stamp])])
    (crawler.folder / "r.toml").write_text('host = "paper.example"\n[article]\nsource = ".k"')
    crawler.says("rules", "add", "r.toml")
    crawler.says("ingest", name, "--timezone", "Asia/Shanghai")
    relative, local = before = crawler.table()
    assert (relative["published_utc"], relative["source"]) == ("2021-03-04T09:00:00+00:00", "Desk")
    assert (local["published_at"], local["seed_url"]) == ("2021-03-01T10:00:00+08:00", None)
    assert local["captured_at"] == "2021-03-04T12:00:00+00:00"

    crawler.seeds(Blog(1)).crawl("images=false")
    assert "2 unchanged" in crawler.says("replay", "paper.example")
    assert crawler.table()[:2] == before
    clock.jump(days=31)
    crawler.crawl("images=false")
    assert "2 too old" in crawler.says("replay", "paper.example")


def version(number, edit, hours):
    rng = Random(f"story {number}")
    texts = [prose.paragraph(rng, "en") for _ in range(5)]
    texts[2] += f" The vote was {edit}."
    teaser = f'<a href="{url(900 + hours)}">{prose.headline(Random(hours), "en")}</a>'
    body = page(number, [*texts[:2], teaser, *texts[2:], f"Views: {hours * 17}"])
    return response(url(number), body, CAPTURED + hours * HOUR)


@pytest.mark.slow
def test_edits_are_revisions_in_whichever_order_they_come(any_crawler):
    captures = [("put off", 1), ("put off", 2), ("lost", 3), ("won", 4)]
    orders = list(permutations(captures))
    for turn in range(len(captures)):
        records = [version(number, *order[turn]) for number, order in enumerate(orders)]
        any_crawler.says("ingest", saved(any_crawler, records, f"{turn}.warc.gz"))

    def histories():
        found = {}
        for row in sorted(any_crawler.table("revisions"), key=lambda row: row["revision"]):
            assert row["stored_at"] == row["captured_at"] < row["replaced_at"]
            found.setdefault(row["url"], []).append(row)
        return [
            [
                (it["revision"], it["body"].split("vote was ")[1][:3], it["captured_at"][11:13])
                for it in [*found[row["url"]], row]
            ]
            for row in any_crawler.table()
        ]

    wanted = [[(1, "put", "13"), (2, "los", "15"), (3, "won", "16")]] * len(orders)
    assert histories() == wanted
    any_crawler.says("ingest", *(f"{turn}.warc.gz" for turn in range(4)))
    assert histories() == wanted
    if databases := list(any_crawler.data.glob("*.sqlite3*")):
        for file in databases:
            file.unlink()
        any_crawler.says("ingest", saved(any_crawler, []))
        assert histories() == wanted


def test_an_edit_that_was_taken_back_does_not_become_the_text(crawler):
    crawler.says("ingest", saved(crawler, [version(0, "won", 1), version(0, "won", 3)]))
    crawler.says("ingest", saved(crawler, [version(0, "lost", 2)]))
    (row,) = crawler.table()
    assert row["revision"] == 3 and "vote was won" in row["body"]


def test_an_old_capture_goes_before_what_a_crawl_stored(crawler):
    site = Newsroom(1)
    (story,) = site.stories
    old = response(site.url(story), site.get(story.path).body, clock.now() - 48 * HOUR)
    before = whole(site)
    site.correct(story)
    crawler.seeds(site).crawl()
    crawler.says("ingest", saved(crawler, [old]))
    assert (bodies(crawler), bodies(crawler, "revisions")) == (whole(site), before)


def test_pages_are_joined_across_files_and_notices_are_left_out(crawler):
    site, now = Newsroom(12), clock.now()
    firsts = [response(site.url(it), site.get(it.path).body, now) for it in site.stories]
    split = [it.path.replace(".html", "_2.html") for it in site.stories if it.number % 6 == 0]
    seconds = [response(site.origin + path, site.get(path).body, now) for path in split]
    notices = [
        response(f"{site.origin}/a/{800_000 + n}.html", site.notice(3, "framed").body, now)
        for n in range(3)
    ]
    notices.append(response(site.url(site.stories[0]), site.notice(0).body, now + HOUR))
    crawler.says("ingest", saved(crawler, seconds[:1], "a.gz"), saved(crawler, firsts + notices))
    assert sorted(row["partial"] or "" for row in crawler.table()) == [""] * 11 + ["a missing page"]
    assert "1 stories completed" in crawler.says("ingest", saved(crawler, firsts + seconds))
    assert bodies(crawler) == whole(site) and not crawler.table("revisions")


def test_a_later_page_without_its_first_is_partial(crawler):
    def linking(number, address, href, label):
        body = page(number).replace(b"</body>", f'<a href="{href}">{label}</a></body>'.encode())
        return response(address, body)

    second, third = url(0).replace(".html", "_2.html"), f"{url(1)}?page=3"
    whole_one = "http://paper.example/news/7"
    pages = [(second, url(0), "上一页"), (third, url(1), "1"), (whole_one, "/news/", "Back")]
    crawler.says("ingest", saved(crawler, [linking(n, *it) for n, it in enumerate(pages)]))
    lacks = dict.fromkeys((second, third), "a missing first page")
    assert {row["url"]: row["partial"] for row in crawler.table()} == lacks | {whole_one: None}


def test_damage_is_named_and_the_rest_is_read(crawler):
    members = [gzip.compress(response(url(n), page(n))) for n in range(3)]
    members[1] = members[1][:100] + bytes(20) + members[1][120:]
    (crawler.folder / "a.warc.gz").write_bytes(b"".join(members))
    (crawler.folder / "notes.txt").write_text("Not a WARC file.")
    result = crawler.run("ingest", "notes.txt", "a.warc.gz")
    assert result.status == 1 and "Traceback" not in result.output
    assert f"a.warc.gz, offset {len(members[0])}: " in result.output
    assert "notes.txt, offset 0: no WARC record starts here." in result.output
    crawler.assert_holds([url(0), url(2)])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "Name the WARC files"),
        (["saved.warc.gz", "gone.warc"], "Cannot read gone.warc"),
        (["."], "is not a file"),
        (["saved.warc.gz", "--timezone", "Mars"], "timezone must be"),
        (["saved.warc.gz"], "Another run is already writing"),
    ],
)
def test_a_mistake_is_named_before_anything_is_stored(crawler, words, cause):
    saved(crawler, [response(url(0), page(0))])
    with journal.lock_for(crawler.data / "articles.jsonl"):
        result = crawler.run("ingest", *words)
    assert result.status == 1 and cause in result.output and not crawler.lines()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupted_run_is_finished_by_the_next(crawler, sent):
    name = saved(crawler, [response(url(n), page(n)) for n in range(410)])
    with crawler.background("ingest", name) as process:
        wait_until(crawler.lines)
        process.send_signal(sent)
        assert process.wait() != 0
    assert len(crawler.lines()) < 410
    crawler.says("ingest", name)
    crawler.assert_holds(list(map(url, range(410))))


def test_progress_is_shown_while_a_file_is_read(crawler, monkeypatch):
    monkeypatch.setattr("newscrawler.ingest.report._SECONDS_IN_A_LOG", 0)
    said = crawler.says("ingest", saved(crawler, [response(url(n), page(n)) for n in range(200)]))
    shares = [int(share) for share in re.findall(r"(\d+)% of [\d.]+ MB: \d+ pages", said)]
    assert shares == sorted(shares) and shares[0] < shares[-1] == 100
