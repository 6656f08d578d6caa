"""No file goes into the empty folder under a mount. The system's two lists are the test's own."""

import shutil

import pytest

from newscrawler.storage import mounts
from tests.support.runner import story_urls
from tests.support.sites import Blog


@pytest.fixture
def share(crawler, monkeypatch):
    """Its path has a space, which the lists escape."""
    for name in ("MOUNTED", "PLANNED"):
        monkeypatch.setattr(mounts, name, crawler.folder / name)
        list_in(getattr(mounts, name))
    return crawler.folder / "our share"


def list_in(table, *points):
    paths = [str(point).replace(" ", "\\040") for point in ("/", *points)]
    table.write_text("# a comment\n\n" + "".join(f"nas:/a {p} nfs rw 0 0\n" for p in paths))


@pytest.mark.slow
def test_pictures_wait_for_a_share_that_was_mounted_before(crawler, share):
    site, away = Blog(1), share.with_name("away")
    crawler.seeds(site).settings["IMAGES_STORE"] = share / "images"
    list_in(mounts.MOUNTED, share)
    crawler.crawl()
    share.rename(away)
    list_in(mounts.MOUNTED)
    site.publish()
    result = crawler.attempt()
    assert (result.status, f"Nothing is mounted at {share}," in result.output) == (1, True)
    assert "Traceback" not in result.output
    assert not list(share.rglob("*.*"))
    shutil.rmtree(share)
    away.rename(share)
    list_in(mounts.MOUNTED, share)
    crawler.crawl()
    crawler.assert_holds(story_urls(site))
    assert all((share / "images" / row["front_image_path"]).is_file() for row in crawler.table())
    # Its files are deleted, and then moved to the machine's own disk: neither is refused.
    shutil.rmtree(share)
    for points in ([share], []):
        list_in(mounts.MOUNTED, *points)
        site.publish(), site.publish()
        crawler.crawl()
    crawler.assert_holds(story_urls(site))


@pytest.mark.parametrize("setting", ["IMAGES_STORE", "DATA_DIR"])
def test_a_first_run_is_refused_a_folder_that_fstab_would_have_mounted(crawler, share, setting):
    list_in(mounts.PLANNED, share)
    crawler.seeds(Blog(1)).settings[setting] = share
    result = crawler.attempt()
    assert (result.status, "Nothing is mounted" in result.output) == (1, True), result.output
    share.mkdir(exist_ok=True)
    (share / "meant").touch()
    crawler.crawl()
    assert crawler.table()[0]["front_image_path"]
