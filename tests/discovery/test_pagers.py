# One sample of markup a line reads better than a wrapped one.
# ruff: noqa: E501

import pytest

from tests.discovery.samples import SITE, page, read, rows, stories


def follow(path, pager, side="", head=""):
    listing = read(page(f"<ul>{rows()}</ul><div>{pager}</div>", side, head), path)
    assert [link.url for link in listing.articles] == stories(8)
    return listing.next_page and listing.next_page.removeprefix(SITE)


def numbers(template, pages):
    return " ".join(f'<a href="{template.format(n)}">{n}</a>' for n in pages)


@pytest.mark.parametrize(
    "label",
    [
        *("Next", "Next page »", "next ›", "« Older Entries", "Load more", ">", "»", "&gt;&gt;"),
        *(
            "下一页",
            "[下页]",
            "下一頁 >",
            "后一页",
            "次へ",
            "次の20件",
            "다음",
            "След.",
            "Вперёд →",
        ),
        *("Weiter", "Nächste Seite", "Suivant", "Siguiente", "Próxima", "Successiva", "Volgende"),
        *("Następna", "Sonraki", "Επόμενη", "التالي", "Trang sau", "Selanjutnya", "ถัดไป"),
        '<img src="/i/a.gif" alt="下一页">',
        '<img src="/i/btn_next.gif">',
        '<i class="fa fa-angle-right"></i>',
        '<span aria-hidden="true">»</span><span class="sr-only">Next</span>',
        '<span class="visually-hidden">Next page</span><span aria-hidden="true">Next ›</span>',
    ],
)
def test_a_lone_link_that_says_next(label):
    assert follow("/city/", f'<a href="/city/?page=2">{label}</a>') == "/city/?page=2"


@pytest.mark.parametrize(
    ("path", "pager", "expected"),
    [
        ("/city/", f"<b>1</b> {numbers('?page={}', (2, 3))}", "/city/?page=2"),
        ("/city/", numbers("?page={}", (1, 2, 3)), "/city/?page=2"),
        ("/city/?page=2", numbers("?page={}", (1, 2, 3)), "/city/?page=3"),
        ("/city/?page=3", numbers("?page={}", (1, 2, 3)), None),
        ("/city/", '[1] <a href="index_2.html">[2]</a>', "/city/index_2.html"),
        ("/city/p3.html", f"{numbers('p{}.html', (1, 2))} 3 {numbers('p{}.html', (4, 9))}", "/city/p4.html"),
        ("/city/?x=c", '<a href="?x=a">1</a> <a href="?x=b">2</a> <b>3</b> <a href="?x=d">4</a>', "/city/?x=d"),
        ("/city/?page=1", '<a href="?page=0">1</a><a href="?page=1">2</a><a href="?page=2">3</a>', "/city/?page=2"),
        ("/city?start=10", '<a href="/city">1</a><a href="?start=10">2</a><a href="?start=20">3</a>', "/city?start=20"),
        ("/city/", '<b>1-20</b> <a href="?from=20">21-40</a> <a href="?from=40">41-60</a>', "/city/?from=20"),
        (
            "/city/page/2/",
            '<ul><li><a href="/city/">1</a><li class="active"><a href="#">2</a>'
            '<li><a href="/city/page/3/"><span class="sr-only">Page</span>3</a></ul>',
            "/city/page/3/",
        ),
        (
            "/city/list_3_2.html",
            '<select><option value="list_3_1.html">1<option value="list_3_2.html" selected>2'
            '<option value="list_3_3.html">3</select>',
            "/city/list_3_3.html",
        ),
        (
            "/city/?page=2",
            '<select name="size"><option value="?size=10">10<option value="?size=20" selected>20'
            f"</select> {numbers('?page={}', (1,))} <b>2</b> {numbers('?page={}', (3,))}",
            "/city/?page=3",
        ),
    ],
)  # fmt: skip
def test_numbers_only(path, pager, expected):
    assert follow(path, pager) == expected


@pytest.mark.parametrize(
    ("path", "pager", "expected"),
    [
        ("/city.htm", '<a href="city/17.htm">下页</a><a href="city/1.htm">尾页</a>', "/city/17.htm"),
        ("/city/16.htm", '<a href="17.htm">上页</a><a href="15.htm">下页</a>', "/city/15.htm"),
        ("/city/1.htm", '<a href="../city.htm">首页</a><a href="2.htm">上页</a>下页', None),
        ("/city/16.htm", '<a href="17.htm">2</a><span>3</span><a href="15.htm">4</a>', "/city/15.htm"),
        ("/city/?PAGEN_1=8", f"{numbers('?PAGEN_1={}', (9,))} <b>8</b> {numbers('?PAGEN_1={}', (7, 6))}", "/city/?PAGEN_1=7"),
        ("/city/?page=8", f"{numbers('?page={}', (9,))} <b>8</b> {numbers('?page={}', (7, 6))}", "/city/?page=7"),
        ("/city/?page=1", f"{numbers('?page={}', (3, 2))} <b>1</b>", None),
        ("/city/?page=8", '<a href="?page=9">Prev</a><a href="?page=7">Next</a><a href="?page=1">Last</a>', "/city/?page=7"),
    ],
)  # fmt: skip
def test_counting_down(path, pager, expected):
    assert follow(path, pager) == expected


def test_a_next_that_jumps_ten_pages():
    jump = '<a href="?page=11">Next</a>'
    assert follow("/city/", f"<b>1</b>{numbers('?page={}', range(2, 11))}{jump}") == "/city/?page=2"
    at_the_edge = f"{numbers('?page={}', range(1, 10))}<b>10</b>{jump}"
    assert follow("/city/?page=10", at_the_edge) == "/city/?page=11"


@pytest.mark.parametrize(
    ("pager", "expected"),
    [
        ('<a href="/city/page/4/">« Previous</a> <a href="/city/page/2/">Next »</a>', "/city/page/4/"),
        ('<a class="next" href="/city/page/2/">Newer</a>', None),
        ('<a href="/city/page/2/">Next »</a>', None),
        ('<a href="/city/page/3/?view=all">Next</a>', None),
        ('<a href="/city/page/2/">Prev</a> <a href="/city/">Next</a>', None),
        ('<a href="/city/page/2/">Prev</a> <a href="/city/page/3/">Next</a>', None),
        ('Page 3 of 3 <a href="/city/page/2/">Prev</a> <a href="/city/page/4/">Next</a>', None),
        ('<a href="/city/page/2/">Prev</a> <a class="disabled" href="/city/page/4/">Next</a>', None),
        ('<a href="/city/">First</a> <a class="invisible" href="/city/page/4/">Next</a>', None),
        (f'{numbers("/city/page/{}/", (1, 2))}<b>3</b><a href="/city/page/2/">Next</a>', None),
    ],
)  # fmt: skip
def test_a_next_that_points_backwards_or_nowhere(pager, expected):
    assert follow("/city/page/3/", pager) == expected


def test_rel_next_counts_only_where_the_pager_is_silent():
    head = '<link rel="next" href="/city/page/3/">'
    assert follow("/city/page/2/", "", head=head) == "/city/page/3/"
    assert follow("/city/page/2/", '<a href="/city/">1</a><b>2</b>', head=head) is None
    assert follow("/city/page/2/", '<a href="/city/">Newer posts</a>', head=head) is None
    assert follow("/city/", "", head='<link rel="next" href="/story/7001.html">') is None


TRS = """<script>var currentPage = {};//from 0
    var nextPage = currentPage+1
    var countPage = 3
    // createPageHTML(9, 0, "old", "htm");
    document.write("<a href=\\"index"+"_" + nextPage + "."+"shtml\\">下一页</a>");</script>"""


@pytest.mark.parametrize(
    ("path", "script", "expected"),
    [
        ("/city/", 'createPageHTML(3, 0, "index", "htm");', "/city/index_1.htm"),
        ("/city/index_1.htm", 'createPageHTML(3, 1, "index", "htm");', "/city/index_2.htm"),
        ("/city/index_2.htm", 'createPageHTML(3, 2, "index", "htm");', None),
        ("/city/", 'createPageHTML(1, 0, "index", "htm");', None),
        ("/city/", 'createPageHTML("3", "0", "index", "htm", "57");', "/city/index_1.htm"),
        ("/city/", "createPageHTML(3, 0);", None),
        ("/city/index.htm", "createPageHTML(3, 0);", "/city/index_1.htm"),
        ("/city/list.shtml", "createPageHTML('box',3,1,'list','shtml',50);", "/city/list_2.shtml"),
        ("/city/list_2.shtml", "createPageHTML('box',3,2,'list','shtml',50);", "/city/list_3.shtml"),
        ("/city/list_3.shtml", "createPageHTML('box',3,3,'list','shtml',50);", None),
        ("/city/", "Pager({size:9, current:0, prefix:'index', suffix:'html'});", "/city/index_1.html"),
        ("/city/", "var pageCount = 4, pageIndex = 0; createPageHTML(pageCount, pageIndex, 'index', 'html');", "/city/index_1.html"),
        ("/city/", "pager.render({count: 45, limit: 20, curr: 1, jump: function(o){location.href='?page='+o.curr}})", "/city/?page=2"),
        ("/city/?page=3", "pager.render({count: 45, limit: 20, curr: 3, jump: function(o){location.href='?page='+o.curr}})", None),
        ("/city/", """document.write('<a href="index_2.html">下一页</a>');""", "/city/index_2.html"),
    ],
)  # fmt: skip
def test_written_by_a_script(path, script, expected):
    assert follow(path, f"<script>{script}</script>") == expected


def test_written_from_variables():
    assert follow("/city/", TRS.format(0)) == "/city/index_1.shtml"
    assert follow("/city/index_1.shtml", TRS.format(1)) == "/city/index_2.shtml"
    assert follow("/city/index_2.shtml", TRS.format(2)) is None


CALLS = '<b>1</b> <a href="javascript:go(2)">2</a> <a href="#" onclick="go(3)">3</a>'
FIELDS = '<input type="hidden" name="cat" value="7"><input type="hidden" name="pageNo" value="1">'


@pytest.mark.parametrize(
    ("path", "pager", "expected"),
    [
        ("/city/", f'{CALLS}<form action="/list.jsp">{FIELDS}</form>', "/list.jsp?cat=7&pageNo=2"),
        ("/city/", f'{CALLS}<form method="POST" action="/list.jsp">{FIELDS}</form>', None),
        ("/city/", CALLS + "<script>function go(n){location.href='l.do?c=7&page='+n}</script>", "/city/l.do?c=7&page=2"),
        ("/city/", CALLS + "<script>function go(n){location='/city/'+n+'.html'}</script>", "/city/2.html"),
        ("/city/?c=7&page=1", CALLS, "/city/?c=7&page=2"),
        ("/city/", CALLS, None),
        ("/city/", """<a onclick="turn(this,'/city/a1f-2.html')">下一页</a>""", "/city/a1f-2.html"),
        ("/city/", """<input type="button" value="下一页" onclick="location='?page=2'">""", "/city/?page=2"),
        ("/city/", """<a href="javascript:__doPostBack('pager','2')">下一页</a>""", None),
        ("/city/", '<button data-url="/city/?page=2">Show more</button>', "/city/?page=2"),
    ],
)  # fmt: skip
def test_controls_that_run_a_script(path, pager, expected):
    assert follow(path, pager) == expected


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("/", "/search?updated-max=2024-03-01T10:00:00Z&max-results=7"),
        ("/2024/03/", "/2024/03/page/2/"),
        ("/?m=202403", "/?m=202403&paged=2"),
        ("/city/", "/city/list_12_2.html"),
        ("/p/403-1000-12-1.php?Lang=zh-tw", "/p/403-1000-12-2.php?Lang=zh-tw"),
        ("/News.aspx?n=3&sms=9", "/News.aspx?n=3&sms=9&page=2&PageSize=20"),
        ("/lp-17-1.html", "/lp-17-1-2-20.html"),
        ("/lp-17-1-2-20.html", "/lp-17-1-3-20.html"),
        ("/list.jsp?wbtreeid=4", "/list.jsp?a7t=9&a7p=2&a7c=15&wbtreeid=4"),
        ("/city/", "/index.php?m=content&c=index&a=lists&catid=6&page=2"),
        ("/city?page=0%2C1", "/city?page=0%2C2"),
        ("/blog?p=2", "/blog?p=3"),
        ("/city/", "/city/?after=Zm9v"),
        ("/archives/cat_12.html", "/archives/cat_12.html?p=2"),
        ("/city/2016", "/city/2016/2"),
        ("/list?p=5", "/list?p=5&page=2"),
        ("/list?page=12", "/list?page=12&start=20"),
    ],
)
def test_url_schemes_of_common_systems(path, target):
    assert follow(path, f'<a href="{target.replace("&", "&amp;")}">Next</a>') == target


@pytest.mark.parametrize(
    "box",
    [
        '<table id="wp-calendar"><tr><td><a href="/2024/03/01/">1</a><td><a href="/2024/03/02/">2</a>'
        '<td>3<tr><td class="next"><a href="/2024/04/">Apr »</a></table>',
        '<div><a href="/city/?month=2">«</a> March <a href="/city/?month=4">Next</a></div>',
        '<div class="calendar"><a href="/events/5/">Next</a></div>',
        '<div><a href="/city/2024">2024</a> <a href="/city/2023">2023</a></div>',
        '<div class="slides"><a href="#">1</a><a href="#">2</a><a class="next" href="#">›</a></div>',
        '<div><a href="/next/">Next</a></div>',
        '<div><a href="/photos/">More »</a> <a href="/video/">&gt;&gt;</a></div>',
    ],
)
def test_what_is_no_pager(box):
    assert follow("/city/", "", side=box) is None
    assert follow("/city/", '<a href="?page=2">Next</a>', side=box) == "/city/?page=2"


def test_the_pager_of_a_sidebar_is_not_followed():
    side = f'<aside><ul>{rows(9, first=50)}</ul><b>1</b><a href="?PAGEN_2=2">2</a></aside>'
    assert follow("/city/", '<b>1</b><a href="?PAGEN_1=2">2</a>', side) == "/city/?PAGEN_1=2"
    assert follow("/city/?PAGEN_1=2", '<a href="?PAGEN_1=1">1</a><b>2</b>', side) is None


def test_read_more_and_comment_counts_are_no_pager():
    row = """<div><h2><a href="{url}">{title}</a></h2><p>In short. <a href="{url}">Далее »</a></p>
        <a href="{url}#comments">{n}</a></div>"""
    listing = read(page(rows(5, row)))
    assert (len(listing.articles), listing.next_page) == (5, None)


@pytest.mark.parametrize("label", ["« Previous page", "Lanjutkan", "前へ", ""])
def test_any_label_will_do_on_a_link_to_the_following_page(label):
    assert follow("/city/", f'<a href="/city/page/2/">{label}</a>') == "/city/page/2/"


def test_a_count_of_stories_is_no_page_number():
    assert (
        follow("/city/", '<a>30</a> <b>1</b> <a href="index_2.html">2</a>') == "/city/index_2.html"
    )


def test_comment_counts_on_a_blog_with_numbered_posts():
    row = '<div><h2><a href="/?p={n}">{title}</a></h2><p><a href="/?p={n}#comments">2</a></p></div>'
    listing = read(page(rows(5, row)), "/?cat=3")
    assert (len(listing.articles), listing.next_page) == (5, None)


@pytest.mark.parametrize(
    ("path", "pager", "expected"),
    [
        ("/gn/index.jhtml", """<a href="#" onclick="location.href=encodeURI('index_2.jhtml')">下一页</a>""", "/gn/index_2.jhtml"),
        ("/gn/", '<a href="index_2.html">下 一 页</a>', "/gn/index_2.html"),
        ("/gn/", '<a href="index_1.html"><img src="/i/xyy.gif"></a>', "/gn/index_1.html"),
        ("/gn/index_2.html", '<a href="index_1.html"><img src="/i/syy.gif"></a>', None),
        ("/2024-09/28/node_3.htm", '<a href="node_2.htm">上一版</a> <a href="node_4.htm">下一版</a>', "/2024-09/28/node_4.htm"),
        ("/gn/", '<select><option value="index.html" selected>1/2</option><option value="index_2.html">2/2</option></select>', "/gn/index_2.html"),
        ("/gn.asp", """<select onchange="location='gn.asp?page='+this.value"><option value="1" selected>第1页</option><option value="2">第2页</option></select>""", "/gn.asp?page=2"),
        ("/gn/", """<script>pagination("#p", function (n) { location.href = "/c/7?pageIndex=" + n }, {currPage: (0+1), pageCount: 9})</script>""", "/c/7?pageIndex=2"),
        ("/gn/", "<script>pager({pageCount: 9, current: 1, go(n) { location.href = `/gn/list_${n}.html` }})</script>", "/gn/list_2.html"),
        ("/city/", '<div data-next-page="/city/2/"></div><a href="#">Load more</a>', "/city/2/"),
        ("/city/", '<div data-next-page="2"></div>', None),
        ("/city/", '<button hx-get="/city/?page=2">Load more</button>', "/city/?page=2"),
    ],
)  # fmt: skip
def test_controls_that_are_no_plain_link(path, pager, expected):
    assert follow(path, pager) == expected


def test_an_electronic_papers_index_of_sheets_is_not_its_list():
    sheets = "".join(
        f'<p><a href="node_A{n:02}.html">第A{n:02}版：综合新闻</a></p>' for n in range(1, 17)
    )
    turn = '<div><a href="node_A01.html">上一版</a><a href="node_A03.html">下一版</a></div>'
    titles = rows(5, '<li><h3><a href="{url}">{title}</a></h3></li>')
    listing = read(f"<div>{sheets}</div>{turn}<ul>{titles}</ul>", "/202409/28/node_A02.html")
    assert [link.url for link in listing.articles] == stories(5)
    assert listing.next_page == f"{SITE}/202409/28/node_A03.html"


@pytest.mark.parametrize("labels", ["⟪⟨⟩⟫", ("First", "Previous", "Next", "Last")])
def test_a_pager_with_no_name_and_no_numbers_is_no_menu(labels):
    targets = ("index.html", "index.html", "index3.html", "index9.html")
    links = (f'<li><a href="{to}">{it}</a>' for to, it in zip(targets, labels, strict=True))
    assert (
        follow("/city/index2.html", f"<nav><ul>{''.join(links)}</ul></nav>") == "/city/index3.html"
    )


@pytest.mark.parametrize("label", ["[{}]", "第{}页", "{}ページ"])
def test_page_numbers_with_signs_or_words_around_them_are_no_menu(label):
    links = "".join(f'<a href="?page={n}">{label.format(n)}</a>' for n in range(2, 8))
    assert follow("/city/", f"<nav><b>{label.format(1)}</b>{links}</nav>") == "/city/?page=2"


def test_a_pager_that_ends_with_other_controls_is_no_menu():
    pages = {"首页": 1, "上一页": 1, "下一页": 2, "尾页": 9}
    links = "".join(f'<a href="?page={n}">{label}</a>' for label, n in pages.items())
    pager = f'<nav>{links}<a href="javascript:go()">跳转</a></nav>'
    assert follow("/city/", pager) == "/city/?page=2"


def test_a_link_marked_as_next_may_have_a_label_of_any_length():
    link = '<a rel="next" href="{}">Turn the leaf for what we wrote before that</a>'
    assert follow("/city/2/", link.format("/city/3/")) == "/city/3/"
    assert follow("/city/3/", link.format("/city/2/")) is None


@pytest.mark.parametrize(
    ("path", "pager", "expected"),
    [
        ("/city/", '<a href="index1.html">« Previous</a>', "/city/index1.html"),
        ("/city/index1.html", '<a href="index2.html">« Previous</a> <a href="./">Next »</a>', "/city/index2.html"),
        ("/city/index2.html", '<a href="index3.html">« Previous</a> <a href="index1.html">Next »</a>', "/city/index3.html"),
        ("/city/index3.html", '<a href="index2.html">Next »</a>', None),
        ("/city/", '<a href="index_1.html">Previous</a> <a href="index_2.html">Next</a>', "/city/index_2.html"),
        ("/city/index812.html", '<a href="index813.html">Previous</a> <a href="index811.html">Next</a>', "/city/index811.html"),
    ],
)  # fmt: skip
def test_numbered_index_files_of_a_blog_that_calls_older_posts_previous(path, pager, expected):
    assert follow(path, pager) == expected


def test_the_linked_parts_of_a_date_are_no_pager():
    day = '<a href="/2024/">2024</a>-<a href="/2024/02/">02</a>-<a href="/2024/02/04/">04</a>'
    pager = '<nav><span aria-current="page">1</span> <a href="/page/2.html">2</a></nav>'
    assert (
        follow(
            "/",
            f"<time>{day}</time></div><p>Filed under news of the town and of its harbour.</p><div>{pager}",
        )
        == "/page/2.html"
    )


@pytest.mark.parametrize(
    ("caption", "is_missed"),
    [
        ('共40条 1/4页 <a href="javascript:;">下一页</a>', True),
        ("页次：<b>1</b>/<b>12</b>", True),
        ("<span>Page 1 of 7</span><button>More</button>", True),
        ('Page 1 of 7 <a href="?page=2">Next</a>', False),
        ("共8条 1/1页", False),
        ("Updated 1/4", False),
    ],
)
def test_a_page_says_that_it_has_a_pager_which_was_not_found(caption, is_missed):
    listing = read(page(f"<ul>{rows()}</ul><div>{caption}</div>"), "/news/")
    assert listing.has_missed_pager == is_missed


@pytest.mark.parametrize("address", ["/city/page:2", "/city/oldal/2/"])
def test_other_ways_to_write_a_pages_number(address):
    assert follow("/city/", f'<a href="{address}">Régebbi bejegyzések</a>') == address
