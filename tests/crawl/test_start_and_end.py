"""What keeps the start and the end of a run short."""

import subprocess
import sys

from tests.support.inprocess import ThreadWorker
from tests.support.runner import ROOT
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


def test_the_public_suffixes_are_loaded_at_the_first_cookie():
    code = """import sys
from newscrawler.downloads import compat
from newscrawler.middlewares.cookies import OfflineCookiesMiddleware
from scrapy import Request
cookies = OfflineCookiesMiddleware()
print("tldextract" in sys.modules)
given = [{"name": "a", "value": "1", "domain": "co.uk"}, {"name": "b", "value": "2"}]
cookies.process_request(request := Request("http://a.co.uk/", cookies=given))
print("tldextract" in sys.modules, request.headers["Cookie"].decode())"""
    said = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert said.split() == ["False", "True", "b=2"]
