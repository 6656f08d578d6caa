"""An article does not wait long for a picture on another host."""

import asyncio
import threading

import pytest

from newscrawler.errors import Failed
from newscrawler.pipelines.candidates import Outcome, Patience, first_good
from tests.support.runner import PATIENCE, wait_until
from tests.support.server import Reply, png
from tests.support.sites import Desk, story_page


def add(site, name, picture):
    head = f'<meta property="og:image" content="{picture}">'
    return site.add(f"/{name}", story_page(f"A story about {name}", head))


@pytest.mark.slow
def test_a_one_off_run_fills_in_the_late_pictures_before_it_ends(crawler):
    site, cdn, release = Desk(), Desk(), threading.Event()
    expected = {add(site, f"n{n}", f"{cdn.origin}/{n}.png"): png(str(n)).body for n in range(12)}
    for number in range(12):
        cdn.routes[f"/{number}.png"] = lambda n=number: release.wait() and png(str(n))
    gone = add(site, "gone", f"{cdn.origin}/gone.png")
    cdn.routes["/gone.png"] = lambda: release.wait() and Reply(status=404)
    with crawler.seeds(site, cdn).running(IMAGES_WAIT=0.2, DOWNLOAD_TIMEOUT=600) as process:
        wait_until(lambda: len(crawler.lines()) == 13)
        release.set()
        assert process.wait(PATIENCE) == 0
    assert "Traceback" not in process.log.read_text()
    assert {row["front_image_path"] for row in crawler.lines()} == {None}
    paths = {row["url"]: row["front_image_path"] for row in crawler.table()}
    assert paths.pop(gone) is None
    assert {url: (crawler.images / path).read_bytes() for url, path in paths.items()} == expected
    assert crawler.reasons()[f"{cdn.origin}/gone.png"] == "HTTP 404"
    pictures = [path for path in cdn.paths() if path.endswith(".png")]
    assert len(pictures) == len(set(pictures)) == 13


def test_a_picture_on_the_storys_own_host_is_waited_for(crawler):
    site = Desk()
    add(site, "harbour", "/harbour.png")
    site.routes["/harbour.png"] = lambda: threading.Event().wait(0.3) or png("harbour")
    crawler.seeds(site).crawl(IMAGES_WAIT=0.01)
    [line] = crawler.lines()
    assert (crawler.images / line["front_image_path"]).read_bytes() == png("harbour").body


def test_a_host_is_not_waited_for_while_it_is_overdue():
    async def scenario():
        patience, release, asked = Patience(0.01), asyncio.Event(), []

        async def download(url):
            asked.append(url)
            if "slow" in url:
                await release.wait()
            return Outcome(url)

        assert await patience.unless_late(download, "http://a.test/slow") is None
        assert await patience.unless_late(download, "http://a.test/1") is None
        assert await patience.unless_late(download, "http://b.test/2")
        release.set()
        await patience.close()
        assert await patience.unless_late(download, "http://a.test/3")
        assert asked == ["http://a.test/slow", "http://b.test/2", "http://a.test/3"]

    asyncio.run(scenario())


def test_what_is_owed_keeps_the_order_of_the_candidates():
    outcomes = {
        "spacer": Outcome(),
        "gone": Outcome(failure=Failed("HTTP 404", 404)),
        "busy": Outcome(failure=Failed("HTTP 503", 503, transient=True)),
        "late": None,
        "untried": Outcome("a path"),
    }

    async def download(url):
        return outcomes[url]

    first, second = (asyncio.run(first_good(list(outcomes), download)) for _ in range(2))
    assert first.owed == second.owed == ["busy", "late", "untried"]
    assert (first.to_record, second.to_record) == (["gone", "busy"], [])
