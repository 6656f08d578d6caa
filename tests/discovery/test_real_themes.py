"""Markup that stock themes of blog programs write."""

import pytest

from newscrawler import discover

TITLES = ["Frost", "Bakery apologises for its radio ad", "Ferry returns", "Ten tools", "Seed swap"]
SUMMARY = "The crossing was closed for most of the winter, and the island ran short of flour."


def listed(row, before=""):
    rows = (
        row.format(f"/2024/05/post-{n}/", it, it.lower().replace(" ", "-"), f"{n}. {SUMMARY}")
        for n, it in enumerate(TITLES)
    )
    pager = '<a rel="next" href="/blog/page/2/">Older posts</a>'
    html = f"{before}<section><div>{''.join(rows)}</div>{pager}</section>"
    return discover(html, "https://example.org/blog/").articles


@pytest.mark.parametrize(
    "row",
    [
        '<article><h2 id="{2}"><a href="{0}">{1}</a></h2><p>{3}</p></article>',
        '<article id="post-%E6%AD%A3"><h2><a href="{0}">{1}</a></h2><p>{3}</p></article>',
        '<div><h2 class="index-header"><a href="{0}">{1}</a></h2><a href="{0}">{3}</a></div>',
    ],
)
def test_a_headings_names_do_not_cost_a_row_its_title(row):
    assert [link.title for link in listed(row)] == TITLES


@pytest.mark.parametrize("text", [f"<p>{SUMMARY}</p>", f"<div><p>{SUMMARY}</p></div>"])
def test_the_newest_post_set_in_full_over_the_list(text):
    post = f"""<aside><article><h1><a href="/2024/05/post-9/">The hall roof is mended</a></h1>
        <time>6 May 2024</time>{text}</article></aside>"""
    row = '<article><h1><a href="{0}">{1}</a></h1><time>2 May 2024</time><p>{3}</p></article>'
    assert len(listed(row, post)) == 6


def test_a_lists_clear_days_settle_the_order_of_the_others():
    row = '<article><h2><a href="{0}">{1}</a></h2><span>03/04/2024</span><p>{3}</p></article>'
    assert listed(row)[0].published_at is None
    assert str(listed(row, "<p>28/04/2024</p>")[0].published_at) == "2024-04-03"


def test_a_short_heading_is_the_title_where_a_home_page_links_the_summary_too():
    row = """<div><div><h3><a href="{0}">{1}</a></h3><div><a href="{0}">{2}</a></div></div>
        <div><a href="{0}">May 2, 2024</a></div></div>"""
    rows = (row.format(f"/posts/note-of-day-{n}/", it, SUMMARY) for n, it in enumerate(TITLES))
    links = discover(f"<main><div>{''.join(rows)}</div></main>", "https://example.org/").articles
    assert [link.title for link in links] == TITLES


@pytest.mark.parametrize("path", ["/", "/blog/"])
def test_a_rows_header_is_no_menu_where_its_title_is_short(path):
    row = """<div><div class="top"><span class="header"><a href="/posts/note-of-day-{}/">{}</a>
        </span></div><p>{}</p><span>2 May 2024</span></div>"""
    titles = [f"The hall roof is mended for the {n}th time" for n in range(4, 7)]
    titles += ["Frost", "Thaw", "First snow", "Rain"]
    rows = "".join(row.format(n, title, SUMMARY) for n, title in enumerate(titles))
    links = discover(f"<div>{rows}</div>", f"https://example.org{path}").articles
    assert [link.title for link in links] == titles


def test_a_header_with_a_short_title_and_many_tags_is_no_menu():
    tags = " ".join(f'<a href="/tag/{it}">{it}</a>' for it in ("ice", "rain", "sun", "wind"))
    row = f"""<article><header><h2><a href="{{0}}">{{1}}</a></h2>
        <p>Posted on 2 May 2024 in {tags}</p></header><p>{{3}}</p></article>"""
    assert [link.title for link in listed(row)] == TITLES


def test_a_day_that_opens_a_links_text_is_its_time():
    links = listed('<li><a href="{0}">2024-05-02 - {1}</a></li>')
    assert [link.title for link in links] == TITLES
    assert {str(link.published_at) for link in links} == {"2024-05-02"}


SLUGS = ["frost", "bakery", "ferry", "tools", "seeds"]


def with_slugs(row, folder, seed, slugs=SLUGS, titles=TITLES):
    rows = (
        row.format(f"{folder}{slug}/", it, SUMMARY) for slug, it in zip(slugs, titles, strict=True)
    )
    html = f"<main><div>{''.join(rows)}</div></main>"
    return [
        link.url.split("/")[-2] for link in discover(html, f"https://example.org{seed}").articles
    ]


@pytest.mark.parametrize(("folder", "seed"), [("/diary/", "/diary/"), ("/posts/", "/")])
def test_short_titles_with_summaries_and_addresses_of_one_word(folder, seed):
    assert with_slugs('<div><h2><a href="{}">{}</a></h2><p>{}</p></div>', folder, seed) == SLUGS


def test_links_that_open_with_their_day_and_have_addresses_of_one_word():
    assert with_slugs('<li><a href="{}">2024-05-06 - {}</a></li>', "/diary/", "/archive/") == SLUGS


@pytest.mark.parametrize("seed", ["/", "/diary/"])
@pytest.mark.parametrize("odd", ["top-10", "a3d67a2"])
def test_a_short_title_stays_though_its_address_has_another_shape(seed, odd):
    slugs = [odd, *(f"the-long-way-to-{it}" for it in SLUGS[1:])]
    titles = ["Frost", *(f"The long way to the {it} and back again" for it in SLUGS[1:])]
    row = '<div><h2><a href="{}">{}</a></h2><p>{}</p></div>'
    assert with_slugs(row, "/diary/", seed, slugs, titles) == slugs
