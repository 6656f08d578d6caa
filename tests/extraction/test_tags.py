import pytest

from newscrawler import extract_article

TEXT = f"<p>{'The crossing was closed for most of the winter. ' * 5}</p>" * 4
LINKS = '<a href="/tags/ferries/">Ferries</a> <a href="/tags/c-sharp/">C#</a>'


def tags(before="", inside=""):
    html = f"""<title>Ferry returns to the harbour</title>{before}
        <main><h1>Ferry returns to the harbour</h1><div>{TEXT}</div>{inside}</main>"""
    return extract_article(html, "https://example.org/story/1234").tags


@pytest.mark.parametrize(
    "place",
    [
        {"inside": f'<p>Tags: {LINKS}</p><p><a rel="tag" href="/category/town/">Town</a></p>'},
        {"inside": '<ul class="post-tags"><li>#Ferries</li><li><a href="/t/2">C#</a></li></ul>'},
        {"inside": '<nav class="tags"><span>Tags:</span><span>Ferries</span><span>C#</span></nav>'},
        {"inside": "<p>Tags: Ferries, C#</p>"},
        {"inside": '<a href="/tags/f">Ferries<sup>12</sup></a><a href="/tags/c">C# (3)</a>'},
        {"before": f"<aside><div><time>6 May 2024</time><p>{LINKS}</p></div></aside>"},
    ],
)
def test_tags_after_or_beside_the_story(place):
    assert tags(**place) == ["Ferries", "C#"]


@pytest.mark.parametrize(
    "place",
    [
        {"before": f"<aside><h3>Tags</h3>{LINKS}</aside>"},
        {"before": f"<header><time>6 May 2024</time><nav>{LINKS}</nav></header>"},
        {"inside": f'<div class="tagcloud">{LINKS}</div>'},
        {"inside": f'<div><h3><a href="/9">The vote is put off</a></h3><p>{LINKS}</p></div>'},
        {"inside": f"<p>{'The island has long depended on them. ' * 3}{LINKS}</p>"},
        {"inside": '<p><a href="https://shop.example/item/7?tag=courier-21">Buy it</a></p>'},
    ],
)
def test_clouds_menus_teasers_and_sentences_give_no_tags(place):
    assert tags(**place) == []


def test_keywords_count_only_if_the_story_mentions_one():
    assert tags('<meta name="keywords" content="Winter, Shipping">') == ["Winter", "Shipping"]
    assert tags('<meta name="keywords" content="Blog theme, Static site">') == []


def test_keywords_that_a_template_filled_with_the_category_or_with_nothing():
    category = '<a href="/categories/coast/">Coast</a>'
    assert tags('<meta name="keywords" content="Coast, Blog theme">', category) == []
    assert tags('<meta name="keywords" content="Winter,undefined">', category) == ["Winter"]


PLAIN_LINKS = ('<a href="/k/1">Ferries</a>', '<a href="/k/2">C#</a>')


@pytest.mark.parametrize(
    "row",
    [
        '<div class="tags"><ul><li>{}</li><li>{}</li></ul></div>',
        '<div class="field-tags"><div>Topics</div><div>{}</div><div>{}</div></div>',
        '<div><i class="icon icon-tags"></i> {}, {}</div>',
        '<div class="tagList">{} {}</div>',
        '<div class="keywords">{} {}</div>',
        "<p>Теги: {} {}</p>",
        "<p>Mots-clés : {} {}</p>",
        "<p>タグ：{} {}</p>",
        '<div><div><a href="/tag/1">Ferries</a></div><div><a href="/tag/2">C#</a></div></div>',
        '<div><a href="/blog?tag=f">Ferries</a> <a href="/blog?tag=c">C#</a></div>',
    ],
)
def test_a_row_of_tags_by_its_name_its_label_or_its_links(row):
    assert tags(inside=row.format(*PLAIN_LINKS)) == ["Ferries", "C#"]


def test_the_dates_of_a_sidebars_teasers_do_not_make_its_tags_the_storys():
    rows = "".join(f'<li><a href="/{n}">Frost</a> {n} May 2024</li>' for n in (1, 2, 3))
    assert tags(f"<div><ul>{rows}</ul><div><h4>Tags</h4><p>{LINKS}</p></div></div>") == []


def test_a_row_of_hashtags_that_lead_to_plain_addresses():
    row = '<p><a href="/blog/ferries/">#Ferries</a> <a href="/blog/tides/">#Tides</a></p>'
    assert tags(inside=row) == ["Ferries", "Tides"]
    assert tags(inside='<p><a href="https://social.example/f">#Ferries</a></p>') == []
    assert tags(inside='<p><a href="/issues/12">#12</a> <a href="#top">#top</a></p>') == []


@pytest.mark.parametrize("word", ["none", "No tags", "暂无标签"])
def test_the_word_that_stands_for_no_tags(word):
    assert tags(inside=f"<p>Tags: {word}</p>") == []


@pytest.mark.parametrize(
    "row",
    [
        '<div class="keywords">Keywords: Ferries; Tides</div>',
        '<ul class="tags"><li><a href="/t/1">Ferries</a><li><a href="/t/2">Tides</a>'
        '<li><a href="/t/">All tags</a></ul>',
    ],
)
def test_a_rows_label_and_its_link_to_the_rest_are_no_tags(row):
    assert tags(inside=row) == ["Ferries", "Tides"]


def test_keywords_that_are_the_publishers_own_notes():
    notes = "_Prio_3, Page Type: Article, [SYNDICATED], 8ae9ab2d-fe1b-4230-acb8-a59b52877682"
    assert tags(f'<meta name="news_keywords" content="Ferries, {notes}">') == ["Ferries"]
