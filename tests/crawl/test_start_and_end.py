"""What keeps the start and the end of a run short."""

from tests.support.inprocess import ThreadWorker
from tests.support.sites import Desk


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
