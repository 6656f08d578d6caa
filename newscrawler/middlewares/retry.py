"""Scrapy's retries, with a pause that doubles."""

import time

from scrapy import Request
from scrapy.downloadermiddlewares.retry import RetryMiddleware
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from newscrawler.downloads.causes import tls_problem


class PausingRetryMiddleware(RetryMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        result = super().process_response(request, response)
        return self._paused(result) if isinstance(result, Request) else result

    def process_exception(self, request: Request, exception: Exception) -> Request | None:  # type: ignore[override]
        # A response that drips takes the whole time limit on every try.
        dripped = isinstance(exception, DownloadTimeoutError) and "download_latency" in request.meta
        bad_certificate = "certificate" in (tls_problem(exception) or "")
        if bad_certificate or (dripped and request.meta.get("retry_times")):
            return None
        retry = super().process_exception(request, exception)
        return self._paused(retry) if isinstance(retry, Request) else None

    def _paused(self, retry: Request) -> Request:
        pause = self.crawler.settings.getfloat("RETRY_DELAY") * 2 ** (retry.meta["retry_times"] - 1)
        retry.meta["not_before"] = time.monotonic() + min(pause, 60)
        return retry
