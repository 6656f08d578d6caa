import pytest

from newscrawler import extract_article
from newscrawler.core.markup import parse
from newscrawler.core.models import Link
from newscrawler.extraction.metadata import read_metadata
from newscrawler.extraction.page import Page

URL = "https://courier.example.org/story/1234"
TITLE = "Ferry returns to the harbour after repairs"
TEXT = f"<p>{'The crossing was closed for most of the winter. ' * 5}</p>"
标题 = "市图书馆新馆今日起向读者开放"
正文 = f"<p>{'新馆位于城东，设有阅览座位八百个。' * 6}</p>"


def read(head, body, listed=None):
    page = Page(parse(f"<head>{head}</head><body>{body}", URL), URL)
    return read_metadata(page, hint=listed and Link(URL, listed))


def og(title, site=""):
    return (
        f'<meta property="og:title" content="{title}">'
        f'<meta property="og:site_name" content="{site}">'
    )


@pytest.mark.parametrize(
    "pattern",
    [
        "{} | Example Courier",
        "{} - City - Example Courier",
        "Example Courier » {}",
        "Example Courier - {}",
        "{} — courier.example.org",
        "{} :: Harbour and Islands Evening Telegraph Online",
    ],
)
@pytest.mark.parametrize("heading", ["", f"<h1>{TITLE}</h1>", f"<b>{TITLE}</b>"])
def test_the_sites_name_is_not_left_attached(pattern, heading):
    assert read(f"<title>{pattern.format(TITLE)}</title>", heading + TEXT).title == TITLE


@pytest.mark.parametrize(
    "pattern",
    [
        "{}_新闻频道_示例网",
        "{}-示例大学信息科学与工程学院",
        "示例日报 - {}",
        "{}--地方--示例网",
        "{}|示例星空",
    ],
)
@pytest.mark.parametrize("heading", ["", f"<div>{标题}</div>"])
def test_a_chinese_sites_name_is_not_left_attached(pattern, heading):
    assert read(f"<title>{pattern.format(标题)}</title>", heading + 正文).title == 标题


@pytest.mark.parametrize("logo", ["<h1>{}</h1>", '<h1><a href="/">{}</a></h1>'])
@pytest.mark.parametrize(
    ("title", "site"),
    [
        (TITLE, "Example Courier"),
        ("Ferry returns", "The Harbour and Islands Evening Courier"),
        ("放假通知", "示例大学信息科学与工程学院"),
    ],
)
def test_the_sites_name_is_not_taken(logo, title, site):
    body = f"<header>{logo.format(site)}</header><div><h2>{title}</h2>2024-05-06{TEXT}</div>"
    found = read(f"<title>{title} | {site}</title>", body)
    assert (found.title, found.headline.tag) == (title, "h2")


@pytest.mark.parametrize("head", ["<title>Example Courier</title>", og("Example Courier"), ""])
def test_a_page_titled_only_with_the_sites_name(head):
    body = f'<h1><a href="/">Example Courier</a></h1><div><h2>{TITLE}</h2>{TEXT}</div>'
    assert read(head, body).title == TITLE


@pytest.mark.parametrize(
    "title",
    [
        "Ferry returns - but not for long",
        "Harbour plan - Council delays its vote again",
        "Rovers 2-1 United: late goal settles north-south derby",
        "中国-东盟博览会今日在南宁开幕",
        "2024-2025学年校历公布",
        "把论文写在大地上——记农学院王明教授",
    ],
)
@pytest.mark.parametrize("shown", [True, False])
def test_a_title_is_not_cut_at_its_own_hyphen(title, shown):
    body = f"<h1>{title}</h1>" * shown + TEXT
    head = f"<title>{title} - Example Courier</title>" + og(title)
    assert read(head, body).title == title
    assert read(f"<title>{title} - Example Courier</title>", body).title == title


@pytest.mark.parametrize("clipped", ["Ferry returns to the har...", "Ferry returns to the"])
def test_a_clipped_title_gives_way_to_the_whole(clipped):
    assert read("", f"<h2>{TITLE}</h2>{TEXT}", listed=clipped).title == TITLE
    assert read(f"<title>{TITLE}</title>", TEXT, listed=clipped).title == TITLE
    assert read(og(clipped), f"<h1>{TITLE}</h1>{TEXT}").title == TITLE


def test_the_lists_title_stands_in_for_a_missing_one():
    assert read("<title>示例大学</title>", 正文, listed=标题).title == 标题
    assert read("<title>Harbour Echo</title>", TEXT, listed=TITLE).title == TITLE


def test_the_lists_title_points_out_an_unmarked_headline():
    found = read(
        "<title>新闻网</title>", f"<h2>学校要闻</h2><div>{标题}</div>{正文}", 标题[:8] + "…"
    )
    assert (found.title, found.headline.tag) == (标题, "div")


@pytest.mark.parametrize(
    "head",
    [
        "通知公告-示例市教育局",
        "示例市人民政府门户网站",
        "文章详情",
        "欢迎访问示例职业技术学院信息工程系",
    ],
)
@pytest.mark.parametrize("dateline", ["发布时间：2024-05-06 来源：办公室", "2024-05-06 10:20"])
def test_an_unmarked_headline_is_found_by_its_dateline(head, dateline):
    body = f"""<h2>通知公告</h2><div class="title">当前位置：首页 > 通知公告</div>
        <table><tr><td>{标题}</td></tr><tr><td>{dateline}</td></tr><tr><td>{正文}</td></tr></table>"""
    assert read(f"<title>{head}</title>", body).title == 标题


def test_a_headline_that_shares_a_cell_with_the_story_is_no_element():
    body = f"<table><tr><td>{标题}<br>2024-05-06<br>{正文 * 9}</td></tr></table>"
    found = read(f"<title>{标题}_示例网</title>", body)
    assert (found.title, found.headline, str(found.published_at)) == (标题, None, "2024-05-06")


@pytest.mark.parametrize(
    "heading",
    [
        f'<span class="kicker">Transport</span>{TITLE}',
        f"<span>Transport</span><span>{TITLE}</span>",
        f"{TITLE}<small>6 May 2024</small>",
        f"{TITLE} <button>Save</button>",
        f"{TITLE} | Example Courier",
        "Ferry returns to the har&shy;bour<br>after&nbsp;<em>repairs</em>",
    ],
)
def test_what_shares_the_headlines_element_is_left_out(heading):
    assert read(og(TITLE, "Example Courier"), f"<h1>{heading}</h1>{TEXT}").title == TITLE


def test_the_headline_shown_beats_one_written_for_search_engines():
    head = og("Island ferry timetable 2024: all you need to know")
    assert read(head, f"<article><h1>{TITLE}</h1>{TEXT}</article>").title == TITLE


def test_a_kicker_belongs_to_the_title_if_the_publisher_shares_it_so():
    head = og("Island transport services: Ferry returns")
    body = f'<div class="title">Island transport services</div><h1>Ferry returns</h1>{TEXT}'
    found = read(head, body)
    assert (found.title, found.headline.tag) == ("Island transport services: Ferry returns", "h1")


def test_other_stories_headlines_are_not_taken():
    other = '<h1><a href="/story/99">Ferry stays in the harbour for repairs</a></h1>6 May 2024'
    found = read(f"<title>{TITLE}</title>", f"<div>{other}</div><h2>{TITLE}</h2>{TEXT}")
    assert found.headline.text == TITLE


def test_entities_and_markup_in_a_declared_title():
    assert (
        read(og("Fish &amp;amp; chips &lt;i&gt;return&lt;/i&gt;"), TEXT).title
        == "Fish & chips return"
    )


def test_no_title():
    assert read("", TEXT).title is None
    assert read(og("Example Courier", "Example Courier"), TEXT).title is None
    assert read("<title>示例大学新闻网</title>", 正文).title is None


def test_an_electronic_papers_name_is_not_taken():
    cells = f'<tr><td class="font01">{标题}<tr><td>本报记者 王明'
    assert read("<title>示例日报数字报</title>", f"<table>{cells}</table>{正文}").title == 标题


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ('Frost<a href="#frost">¶</a>', "Frost"),
        ('<a class="anchor" href="#frost">#</a> Frost', "Frost"),
        ('Frost <a class="heading-link" href="#frost">Link to heading</a>', "Frost"),
        ('<a class="anchor" href="#frost">Frost</a>', "Frost"),
        ('Notes on C#<a href="#c">#</a>', "Notes on C#"),
        ("<ruby>港<rp>(</rp><rt><b>みなと</b></rt><rp>)</rp></ruby>の図書館", "港の図書館"),
        ("<code>sort</code>'s flags", "sort's flags"),
    ],
)
def test_signs_and_readings_are_no_part_of_a_short_title(heading, expected):
    html = f"""<title>{expected} | Fenner Street Notes</title>
        <header><h1>Fenner Street Notes</h1></header><main><h1>{heading}</h1>
        <p>{"The crossing was closed for most of the winter. " * 5}</p></main>"""
    url = "https://example.org/story/1234"
    assert read_metadata(Page(parse(html, url), url)).title == expected


def test_a_logo_that_is_described_by_the_pages_title():
    logo = f'<a href="/"><img src="/logo.png" alt="{TITLE}"></a>'
    assert read(f"<title>{TITLE}</title>", f"{logo}<h1>{TITLE}</h1>{TEXT}").title == TITLE


def test_the_storys_own_teaser_is_not_its_headline():
    card = '<div class="card"><div class="title">{}</div><p>6 May 2024</p></div>'
    cards = card.format(TITLE) + card.format("Cranes come down at last")
    found = read(
        og(TITLE), f"<div><h2>{TITLE}</h2></div><div>{'<p>Ferry</p>' * 3}{TEXT}</div>{cards}"
    )
    assert found.headline.tag == "h2"


def test_a_box_that_shares_words_with_a_short_title_is_not_the_headline():
    body = f'<h1>HERON</h1><div class="title">Other ferry routes</div>{TEXT}'
    assert read(og("Heron ferry route"), body).title == "Heron ferry route"


def test_a_headline_that_shares_its_heading_still_marks_the_storys_top():
    found = read(og(TITLE), f"<h2><b>{'Jun 17 ' * 2}</b>{TITLE}</h2>{TEXT}")
    assert (found.title, found.headline.tag) == (TITLE, "h2")


@pytest.mark.parametrize("label", ["", "<div>Town</div>"])
def test_a_short_headline_on_a_site_with_only_relative_links(label):
    body = f"""<nav><a href="../index.html"><span class="title">Quayside Jottings</span></a></nav>
        <header><div class="titles"><h1>Low water</h1>{label}</div></header><main>{TEXT}</main>"""
    assert read("<title>Low water – Quayside Jottings</title>", body).title == "Low water"


def test_a_short_headline_under_a_longer_name_that_heads_the_menu():
    body = f"""<header><h1>Quayside Jottings</h1><nav><a href="/about/">About</a></nav></header>
        <div><h2>Fog</h2>{TEXT}</div>"""
    assert read("<title>Fog — Quayside Jottings</title>", body).title == "Fog"


def test_a_headline_beside_a_menu_is_not_the_name_that_a_sidebar_shows():
    body = f"""<header><nav><a href="/city/">City</a></nav><h1>{TITLE}</h1></header>
        <div><h2>Quayside</h2><p>Notes from the harbour.</p></div><div>{TEXT}</div>"""
    assert read(f"<title>{TITLE} — Quayside</title>", body).title == TITLE


def test_a_shortcut_named_after_the_story_does_not_name_the_site():
    head = f"""<title>{TITLE} | Quayside</title>{og(TITLE, "Quayside")}
        <meta name="application-name" content="{TITLE}">"""
    assert read(head, f"<h1>{TITLE}</h1><p>Posted</p><p>2024-05-06</p>{TEXT}").title == TITLE


@pytest.mark.parametrize(
    "heading",
    ['<span class="sr-only">Article: </span>{}', '{}<span class="comments-count">14</span>'],
)
def test_a_counter_or_a_label_for_screen_readers_is_no_part_of_it(heading):
    assert read("", f"<h1>{heading.format(TITLE)}</h1>{TEXT * 3}").title == TITLE


def test_the_top_of_a_story_is_the_heading_that_the_page_declares_somewhere():
    shown = "Why the ferry returns late to the harbour"
    head = f'{og(TITLE)}<meta name="twitter:title" content="{shown}">'
    body = f"""<div><h3>{shown}</h3><div>By Ann Reed, 6 May 2024</div>{TEXT * 3}
        <div><h1>A message from the owner of this newspaper</h1>
        <p>Dear reader</p><p>Hello</p>{TEXT}</div></div>"""
    facts = read(head, body)
    assert (facts.headline.text, facts.authors) == (shown, ["Ann Reed"])


def test_a_title_with_a_dash_of_its_own_beside_the_sites_name():
    html = f"""<title>Ice - a diary | Notes from the North Quay</title>
        <header><h1>Notes from the North Quay</h1><nav><a href="/a">About</a></nav></header>
        <div><h2>Ice - a diary</h2><p>{"The crossing was closed for a week. " * 9}</p></div>"""
    assert extract_article(html, "https://example.org/blog/ice/").title == "Ice - a diary"
