"""Send through Apprise. These run in a worker process, since its calls block."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from types import ModuleType
from typing import Any

import requests
from apprise import Apprise, AppriseAsset, NotifyFormat
from apprise.logger import quiet_logs
from apprise.plugins.email import base as mail
from requests.adapters import HTTPAdapter

from newscrawler.core.credentials import proxy_for_secret
from newscrawler.core.trust import client_context
from newscrawler.monitor.alerts import posting
from newscrawler.monitor.alerts.destinations import ROBOTS, Blame, Destination, Failure, judge

# Apprise's schemes that make one request of a message.
_PLAIN_POSTS = ("json", "xml", "form")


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


class _Session(requests.Session):
    """The usual one gives away a netrc's `default` login, and secrets to any proxy."""

    def __init__(self) -> None:
        super().__init__()
        self.trust_env = False
        self.mount("https://", _Trusting())

    def get_redirect_target(self, resp: requests.Response) -> None:
        """None is followed."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        login = posting.netrc_login(request.url or "")
        if login and "Authorization" not in request.headers:
            request.prepare_auth(login)
        proxy = proxy_for_secret(request.url or "")
        own = {"proxies": {"all": proxy} if proxy else {}, "allow_redirects": False}
        return super().send(request, **options | own)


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


def notify(to: Destination, message_id: str, heading: str, text: str) -> Failure | None:
    failures: list[Failure | None] = []
    # Its log quotes URLs, and so do its errors.
    with quiet_logs(), _guarded_requests(to, message_id, failures), _mail_named(message_id):
        try:
            if (service := _service(to.url)) is None:
                return Failure("Apprise cannot use its URL", Blame.RECEIVER)
            # The text has no markup, and Apprise's escapes for Markdown would break its links.
            is_markdown = service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN
            is_sent = service.notify(
                body=text or heading,
                title=heading if text else "",
                body_format=None if is_markdown else NotifyFormat.TEXT,
            )
        except Exception as error:
            return Failure(type(error).__name__, Blame.EITHER)
    if not is_sent:
        failure = next(filter(None, reversed(failures)), Failure("it was not taken", Blame.EITHER))
        # Some of its recipients may have it.
        is_partly_sent = len(service) > 1 and (None in failures or not failures)
        return failure._replace(may_have_arrived=failure.may_have_arrived or is_partly_sent)
    # Apprise overlooks the error codes that some robots answer with under HTTP 200.
    last = failures[-1] if failures else None
    return last if last and to.service in ROBOTS else None


@contextmanager
def _guarded_requests(
    to: Destination, message_id: str, failures: list[Failure | None]
) -> Iterator[None]:
    """Apprise takes no session of ours."""

    class Session(_Session):
        def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
            request.url = to.for_message(request.url or "", message_id)
            if to.service.removesuffix("s") in _PLAIN_POSTS:
                request.headers["Idempotency-Key"] = message_id
            try:
                answer = super().send(request, **options)
            except requests.RequestException as error:
                failures.append(posting.no_answer(error))
                raise
            failures.append(judge(answer.status_code, answer.headers, answer.content, to.service))
            if failures[-1] and failures[-1].wait:
                # Some of Apprise's services would sit it out, for longer than a worker may take.
                raise requests.RequestException
            return answer

    with _replaced(requests, "Session", Session), _replaced(requests.sessions, "Session", Session):
        yield


def _mail_named(message_id: str) -> AbstractContextManager[None]:
    """Apprise gives each try a new Message-ID, by which mailboxes tell a mail that they have."""
    return _replaced(mail, "make_msgid", lambda domain: f"<{message_id}@{domain}>")


@contextmanager
def _replaced(module: ModuleType, name: str, value: object) -> Iterator[None]:
    stock = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, stock)
