"""A story is still found where a release resolved its link otherwise than a browser does."""

import posixpath

from tests.support import released
from tests.support.server import Reply, Site
from tests.support.sites import story_page


class Lax(Site):
    """Takes any spelling of a path, and ignores the query."""

    etags = False

    def get(self, path):
        name = posixpath.basename(path.partition("?")[0].replace("%5C", "/"))
        if name:
            return story_page(f"The council and the bridge, part {name}")
        links = ["news//{}", "/news/{}?desk=新闻", self.origin + "/a/../news/{}", "/news\\{}"]
        row = '<li><a href="{}">The council and the bridge, part {}</a>'.format
        rows = "".join(row(it.format(f"100{n}.html"), f"100{n}.html") for n, it in enumerate(links))
        return Reply(f"<ul>{rows}</ul>".encode("gbk"), "text/html; charset=gbk")


def test_no_story_is_stored_again(crawler, needs):
    needs(released.whats_missing())
    site = Lax()
    released.runner_like(crawler).seeds(site).crawl("images=false")
    before = crawler.urls()
    assert len(before) == 4
    crawler.crawl("images=false", "max_pages=0")
    assert {"/news//1000.html", "/news/1001.html?desk=%D0%C2%CE%C5"} <= set(site.paths())
    crawler.assert_holds(before)
