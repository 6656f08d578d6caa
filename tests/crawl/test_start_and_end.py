"""What keeps the start and the end of a run short."""

import pytest

from newscrawler.pipelines.picture_store import PictureStore
from tests.support.inprocess import ThreadWorker
from tests.support.sites import Desk


@pytest.mark.slow
def test_the_last_writes_do_not_wait_for_others_to_join_them(crawler):
    site = Desk()
    url = site.add("/only")
    crawler.patience = 999
    crawler.seeds(site).crawl(DATABASE_FLUSH_INTERVAL=1000)
    crawler.assert_holds([url])


def test_the_worker_that_starts_early_is_one_of_the_crawls(crawler, monkeypatch):
    started, start = [], ThreadWorker.__init__
    monkeypatch.setattr(ThreadWorker, "__init__", lambda *args: started.append(start(*args)))
    site = Desk()
    url = site.add("/only")
    crawler.seeds(site).crawl(WORKERS=1)
    crawler.assert_holds([url])
    assert len(started) == 1


def test_the_draft_of_a_worker_that_was_ended_in_mid_write_goes_with_the_run(crawler, monkeypatch):
    stores, open_store = [], PictureStore.__init__
    monkeypatch.setattr(
        PictureStore, "__init__", lambda *args: stores.append(args[0]) or open_store(*args)
    )

    def leave_a_draft():
        (crawler.images / f".{stores[0].writer_id}-cut.part").touch()

    site = Desk()
    url = site.add("/only")
    site.routes[site.seed_path] = leave_a_draft
    crawler.seeds(site).crawl()
    crawler.assert_holds([url])
    assert not list(crawler.images.glob(".*.part"))
