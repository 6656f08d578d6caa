"""`scrapy crawl images` on pages that scripts draw."""

import pytest

from tests.crawl.test_images import Exhibition, shown
from tests.support.server import Reply, png

pytestmark = pytest.mark.slow

SHELL = '<div id="app"></div><script src="/app.js"></script>'
APP = """
const add = html => app.insertAdjacentHTML("beforeend", html);
const load = async name => (await (await fetch(`/${name}.json`)).json()).forEach(
  it => add(`<img src="/p/${it}.png" alt="${it}">`));
add(`<img src="/p/logo.png"><div class="ad-slot"><img src="/p/shoes.png"></div>
  <img src="/p/seen.png" width="1" height="1">`);
if (location.hash) load("album");
else load("first").then(() => add(`<a href="#/album">Album</a>
  <button onclick="this.remove(); load('second')">Load more</button>`));
"""


def drawn_site():
    site = Exhibition({"/": SHELL})
    site.routes["/app.js"] = Reply(APP.encode(), "text/javascript")
    for name in ("first", "second", "album"):
        site.routes[f"/{name}.json"] = Reply(f'["{name}"]'.encode(), "application/json")
    return site


def test_a_drawn_gallery_gives_its_pictures_and_no_furniture(crawler, browser):
    site = drawn_site()
    crawler.seeds("[images]", site).crawl(spider="images")
    wanted = ["/p/album.png", "/p/first.png", "/p/second.png"]
    assert sorted(path for path in site.paths() if path.startswith("/p/")) == wanted
    assert shown(crawler, site.seed) == [png(path).body for path in wanted[1:]]
    assert not crawler.reasons()


def test_with_no_browser_data_is_read_and_a_drawn_page_is_a_failure(crawler):
    home = '<a href="/drawn">More</a><script>show(["/p/a.png", "/p/b.png"])</script>'
    site = Exhibition({"/": home, "/drawn": SHELL})
    crawler.settings["BROWSER_PATH"] = str(crawler.folder / "none")
    crawler.seeds("[images]", site).crawl(spider="images")
    assert len(shown(crawler, site.seed)) == 2
    ((url, reason),) = crawler.reasons().items()
    assert (url, reason[:15]) == (f"{site.origin}/drawn", "needs a browser")
    crawler.crawl("render=never", spider="images")
    assert not crawler.reasons()
    assert "needs a browser" in crawler.attempt(f"url={url}", spider="images").output
