from html import escape
from random import Random

import pytest

from newscrawler.core.seeds import Seed, seeds_in
from newscrawler.errors import Fatal
from tests.support.runner import story_urls
from tests.support.server import Reply
from tests.support.sites import Wire

EXPORT = """<?xml version="1.0" encoding="{encoding}"?>
<!-- From a <reader> -->
<opml version="2.0"><head><title/></head><body>
  <outline text="News"><outline text="中国">
    <outline type="rss" text="青年 &amp; 网" xmlUrl="http://a.example/rss?a=1&copy=2&amp;b=3"
      htmlUrl="http://a.example/"/>
  </outline></outline>
  <outline title="Old" xmlurl=" feed://b.example/feed "></outline>
  <outline text="Again" xmlUrl="https://b.example/feed"/>
  <outline type="link" url="https://c.example/city/"/>
  <!-- <outline xmlUrl="http://gone.example/"/> -->
  <outline text="Letters" xmlUrl="mailto:a@b.example"/>
  <outline xmlUrl="http://me:hunter2@d.example/feed"/>
</body></opml>"""


def read(content):
    return seeds_in(content, "feeds.txt", "news", named=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb2312"])
def test_every_folder_is_read_and_what_is_left_out_is_named(encoding, caplog):
    assert read(EXPORT.format(encoding=encoding).encode(encoding)) == [
        Seed("http://a.example/rss?a=1&copy=2&b=3", "青年 & 网"),
        Seed("http://b.example/feed", "Old"),
        Seed("https://c.example/city/"),
    ]
    assert 'line 12, "Letters" is left out' in caplog.text and "line 13" in caplog.text
    assert "hunter2" not in caplog.text


def test_any_title_at_any_depth():
    rng = Random(2)
    titles = ["".join(rng.choices("a#[]<>&\"',;=字", k=6)) for _ in range(600)]
    nested = "".join(
        f'<outline text="{escape(title)}" xmlUrl="http://a.example/{n}">'
        for n, title in enumerate(titles)
    )
    content = f"<opml><body>{nested}{'</outline>' * 600}</body></opml>".encode()
    assert [seed.title for seed in read(content)] == titles


@pytest.mark.parametrize(
    ("content", "cause"), [(EXPORT[:-60], "cut off"), ("<opml><body/></opml>", "has no seeds")]
)
def test_an_unusable_export_is_refused(content, cause):
    with pytest.raises(Fatal, match=cause):
        read(content.encode())


def test_an_export_at_a_url_is_known_by_its_content(crawler):
    site = Wire(2)
    export = f'<opml><body><outline text="Wire" xmlUrl="{site.seed}"/></body></opml>'
    site.routes["/subscriptions"] = Reply(export.encode(), "text/html")
    crawler.crawl(f"seeds={site.origin}/subscriptions", "images=false")
    crawler.assert_holds(story_urls(site))
    assert crawler.lines()[0]["seed_title"] == "Wire"
