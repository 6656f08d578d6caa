"""Notices and their files: saved, searched, tried again, rechecked and served."""

import io
import threading
import zipfile
from datetime import timedelta
from email.utils import format_datetime

import docx
import pypdfium2
import pytest

from demo.documents import pdf
from newscrawler.frontier.rendering import Rendering
from newscrawler.search import queries
from newscrawler.storage.filters import Filters
from tests.support import clock
from tests.support.archive import connected
from tests.support.monitor import monitoring
from tests.support.server import Reply, png, redirect
from tests.support.sites import Desk, story_page

CAPTCHA = Reply("<html><body>请输入验证码下载附件<img src=code.jsp></body></html>".encode())
SHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return content.getvalue()


def word(text):
    document = docx.Document()
    document.add_table(1, 1).cell(0, 0).text = text
    document.save(content := io.BytesIO())
    return content.getvalue()


def excel(text, number):
    cells = f'<c r="A1" t="inlineStr"><is><t>{text}</t></is></c><c r="B1"><v>{number}</v></c>'
    sheet = f'<Relationship Id="a" Type="{RELATIONS}/worksheet" Target="worksheets/a.xml"/>'
    book = f'<Relationship Id="a" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    return zipped(
        {
            "_rels/.rels": f"<Relationships>{book}</Relationships>",
            "xl/workbook.xml": f"""<workbook xmlns="{SHEET}" xmlns:r="{RELATIONS}">
                <sheets><sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>""",
            "xl/_rels/workbook.xml.rels": f"<Relationships>{sheet}</Relationships>",
            "xl/worksheets/a.xml": f"""<worksheet xmlns="{SHEET}">
                <sheetData><row r="1">{cells}</row></sheetData></worksheet>""",
        }
    )


def file(content, kind="application/octet-stream", **headers):
    return Reply(content, kind, headers={k.replace("_", "-"): v for k, v in headers.items()})


class Board(Desk):
    etags = False

    def row(self, path, title, reply):
        when = format_datetime(clock.now().replace(microsecond=0) - timedelta(hours=1))
        return self.add(path, reply, f"<title>{title}</title><pubDate>{when}</pubDate>")

    def notice(self, name, *paths, text=True):
        return self.row(f"/{name}", f"Notice about the {name}", self.page(name, *paths, text=text))

    def page(self, name, *paths, text=True):
        links = "".join(f'<li><a href="{path}">Download</a></li>' for path in paths)
        reply = story_page(f"Notice about the {name}", texts=None if text else [""])
        reply.body = reply.body.replace(
            b"</article>", f"</article><div><b>Attachments</b><ul>{links}</ul></div>".encode()
        )
        return reply


def saved(crawler):
    return {
        row["url"]: [it["path"] and (crawler.data / it["path"]).read_bytes() for it in files]
        for row in crawler.table()
        if (files := row["attachments"]) is not None
    }


def finds(crawler, query, *urls):
    said = crawler.says("search", query)
    return [url for url in urls if url in said]


@pytest.mark.slow
def test_files_are_saved_once_by_content_and_searched_also_in_a_rebuilt_database(crawler):
    site = Board()
    form, list_, packed = word("鹭岛灯塔"), excel("quokka", 20240007), zipped({"a.txt": "wombat"})
    site.routes["/form.docx"] = site.routes["/copy.docx"] = file(form)
    site.routes["/download.jsp?id=7"] = file(
        list_,
        Content_Disposition="attachment; filename=" + "名单.xlsx".encode("gbk").decode("latin-1"),
    )
    site.routes["/plans.zip"] = file(packed)
    site.routes["/bomb.docx"] = file(bomb := zipped({"word/document.xml": bytes(151 * 2**20)}))
    urls = [
        site.notice("harbour", "/form.docx", "/download.jsp?id=7"),
        site.notice("bridge", "/form.docx", "/copy.docx", "/plans.zip", "/bomb.docx"),
    ]
    assert "it unpacks to more than 150 MB" in crawler.seeds(site).crawl()
    assert saved(crawler) == {urls[0]: [form, list_], urls[1]: [form, form, packed, bomb]}
    assert site.paths().count("/form.docx") == 1
    assert len([it for it in (crawler.data / "attachments").rglob("*") if it.is_file()]) == 4
    (first,) = (row for row in crawler.lines() if row["url"] == urls[0])
    assert [it["name"] for it in first["attachments"]] == ["form.docx", "名单.xlsx"]
    assert finds(crawler, "wombat", *urls) == []

    for is_rebuilt in (False, True):
        if is_rebuilt:
            for part in crawler.data.glob("newscrawler.sqlite3*"):
                part.unlink()
            site.hits.clear()
            crawler.crawl("recheck=false")
            assert site.paths() == ["/robots.txt", "/feed.xml"]
        assert finds(crawler, "灯塔", *urls) == urls
        assert finds(crawler, "quokka 20240007", *urls) == urls[:1]


@pytest.fixture
def short_parts(monkeypatch):
    for name, value in {"PART": 200, "OVERLAP": 40, "_PAGES_AT_ONCE": 2}.items():
        monkeypatch.setattr(f"newscrawler.extraction.file_texts.{name}", value)
    monkeypatch.setattr("newscrawler.search.terms.LONGEST_INDEXED", 2000)


def yearbook(pages):
    """Its lines count up, so that each phrase is in one place."""
    document = pypdfium2.PdfDocument.new()
    for page in range(pages):
        lines = (f"item {n} grants {n + 1}" for n in range(page * 40, page * 40 + 40, 2))
        document.import_pages(pypdfium2.PdfDocument(pdf(*lines)))
    document.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.slow
def test_a_long_file_is_searched_to_its_end(any_crawler, receiver, short_parts):
    site = Board()
    site.routes["/yearbook.pdf"], site.routes["/form.docx"] = file(yearbook(7)), file(word("灯塔"))
    site.notice("bridge")
    any_crawler.seeds(site).crawl()
    for name, query in {"hit": 'harbour 灯塔 "item 0" 279', "miss": "harbour -279"}.items():
        any_crawler.says("alerts", "add", name, query, "--to", receiver.url)
    url = site.notice("harbour", "/yearbook.pdf", "/form.docx")
    any_crawler.crawl()
    assert [alert["alert"] for alert in receiver.taken] == ["hit"]
    assert "item 278 grants 279" in any_crawler.says("search", "279")
    assert url in any_crawler.says("export", "articles", "-q", "279", "--format", "jsonl")
    with connected(any_crawler) as connection:
        for number in range(0, 278, 6):
            phrase = f'"grants {number + 1} item {number + 2} grants"'
            assert queries.matching_ids(connection, Filters(phrase)).tolist() == [2], phrase


def test_a_file_past_a_limit_is_saved_and_recorded(crawler, monkeypatch):
    monkeypatch.setattr("newscrawler.extraction.file_texts.MOST_CHARACTERS", 50)
    monkeypatch.setattr("newscrawler.extraction.file_texts.MOST_PAGES", 1)
    site, wordy = Board(), pdf(f"narwhal {'and ' * 12}axolotl")
    site.routes |= {"/wordy.pdf": file(wordy), "/short.pdf": file(pdf("quokka"))}
    site.routes["/late.pdf"] = CAPTCHA
    url = site.notice("harbour", "/wordy.pdf", "/short.pdf", "/late.pdf")
    crawler.seeds(site).crawl()
    site.routes["/late.pdf"] = file(yearbook(2))
    crawler.crawl()
    assert all(saved(crawler)[url])
    assert {url.removeprefix(site.origin): why for url, why in crawler.reasons().items()} == {
        "/wordy.pdf": "saved, but not searched: it has more than 50 characters",
        "/late.pdf": "saved, but not searched: it has more than 1 pages",
    }
    assert finds(crawler, "quokka -narwhal", url) == [url]


def test_a_failed_file_costs_no_story_and_is_tried_again(any_crawler):
    site, paths = Board(), ["/good.pdf", "/download.jsp?id=1", "/gone.pdf", "/torn.pdf", "/big.pdf"]
    good, late = pdf("narwhal"), pdf("axolotl")
    replies = [file(good), CAPTCHA, Reply(status=404), Reply(stream=lambda: [good[:99]])]
    site.routes |= zip(paths, [*replies, file(good + bytes(2**20))], strict=True)
    url = site.notice("harbour", *paths, "/sixth.pdf")
    any_crawler.settings |= {"ATTACHMENTS_MAXSIZE": 2**20, "ATTACHMENTS_PER_ARTICLE": 5}
    any_crawler.seeds(site).crawl()
    assert saved(any_crawler) == {url: [good, *[None] * 5]}
    assert {url.removeprefix(site.origin): why for url, why in any_crawler.reasons().items()} == {
        "/download.jsp?id=1": "a web page or a message in place of the file",
        "/gone.pdf": "HTTP 404",
        "/torn.pdf": "the response was cut off",
        "/big.pdf": "larger than 1 MB (ATTACHMENTS_MAXSIZE)",
        "/sixth.pdf": "past the limit of 5 files an article",
    }

    site.routes |= dict.fromkeys(paths[1:4], file(late))
    site.hits.clear()
    any_crawler.crawl()
    assert saved(any_crawler) == {url: [good, late, late, late, None, None]}
    assert set(site.paths()) == {"/robots.txt", "/feed.xml", *paths[1:]}
    assert len(any_crawler.failures()) == 2
    assert finds(any_crawler, "narwhal axolotl", url) == [url]
    assert [row["revision"] for row in any_crawler.table()] == [1]
    assert not list((any_crawler.data / "attachments").glob(".*"))


def test_a_row_is_stored_although_the_file_that_it_links_to_fails(crawler):
    site = Board()
    busy = site.row("/busy.pdf", "An order on the harbour dues", Reply(status=503))
    guarded = site.row("/guarded.pdf", "An order on the ferry's fares", CAPTCHA)
    dead = site.row("/dead.pdf", "An order that was withdrawn", Reply(status=404))
    crawler.seeds(site).crawl(RETRY_TIMES=0)
    assert saved(crawler) == {busy: [None], guarded: [None]}
    assert set(crawler.failures()) == {busy, guarded, dead}
    site.routes["/busy.pdf"] = site.routes["/guarded.pdf"] = file(pdf("narwhal"))
    clock.jump(hours=2)
    crawler.crawl()
    assert saved(crawler) == {busy: [pdf("narwhal")], guarded: [pdf("narwhal")]}
    assert [row["revision"] for row in crawler.table()] == [1, 1]
    assert set(crawler.failures()) == {dead}


def test_an_attached_scan_and_text_file_are_saved_and_a_message_in_their_place_is_not(crawler):
    site, scan = Board(), png("scan").body
    names = "录取名单：张三、李四、王五。请以上同学按时到校报到。".encode("gbk")
    site.routes |= {"/1.jpg": file(scan), "/2.txt": file(names, "text/plain")}
    site.routes |= {"/3.jpg": CAPTCHA, "/4.txt": CAPTCHA}
    url = site.notice("harbour", "/1.jpg", "/2.txt", "/3.jpg", "/4.txt")
    crawler.seeds(site).crawl()
    assert saved(crawler) == {url: [scan, names, None, None]}
    listed = crawler.lines()[0]["attachments"][:2]
    assert [(it["name"], it["path"][-3:]) for it in listed] == [("1.jpg", "png"), ("2.txt", "txt")]
    assert finds(crawler, "录取名单", url) == [url]


def test_a_slow_file_is_filled_in_before_the_run_ends(crawler):
    site, content = Board(), pdf("narwhal")

    def once_the_article_is_written():
        while not crawler.lines():
            threading.Event().wait(0.02)
        return file(content)

    site.routes["/slow.pdf"] = once_the_article_is_written
    url = site.notice("harbour", "/slow.pdf")
    crawler.seeds(site).crawl(ATTACHMENTS_WAIT=0.05)
    assert crawler.lines()[0]["attachments"][0]["path"] is None
    assert saved(crawler) == {url: [content]}
    assert site.paths().count("/slow.pdf") == 1


@pytest.mark.slow
def test_notices_with_no_text_are_stored_at_once_and_stay_as_they_are(crawler):
    site, wanted = Board(), {}
    for name in ("quay", "ferry", "crane", "tide", "light"):
        wanted[site.notice(name)] = []
    for name in ("market", "school"):
        site.routes[f"/{name}.pdf"] = file(pdf(name))
        wanted[site.notice(name, f"/{name}.pdf", text=False)] = [pdf(name)]
        site.routes[f"/{name}.png"] = png(name, 900, 1200)
        title = f"Scanned order on the {name}"
        scan = story_page(title, texts=[f'<img src="/{name}.png" width="900">'])
        wanted[site.row(f"/scan-{name}", title, scan)] = []
    large = pdf("large") + bytes(3 * 2**20)
    site.routes["/store/9"] = file(pdf("moved"), "application/pdf")
    for path, reply, content in [
        ("/direct.pdf", file(pdf("direct"), "application/pdf"), pdf("direct")),
        ("/get.jsp?id=8", file(pdf("untyped"), "text/html"), pdf("untyped")),
        ("/get.jsp?id=9", redirect("/store/9"), pdf("moved")),
        ("/large.pdf", file(large), large),
    ]:
        wanted[site.row(path, f"Order number {len(wanted)} of the harbour", reply)] = [content]
    crawler.seeds(site).crawl()
    assert saved(crawler) == wanted
    assert site.paths().count("/direct.pdf") == 1
    rows = crawler.table()
    assert all(row["title"] and row["published_at"] for row in rows)

    for hours in (2, 24, 24, 120):
        clock.jump(hours=hours)
        crawler.crawl()
        site.routes["/direct.pdf"] = story_page("Our site is being rebuilt")
    assert site.paths().count("/market") > 2
    assert site.paths().count("/market.pdf") == 2
    assert max(map(site.paths().count, ("/get.jsp?id=8", "/large.pdf"))) <= 1 + 5
    assert crawler.table() == rows


def test_a_scan_or_a_scripts_viewer_needs_no_browser(crawler, monkeypatch):
    monkeypatch.delattr(Rendering, "_drawn")
    site, wanted = Board(), {}
    site.routes |= {"/a/1.pdf": file(pdf("narwhal")), "/scan.png": png("scan", 900, 1200)}
    for name, shown, files in [
        ("viewer", '<script>showPdf("/a/1.pdf")</script>', [pdf("narwhal")]),
        ("scan", '<img src="/scan.png" width="900"><script>count()</script>', []),
    ]:
        title = f"An order with a {name}"
        reply = story_page(title, extra=f'<div id="zoom">{shown}</div>', texts=[""])
        wanted[site.row(f"/{name}", title, reply)] = files
    crawler.seeds(site).crawl()
    assert saved(crawler) == wanted


def test_an_edit_that_adds_a_file_gets_it_and_a_new_token_is_no_edit(any_crawler):
    site = Board()
    site.routes["/first.pdf?key=a1f"] = site.routes["/first.pdf?key=b2e"] = file(pdf("narwhal"))
    site.routes["/second.pdf"] = file(pdf("axolotl"))
    edited, signed = (site.notice(name, "/first.pdf?key=a1f") for name in ("harbour", "bridge"))
    any_crawler.seeds(site).crawl()
    site.routes["/harbour"] = site.page("harbour", "/first.pdf?key=b2e", "/second.pdf")
    site.routes["/bridge"] = site.page("bridge", "/first.pdf?key=b2e")
    clock.jump(hours=3)
    any_crawler.crawl()
    both = [pdf("narwhal"), pdf("axolotl")]
    assert saved(any_crawler) == {edited: both, signed: both[:1]}
    assert {row["url"]: row["revision"] for row in any_crawler.table()} == {edited: 2, signed: 1}
    assert [len(row["attachments"]) for row in any_crawler.table("revisions")] == [1]
    assert finds(any_crawler, "axolotl", edited, signed) == [edited]
    assert "/first.pdf?key=b2e" not in site.paths()


@pytest.mark.slow
def test_a_file_that_is_replaced_at_its_address_is_an_edit(any_crawler):
    site, paths = Board(), ["/kept.pdf", "/replaced.pdf", "/stamped.pdf", "/gone.pdf"]
    site.etags = True
    site.routes |= {path: file(pdf("narwhal") + b"%10:00") for path in paths}
    urls = [
        site.notice(name, path)
        for name, path in zip(("quay", "ferry", "crane", "tide"), paths, strict=True)
    ]
    any_crawler.seeds(site).crawl()
    first = saved(any_crawler)
    later = {urls[1]: [pdf("axolotl") + b"%10:00"], urls[2]: [pdf("narwhal") + b"%13:00"]}
    site.routes |= {paths[1]: file(*later[urls[1]]), paths[2]: file(*later[urls[2]])}
    site.routes[paths[3]] = CAPTCHA
    for hours in (3, 24, 144):
        clock.jump(hours=hours)
        any_crawler.crawl()
    assert saved(any_crawler) == first | later
    site.hits.clear()
    any_crawler.crawl("recheck=all")
    assert [hit.status for hit in site.hits if hit.path in paths[:3]] == [304] * 3
    assert saved(any_crawler) == first | later
    assert [row["url"] for row in any_crawler.table() if row["revision"] > 1] == [urls[1]]
    (earlier,) = any_crawler.table("revisions")
    assert [(any_crawler.data / earlier["attachments"][0]["path"]).read_bytes()] == first[urls[1]]
    assert finds(any_crawler, "axolotl", *urls) == [urls[1]]
    assert urls[1] not in finds(any_crawler, "narwhal", *urls)


@pytest.mark.slow
def test_every_file_is_asked_for_once_at_the_end_of_the_week(crawler):
    site, paths = Board(), [f"/{name}.pdf" for name in ("quay", "ferry", "crane", "tide")]
    site.etags = True
    site.routes |= {path: file(pdf(path)) for path in paths}
    site.routes |= {"/a.pdf": redirect("/store/a"), "/b.pdf": redirect("/store/b")}
    site.routes |= {path: file(pdf(path)) for path in ("/store/a", "/store/b")}
    school = site.notice("school", "/a.pdf", "/b.pdf")
    site.notice("harbour", *paths[:3])
    site.notice("market", paths[3])
    crawler.seeds(site).crawl()
    site.hits.clear()
    site.routes |= {paths[3]: Reply(status=503), "/store/b": file(pdf("axolotl"))}
    for hours in (1, 23, 144, 720):
        clock.jump(hours=hours)
        crawler.crawl()
    asked = site.paths()
    assert [asked.count(path) for path in ("/harbour", "/market", "/school")] == [3] * 3
    files = *paths, "/a.pdf", "/b.pdf", "/store/a", "/store/b"
    assert [asked.count(path) for path in files] == [1] * 8
    assert {hit.status for hit in site.hits if hit.path in paths[:3]} == {304}
    assert finds(crawler, "axolotl", school) == [school]


@pytest.mark.slow
def test_the_monitor_serves_files_only_as_downloads(crawler):
    site = Board()
    named = "attachment; filename*=UTF-8''%3Cb%3E%E8%A1%A8.html"
    site.routes["/download?id=1"] = file(pdf("narwhal"), Content_Disposition=named)
    site.notice("harbour", "/download?id=1", "/gone.pdf")
    crawler.seeds(site).crawl()
    assert "attachments/" in crawler.says("export", "articles", "--format", "csv")
    with monitoring(crawler) as monitor:
        address = f"/articles/{crawler.lines()[0]['url_id']}"
        page = monitor.get(address)
        assert page.texts("a[download]") == ["<b>表.html"]
        assert f"{site.origin}/gone.pdf" in page.values("a")
        reply = monitor.get(page.values("a[download]")[0])
        assert reply.content == pdf("narwhal")
        assert reply.headers["Content-Type"] == "application/octet-stream"
        assert reply.headers["Content-Disposition"].startswith("attachment;")
        assert reply.headers["Content-Disposition"].endswith(".html.pdf")
        assert [monitor.get(f"{address}/files/{n}").status for n in (0, 2, 3)] == [404] * 3
