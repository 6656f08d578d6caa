import pytest

from newscrawler import discover
from tests.discovery.samples import CARD, ROW, SITE, found, headline, page, read, rows, stories

BARE = '<li><a href="{url}">{title}</a></li>'
BLOCKS = f'<div class="lead">{rows(2, CARD)}</div><section><ul>{rows(6, first=2)}</ul></section>'


@pytest.mark.parametrize(
    "block",
    [
        '<div class="tab-nav"><div style="display:none"><ul>{}</ul></div></div>',
        '<div class="tabs"><div role="tabpanel" hidden><ul>{}</ul></div></div>',
        '<div class="rank"><ul>{}</ul></div>',
        "<p>{}</p>",
    ],
)
def test_small_blocks_and_tabbed_panels_count(block):
    assert found(page(BLOCKS + block.format(rows(2, BARE, 8))), "/") == stories(10)


def test_pictures_with_short_captions_count():
    gallery = rows(3, '<li><a href="{url}"><img src="/{n}.jpg">春色{n}</a></li>', 8)
    assert found(page(f'{BLOCKS}<ul class="pictures">{gallery}</ul>'), "/") == stories(11)


@pytest.mark.parametrize(
    "row",
    [
        '<li><a href="/topics/the-harbour-bridge{n}/">Everything about the harbour bridge, {n}</a>',
        '<li><a href="/zt/2024{n}/index.html">深入学习贯彻全会精神专题报道之{n}</a>',
        '<li><a href="https://shop.example.com/item/9000{n}.html">{title}</a> 2024-03-05',
        '<li><a href="/sponsored/9000{n}.html">{title}</a> 2024-03-05',
        '<li><a href="{url}">{title}</a> <small>Paid content</small>',
        '<li><a href="{url}">{title}</a> <small>Presented by Sofa World</small>',
        '<li><a href="{url}">{title}</a> <small>In paid partnership with Sofa World</small>',
        '<li><a href="{url}">{title}</a> <small>Contenido patrocinado</small>',
        '<li>Ned on <a href="{url}#comment-12">{title}</a>',
        '<li><a href="/events/summit-of-the-year{n}/">Summit of the Year {n}</a> 2024-03-05',
    ],
)
def test_topics_sponsors_and_other_sites_do_not(row):
    assert found(page(f'{BLOCKS}<ol class="more">{rows(3, row, 20)}</ol>'), "/") == stories(8)


def test_nor_does_a_block_under_a_sponsors_heading():
    paid = f"<div><h2>Paid partner content</h2><div>{rows(3, CARD, 20)}</div></div>"
    assert found(page(BLOCKS + paid), "/") == stories(8)


def test_nor_do_the_comments_of_each_story():
    row = ROW.replace("</li>", '<p><a href="/talk/8000{n}.html">12 comments</a></p></li>')
    assert found(page(f"<ul>{rows(8, row)}</ul>"), "/") == stories(8)


def test_a_site_may_keep_its_stories_under_topics_or_elsewhere():
    for site in (f"{SITE}/topics", "https://press.example.com"):
        assert len(found(page(BLOCKS.replace(SITE, site)), "/")) == 8


def test_a_site_may_be_named_like_a_folder_of_no_stories():
    html = page(BLOCKS.replace(SITE, "https://finance.people.example", 4))
    html = html.replace(SITE, "https://www.people.example")
    assert len(discover(html, "https://www.people.example/").articles) == 8


@pytest.mark.parametrize("slug", ["its-radio-ad", "a-new-menu", "next-steps", "most-popular"])
def test_a_slug_in_a_rows_id_is_no_name(slug):
    row = '<article id="post-{0}"><h2><a href="/{0}/">{1}</a></h2>2024-03-05</article>'
    slugs = ["ferry-is-back", slug, "roof-is-mended", "bus-route-opens"]
    html = page("".join(row.format(it, headline(n)) for n, it in enumerate(slugs)))
    assert found(html) == [f"{SITE}/{it}/" for it in slugs]


def test_a_wrapper_that_hides_an_advert_is_none():
    assert found(page(f'<ul class="hide-river-ad">{rows(5)}</ul>')) == stories(5)


@pytest.mark.parametrize(
    "pager", ["", '<p><a href="/city/">首页</a> <a href="6.html">上一页</a></p>']
)
@pytest.mark.parametrize("title", ["3月{}日天气预报", "2024年3月{}日", "March {}, 2024", "Week {}"])
def test_short_titles_that_look_like_dates(title, pager):
    titles = [title.format(n) for n in range(5, 0, -1)]
    items = "".join(
        BARE.format(url=url, title=it) for url, it in zip(stories(5), titles, strict=True)
    )
    links = read(page(f"<ul>{items}</ul>{pager}"), "/city/7.html").articles
    assert [(it.url, it.title) for it in links] == list(zip(stories(5), titles, strict=True))


@pytest.mark.parametrize("sign", ["⟩", "⮕", "<svg><path/></svg>"])
def test_any_sign_leads_to_the_page_with_the_next_number(sign):
    html = page(f'<ul>{rows()}</ul><p><a href="/city3.html">{sign}</a></p>')
    assert read(html, "/city2.html").next_page == f"{SITE}/city3.html"


def test_a_declared_next_page_may_count_in_a_folder():
    html = page(f"<ul>{rows()}</ul>", head='<link rel="next" href="/list/11-20/all.html">')
    assert read(html, "/list/1-10/all.html").next_page == f"{SITE}/list/11-20/all.html"
    assert read(html, "/list/21-30/all.html").next_page is None


def test_a_sections_own_list_is_whole_among_other_blocks():
    other = "https://ministry.example.com/2024/0305/1.html"
    main = f"<ul>{rows(9)}{ROW.format(url=other, title=headline(99))}</ul>"
    boxes = "".join(f'<ol class="{it}">{rows(3, BARE, n)}</ol>' for it, n in (("a", 9), ("b", 12)))
    assert found(page(main + boxes)) == [*stories(9), other, *stories(6, 9)]
