import pickle
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest

from newscrawler.errors import NotAnArticle
from newscrawler.extraction import extract_article, read_article, read_continuation
from newscrawler.extraction.joining import join_pages
from newscrawler.rules.parsing import parse_rule
from newscrawler.rules.values import convert_all
from tests.rules.samples import EXAMPLE, NOW, URL, paragraphs, rule, story


def read(html, toml, **options):
    return read_article(html, URL, now=NOW, rule=rule(f"[article]\n{toml}"), **options)


def test_the_example():
    html = story(
        inside='<p class="advert">Buy a boat from us today, while the stocks last.</p>',
        head='<meta property="article:published_time" content="2020-01-01T08:00:00+01:00">',
        after='<b class="comment-count">1.2k</b><p class="tags"><a>Roads</a> <a>Port</a></p>',
    )
    article = extract_article(html, URL, now=NOW, zone=UTC, rule=parse_rule(EXAMPLE, "x"))
    assert article.published_at == datetime(2024, 5, 3, 10, 20, tzinfo=UTC)
    assert article.body.split("\n") == paragraphs()
    assert article.authors == ["Ann Lee"]
    extra = {"comments": 1200, "likes": None, "tags": ["Roads", "Port"]}
    assert convert_all(article.extra) == extra
    assert article.missed == ["article.extra.likes"]


@pytest.mark.parametrize(
    ("toml", "markup", "field", "value"),
    [
        ('title = "#x"', '<h5 id="x">One<br>two<script>3</script></h5>', "title", "One two"),
        ('title = "#x::text"', '<h5 id="x"><b>Live</b> Storm</h5>', "title", "Storm"),
        ('title = "#x::attr(title)"', '<i id="x" title="Storm"></i>', "title", "Storm"),
        ('title = { css = "i", attribute = "title" }', '<i title="Storm"></i>', "title", "Storm"),
        ('title = "//i/@title"', '<i title="Storm"></i>', "title", "Storm"),
        ("title.xpath = \"substring-after(//i, ':')\"", "<i>Live: Storm</i>", "title", "Storm"),
        ('authors = "i"', "<i>By Bo Ek and Cy Orr</i>", "authors", ["Bo Ek", "Cy Orr"]),
        ('authors = "i"', "<i><a>Bo Ek</a><a>Cy Orr</a></i>", "authors", ["Bo Ek", "Cy Orr"]),
        ('authors = "i"', "<i>作者：admin</i>", "authors", ["admin"]),
        ('source = "i"', "<i>2024-05-03 来源：新华社 编辑：王五</i>", "source", "新华社"),
        ('tags = "i"', "<i>Tags: roads, port</i>", "tags", ["roads", "port"]),
        ('tags = "i"', "<i><a>roads</a><a>port</a></i>", "tags", ["roads", "port"]),
        (
            'published_at = "i::attr(data-at)"',
            '<i data-at="1714000000000"></i>',
            "published_at",
            datetime.fromtimestamp(1714000000, UTC),
        ),
        (
            'front_image = "i"',
            '<i><img src="data:," data-src="/logo.png"></i>',
            "front_image_url",
            "https://news.example.org/logo.png",
        ),
        ('next = "i"', '<i><a href="/b">On</a></i>', "next_page", "https://news.example.org/b"),
    ],
)
def test_each_field(toml, markup, field, value):
    article = read(story(after=markup), toml)
    assert (getattr(article, field), article.missed) == (value, [])


@pytest.mark.parametrize("selector", [".gone", "hr", "//hr/@id"])
def test_what_finds_nothing_usable_stays_automatic(selector):
    html, keys = story(after="<hr>"), "title published_at authors source tags front_image body"
    article = read(html, "".join(f'{key} = "{selector}"\n' for key in keys.split()))
    assert sorted(article.missed) == sorted(f"article.{key}" for key in keys.split())
    assert replace(article, missed=[]) == read_article(html, URL, now=NOW)


def test_a_time_to_come_is_a_miss_and_a_bare_one_takes_the_pages_offset():
    stamp = '<meta property="article:published_time" content="2024-05-03T10:20:31+02:00">'
    html = story(head=stamp, after="<i>1 May 2031</i>")
    assert read(html, 'published_at = "i"').missed == ["article.published_at"]
    assert read(html, 'published_at = "#when"').published_at.tzinfo == timezone(timedelta(hours=2))


def test_a_matching_body_makes_an_article_and_is_sanitised():
    html = """<title>Notice</title><div class="text" onclick="x()">Closed <b>today</b>.
        <script>x()</script><a href="javascript:x()">Why</a>
        <div class="ad">Buy</div>&lt;i&gt;</div>"""
    with pytest.raises(NotAnArticle) as refusal:
        read(html, 'body = ".gone"')
    assert pickle.loads(pickle.dumps(refusal.value)).missed == ["article.body"]
    article = read(html, 'body = "div"\nremove = [".ad", ".gone"]')
    assert (article.body, article.missed) == ("Closed today. Why\n<i>", [])
    assert article.body_html == "<p>Closed <strong>today</strong>. Why</p>\n<p>&lt;i&gt;</p>"


def test_remove_changes_only_the_body():
    pager = '<p class="more"><a href="bridge-70123_2.html">Next page</a></p>'
    html = story(inside=f'<p class="x">{paragraphs(2)[0]}</p>{pager}')
    assert paragraphs(2)[0] in read_article(html, URL).body
    article = read(html, 'remove = [".x", ".byline", ".more", "h1"]\nextra.by = ".byline a"')
    assert article.body.split("\n") == paragraphs()
    assert (article.authors, convert_all(article.extra)) == (["Ann Lee"], {"by": "Ann Lee"})
    assert article.next_page.endswith("_2.html")


def test_the_types_that_need_the_page():
    toml = """extra.pdf = { css = "i a", type = "url" }
        extra.until = { css = "i", type = "time" }
        extra.live = { css = "i", type = "bool" }
        extra.paid = { css = ".lock", type = "bool" }
        extra.links = { xpath = "count(//i/a) * 10", type = "int" }"""
    article = read(story(after='<i>Until 1 May 2031 <a href="/a.pdf">PDF</a></i>'), toml)
    assert convert_all(article.extra) == {
        "pdf": "https://news.example.org/a.pdf",
        "until": "2031-05-01",
        "live": True,
        "paid": False,
        "links": 10,
    }


def test_a_later_page_misses_only_its_body_and_may_have_the_extras():
    ruled = rule('[article]\ntitle = "h1"\nbody = ".story"\nextra.n = { css = "i", type = "int" }')
    later = read_continuation('<p class="story">The end.</p><i>0</i>', URL, rule=ruled)
    whole = join_pages([read_article(story(), URL, rule=ruled), later])
    assert whole.body.split("\n") == [*paragraphs(), "The end."]
    assert (convert_all(whole.extra), whole.missed) == ({"n": 0}, [])
