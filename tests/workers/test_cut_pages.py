"""The worker that reads a page also tells whether it came whole."""

from functools import partial

import pytest
from scrapy.http import HtmlResponse, Request

from newscrawler.core.cut_pages import Cut
from newscrawler.downloads.responses import fetched
from newscrawler.workers import jobs

URL = "https://example.com/news/20240506.html"
STORY = "<html><body><h1>The ferry</h1><p>" + "The ferry sails again on Monday. " * 20


@pytest.mark.parametrize(
    ("end", "flags", "is_cut_off"),
    [
        ("</p></body></html>", ["partial"], False),
        ("</p>", ["partial"], True),
        ("</p>", [], False),
        ("It le", [], True),
        ("</p><footer>The Courier</footer><p>", [], False),
        ('</p><div class="site-footer">The Cour', [], False),
    ],
)
def test_a_page_is_cut_off(end, flags, is_cut_off):
    response = HtmlResponse(URL, body=(STORY + end).encode(), flags=flags, request=Request(URL))
    page, read = fetched(response, None), partial(jobs.read_story, hint=None, rule=None)
    assert (jobs.read_and_pack(read, page, False, None, None).cut is not Cut.NONE) is is_cut_off
    assert jobs.read_list(page, None).is_cut_off is is_cut_off


@pytest.mark.parametrize("end", ["", "<item><title>The bri", "<b>Fatal error</b> in <b>9</b>"])
def test_a_feed_that_lacks_its_end_is_cut_off_though_it_has_its_length(end):
    feed = f'<?xml version="1.0"?><rss version="2.0"><channel><item><link>{URL}</link></item>'
    for tail, is_cut_off in ((end, True), ("</channel></rss><!-- cached -->", False)):
        response = HtmlResponse(URL, body=(feed + tail).encode(), request=Request(URL))
        assert jobs.read_list(fetched(response, None), None).is_cut_off is is_cut_off


def test_an_empty_sitemap_needs_no_closing_tag():
    body = b'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"/>'
    response = HtmlResponse(URL, body=body, request=Request(URL))
    assert not jobs.read_list(fetched(response, None), None).is_cut_off


@pytest.mark.parametrize(
    ("end", "is_cut_off"), [("</ul><footer>The Courier</footer>", False), ("", True)]
)
def test_a_rows_footer_is_not_the_end_of_its_list(end, is_cut_off):
    row = f'<li><a href="{URL}">The ferry sails again</a><footer>Travel</footer></li>'
    body = f"<html><body><ul>{row * 3}{end}".encode()
    response = HtmlResponse(URL, body=body, flags=["partial"], request=Request(URL))
    assert jobs.read_list(fetched(response, None), None).is_cut_off is is_cut_off
