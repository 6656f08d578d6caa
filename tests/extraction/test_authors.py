import json

import pytest

from newscrawler.core.markup import parse
from newscrawler.extraction.metadata import read_metadata
from newscrawler.extraction.metadata.names import split_names
from newscrawler.extraction.page import Page

URL = "https://example.org/story/1234"
TEXT = f"<p>{'The crossing was closed for most of the winter. ' * 5}</p>"
正文 = "新馆位于城东，设有阅览座位八百个。" * 6


def read(under="", *, head="", after="", text=TEXT * 4, title="Ferry returns to the harbour"):
    html = f"""<title>{title}</title><meta property="og:site_name" content="Example Courier">{head}
        <div><h1>{title}</h1><div>{under}</div><div>{text}</div></div>{after}"""
    return read_metadata(Page(parse(html, URL), URL))


def read_chinese(under="", *, opening="", closing="", **options):
    text = f"<p>{opening}{正文}</p>{f'<p>{正文}</p>' * 3}<p>{正文}{closing}</p>"
    return read(under, text=text, title="市图书馆新馆今日起向读者开放", **options)


def json_ld(author, *others):
    graph = json.dumps({"@graph": [{"@type": "NewsArticle", "author": author}, *others]})
    return f'<script type="application/ld+json">{graph}</script>'


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("By Ann Reed, Tom Okafor and Li Wei", ["Ann Reed", "Tom Okafor", "Li Wei"]),
        ("Ann Reed, Senior Political Correspondent", ["Ann Reed"]),
        ("Ann Reed, reporter, and Tom Okafor, editor", ["Ann Reed", "Tom Okafor"]),
        ("Ann Reed in Paris and Tom Okafor in Lagos", ["Ann Reed", "Tom Okafor"]),
        ("Ann Reed and Tom Okafor, The Harbour Appeal", ["Ann Reed", "Tom Okafor"]),
        ("Ann Reed, Saltmarsh Institute", ["Ann Reed"]),
        ("Ann Reed, The Associated Press", ["Ann Reed", "The Associated Press"]),
        ("Ann Reed Staff Writer", ["Ann Reed"]),
        ("ann@example.org (Ann Reed)", ["Ann Reed"]),
        ("Ann Reed (ann@example.org)", ["Ann Reed"]),
        ("Von Anna Roth und Jan Berg, Berlin", ["Anna Roth", "Jan Berg"]),
        ("Ann Reed and Reuters", ["Ann Reed", "Reuters"]),
        ("AFP/dpa", ["AFP", "dpa"]),
        ("Luis Prado y Vega", ["Luis Prado y Vega"]),
        ("Food and Drug Office", ["Food and Drug Office"]),
        ("Byron Vance", ["Byron Vance"]),
        ("Min Zhou", ["Min Zhou"]),
        ("Ann Read", ["Ann Read"]),
        ("Nguyễn Văn An", ["Nguyễn Văn An"]),
        ("本报记者 王明 李华", ["王明", "李华"]),
        ("示例大学经济学院副院长、教授王明", ["王明"]),
        ("王明、李华", ["王明", "李华"]),
        ("王　明", ["王明"]),
        ("约翰·里德", ["约翰·里德"]),
        ("서울=김민수 기자 kim@example.org", ["김민수"]),
        ("https://social.example/courier", []),
        ("admin", []),
        ("佚名", []),
        ("10423", []),
        ("Read more", []),
    ],
)
def test_names_in_a_byline(byline, names):
    assert split_names(" ".join(byline.split())) == names


@pytest.mark.parametrize(
    "head",
    [
        json_ld("Ann Reed"),
        json_ld([{"@type": "Person", "name": "By Ann Reed"}]),
        json_ld({"givenName": "Ann", "familyName": "Reed"}),
        json_ld({"@id": "#ann"}, {"@id": "#ann", "@type": "Person", "name": "Ann Reed"}),
        '<meta name="author" content="Example Courier"><meta name="byl" content="By Ann Reed">',
        '<meta name="dc.creator" content="Reed, Ann">',
    ],
)
def test_declared_authors(head):
    assert read(head=head).authors == ["Ann Reed"]


@pytest.mark.parametrize(
    "under",
    [
        "By Ann Reed | May 6, 2024",
        "By Ann Reed Monday, May 6, 2024",
        "Posted on May 6, 2024 by <a href='/u/7'>Ann Reed</a> in <a href='/c'>City News</a>",
        "<p>By</p><p>Ann Reed</p>",
        "<p>Author:</p><p>Ann Reed</p>",
        "Text: Ann Reed Photo: Tom Okafor",
        '<span itemprop="author" itemscope><span itemprop="name">Ann Reed</span> Reporter</span>',
        (
            '<div class="byline"><a rel="author">Ann Reed</a>'
            " <button>Get Alerts</button> <a>Follow</a></div>"
        ),
        (
            '<div class="author"><span>Ann Reed</span>'
            ' <a href="/x">Send Email</a> <span>Staff Writer</span></div>'
        ),
        '<p class="author">Ann Reed</p><p>Photo by Tom Okafor</p>',
        '<p class="author">Ann Reed</p><p>Edited <b>by</b> Tom Okafor</p>',
    ],
)
def test_bylines(under):
    assert read(under).authors == ["Ann Reed"]


@pytest.mark.parametrize(
    "place",
    [
        {
            "after": (
                "<aside><h3>Columnists</h3>"
                '<a class="author" href="/author/tom">Tom Okafor</a></aside>'
            )
        },
        {"after": '<div id="comments"><p class="comment-author">Tom Okafor</p></div>'},
        {
            "after": (
                '<ul><li><a href="/s/9">Council delays its harbour vote again</a>'
                '<p class="author">Tom Okafor</p></li></ul>'
            )
        },
        {
            "after": (
                '<div class="side"><h3>Our writers</h3>'
                '<p class="author">Tom Okafor</p><p class="author">Li Wei</p></div>'
            )
        },
        {"under": '<div class="author"><button>Follow Us</button><a>Share This</a></div>'},
        {"under": "<p>Photo by Tom Okafor</p>"},
        {"under": '<p class="author">Foto: Agency/Tom Okafor</p>'},
        {"under": "<p>By Monday the harbour was open</p>"},
        {"text": f"<p><b>Key Points</b></p>{TEXT}<p><b>Read More</b></p>"},
        {"head": '<meta name="author" content="Example Courier">'},
    ],
)
def test_what_is_no_author(place):
    assert read(**place).authors == []


def test_a_signature_in_the_story():
    assert read(text=f"{TEXT * 4}<p><strong>Ann Reed</strong></p>").authors == ["Ann Reed"]


@pytest.mark.parametrize(
    ("under", "names"), [("By Ann Reed", ["Ann Reed"]), ("", ["Example Courier Staff"])]
)
def test_the_sites_own_staff_gives_way_to_a_shown_writer(under, names):
    assert read(under, head=json_ld("Example Courier Staff")).authors == names


def test_the_publisher_is_the_author_only_when_no_person_is():
    head = json_ld({"@type": "Organization", "name": "Example Courier"})
    assert read(head=head).authors == ["Example Courier"]
    assert read("By Ann Reed", head=head).authors == ["Ann Reed"]


@pytest.mark.parametrize(
    "place",
    [
        {"under": "2024-05-06 10:20 来源：示例日报 作者：王明 责任编辑：李华"},
        {"under": "作者：王明来源：示例日报发布时间：2024-05-06 浏览次数：31"},
        {
            "under": (
                "<span>来源：<a>示例日报</a></span><span>记者：王明</span><span>编辑：李华</span>"
            )
        },
        {"under": "【来源：示例日报】【作者：王明】【字体：大 中 小】"},
        {"under": "来源：示例日报 2024-05-06 <p>本报记者 王明</p>"},
        {"under": "来源：示例日报 <p>文/王明 图/李华</p>"},
        {"under": "来源：示例日报", "opening": "本报讯（记者王明）"},
        {"under": "来源：示例日报", "opening": "示例社北京5月6日电 记者王明报道："},
        {"under": "來源：示例日报", "opening": "〔記者王明／台北報導〕"},
        {"under": "来源：示例日报", "closing": "（记者 王明 摄影 李华）"},
        {
            "closing": "（文：王明 审核：李华）",
            "after": "<p>图片来源：示例图库</p><p>来源：示例日报</p>",
        },
        {
            "head": (
                '<meta name="ContentSource" content="示例日报"><meta name="Author" content="王明">'
            )
        },
    ],
)
def test_reporter_source_and_editor_are_told_apart(place):
    found = read_chinese(**place)
    assert (found.authors, found.source) == (["王明"], "示例日报")


@pytest.mark.parametrize(
    "place",
    [
        {"under": "作者： 来源： 责任编辑：李华"},
        {"under": "作者：佚名 来源：未知 点击：31"},
        {"under": '<span class="author">责任编辑：<b>李华</b></span>'},
        {"head": '<meta name="author" content="李华">', "after": "<p>（责编：李华、赵强）</p>"},
        {"opening": "记者从市图书馆获悉，"},
        {"opening": "（记者注：此前闭馆三年）"},
        {"under": "<p>新馆外景。记者 李华 摄</p><p>图片来源：示例图库</p>"},
    ],
)
def test_editors_and_photographers_are_not_authors(place):
    found = read_chinese(**place)
    assert (found.authors, found.source) == ([], None)


def test_a_source_marked_up_as_an_author():
    head = '<meta name="author" content="示例日报网络版">'
    found = read_chinese('<span class="author">来源：<a>示例日报</a></span>', head=head)
    assert (found.authors, found.source) == ([], "示例日报")


@pytest.mark.parametrize(
    ("place", "names"),
    [
        ({"under": "本报记者 王明远 李 华"}, ["王明远", "李华"]),
        ({"opening": "本报讯（记者 王明 实习生 李华）"}, ["王明", "李华"]),
        ({"opening": "[예시일보=김민수 기자] "}, ["김민수"]),
        ({"opening": "(서울=예시통신) 김민수 기자 = "}, ["김민수"]),
        ({"opening": "[사진=김민수 기자] "}, []),
        ({"opening": "（示例社記者王明遠台北12日電）"}, ["王明遠"]),
    ],
)
def test_reporters_as_papers_and_agencies_set_them(place, names):
    assert read_chinese(**place).authors == names


@pytest.mark.parametrize(
    ("under", "names"),
    [
        ("Ann Reed<br>6 May 2024 09:00", ["Ann Reed"]),
        ("<span>Ann Reed</span> | <span>6 May 2024</span>", ["Ann Reed"]),
        ("Harbour Ferries", []),
        ("New Harbour<br>6 May 2024", []),
        ('<a href="/ferries/">Harbour Ferries</a> 6 May 2024', []),
        ('<p class="section">Harbour Ferries</p>6 May 2024', []),
    ],
)
def test_a_bare_name_by_the_dateline(under, names):
    assert read(under).authors == names


def test_a_byline_set_as_the_caption_of_a_portrait():
    figure = """<figure><img src="/a.jpg"><figcaption><address>Ann Reed</address>
        <time>6 May 2024</time></figcaption></figure>"""
    facts = read(figure)
    assert (facts.authors, str(facts.published_at)) == (["Ann Reed"], "2024-05-06")


def test_microdata_with_no_item_leaves_out_the_teasers_authors():
    def byline(name):
        return f'<div><p><span itemprop="author">{name}</span></p></div>'

    assert read(byline("Ann Reed"), after=f"<div>{byline('Tom Okafor')}</div>").authors == [
        "Ann Reed"
    ]


def test_a_wire_storys_closing_credit():
    credit = "<p>(Reporting by Ann Reed and Tom Okafor; Editing by Li Wei)</p>"
    assert read(text=TEXT * 4 + credit).authors == ["Ann Reed", "Tom Okafor"]


@pytest.mark.parametrize(
    "under",
    [
        "<dl><dt>Words</dt><dd>Ann Reed</dd><dt>Pictures</dt><dd>Tom Okafor</dd></dl>6 May 2024",
        "<table><tr><th>Author</th><td>Ann Reed</td></tr></table>",
        "Text & Fotos: Ann Reed",
        "Eine Kolumne von Ann Reed",
        "06.05.2024 - Ann Reed",
        "By Ann Reed, PhD",
        '<a href="/people/ann">Ann Reed</a> <a href="/people/ann/box">Secure Dropbox</a>',
        '<p class="byline"><span>Ann Reed</span> <a role="button">Story Options</a></p>',
        '<p class="author">Ann Reed</p><p class="author">Photograph by <b>Tom Okafor</b></p>',
    ],
)
def test_labels_and_controls_around_a_name(under):
    assert read(under).authors == ["Ann Reed"]


@pytest.mark.parametrize("name", ["Ann Reed", "ann", "王明"])
@pytest.mark.parametrize(
    ("before", "inside"),
    [
        ("", '<p>Posted</p><p class="post-author__name">{0}</p>'),
        ("", '<footer>By <a href="/author/1/">{0}</a></footer>'),
        ('<div class="sidebar"><h2>6 May 2024</h2><a href="/author/1/">{0}</a></div>', ""),
        (
            '<aside><div class="authors"><img alt="{0}"><b>{0}</b><br>Keeper Of Bees</div>'
            '<nav><time datetime="2024-05-06 00:00:00+00:00">6 May 2024</time></nav></aside>',
            "",
        ),
    ],
)
def test_an_author_at_the_foot_or_on_a_card(name, before, inside):
    html = f"""<title>Ferry returns to the harbour</title>{before.format(name)}
        <aside><a href="/author/2/">Tom Okafor (7)</a></aside>
        <main><h1>Ferry returns to the harbour</h1><div>{TEXT * 4}</div>{inside.format(name)}
        <ul><li><h3><a href="/9">The vote is put off</a></h3><p class="author">Li Wei</p></li></ul>
        <ol class="comment-list"><li><a href="/author/3/">Eve Marsh</a></li></ol></main>"""
    facts = read_metadata(Page(parse(html, URL), URL))
    assert facts.authors == [name]
    assert not before or str(facts.published_at) == "2024-05-06"


@pytest.mark.parametrize(
    "under",
    [
        "<p><b>Story</b> Ann Reed</p><p><b>Photography</b> Tom Okafor</p>",
        "<dl><dt>Reporter</dt><dd>Ann Reed</dd></dl>",
        "Words by Ann Reed. Pictures by Tom Okafor.",
        "May 6, 2024 · 3 min · Ann Reed",
        "<p>Photography</p><p>Tom Okafor</p><p>Ann Reed · May 6, 2024</p>",
        '<p class="byline"><span>Ann Reed</span> <span>Verified Account</span></p>',
        '<p><a href="/author/ann">Ann Reed</a> <a href="/author/ann">Full Biography</a></p>',
    ],
)
def test_a_name_among_other_facts(under):
    assert read(under).authors == ["Ann Reed"]


@pytest.mark.parametrize(
    "place",
    [
        {"under": 'By <a href="/u/1">Ann Reed</a><a href="/u/2">Li Wei</a><a href="/x">On Air</a>'},
        {"under": "<dl><dt>Authors</dt><dd>Ann Reed</dd><dd>Li Wei</dd></dl>"},
        {"under": "<h4>Authors</h4><ul><li>Ann Reed</li><li>Li Wei</li></ul>"},
        {"after": "<aside><p>6 May 2024</p><p>By Ann Reed and Li Wei</p></aside>"},
    ],
)
def test_two_authors(place):
    assert read(**place).authors == ["Ann Reed", "Li Wei"]


def test_a_byline_at_the_foot():
    assert read(text=f"{TEXT * 6}<p>Posted by Ann Reed on 6 May 2024</p>").authors == ["Ann Reed"]
    assert read(text=f"{TEXT * 6}<p>Photo by Tom Okafor</p>").authors == []


@pytest.mark.parametrize(
    ("under", "names"),
    [
        ("<p>By Ann Reed and Tom O'Neill</p>", ["Ann Reed", "Tom O'Neill"]),
        ("<p>By Ann Reed, Courier Staff</p>", ["Ann Reed"]),
        ("<p>By Tom Okafor and Li Wei</p>", ["Ann Reed"]),
    ],
)
def test_the_byline_completes_data_that_name_only_the_first_author(under, names):
    assert read(under, head=json_ld({"name": "Ann Reed"})).authors == names


@pytest.mark.parametrize(
    "under",
    [
        '<span class="x1" data-testid="byline-name">Ann Reed</span>',
        '<div><a href="https://letters.example/@ann">Ann Reed</a></div><div>May 6, 2024</div>',
        '<a href="/author/ann"><span>Ann</span> <span>Reed</span></a>',
        '<a href="/author/ann">Ann Ree<span>d</span></a>',
        "<p>Text von Ann Reed Illustration von Jan Berg</p>",
        "<p>Eingestellt von Ann Reed</p>",
    ],
)
def test_bylines_of_other_makes(under):
    assert read(under).authors == ["Ann Reed"]


def test_authors_without_a_page_follow_those_with_one():
    under = '<p>By <a href="/a">Ann Reed</a>, Tom Okafor and Li Wei</p>'
    assert read(under).authors == ["Ann Reed", "Tom Okafor", "Li Wei"]


def test_a_credit_after_the_story_beats_the_company_in_a_meta_tag():
    head = '<meta name="author" content="Harbour Trust">'
    assert read(head=head, text=f"{TEXT * 4}<p>Author: Ann Reed</p>").authors == ["Ann Reed"]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("written by ida on 2024-05-06", ["ida"]),
        ("written by 林晓 on 2024-05-06", ["林晓"]),
        ("by ferry from 6 May 2024", []),
    ],
)
def test_an_accounts_name_between_by_and_the_date(line, names):
    assert read(f"<p>{line}</p>").authors == names


def test_the_owner_of_the_sites_copyright_is_no_author():
    assert read(after="<footer>© Copyright 2024 by Ann Reed.</footer>", text=TEXT).authors == []


def test_a_writer_whose_name_links_home_from_the_footer():
    card = '</p><div class="author-name">林晓</div><p>'
    links = '<a href="/">码头随笔</a><footer><a href="/">林晓</a></footer>'
    assert read_chinese(closing=card, after=links).authors == ["林晓"]


def test_the_menu_of_a_header_that_has_the_headline_names_no_author():
    panel = f'<div class="author-panel">Interests</div>{"<a href=/a>Archive</a>" * 9}'
    html = f"""<header><nav>{panel}</nav><h1>Ferry returns to the harbour</h1></header>
        <main>{TEXT * 4}</main>"""
    assert read_metadata(Page(parse(html, URL), URL)).authors == []


@pytest.mark.parametrize(
    "byline",
    [
        "Submitted by Ann Reed on 6 May 2024",
        "Rédigé par Ann Reed le 6 mai 2024",
        "Scritto da Ann Reed",
        "著者：Ann Reed",
        "By Ann Reed Posted at 5:12 PM, May 6, 2024",
        "By Ann Reed Fact checked by Tom Okafor",
        'By <a href="/author/a">Ann Reed</a> Edited by <a href="/author/t">Tom Okafor</a>',
        "By Ann Reed, The Harbour Gazette",
        '<ul><li><i class="fa fa-user"></i> Ann Reed</li><li>Ferry Routes</li></ul>',
        '<svg class="icon-user"></svg><a href="/u/4">Ann Reed</a>',
    ],
)
def test_the_writer_among_the_other_words_of_a_byline(byline):
    assert read(byline).authors == ["Ann Reed"]


def test_the_word_between_two_names_is_no_name():
    names = '<a href="/authors/a/">Ann Reed</a> and <a href="/authors/t/">Tom Okafor</a>'
    byline = f'<span>By</span> <span class="byline__names">{names}</span>'
    assert read(byline).authors == ["Ann Reed", "Tom Okafor"]


def test_a_second_author_on_a_line_of_her_own_completes_the_data():
    cards = "".join(
        f'<div><a rel="author" href="/by/{n}">{name}</a></div>'
        for n, name in enumerate(["Ann Reed", "Tom Okafor"])
    )
    assert read(cards, head=json_ld("Tom Okafor")).authors == ["Ann Reed", "Tom Okafor"]


def test_a_bylines_label_in_two_elements_is_no_name():
    label = '<span class="byline-label">Written</span> <span class="byline-label">by</span>'
    assert read(f"{label} <cite>Ann Reed</cite>").authors == ["Ann Reed"]


@pytest.mark.parametrize(
    ("under", "names"),
    [
        ("Ann Reed", ["Ann Reed"]),
        ('<a href="/s/7">Jörg van Dam</a> and <b>Lucy Holt</b>', ["Jörg van Dam", "Lucy Holt"]),
        ("Ann Reed, 3 min", ["Ann Reed"]),
        ("By dpa", ["dpa"]),
        ("Ann Reed / Getty Images", []),
        ("Pictured: <b>Ann Reed</b>", []),
        ("<div>Photo</div><div>Ann Reed</div>", []),
        ('<a href="/topics/ann-reed">Ann Reed</a>', []),
        ("Ann takes the helm", []),
    ],
)
def test_a_given_name_tells_a_byline_that_nothing_marks(under, names):
    assert read(under).authors == names


def test_a_name_that_the_story_is_about_is_no_byline():
    assert read("Ann Reed", title="Reed takes the helm").authors == []
    assert read("Ann Reed", text=TEXT.replace("The crossing", "Reed said it") * 4).authors == []


@pytest.mark.parametrize(("tag", "name"), [("Quay Media", "Ann Reed"), ("Lucy Holt", "Lucy Holt")])
def test_a_shown_name_beats_the_company_in_the_author_tag(tag, name):
    assert read("Ann Reed", head=f'<meta name="author" content="{tag}">').authors == [name]


def test_a_person_on_the_storys_card_beats_the_company_in_the_author_tag():
    text = f'{TEXT * 4}<div class="author">Ann Reed</div>'
    assert read(text=text, head='<meta name="author" content="Quay Media">').authors == ["Ann Reed"]


def test_a_licence_is_no_author():
    link = '<a href="https://creativecommons.org/licenses/by/4.0/">Creative Commons</a>'
    assert read(link).authors == []


def test_an_accounts_name_that_is_marked_and_follows_by():
    assert read('6 May 2024 by <span class="author">mudlark</span>, in Town').authors == ["mudlark"]
    assert read('6 May 2024 <span class="author">follow us</span>').authors == []


def test_words_of_another_script_are_no_part_of_a_bare_name():
    assert (
        read("<span>2024-05-06</span><span>本篇已被 Ann Reed</span><span>收藏</span>").authors == []
    )


def test_a_closing_credit_counts_though_the_logo_bears_the_same_name():
    logo = '<a href="/"><img alt="周小满"></a>'
    assert read_chinese(head=logo, after="<div><b>本文作者：</b>周小满</div>").authors == ["周小满"]


@pytest.mark.parametrize(
    "place",
    [
        {"under": "<span>By <em>mudlark</em></span>"},
        {"under": "<dl><dd>Written by: <span>mudlark</span></dd></dl>"},
        {"under": '<time>2024-05-06</time><span class="post-author">mudlark</span>'},
        {"under": '<span class="post-author">By mudlark, </span><span>6 May 2024</span>'},
        {"text": f"{TEXT * 4}<footer><p>Published by mudlark in <a href=/c>Town</a></p></footer>"},
    ],
)
def test_an_accounts_name_in_lower_case(place):
    assert read(**place).authors == ["mudlark"]


@pytest.mark.parametrize("under", ["By car", "By <b>car</b> or on foot", "Sorted by <a>date</a>"])
def test_a_word_after_by_is_not_always_an_account(under):
    assert read(under).authors == []


def test_a_biography_that_opens_with_a_byline():
    bio = """<p>Written by <b>Ann Reed</b> who lives on the north quay and has watched the
        ferries come and go for many years.
        <a href="https://social.example/ann">Follow her there for news of the harbour</a></p>"""
    assert read(text=f"{TEXT * 4}<footer><div>{bio}</div></footer>").authors == ["Ann Reed"]


@pytest.mark.parametrize(
    ("part", "names"),
    [("王小满", ["王小满"]), ("司马青", ["司马青"]), ("郑州", []), ("随笔", []), ("林业局", [])],
)
def test_a_chinese_name_in_the_dateline_is_told_by_its_surname(part, names):
    assert read_chinese(f"<span>2024-05-06</span> · 1 分钟 · {part}").authors == names
    assert read_chinese(f"{part},<time>5/6/2024</time>").authors == names


def test_a_japanese_name_has_a_space_inside():
    head = '<html lang="ja"><meta name="author" content="山田 太郎">'
    text = f"<p>{'フェリーは冬のあいだ運休していました。' * 9}</p>"
    assert read(head=head, text=text, title="フェリーが港にもどる").authors == ["山田 太郎"]


def test_a_chinese_page_may_declare_its_writer_in_latin_letters():
    assert read_chinese(head='<meta property="article:author" content="Kaito">').authors == [
        "Kaito"
    ]
    assert read_chinese(head='<meta name="author" content="SiteBuilder">').authors == []


def test_a_link_whose_tooltip_offers_all_posts_by_a_name_gives_the_author():
    link = (
        '<a href="/ar" aria-label="All posts from Oriel Vantongeren"><p>Oriel Vantongeren</p></a>'
    )
    assert read(link).authors == ["Oriel Vantongeren"]


@pytest.mark.parametrize(
    "control",
    [
        '<p>6 May 2024 · Also on <a href="https://social.example/profile/ann">Bluesky</a></p>',
        '<div class="story-author"><div class="like-us"><span>Polub Courier</span></div></div>',
    ],
)
def test_a_link_to_a_network_is_no_author(control):
    assert read(control).authors == []


def test_a_meta_tag_completes_data_that_name_only_the_first_author():
    head = json_ld({"name": "Ann Reed"}) + '<meta name="author" content="Ann Reed, Tom Okafor">'
    assert read(head=head).authors == ["Ann Reed", "Tom Okafor"]


def test_the_agency_photographer_in_a_caption_is_no_author():
    assert read("<p>The ferry in 2008. REUTERS/Peter Okafor</p>").authors == []


def test_the_maker_of_the_theme_is_no_author():
    credit = 'Theme <a href="https://code.example/q">Quay</a> by <a href="https://code.example/">'
    assert read(after=f"<p>{credit}Tom Okafor</a></p>", text=TEXT).authors == []


@pytest.mark.parametrize(
    ("under", "names"),
    [
        ("Words: Ned Carrow. Pictures: Sam Dray.", ["Ned Carrow"]),
        ("By Ned Carrow Jr.", ["Ned Carrow Jr."]),
        ("By Ned Carrow in Port Ellery and Tam Reddle in London", ["Ned Carrow", "Tam Reddle"]),
        ("As told to Ned Carrow", ["Ned Carrow"]),
        ("<time>6 May 2024</time> — Oriel Vantongeren", ["Oriel Vantongeren"]),
        ("<span>Teksti Aino Kuusela</span> <time>6.5.2024</time>", ["Aino Kuusela"]),
        ("Texte : Élise Varenne – Photos : Marc Doré", ["Élise Varenne"]),
        ("Door onze redacteur Femke Oosterhuis", ["Femke Oosterhuis"]),
    ],
)
def test_bylines_in_other_words(under, names):
    assert read(under).authors == names


@pytest.mark.parametrize(
    ("about", "names"), [("Jane Carrow", ["Jane Carrow"]), ("Saltmarsh Echo", [])]
)
def test_a_card_that_is_headed_about_its_writer(about, names):
    card = f'<section class="author-box"><h3>About {about}</h3><p>On the coast.</p></section>'
    assert read(text=TEXT * 4 + card).authors == names


@pytest.mark.parametrize(
    ("place", "names"),
    [
        ({"under": "【文/青禾网 林小舟】"}, ["林小舟"]),
        ({"under": '<a rel="author">文● 林小舟</a>'}, ["林小舟"]),
        ({"under": "作者/林小舟 编辑/赵雨"}, ["林小舟"]),
        ({"under": "【来源】青禾日报【作者】林小舟"}, ["林小舟"]),
        ({"closing": "（林小舟）"}, ["林小舟"]),
        ({"closing": "（完）"}, []),
        ({"closing": "（陈店镇）"}, []),
        ({"closing": "（见附件）"}, []),
    ],
)
def test_chinese_credits_with_little_to_mark_them(place, names):
    assert read_chinese(**place).authors == names
