"""IMAGES_STORE as a bucket on a real S3 server."""

import pytest

from newscrawler.gallery.names import page_file
from tests.support import s3
from tests.support.runner import PATIENCE, story_urls
from tests.support.server import Reply, Site, png
from tests.support.sites import Blog
from tests.support.warm import hurry_until

# With no slash at the end, on purpose.
STORE = f"s3://{s3.BUCKET}/art"


@pytest.fixture
def bucket(crawler, tmp_path_factory, needs):
    needs(s3.whats_missing())
    server = s3.Server(tmp_path_factory.mktemp("s3"))
    crawler.environment |= server.environment | {"IMAGES_STORE": STORE}
    yield server
    server.kill()


def assert_has_every_picture(crawler, bucket, site):
    crawler.assert_holds(story_urls(site))
    paths = {row["url"]: row["front_image_path"] for row in crawler.lines()}
    pictured = [story for story in site.stories if story.image]
    assert pictured
    for story in pictured:
        stored = bucket.read(f"art/{paths[site.origin + story.path]}")
        assert stored == ("image/png", site.get(story.image).body)


def test_a_store_that_is_set_up_wrongly_ends_the_run_and_costs_no_picture(crawler, bucket):
    site = Blog(6)
    crawler.seeds(site)
    for settings, cause in (
        ({"AWS_SECRET_ACCESS_KEY": "mistyped", "AWS_ACCESS_KEY_ID": s3.KEY}, "SignatureDoesNot"),
        ({"AWS_ENDPOINT_URL": "no URL"}, "Invalid endpoint"),
    ):
        result = crawler.attempt(LOG_LEVEL="DEBUG", **settings)
        assert result.status == 1
        assert cause in result.output.splitlines()[-1]
        assert "mistyped" not in result.output
    crawler.crawl()
    assert_has_every_picture(crawler, bucket, site)

    gallery = Site()
    gallery.routes |= {"/": Reply(b'<img src="/a.png">'), "/a.png": png("a")}
    crawler.seeds("[images]", gallery).crawl(spider="images")
    [row] = crawler.lines("images")
    assert bucket.read(f"art/{row['path']}") == ("image/png", png("a").body)
    saved = crawler.data / "pages" / page_file(gallery.seed)
    assert f'"../../images/{row["path"]}"' in saved.read_text()


def test_an_outage_of_the_store_is_waited_out(crawler, bucket):
    site = Blog(4)
    with crawler.seeds(site).watching() as watch:
        hurry_until(lambda: len(crawler.lines()) == 4)
        bucket.kill()
        for _ in range(4):
            site.publish()
        hurry_until(lambda: f"Waiting for {STORE}" in watch.log.read_text())
        bucket.start()
        hurry_until(lambda: len(crawler.lines()) == 8)
        watch.terminate()
        assert watch.wait(PATIENCE) == 0
    assert_has_every_picture(crawler, bucket, site)
    assert not crawler.failures()
