import pytest

from newscrawler.workers.jobs import Fetched, read_list, read_list_if_changed
from tests.discovery.samples import CARD, NOW, SITE, headline, page, rows, story

NEXT = '<button data-url="/rows/2/">Load more</button>'
SIDE = "<p>Visitors: 1041</p><script>token = 'a1'</script>"
PAGE = page(f"<div>{rows(6, CARD)}<script>slot(77)</script></div>{NEXT}", SIDE)


def fetched(body, url=f"{SITE}/city/"):
    return Fetched(body.encode(), url, None, None, NOW)


def changed(before, after):
    fingerprint = read_list(fetched(before), None).fingerprint
    return read_list_if_changed(fetched(after), None, fingerprint) is not None


@pytest.mark.parametrize(("old", "new"), [("1041", "1042"), ("'a1'", "'b2'"), ("(77)", "(78)")])
def test_what_is_no_part_of_the_list_is_no_change(old, new):
    assert not changed(PAGE, PAGE.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (story(3), story(30)),
        (headline(3), "Bridge stays shut"),
        ('datetime="2024-03-05"', 'datetime="2024-03-06"'),
        ("5 March", "6 March"),
        ("/rows/2/", "/rows/9/"),
        (SIDE, f"<ul>{rows(1, first=9)}</ul>"),
        ("<body>", "<body><div></div>"),
    ],
)
def test_a_changed_link_title_time_or_layout_is_one(old, new):
    assert changed(PAGE, PAGE.replace(old, new))


def test_a_list_that_is_kept_for_a_script_changes_with_it():
    html = page(f'<script type="text/template">{rows(4)}</script>')
    assert not changed(html, html)
    assert changed(html, html.replace(story(3), story(30)))


def test_a_feed_changes_with_any_byte():
    feed = f"<rss><channel><item><link>{story(1)}</link></item></channel></rss>"
    assert not changed(feed, feed)
    assert changed(feed, feed.replace("7001", "7002"))


def test_a_page_without_a_list_or_at_another_address_is_always_read():
    assert changed(page(""), page(""))
    fingerprint = read_list(fetched(PAGE), None).fingerprint
    assert read_list_if_changed(fetched(PAGE, f"{SITE}/moved/"), None, fingerprint)
