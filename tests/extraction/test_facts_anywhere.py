"""However a theme marks a post's author and tags, it may set them over, under or after the text."""

import pytest

from newscrawler.core.models import Link
from newscrawler.core.recurring import recurring_lines, without_recurring
from newscrawler.core.traits import traits_of
from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, TITLE, URL, paragraphs

DATE = "<span>6 May 2024</span>"
PLACES = ["over", "under", "foot", "outside"]
WIDGETS = """<div><div><h3>Months</h3><a href="/2024/05/">May</a></div>
    <div><h3>Tags</h3><a href="/tags/a/">Tides</a> <a href="/tags/b/">Town</a></div></div>"""


def post(text=TEXT * 3, *, over="", under=DATE, foot="", outside="", beside=""):
    html = f"""<title>{TITLE}</title><div><div><div><div>{over}</div><h1>{TITLE}</h1>
        <div>{under}</div><div>{paragraphs(text)}</div><div>{foot}</div></div>
        <div>{outside}</div></div>{beside}</div><footer>Made with a generator</footer>"""
    return read_article(html, URL)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "mark",
    [
        "<span>Posted by {}</span>",
        "<span>Author: {}</span>",
        "<div><div>作者</div><div>{}</div></div>",
        '<span title="Author"><a href="javascript:;">{}</a></span>',
        '<span><svg><use href="#icon-user"></use></svg> {}</span>',
        '<span><img src="/me.png" alt="{0}"><span>{0}</span></span>',
        '<a href="/?author=2">{}</a>',
    ],
)
def test_an_author(mark, place):
    name = "林晓舟" if "作者" in mark else "Ann Reed"
    assert post(**{place: mark.format(name)}).authors == [name]


@pytest.mark.parametrize(
    ("part", "names"),
    [
        ({"under": f'{DATE} <span><i class="fa fa-user"></i> marit</span>'}, ["marit"]),
        ({"under": f"{DATE} <span>Author</span> <span>Ann Reed</span>"}, ["Ann Reed"]),
        ({"foot": "Posted by marit"}, ["marit"]),
        ({"outside": '<i class="fa fa-user"></i> Visitors'}, []),
        ({"over": '<i class="fa fa-user"></i> <a href="/account/">Members</a>'}, []),
        ({"over": '<ul><li><a href="/t">Text</a></li><li><a href="/p">Our Show</a></ul>'}, []),
        ({"foot": '<img src="/logo.png" alt="Harbour Trust"> Harbour Trust'}, []),
    ],
)
def test_what_a_sign_makes_an_author(part, names):
    assert post(**part).authors == names


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "row",
    [
        '<a href="/tags/f/">Ferries</a> <a href="/tags/p/">public works</a>',
        '<span class="tag">Ferries</span><span class="tag">public works</span>',
        "<span>#Ferries</span> <span>#public works</span>",
        '<div class="tags">Ferries, public works</div>',
        "<dl><dt>Tags</dt><dd>Ferries</dd><dd>public works</dd></dl>",
        '<p>Tagged with <a href="/k/1">Ferries</a>, <a href="/k/2">public works</a></p>',
        '<i class="fa fa-tag"></i> <a href="/k/1">Ferries</a>, <a href="/k/2">public works</a>',
        '<div aria-label="Tags"><a href="/k/1">Ferries</a> <a href="/k/2">public works</a></div>',
        '<a class="tag" rel="tag" href="/categories/f/">Ferries</a>'
        '<a class="tag" rel="tag" href="/categories/p/">public works</a>',
    ],
)
def test_tags(row, place):
    article = post(**{place: row}, beside=WIDGETS)
    assert article.tags == ["Ferries", "public works"]
    assert article.body.split("\n") == TEXT


@pytest.mark.parametrize("text", [TEXT[:1], TEXT * 3])
def test_a_column_of_widgets_has_no_tags_of_the_post_however_short_that_is(text):
    assert post(text, beside=WIDGETS).tags == []


def test_a_lone_badge_is_no_tag_nor_is_the_writer_in_a_foot_named_for_tags():
    assert post(over='<span class="tag">Opinion</span>').tags == []
    foot = """<div class="tags-foot"><p class="author"><a href="/ann">Ann Reed</a></p>
        <ul class="tags"><li><a href="/k/1">Ferries</a></li></ul></div>"""
    assert post(foot=foot.replace("<p ", "<div ").replace("</p>", "</div>")).tags == ["Ferries"]


def test_a_list_of_facts_among_the_paragraphs_is_not_in_the_body():
    html = f"""<title>{TITLE}</title><div><h1>{TITLE}</h1>
        <dl><dt>Author</dt><dd>Ann Reed</dd></dl>{paragraphs(TEXT)}</div>"""
    assert read_article(html, URL).body.split("\n") == TEXT


def test_the_date_of_an_event_stays_with_its_other_facts():
    facts = "<dl><dt>Venue</dt><dd>The old customs house</dd><dt>Date</dt><dd>Friday</dd></dl>"
    html = f"<title>{TITLE}</title><div><h1>{TITLE}</h1>{paragraphs(TEXT)}{facts}</div>"
    assert read_article(html, URL).body.split("\n")[-2:] == ["Date", "Friday"]


def test_an_author_over_the_box_that_has_the_headline_and_a_long_text():
    html = f"""<title>{TITLE}</title><main><div><span title="Author">Ann Reed</span></div>
        <div><h1>{TITLE}</h1>{paragraphs(TEXT * 3)}</div></main>"""
    assert read_article(html, URL).authors == ["Ann Reed"]


def teasers(titles):
    rows = (
        f'<div><h4><a href="/{day}/">{title}</a></h4><span>{day} April 2024</span>'
        f"<p>{TEXT[day]}</p></div>"
        for day, title in enumerate(titles, 1)
    )
    return f"<section><h3>From the blog</h3>{''.join(rows)}</section>"


def test_a_date_at_the_foot_is_not_outvoted_by_the_teasers_under_it():
    article = post(under="", foot=DATE, beside=teasers(["Frost", "Thaw", "Floods"]))
    assert str(article.published_at) == "2024-05-06"


def test_a_short_post_keeps_its_listed_title_and_leaves_out_teasers_with_short_titles():
    html = f"""<title>Mist</title><div><div><h2>Mist</h2><p>{TEXT[0]}</p></div>
        {teasers(["Frost", "Thaw", "Floods"])}</div>"""
    article = read_article(html, URL, hint=Link(URL, "Mist"))
    assert (article.title, article.body) == ("Mist", TEXT[0])


def authors_on_a_site(*datelines):
    posts = [post(under=f"{words} <time>6 May 2024</time>") for words in datelines]
    recurring = recurring_lines([traits_of(it, None).edges for it in posts])
    return [without_recurring(it, recurring).authors for it in posts]


@pytest.mark.parametrize("name", ["marit", "小满"])
def test_a_word_is_a_name_where_the_sites_other_stories_have_their_authors(name):
    known = ("Ann Reed,", "Tom Okafor,", "Ann Reed,")
    assert authors_on_a_site(*known, f"{name},")[-1] == [name]
    assert authors_on_a_site(*known, f"{name},<!---->•")[-1] == [name]
    assert authors_on_a_site(*known[:2], f"{name},")[-1] == []
    assert authors_on_a_site(*known, f"<b>{name}</b>")[-1] == []


def test_places_and_sections_in_datelines_stay_no_names():
    assert authors_on_a_site("Berlin,", "Oslo,", "Lagos,", "Berlin,") == [[]] * 4
    assert authors_on_a_site(*["Ann Reed · Town ·"] * 3, "Town ·")[-1] == []
    assert authors_on_a_site(*["Ann Reed,"] * 3, *["Berlin,"] * 9)[-1] == []


def test_a_name_beside_a_date_whose_order_is_not_known():
    assert post(under="<span>Jun Okafor</span> <span>2/4/2024</span>").authors == ["Jun Okafor"]


def test_each_tag_after_a_label_and_no_count_of_the_sites_tags():
    assert post(foot="tags: <em>Ferries</em> - <em>Tides</em>").tags == ["Ferries", "Tides"]
    assert post(foot='<div class="tags"><a href="/tags/"><b>5</b> tags</a></div>').tags == []


def short_post(main, head="", after="", **options):
    html = f"{head}<title>{TITLE}</title><main><h1>{TITLE}</h1>{main}<p>{TEXT[0]}</p></main>{after}"
    return read_article(html, URL, **options)


def test_the_maker_of_a_theme_did_not_write_a_short_post():
    footer = '<footer><a href="https://t.example/">Theme</a> by <b>Ann Reed</b></footer>'
    assert short_post(DATE, after=footer).authors == []


def test_a_byline_of_one_word_is_not_in_the_body():
    assert short_post(f"{DATE}<p>by marit</p>").body == TEXT[0]


def test_a_tag_that_is_written_twice_gives_its_clock():
    tag = '<meta property="article:published_time" content="{}">'
    head = tag.format("Monday, May 6, 2024") + tag.format("2024-05-06 07:20:00-05:00")
    assert short_post("", head).published_at.isoformat() == "2024-05-06T07:20:00-05:00"


def test_a_chinese_sites_other_pages_settle_a_date_with_its_year_last():
    day, head = "<time>03.05.2024</time>", '<html lang="zh">'
    assert short_post(day, head).unsettled == "order"
    habits = short_post("<time>19.05.2024</time>", head).date_habits
    assert str(short_post(day, head, habits=habits).published_at) == "2024-05-03"


def test_a_word_that_leads_to_a_marked_name_is_no_author():
    line = (
        '<span class="auteurs">按照 <span class="author"><a href="/?_x_">林晓舟</a></span></span>'
    )
    assert post(under=DATE + line).authors == ["林晓舟"]


def test_an_account_after_the_date_and_a_by():
    assert post(under="Posted on May 6, 2024 by marit").authors == ["marit"]


def test_an_empty_label_takes_nothing_from_the_next_part_of_the_page():
    html = f"""<article><h1>{TITLE}</h1>{paragraphs(TEXT)}<footer><p>Tags: </p></footer></article>
        <footer><p>Made with <a href="https://maker.example/">Maker</a></p></footer>"""
    assert read_article(html, URL).tags == []


@pytest.mark.parametrize("words", ["No tags", "Keine Tags", "Pas de tags", "标签: none"])
def test_a_post_that_says_it_has_no_tags_does_not_take_the_sites_keywords(words):
    html = f"""<meta name="keywords" content="ferry, cranes"><article><h1>{TITLE}</h1>
        {paragraphs(TEXT)}<div class="tags"><span>{words}</span></div></article>"""
    assert read_article(html, URL).tags == []


@pytest.mark.parametrize("words", ["Written by {} on {} in", "Ecrit par {} le {} dans"])
def test_a_dateline_that_makes_a_sentence_is_not_in_the_body(words):
    line = words.format('<a rel="author" href="/u/1">Ann Reed</a>', "<time>2024-05-06</time>")
    under = f'<p>{line} <a href="/town/">Town</a>.</p>'
    html = f"<article><h1>{TITLE}</h1>{under}<div>{paragraphs(TEXT)}</div></article>"
    assert read_article(html, URL).body.split("\n") == TEXT


def test_a_sentence_about_the_author_and_a_day_stays():
    text = ["Ann Reed crossed on the last sailing before the closure, on 6 May 2022.", *TEXT]
    assert post(text, under=f"By Ann Reed {DATE}").body.split("\n") == text


def test_the_question_over_a_form_is_not_in_the_body():
    html = f"""<div><h1>{TITLE}</h1><div><p>{TEXT[0]} {TEXT[1]}</p></div>
        <h2>Any message or comments?</h2><div><form><fieldset><legend>Your post</legend>
        <input name="name"><textarea></textarea></fieldset></form></div></div>"""
    assert read_article(html, URL).body == f"{TEXT[0]} {TEXT[1]}"


def test_the_clock_in_a_tooltip_around_the_day():
    times = [("Edited on", "2024-06-01", "08:00"), ("Posted on", "2024-05-06", "09:30")]
    under = "".join(f'<span title="{a} {b} {c}"><time>{b}</time></span>' for a, b, c in times[::-1])
    assert f"{post(under=under).published_at:%F %R}" == "2024-05-06 09:30"


def test_midnight_in_a_script_is_only_the_day():
    data = '<script type="text/json">{"publishedDate":"2024-05-06T00:00:00.000+00:00"}</script>'
    assert str(post(under=DATE + data).published_at) == "2024-05-06"


def test_a_quotation_in_the_headline_has_its_marks():
    html = f"<article><h1>The <q>quiet</q> carriage is not</h1>{paragraphs(TEXT)}</article>"
    assert read_article(html, URL).title == "The “quiet” carriage is not"


def on_a_site(posts):
    recurring = recurring_lines([traits_of(it, None).edges for it in posts])
    return [without_recurring(it, recurring) for it in posts]


@pytest.mark.parametrize("place", ["over", "foot"])
@pytest.mark.parametrize("mark", ["<span>By {}</span>", '<img src="/me.png" alt="{0}"><b>{0}</b>'])
def test_a_nickname_in_any_slot_that_holds_the_other_stories_authors(place, mark):
    names = ["Ann Reed", "Tom Okafor", "Ann Reed", "marit"]
    posts = on_a_site([post(**{place: mark.format(name)}) for name in names])
    assert [it.authors for it in posts] == [[name] for name in names]


SUBJECTS = [["Tides", "Ferries"], ["Cranes", "Tides"], ["Fog", "Quays", "Nets"], ["Fog"], []]


def linked(tags, folder, more=""):
    return " ".join(f'<a href="{folder}{tag}/" {more}>{tag}</a>' for tag in tags)


def in_a_column(tags):
    row = linked(tags, "/?word=", 'rel="tag"')
    return post(beside=f'<aside><div class="menu"><h2>Words</h2>{row}</div></aside>')


@pytest.mark.parametrize(
    "make",
    [
        lambda tags: post(under=DATE + linked(tags, "/archive/t/")),
        lambda tags: post(foot="".join(f'<span class="tag">{tag}</span>' for tag in tags)),
        in_a_column,
    ],
)
def test_a_row_that_changes_from_story_to_story_holds_tags(make):
    assert [it.tags for it in on_a_site(list(map(make, SUBJECTS)))] == SUBJECTS


def test_a_row_that_stays_the_same_is_the_sites():
    assert [it.tags for it in on_a_site([in_a_column(SUBJECTS[0])] * 3)] == [[]] * 3
    head = '<meta name="news_keywords" content="Fog, Quays, Nets">'
    same = read_article(f"{head}<article><h1>{TITLE}</h1>{paragraphs(TEXT)}</article>", URL)
    assert same.tags == SUBJECTS[2]
    assert [it.tags for it in on_a_site([same] * 5)] == [[]] * 5


def test_a_series_keeps_the_tags_that_all_its_parts_show():
    parts = [post(foot=linked(SUBJECTS[2], "/tags/"))] * 8
    assert [it.tags for it in on_a_site(parts)] == [SUBJECTS[2]] * 8


@pytest.mark.parametrize("folder", ["/category/", "/2024/04/", "/people/", "//other.example/t/"])
def test_links_to_sections_stories_people_and_other_sites_are_no_tags(folder):
    posts = on_a_site([post(under=DATE + linked(tags, folder)) for tags in SUBJECTS])
    assert not any(it.tags for it in posts)


def test_one_link_in_every_story_is_its_section():
    posts = on_a_site([post(under=DATE + linked(tags[:1], "/s/")) for tags in SUBJECTS])
    assert not any(it.tags for it in posts)


def test_data_that_name_the_site_after_the_story_do_not_unseat_the_headline():
    html = f"""<title>{TITLE} - Courier</title><meta property="og:site_name" content="Courier">
        <meta property="og:title" content="{TITLE}">
        <script type="application/ld+json">{{"@type": "WebSite", "name": "{TITLE}"}}</script>
        <h1>{TITLE}</h1><article><h2>On the quay</h2>{paragraphs(TEXT)}</article>"""
    assert read_article(html, URL).title == TITLE
