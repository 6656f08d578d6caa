# One sample of markup a line reads better than a wrapped one.
# ruff: noqa: E501

from datetime import date, datetime, timedelta, timezone

import pytest

from newscrawler import discover
from tests.discovery.samples import NOW, SITE, headline, page, read, rows, stories

BEIJING = timezone(timedelta(hours=8))
LINK = '<a href="{url}">{title}</a>'


def first(row):
    links = read(page(f"<ul>{rows(4, f'<li>{row}</li>')}</ul>")).articles
    assert len(links) == 4
    return links[0]


@pytest.mark.parametrize(
    "row",
    [
        '<a href="{url}" title="{title}">Harbour bridge reo...</a> 2024-03-05',
        '<a href="{url}" title="{title}">Harbour bridge reopens af</a>',
        '<a href="{url}" title="Permanent link to {title}">{title}</a>',
        '<a href="{url}" title="{title} - click to read the story">{title}</a>',
        '<a href="{url}" title="标题：{title}&#10;点击数：12">Harbour bridge reo…</a> 2024-03-05',
        '<a href="{url}"><img src="/{n}.jpg" alt="{title}"></a>',
        '<a href="{url}"><img src="/{n}.jpg" alt="A bridge"></a><h2><a href="{url}">{title}</a></h2>',
        '<a href="{url}">\n Harbour <em>bridge</em> reopens\xa0after<br>repair number {n} </a>',
        '<a href="{url}">Harbour <span>bridge</span> reopens after repair number {n}</a>',
        '<a href="{url}"><span>2024-03-05</span>{title}</a>',
        '<a href="{url}">{title}[2024-03-05]</a>',
        '<a href="{url}"><i class="icon">new</i>{title}<span class="hits">120</span></a>',
    ],
)
def test_titles(row):
    assert first(row).title == headline(0)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (LINK + "<span>[2024-03-05]</span>", date(2024, 3, 5)),
        (LINK + "<span>[03-15]</span>", date(2024, 3, 15)),
        (LINK + "<span>2024-03-05</span> <span>10:20</span>", datetime(2024, 3, 5, 10, 20)),
        (LINK + '<time datetime="2024-03-05T10:20+08:00">Tuesday</time>', datetime(2024, 3, 5, 10, 20, tzinfo=BEIJING)),
        (LINK + '<time class="updated" datetime="2024-03-09"></time><time datetime="2024-03-05"></time>', date(2024, 3, 5)),
        (LINK + "<p>By Ann Lee | March 5, 2024</p>", date(2024, 3, 5)),
        ("<div><b>05</b><i>2024-03</i></div>" + LINK, date(2024, 3, 5)),
        ("<div><p>2024</p><p>03-05</p></div>" + LINK, date(2024, 3, 5)),
        ('<div class="date"><b>5</b><i>Mar</i><i>2024</i></div>' + LINK, date(2024, 3, 5)),
        ('<div class="date"><p class="day">05</p><p class="ym">2024.03</p></div>' + LINK, date(2024, 3, 5)),
        ('<a href="{url}">Minutes of 5 March 2023</a>', None),
        ('<a href="{url}">2023年3月5日值班安排表{n}</a>', None),
        ('<a href="{url}">Notice {n}: the pool is closed on 5 March 2023</a>', None),
        (LINK + "<p>The vote on 5 March 2023 was close, and the plan will now go ahead.</p>", None),
        (LINK + "<p>2023年3月5日，会议在北京召开。</p><i>2024-03-05</i>", date(2024, 3, 5)),
    ],
)  # fmt: skip
def test_times(row, expected):
    assert first(row).published_at == expected


def test_a_time_takes_the_sites_zone_and_keeps_its_text():
    html = '<html lang="zh"><ul>' + rows(
        3, '<li><a href="{url}">我校召开第{n}次工作会议</a><i>3小时前</i>'
    )
    link = discover(html, f"{SITE}/city/", now=NOW).articles[0]
    assert (link.published_at.isoformat(), link.published_text) == (
        "2024-03-20T09:00:00+08:00",
        "3小时前",
    )


def test_a_given_zone_beats_the_implied_one():
    html = '<html lang="zh"><ul>' + rows(3, f"<li>{LINK}<i>2024-03-05 10:20</i>")
    link = discover(html, f"{SITE}/city/", zone=timezone(timedelta(hours=-5))).articles[0]
    assert link.published_at.isoformat() == "2024-03-05T10:20:00-05:00"


def test_the_url_supplies_a_missing_year():
    assert first('<a href="/2019/03/15/a{n}.html">{title}</a> <i>03-15</i>').published_at == date(
        2019, 3, 15
    )


def test_a_row_without_a_time_does_not_take_its_neighbours():
    html = f"<ul>{rows(2)}{rows(1, f'<li>{LINK}</li>', 2)}{rows(2, first=3)}</ul>"
    assert [bool(it.published_at) for it in read(page(html)).articles] == [1, 1, 0, 1, 1]


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        ('<img src="/p/{n}.jpg">', "/p/0.jpg"),
        ('<img src="/i/blank.gif" data-original="/p/{n}.jpg" width="1" height="1">', "/p/0.jpg"),
        ('<img src="data:image/gif;base64,R0" srcset="/p/{n}.jpg 1x, /q/{n}.jpg 2x">', "/q/0.jpg"),
        ("""<div style="background-image: url('/p/{n}.jpg')"></div>""", "/p/0.jpg"),
        ('<img src="/badge.png"><img src="/p/{n}.jpg">', "/p/0.jpg"),
        ('<img class="avatar" src="/u/{n}.jpg">', None),
        ('<img src="/i/{n}.gif" width="12">', None),
        ('<img src="/i/spacer.gif?{n}">', None),
    ],
)
def test_thumbnails(picture, expected):
    assert first(picture + LINK).image_url == (expected and SITE + expected)


@pytest.mark.parametrize("label", ["上次修改时间:", "Last modified:"])
def test_a_rows_time_of_update_is_not_its_publication(label):
    items = "".join(
        f'<li><a href="{url}">The harbour ferry returns</a> <span>{label} 2024-05-06 13:26</span>'
        for url in stories(8)
    )
    links = read(page(f"<ul>{items}</ul>")).articles
    assert [link.published_at for link in links] == [None] * 8
