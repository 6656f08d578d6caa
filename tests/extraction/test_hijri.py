"""A Hijri date is converted where something settles it, and is null otherwise."""

from datetime import date
from zoneinfo import ZoneInfo

import pytest

from newscrawler import discover, extract_article
from newscrawler.core.models import Link
from tests.support.sites import story_page

URL = "https://example.org/news/ferry"
# 27 January 2024 in Saudi Arabia, and a day earlier on these pages.
BARE = "15 رجب 1445"


def read(written=BARE, aside="", head="", url=URL, **options):
    page = story_page("The ferry is back", head, f"<p>{written}</p>").body.decode()
    return extract_article(page.replace("</body>", f"<aside>{aside}</aside>"), url, **options)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"head": f'<meta name="date" content="{BARE}">'},
        {"aside": "<p>السبت 10 رمضان 1445</p>"},
        {"aside": "<p>الجمعة 8 رجب 1445</p><p>الأحد 9 رجب 1445</p>"},
        {"url": "https://example.org/2023/05/01/ferry"},
    ],
)
def test_nothing_settles_it(given):
    article = read(**given)
    assert (article.published_at, article.published_text) == (None, BARE)


@pytest.mark.parametrize(
    "given",
    [
        {"written": f"الجمعة {BARE}"},
        {"written": f"{BARE} - 26 January 2024"},
        {"head": '<meta name="date" content="2024-01-26">'},
        {"url": "https://example.org/2024/01/26/ferry"},
        {
            "url": "https://example.org/2024/01/26/ferry",
            "head": f'<meta name="date" content="{BARE}">',
        },
        {"hint": Link(URL, published_at=date(2024, 1, 26))},
        {"aside": "<p>الجمعة 8 رجب 1445</p>"},
        {"aside": "<p>20 رجب 1445 الموافق 31 يناير 2024</p>"},
    ],
)
def test_the_page_settles_it(given):
    day = read(**given).published_at
    assert day == date(2024, 1, 26) and type(day) is date


@pytest.mark.parametrize(
    "given",
    [
        {"url": "https://example.sa/ferry"},
        {"url": "https://example.sa/ferry", "zone": ZoneInfo("UTC")},
        {"zone": ZoneInfo("Asia/Riyadh")},
    ],
)
def test_a_saudi_site_follows_the_table(given):
    assert read(**given).published_at == date(2024, 1, 27)


def test_an_update_is_no_surer():
    assert read(f"{BARE}</p><p>Updated: 16 رجب 1445").updated_at is None


@pytest.mark.parametrize(("domain", "day"), [("org", None), ("sa", date(2024, 1, 27))])
def test_a_row_of_a_list(domain, day):
    rows = "".join(
        f'<li><a href="/news/{n}00">The ferry is back for day {n}</a><time>{BARE}</time></li>'
        for n in range(1, 7)
    )
    link = discover(f'<html lang="ar"><ul>{rows}</ul>', f"https://example.{domain}/news/").articles[
        0
    ]
    assert (link.published_at, link.published_text) == (day, BARE)
    article = read("", url=link.url, hint=link)
    assert (article.published_at, article.published_text) == (day, BARE)
