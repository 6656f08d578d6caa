"""Stories that a click on their row shows in the list's own page."""

from urllib.parse import quote

import pytest

from tests.support import clock
from tests.support.apps import SOURCES, App, assert_collected

pytestmark = [pytest.mark.usefixtures("browser", "one_tab"), pytest.mark.slow]


class Overlays(App):
    def __init__(self, count, kind):
        self.script = (SOURCES / "overlays.js").read_text().replace("KIND", kind)
        super().__init__(count)

    def path_of(self, story):
        name = f"{story.title} {story.published_at:%Y-%m-%d}"
        return "/#:~:row=" + quote(name, safe="!'()*")


def test_a_pane_a_view_in_the_lists_place_and_a_teaser_that_links_on(crawler):
    sites = [Overlays(2, kind) for kind in ("pane", "instead", "teaser")]
    crawler.seeds(*sites).crawl()
    assert_collected(crawler, *sites)


def test_a_pop_ups_story_is_followed_when_its_row_moves_down_is_retitled_or_is_gone(crawler):
    site = Overlays(3, "dialog")
    unlisted, edited, retitled = site.stories
    crawler.seeds(site).crawl()
    assert_collected(crawler, site)
    assert site.count("/api/list") == 1

    clock.jump(days=1)
    site.publish()
    # The same headline on another day is another story.
    again = site.publish()
    again.title, retitled.title = retitled.title, "The ferry will not run on Sunday after all"
    again.path = site.path_of(again)
    edited.paragraphs[1] = (
        "The council has since withdrawn the plan, and apologised to all of them."
    )
    rows = site.rows
    site.rows = lambda page: (
        (it := rows(page)) | {"rows": [row for row in it["rows"] if row["id"] != unlisted.number]}
    )
    crawler.crawl()
    clock.jump(hours=5)
    crawler.crawl()
    stored = {row["url"].removeprefix(site.origin): row for row in crawler.table()}
    assert {path: row["revision"] for path, row in stored.items()} == {
        story.path: 1 + (story in (edited, retitled)) for story in site.stories
    }
    assert edited.paragraphs[1] in stored[edited.path]["body"]
    assert stored[retitled.path]["title"] == retitled.title
    assert not any(row["removed_at"] for row in stored.values())
