import pytest

from newscrawler.core.models import Article
from newscrawler.errors import NotAnArticle
from newscrawler.extraction import read_article, read_continuation
from newscrawler.extraction.joining import join_pages

SITE = "https://courier.example"
TEXT = (
    "<p>The harbour ferry carried its first passengers in two years on Monday, after a refit.</p>"
    "<p>Crowds lined the north quay from dawn, and the first three crossings sold out.</p>"
)


def onward(path, pager, read=read_article):
    html = f"""<title>Harbour ferry returns</title><h1>Harbour ferry returns</h1>
        <time>2024-05-06</time><div>{TEXT}</div><div>{pager}</div>"""
    found = read(html, SITE + path).next_page
    return found and found.removeprefix(SITE)


@pytest.mark.parametrize(
    ("path", "pager", "expected"),
    [
        (
            "/a/77.html",
            '<b>1</b> <a href="77_2.html">2</a> <a href="77_3.html">3</a>',
            "/a/77_2.html",
        ),
        ("/a/77.htm", '<a href="77_1.htm">下一页</a>', "/a/77_1.htm"),
        ("/a/77.html", '<a href="77_1.html">1</a><a href="77_2.html">2</a>', "/a/77_2.html"),
        ("/a/77_2.html", '<a href="77.html">1</a> <a href="77_3.html">[3]</a>', "/a/77_3.html"),
        ("/a/c1-77.html", '<a href="c1-77-2.html"><img alt="下一页"></a>', "/a/c1-77-2.html"),
        ("/ferry/", '<nav class="post-nav">Pages: 1 <a href="/ferry/2/">2</a></nav>', "/ferry/2/"),
        ("/ferry", '<a href="?page=2">Next »</a>', "/ferry?page=2"),
        ("/ferry?utm_source=x", '<link rel="next" href="/ferry/seite-2">', "/ferry/seite-2"),
        ("/show?id=7&page=2", '<a href="?page=3&id=7">Next</a>', "/show?page=3&id=7"),
        ("/?p=77", '<b>1</b> <a href="/?p=77&page=2">2</a>', "/?p=77&page=2"),
        ("/a/77.htm", '<a href="77_2.htm">3</a> <a href="77_1.htm">»</a>', "/a/77_1.htm"),
        ("/t1_77.htm", "<script>createPageHTML('box',3,1,'t1_77','htm');</script>", "/t1_77_2.htm"),
        ("/t1_77.htm", '<script>createPageHTML(3, 0, "t1_77", "htm");</script>', "/t1_77_1.htm"),
        ("/t1_77_1.htm", '<script>createPageHTML(3, 1, "t1_77", "htm");</script>', "/t1_77_2.htm"),
        (
            "/t1_77.html",
            '<script>var currentPage = 0; var countPage = 2; link("t1_77" + "_" + i)</script>',
            "/t1_77_1.html",
        ),
        (
            "/77.html",
            """<script>document.write("<a href='77_2.html'>2</a>")</script>""",
            "/77_2.html",
        ),
    ],
)
def test_the_next_page_is_found(path, pager, expected):
    assert onward(path, pager) == expected


@pytest.mark.parametrize(
    ("path", "pager"),
    [
        ("/a/77.html", '<a href="78.html">下一页</a>'),
        ("/a/77.html", '<a rel="next" href="78.html">Next</a>'),
        ("/a/news_77.html", '<a href="news_78.html">下一篇</a>'),
        ("/?p=77", '<link rel="next" href="/?p=78">'),
        ("/ferry/", '<a rel="next" href="/ferry-2/">Bridge tolls will rise</a>'),
        ("/ferry/", '<a href="/ferry/comment-page-2/#comments">2</a>'),
        ("/ferry", '<div id="comments"><p>Good.</p><p>Bad.</p><a href="?page=2">2</a></div>'),
        ("/ferry", '<a href="/gallery/?page=2">2</a>'),
        ("/ferry", '<a href="https://other.example/ferry?page=2">2</a>'),
        ("/a/77_3.html", '<a href="77_2.html">2</a> <a href="77_3.html">下一页</a>'),
        ("/a/77.html", '<a href="77_1.html">1</a> <a href="77_1.html">下一页</a>'),
        ("/a/77.html", '<a href="77_9.html">»</a>'),
        ("/a/7.html", "<script>currentPage=1; pageCount=4; location='?page='+n</script>"),
        ("/t1_77.htm", '<script>createPageHTML(1, 0, "t1_77", "htm");</script>'),
        ("/t1_77_2.htm", '<script>createPageHTML(3, 2, "t1_77", "htm");</script>'),
        ("/t1_77.htm", '<script>createPageHTML(9, 0, "index", "htm");</script>'),
    ],
)
def test_other_links_are_no_next_page(path, pager):
    assert onward(path, pager) is None


def test_a_bare_next_counts_once_the_story_is_known_to_have_pages():
    pager = '<a href="/ferry/3/">Next</a>'
    assert onward("/ferry/2/", pager) is None
    assert onward("/ferry/2/", pager, read_continuation) == "/ferry/3/"


def test_a_later_page_may_be_one_line_with_no_headline():
    article = read_continuation("<div><p>It sails at seven.</p></div>", f"{SITE}/77_2.html")
    assert article.body == "It sails at seven."


def test_a_later_page_may_be_one_picture_and_still_lead_on():
    html = """<title>Ferry</title><h1>Ferry</h1><div><p><img src="/b.jpg"></p></div>
        <div><a href="77.html">1</a> 2 <a href="77_3.html">3</a></div>"""
    article = read_continuation(html, f"{SITE}/77_2.html")
    assert article.body == ""
    assert f"{SITE}/b.jpg" in article.body_html
    assert article.next_page == f"{SITE}/77_3.html"


def test_a_wall_is_no_later_page():
    with pytest.raises(NotAnArticle, match="not found"):
        read_continuation("<title>404 Not Found</title><h1>Not Found</h1>", f"{SITE}/77_2.html")


def part(*lines, **facts):
    html = "\n".join(f"<p>{line}</p>" for line in lines)
    return Article(SITE, body="\n".join(lines), body_html=html, **facts)


def test_joining_keeps_the_first_pages_facts_and_fills_in_the_rest():
    first = part("One.", title="Ferry", next_page=f"{SITE}/2")
    last = part("Two.", title="Ferry (2)", authors=["Ann Lee"], image_urls=["b.jpg"])
    expected = part("One.", "Two.", title="Ferry", authors=["Ann Lee"], image_urls=["b.jpg"])
    assert join_pages([first, last]) == expected


def test_a_repeated_lead_and_a_repeated_notice_stand_once():
    pages = [part("Lead.", text, "Notice.") for text in ("One.", "Two.", "Three.")]
    assert join_pages(pages) == part("Lead.", "One.", "Two.", "Three.", "Notice.")


def test_a_repeated_page_is_dropped():
    assert join_pages([part("One."), part("Two."), part("Two.")]) == part("One.", "Two.")
    assert join_pages([part("One.", "Two.")] * 2) == part("One.", "Two.")


def test_a_line_may_recur_within_the_story():
    pages = [part("One.", "Yes.", "Two."), part("Three.", "Yes.", "Four.")]
    assert join_pages(pages).body.count("Yes.") == 2


@pytest.mark.parametrize(
    ("path", "link", "is_next"),
    [
        ("/a/701002.html?from=list", "/a/701002_2.html", True),
        ("/a/701002.html", "/a/701002_2.html?vid=8f3a", True),
        ("/a/701002.html?vid=77b1", "/a/701002.html?page=2&vid=8f3a", True),
        ("/a/701002.html", "/a/701002.html?page=2&tab=comments", False),
        ("/a/701002.php?id=7", "/a/701002.php?id=8&page=2", False),
        ("/show.html?id=7", "/show_2.html?id=8", False),
    ],
)
def test_a_query_that_differs_where_the_path_names_the_story(path, link, is_next):
    assert onward(path, f'<b>1</b> <a href="{link}">2</a>') == (link if is_next else None)


def test_an_empty_later_page_is_not_its_breadcrumb():
    html = """<title>城东客运站迁至新址</title>
        <div class="crumb">当前位置：<a href="/">首页</a> &gt; <a href="/xw/">政务要闻</a></div>
        <h1>城东客运站迁至新址</h1><div class="TRS_Editor"></div>"""
    with pytest.raises(NotAnArticle):
        read_continuation(html, f"{SITE}/a/701002_2.html")
