"""Send over HTTP. This runs in a worker process, since its calls block."""

import logging
import os
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, MaxRetryError

from newscrawler.core.credentials import proxy_for_secret, read_netrc
from newscrawler.core.trust import client_context
from newscrawler.monitor.alerts.destinations import ROBOTS, Blame, Destination, Failure, judge

_LONGEST_ANSWER = 4096

# Its log quotes URLs.
logging.getLogger("urllib3").propagate = False


class _Trusting(HTTPAdapter):
    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> Any:
        host, options = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {**options, "ssl_context": client_context()} if verify is True else options

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        super().cert_verify(conn, url, verify, cert)
        if verify is True:
            # Or certifi's authorities are read into that context again for each connection.
            conn.ca_certs = None


class Session(requests.Session):
    """The usual one gives away a netrc's `default` login, and secrets to any proxy."""

    def __init__(self) -> None:
        super().__init__()
        self.trust_env = False
        self.mount("https://", _Trusting())

    def get_redirect_target(self, resp: requests.Response) -> None:
        """None is followed."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        login = read_netrc(os.environ).get(urlsplit(request.url or "").hostname or "")
        if login and "Authorization" not in request.headers:
            request.prepare_auth(login)
        proxy = proxy_for_secret(request.url or "")
        own = {"proxies": {"all": proxy} if proxy else {}, "allow_redirects": False}
        return super().send(request, **options | own)


def no_answer(error: Exception) -> Failure:
    # requests wraps this one around whatever goes wrong before the request is sent.
    is_unsent = isinstance(error, ValueError) or isinstance([*error.args, None][0], MaxRetryError)
    return Failure(type(error).__name__, Blame.RECEIVER, may_have_arrived=not is_unsent)


def post(to: Destination, message_id: str, body: Any, seconds: float) -> Failure | None:
    headers = {"Idempotency-Key": message_id, "User-Agent": "newscrawler", "Accept": "*/*"}
    url = to.for_message(to.url, message_id)
    try:
        request = requests.Request("POST", url, headers, json=body).prepare()
        with Session() as session, session.send(request, timeout=seconds, stream=True) as answer:
            is_telling = to.format in ROBOTS or answer.status_code == 429
            content = answer.raw.read(_LONGEST_ANSWER, decode_content=True) if is_telling else b""
            return judge(answer.status_code, answer.headers, content, to.format)
    except (OSError, HTTPError, ValueError) as error:
        return no_answer(error)
