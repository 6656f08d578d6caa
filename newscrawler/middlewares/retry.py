"""Scrapy's retries, with a pause that doubles."""

import time

from scrapy import Request
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.exceptions import DownloadTimeoutError

from newscrawler.downloads.causes import tls_problem


class PausingRetryMiddleware(RetryMiddleware):
    def _retry(self, request: Request, reason: str | Exception | type[Exception]) -> Request | None:
        retries = request.meta.get("retry_times", 0)
        # A response that drips takes the whole time limit on every try.
        dripped = isinstance(reason, DownloadTimeoutError) and "download_latency" in request.meta
        bad_certificate = isinstance(reason, Exception) and "certificate" in (
            tls_problem(reason) or ""
        )
        if bad_certificate or (dripped and retries):
            return None
        if retry := super()._retry(request, reason):
            pause = self.crawler.settings.getfloat("RETRY_DELAY") * 2**retries
            retry.meta["not_before"] = time.monotonic() + min(pause, 60)
        return retry
