"""A row links its date, its comments and "Read more" to the story too."""

import pytest

from newscrawler import discover

TITLES = [
    "Harbour ferry returns after two years",
    "Frost",
    "Cranes come down at last on the north quay",
    "Notes from 4 May 2021",
    "The council puts off its vote on the bridge",
    "A second crew is trained on the new engines",
    "Market hall is to be mended before the winter",
]
SUMMARY = "<p>Crowds lined the north quay from dawn, and the first three crossings sold out.</p>"
DATE, MORE = '<a href="{0}">{2} May 2024</a>', '<p><a href="{0}">Continue reading</a></p>'


def listed(row, titles, path="/", after=""):
    addresses = [f"/{'-'.join(title.lower().split())}/" for title in titles]
    rows = "".join(
        row.format(*it, 20 - at) for at, it in enumerate(zip(addresses, titles, strict=True))
    )
    html = f"<main><div>{rows}</div>{after}</main>"
    return [link.title for link in discover(html, f"https://blog.example{path}").articles]


@pytest.mark.parametrize("path", ["/", "/blog/"])
@pytest.mark.parametrize(
    "row",
    [
        f'<div>{DATE}<h2><a href="{{0}}">{{1}}</a></h2>{SUMMARY}</div>',
        f'<div><h2><a href="{{0}}">{{1}}</a></h2></div><div>{DATE}{SUMMARY}{MORE}</div>',
        f'<div><div><a href="{{0}}">{{1}}</a></div>{{2}} May 2024{SUMMARY}{MORE}</div>',
        f'<li>{DATE} <a href="{{0}}#comments">Have your say</a> <a href="{{0}}">{{1}}</a></li>',
        '<a href="{0}"><h3>{1}</h3><span>{2} May 2024</span></a>',
        '<div><h2><a href="{0}">{1}</a></h2></div><div>{2} May 2024</div>',
    ],
)
def test_every_row_is_taken_with_its_own_title(row, path):
    assert listed(row, TITLES, path) == TITLES


def test_short_undated_titles_over_summaries_are_a_list_where_a_pager_follows():
    titles = ["Harbour ferry", "Quay cranes", "Bridge votes", "Market halls", "Evening boats"]
    pager = '<div class="pagination"><a href="/blog/page/2/">Next</a></div>'
    row = f'<div><a href="{{0}}">{{1}} anew</a>{SUMMARY}</div>'
    assert listed(row, titles, "/blog/", pager) == [f"{title} anew" for title in titles]


def test_short_undated_titles_at_the_sections_story_addresses():
    addresses = [f"https://q.example.cn/tq/2024/{n}.html" for n in range(31130, 31125, -1)]
    titles = ["公告", "通知", "公示", "更正", "停水"]
    rows = "".join(map('<li><a href="{}">{}</a></li>'.format, addresses, titles))
    listing = discover(f"<h2>天气预报</h2><ul>{rows}</ul>", "https://q.example.cn/tq/index.html")
    assert [link.url for link in listing.articles] == addresses
