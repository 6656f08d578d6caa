"""Send through Apprise. These run in a worker process, since its calls block."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import requests
from apprise import Apprise, AppriseAsset, NotifyFormat
from apprise.logger import quiet_logs
from requests.adapters import HTTPAdapter

from newscrawler.core.credentials import proxy_for_secret, read_netrc
from newscrawler.core.trust import client_context
from newscrawler.monitor.alerts.destinations import Blame, Destination, Failure, judge


def _service(url: str) -> Any:
    """With no logo, which the receiver would fetch from a third party."""
    asset = AppriseAsset(
        app_id="newscrawler",
        app_desc="newscrawler",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        http_redirects=False,
    )
    service = Apprise.instantiate(url, asset=asset)
    return service if service is not None and service.enabled else None


def room_at(url: str) -> int | None:
    """How much text a message can have. None if Apprise cannot use the URL."""
    with quiet_logs():
        service = _service(url)
    return None if service is None else int(service.body_maxlen)


def notify(to: Destination, heading: str, text: str) -> Failure | None:
    failures: list[Failure | None] = []
    # Its log quotes URLs, and so do its errors.
    with quiet_logs(), _guarded_requests(to, failures):
        try:
            if (service := _service(to.url)) is None:
                return Failure("Apprise cannot use its URL", Blame.RECEIVER)
            is_sent = service.notify(
                body=text or heading, title=heading if text else "", body_format=NotifyFormat.TEXT
            )
        except Exception as error:
            return Failure(type(error).__name__, Blame.EITHER)
    if not is_sent:
        return next(filter(None, reversed(failures)), Failure("it was not taken", Blame.EITHER))
    # Apprise overlooks the error codes that some robots answer with under HTTP 200.
    last = failures[-1] if failures else None
    return last if last and to.service in ("dingtalk", "wecom") else None


class _Trusting(HTTPAdapter):
    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> Any:
        host, options = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {**options, "ssl_context": client_context()} if verify is True else options


@contextmanager
def _guarded_requests(to: Destination, failures: list[Failure | None]) -> Iterator[None]:
    """Apprise takes no session of ours, and the usual one gives away a netrc's `default` login."""

    class Session(requests.Session):
        def __init__(self) -> None:
            super().__init__()
            self.trust_env = False
            self.mount("https://", _Trusting())

        def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
            url = request.url or ""
            login = read_netrc(os.environ).get(urlsplit(url).hostname or "")
            if login and "Authorization" not in request.headers:
                request.prepare_auth(login)
            proxy = proxy_for_secret(url)
            try:
                answer = super().send(
                    request, **options | {"proxies": {"all": proxy} if proxy else {}}
                )
            except requests.RequestException as error:
                failures.append(Failure(type(error).__name__, Blame.RECEIVER))
                raise
            failures.append(judge(answer.status_code, answer.headers, answer.content, to.service))
            return answer

    stock, places = requests.Session, (vars(requests), vars(requests.sessions))
    for place in places:
        place["Session"] = Session
    try:
        yield
    finally:
        for place in places:
            place["Session"] = stock
