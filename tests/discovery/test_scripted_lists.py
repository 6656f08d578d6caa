"""Lists that a script writes, draws from data, or loads."""

import json
from datetime import UTC, date, datetime
from urllib.parse import parse_qsl, urlsplit

import pytest

from newscrawler import discover
from newscrawler.errors import Refused
from tests.discovery.samples import SITE, found, headline, page, read, rows, stories, story

UNIT = "/api-gateway/jpaas-publish-server/front/page/build/unit"


def data(count, first=0):
    return [
        {"id": n, "headline": headline(n), "url": story(n), "publishedAt": "2024-03-05"}
        for n in range(first, first + count)
    ]


def loader(name, url=UNIT):
    return f"""<script url="{url}" queryData="{{'tagId':'{name}','pageId':'12'}}"></script>"""


def reply(current):
    html = f'<ul>{rows(8)}</ul><div class="pagination" count="20" rows="8" pageNo="{current}">'
    return json.dumps({"success": True, "data": {"html": html}})


def test_rows_written_from_variables():
    row = """<li><script>var link = "{url}", text = "{title}";
        if (text.length > 60) text = text.substring(0, 60) + "...";
        document.write('<a href="' + link + '">' + text + '</a>');</script></li>"""
    links = read(page(f"<ul>{rows(8, row)}</ul>")).articles
    assert [(it.url, it.title) for it in links] == [(story(n), headline(n)) for n in range(8)]


def test_a_variable_of_unknown_value_writes_no_link():
    row = """<script>document.write('<a href="{url}' + unknown + '">{title}</a>')</script>"""
    assert found(page(rows(8, row))) == []


@pytest.mark.parametrize(
    "script",
    [
        json.dumps({"props": {"mostRead": data(12, 50), "page": {"posts": data(8)}}}),
        f"var hotList = {json.dumps(data(12, 50))}; var list = {json.dumps(data(8))};",
        f"state = {json.dumps({'edges': [{'node': it} for it in data(8)]})}",
    ],
)
def test_a_list_kept_as_json(script):
    links = read(page(f"<div></div><script>{script}</script>")).articles
    assert [link.url for link in links] == stories(8)
    assert (links[0].title, links[0].published_at) == (headline(0), date(2024, 3, 5))


@pytest.mark.parametrize("written", [1709634000, 1709634000000, "/Date(1709634000000)/"])
def test_a_time_in_json_may_be_a_number(written):
    script = json.dumps([row | {"publishedAt": written} for row in data(8)])
    links = read(page(f"<div></div><script>{script}</script>")).articles
    assert [link.published_at for link in links] == [datetime(2024, 3, 5, 10, 20, tzinfo=UTC)] * 8


def test_json_neither_beats_the_shown_list_nor_offers_other_sites():
    assert found(page(f"<ul>{rows()}</ul><script>{json.dumps(data(12, 50))}</script>")) == stories(
        8
    )
    elsewhere = json.dumps(data(8)).replace(SITE, "https://shop.example.net")
    assert found(page(f"<script>{elsewhere}</script>")) == []


def test_a_section_names_the_unit_with_its_list():
    address = urlsplit(read(page(loader("导航") + loader("信息列表"))).list_url)
    assert (address.netloc, address.path) == ("news.example.org", UNIT)
    assert dict(parse_qsl(address.query)) == {"tagId": "信息列表", "pageId": "12"}


@pytest.mark.parametrize(
    "main", [f"<ul>{rows()}</ul>{loader('导航')}", loader("信息列表", f"//example.net{UNIT}")]
)
def test_other_units_are_not_loaded(main):
    assert read(page(main)).list_url is None


def test_a_unit_is_paged_to_its_end():
    url = f"{SITE}{UNIT}?pageId=12"
    for current in (1, 2):
        listing = discover(reply(current), url)
        assert [link.url for link in listing.articles] == stories(8)
        url = listing.next_page
        query = dict(parse_qsl(urlsplit(url).query))
        assert query["pageId"] == "12"
        assert json.loads(query["paramJson"]) == {"pageNo": current + 1, "pageSize": 8}
    assert discover(reply(3), url).next_page is None


def test_a_unit_with_no_markup_is_refused():
    with pytest.raises(Refused):
        discover('{"data": null}', SITE + UNIT)
