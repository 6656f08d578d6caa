"""Which links are a story's files, and what they are called."""

from base64 import b64encode
from random import Random

import pytest

from newscrawler.core.documents import name_in_header, name_in_url
from newscrawler.extraction import extract_article, read_article
from tests.extraction.stories import TEXT, URL, page, paragraphs

ORIGIN = "https://office.example"
TITLE = "关于开展二〇二四年度港区安全检查的通知"
TOLD = "<p>各有关单位：为做好港区安全检查工作，现将有关事项通知如下，请遵照执行。</p>" + "".join(
    f"<p>第{n}阶段的检查由港区管理处负责，各单位应当提前准备好台账，并指定专人配合。</p>"
    for n in "一二三四五六"
)
NEIGHBOURS = """<p>上一篇：<a href="/files/earlier.pdf">关于防汛值班的通知.pdf</a></p>
    <p>下一篇：<a href="/info/9.htm">关于冬季供暖安排的通知</a></p>"""


def notice(text=TOLD, below="", beside=""):
    return f"""<html><head><title>{TITLE}-港区管理处</title></head><body>
        <div class="top"><a href="/">首页</a> <a href="/guide.pdf">办事指南.pdf</a></div>
        <div class="wrap"><div class="left"><h1>{TITLE}</h1><div>发布时间：2024-05-06 09:30</div>
        <div class="content">{text}</div>{below}</div>{beside}</div>
        <div class="b"><a href="/licence.pdf">许可证.pdf</a>
        版权所有 港区管理处 备案号：ICP备1号</div>"""


def files(html, url=f"{ORIGIN}/info/1004/8.htm"):
    found = read_article(html, url).attachments
    return [(file.url.removeprefix(ORIGIN), file.name) for file in found]


def test_a_label_holds_for_each_of_its_numbered_links():
    numbered = '<p>附件：1.<a href="/f/1">申报表</a><br>2.<a href="/f/2">汇总表</a></p>'
    assert files(notice(TOLD + numbered)) == [("/f/1", "申报表"), ("/f/2", "汇总表")]
    assert files(notice(TOLD + numbered.replace("附件", "参见"))) == []


def test_an_id_or_a_view_may_follow_the_name_in_an_address():
    assert name_in_url(f"{ORIGIN}/d/a.pdf/3f2a1111-1111-2222-3333-444455556666?t=1") == "a.pdf"
    assert name_in_url(f"{ORIGIN}/d/a.pdf/at_download/file") == "a.pdf"
    assert name_in_url(f"{ORIGIN}/d/a.pdf/view") is None


@pytest.mark.parametrize("text", [TOLD, "<p>详见附件。</p>", ""])
@pytest.mark.parametrize(
    ("markup", "url", "name"),
    [
        (
            '<ul><li>附件【<a href="/d.jsp?id=7">表.docx</a>】已下载9次</li></ul>',
            "/d.jsp?id=7",
            "表.docx",
        ),
        ('<p>附件：<a href="/download.jsp?id=7">报名表</a></p>', "/download.jsp?id=7", "报名表"),
        ('<p>附件：<a href="/attach/get/12">点击下载</a></p>', "/attach/get/12", None),
        ('<div class="fj"><a href="/1.xls" title="名单.xls">名...</a></div>', "/1.xls", "名单.xls"),
        ('<p><a href="/1.RAR">图纸.rar (2.5 MB)</a></p>', "/1.RAR", "图纸.rar"),
        ("""<a href="javascript:;" onclick="open('/a/1.doc')">表.doc</a>""", "/a/1.doc", "表.doc"),
        (
            '<iframe src="/pdfjs/web/viewer.html?file=%2Fa%2F1.pdf#page=2"></iframe>',
            "/a/1.pdf",
            None,
        ),
        (
            '<iframe src="/viewer.html?file=/get.do%3Fid%3D1.pdf"></iframe>',
            "/get.do?id=1.pdf",
            None,
        ),
        (f'<iframe src="//v.example/view.aspx?src={ORIGIN}/1.docx"></iframe>', "/1.docx", None),
        ("""<button onclick="location.href='/a/1.xls'">下载附件</button>""", "/a/1.xls", None),
        ("""附件：<input type="button" onclick="open('/a/1.zip')">""", "/a/1.zip", None),
        ('<p><span data-url="/a/1.pdf">表.pdf</span></p>', "/a/1.pdf", "表.pdf"),
        ('<p><a href="/api/7" download="表.pdf">报名表</a></p>', "/api/7", "表.pdf"),
        ('<p>附件：<a href="/1.pdf/@@download/file">表</a></p>', "/1.pdf/@@download/file", "表"),
        ('<table><tr><td>表.doc<td><a href="/get?id=4">下载</a></table>', "/get?id=4", "表.doc"),
        ('<p>附件：<a href="/1.JPG">扫描件</a></p>', "/1.JPG", "扫描件"),
        ('<p>附件：<a href="/d.jsp?id=7">回执.png</a></p>', "/d.jsp?id=7", "回执.png"),
        ('<ul class="fujian"><li><a href="/1.txt">名单</a></ul>', "/1.txt", "名单"),
        ("""<p><a href="javascript:save('/file/get?i=7')">表.pdf</a>""", "/file/get?i=7", "表.pdf"),
        ('<p>附件：<a href="#" data-downloadurl="/download/?i=5">表</a>', "/download/?i=5", "表"),
        ('<p>附件<p><a href="/assets/9f8e">报名表</a> (PDF, 3 MB)</p>', "/assets/9f8e", "报名表"),
        ('<p>附件<p><a href="/DocumentCenter/View/12/A">表</a>', "/DocumentCenter/View/12/A", "表"),
        ('<iframe src="about:blank" data-src="/1.pdf"></iframe>', "/1.pdf", None),
        ('<embed src="/show?id=3" type="application/pdf">', "/show?id=3", None),
        ('<object data="/1.pdf"><embed src="/1.pdf"></object>', "/1.pdf", None),
        ('<div class="pdf_player" pdfsrc="/1.pdf"></div>', "/1.pdf", None),
        ('<script>var p=["/1.jpg"];showPdfIframe("/a/1.pdf","100%",p)</script>', "/a/1.pdf", None),
        (
            """<script>n="表.xlsx";
            document.write('附件：<a href="/P02.xlsx">表.xlsx</a>')</script>""",
            "/P02.xlsx",
            "表.xlsx",
        ),
    ],
)
def test_a_file_in_the_text_or_below_it(text, markup, url, name):
    assert files(notice(text + markup, NEIGHBOURS)) == [(url, name)]
    assert files(notice(text, markup + NEIGHBOURS)) == [(url, name)]


@pytest.mark.parametrize(
    ("below", "beside", "url", "name"),
    [
        (NEIGHBOURS + '<p><a href="/1.doc">表.doc</a></p>', "", "/1.doc", "表.doc"),
        ("", '<ul><li><a href="/1.doc">报名表</a></li></ul>', "/1.doc", "报名表"),
        ('<div class="article-footer"><a href="/1.doc">表</a></div>', "", "/1.doc", "表"),
        ('<p>附件：<a href="/res?id=3">报名表</a></p>', "", "/res?id=3", "报名表"),
        ('<p><a href="/res?id=3">附件1：表</a></p>', "", "/res?id=3", "附件1：表"),
        ('<b>附件</b><i>表.doc</i><a href="/down?id=3"><img></a>', "", "/down?id=3", "表.doc"),
    ],
)
def test_a_file_with_fewer_signs(below, beside, url, name):
    assert files(notice(below=below, beside=beside)) == [(url, name)]


def test_a_labelled_list_may_stand_far_from_the_text():
    rows = "".join(f'<li>{n}. <a href="/download?id={n}">第{n}号表</a></li>' for n in range(12))
    beside = f'<div class="related"><h3>相关附件</h3><ul>{rows}</ul></div>'
    wanted = [(f"/download?id={n}", f"第{n}号表") for n in range(12)]
    assert files(notice(below=NEIGHBOURS, beside=beside)) == wanted


@pytest.mark.parametrize(
    "beside",
    [
        "",
        '<div class="r"><h3>下载专区</h3><a href="/leave.doc">请假单.doc</a></div>',
        '<div class="sidebar"><h3>Downloads</h3><a href="/kit.zip">kit.zip</a></div>',
        '<div><a href="/kit.pdf">Media kit (PDF)</a></div>',
        '<p>附件：</p><div class="footer"><a href="/kit.pdf">Media kit</a></div>',
        '<div><a href="/download/">Get the app</a> <a href="/download.html?id=1">App</a></div>',
    ],
)
def test_the_sites_own_files_are_none_of_the_storys(beside):
    assert files(notice(beside=beside)) == []


def test_a_report_that_a_story_cites_is_attached_only_if_it_is_the_sites():
    said = '<p>The refit is described at length in <a href="{}">a report</a> of last year.</p>'
    own, other = "https://courier.example/refit.pdf", "https://yard.example/refit.pdf"
    assert files(page(paragraphs(TEXT) + said.format(own)), URL) == [(own, "a report")]
    assert files(page(paragraphs(TEXT) + said.format(other)), URL) == []


def test_a_picture_or_a_text_file_that_is_not_called_attached_is_none():
    shown = '<figure id="attachment_9"><a href="/big.jpg"><img src="/s.jpg">放大</a></figure>'
    cited = '<p>具体位置见<a href="/map.png">示意图</a>，规则见<a href="/a.txt">a.txt</a>。</p>'
    unfinished = """<p><a href="javascript:open('/file/get?id=' + id)">表.pdf</a></p>"""
    assert files(notice(TOLD + shown + cited + unfinished)) == []
    shared = '<p>附件<p><a href="https://share.example/pin?media=/a.jpg">分享</a></p>'
    assert files(notice(TOLD + shared)) == []


def test_a_footers_file_makes_no_story_of_an_empty_page():
    assert extract_article(notice(""), f"{ORIGIN}/info/1004/8.htm") is None


@pytest.mark.parametrize(
    "header",
    [
        b'attachment; filename="%s"' % "报名表.doc".encode("gbk"),
        b"attachment;filename=%s" % "报名表.doc".encode(),
        b"attachment; filename=%E6%8A%A5%E5%90%8D%E8%A1%A8.doc; size=3",
        b"attachment; filename=a.doc; filename*=UTF-8''%E6%8A%A5%E5%90%8D%E8%A1%A8.doc",
        b"inline; FILENAME*=gbk'zh'%B1%A8%C3%FB%B1%ED.doc",
        b'attachment; filename="=?UTF-8?B?%s?="' % b64encode("报名表.doc".encode()),
        'attachment; filename="..\\../报名表.doc"'.encode(),
    ],
)
def test_the_servers_name_for_a_file(header):
    assert name_in_header(header) == "报名表.doc"


def test_any_header_gives_one_line_with_no_folder_or_nothing():
    random = Random(1)
    pieces = [
        b"filename",
        b"*",
        b"=",
        b'"',
        b"'",
        b";",
        b"%",
        b"%0A",
        b"%2F",
        b"\xb1",
        b"\0",
        b"hex",
    ]
    pieces += [b"=?x?B?", b"?=", b"a.pdf", b"utf-16", b"filename*=", b"filename="]
    for _ in range(2000):
        header = b"".join(random.choices(pieces, k=9))
        for name in (name_in_header(header), name_in_url(f"{ORIGIN}/{header.decode('latin-1')}")):
            assert name is None or (name and not set(name) & set("/\\\n\0"))
