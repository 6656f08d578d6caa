# One sample of markup a line reads better than a wrapped one.

import json

import pytest

from tests.discovery.samples import ROW, SITE, found, headline, page, read, rows, stories

BUTTONS = [
    '<button data-url="/rows/2/">Load more</button>',
    '<button hx-get="/rows/2/" hx-swap="outerHTML">Show more</button>',
    '<div class="more" data-href="/rows/2/">加载更多</div>',
    '<a href="#" data-next="/rows/2/">More stories</a>',
    '<a href="javascript:;" class="js-load-more" data-ajax-url="/rows/2/">Vis flere</a>',
    '<a href="/rows/2/">Load more</a>',
    '<div hx-get="/rows/2/" hx-trigger="revealed"></div>',
]


@pytest.mark.parametrize("button", BUTTONS)
def test_a_button_that_names_its_url_leads_to_the_next_rows(button):
    listing = read(page(f"<ul>{rows()}</ul>{button}"))
    assert [link.url for link in listing.articles] == stories(8)
    assert listing.next_page == f"{SITE}/rows/2/"


@pytest.mark.parametrize(
    "button",
    [
        '<button data-url="/wp-admin/admin-ajax.php" data-page="2">Load more</button>',
        '<button data-url="/rows/{page}/">Load more</button>',
        '<button data-url="/rows/2/" disabled>Load more</button>',
        '<button data-url="https://other.example.com/rows/2/">Load more</button>',
        '<button data-url="/share/2/">Share</button>',
        '<a class="more" href="/sport/2/">More</a>',
    ],
)
def test_other_buttons_lead_nowhere(button):
    assert read(page(f"<ul>{rows()}</ul>{button}")).next_page is None


def test_a_button_in_every_row_unfolds_that_row():
    row = ROW.replace("</li>", '<button hx-get="/summary/{n}">Show more</button></li>')
    assert read(page(f"<ul>{rows(8, row)}</ul>")).next_page is None


@pytest.mark.parametrize("count", [1, 2, 10])
@pytest.mark.parametrize(
    "row",
    [
        ROW,
        '<tr><td><a href="{url}">{title}</a></td><td>2024-03-05</td></tr>',
        '<div class="item"><h3><a href="{url}">{title}</a></h3></div>',
    ],
)
def test_bare_rows_are_a_list_with_a_button_of_their_own(row, count):
    listing = read(rows(count, row) + BUTTONS[0].replace("2", "3"), "/rows/2/")
    assert [link.url for link in listing.articles] == stories(count)
    assert listing.next_page == f"{SITE}/rows/3/"
    assert found(rows(count, row), "/rows/3/") == stories(count)


def test_rows_inside_json():
    listing = read(json.dumps({"html": rows(), "next_url": "/more?after=77"}), "/more?after=85")
    assert [link.url for link in listing.articles] == stories(8)
    assert listing.next_page == f"{SITE}/more?after=77"


def listed(hrefs, row=ROW):
    return page("".join(row.format(url=it, title=headline(n)) for n, it in enumerate(hrefs)))


def test_rows_that_link_straight_to_documents():
    paths = ["/story/7001.html", "/files/5.pdf", "/story/7002.html", "/files/b.docx"]
    assert found(listed(paths)) == [SITE + it for it in paths]
    paths = [f"/files/{name}.pdf" for name in "abcd"]
    assert found(listed(paths, '<li><a href="{url}">{title}</a></li>')) == [
        SITE + it for it in paths
    ]


@pytest.mark.parametrize(
    "href", ["#/story/{}", "/app#!/story/{}", "/bulletin.html#item-{}", "#n{}"]
)
def test_rows_that_differ_only_in_the_fragment(href):
    hrefs = [href.format(n) for n in range(5)]
    assert found(listed(hrefs)) == [SITE + ("/city/" if it[0] == "#" else "") + it for it in hrefs]


def test_the_routes_of_a_menu_are_no_stories():
    menu = "".join(f'<a href="#/{it}">{it}</a>' for it in ("", "home", "about", "login", "sport"))
    hrefs = [f"#/story/{n}" for n in range(4)]
    html = listed(hrefs).replace("<body>", f"<body><p>{menu}</p>")
    assert found(html, "/") == [f"{SITE}/{it}" for it in hrefs]


def test_other_fragments_name_no_story():
    parts = "".join(f'<li><a href="{{url}}#part-{n}">What happened on day {n}</a>' for n in (1, 2))
    row = f'<div><h2><a href="{{url}}">{{title}}</a></h2><ul>{parts}</ul></div>'
    tabs = "".join(f'<li><a href="#slide-{n}">{headline(n)}</a></li>' for n in range(9))
    for path in ("/", "/city/"):
        assert found(page(f"<ol>{tabs}</ol>{rows(4, row)}"), path) == stories(4)
    assert found(page(f"<ol>{tabs}</ol>")) == []
