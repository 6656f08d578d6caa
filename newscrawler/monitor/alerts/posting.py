"""Send over HTTP. This runs in a worker process, since its calls block.

It takes urllib3 alone, which sends in half the processor time that requests takes with it.
"""

import json
import logging
import os
from typing import Any
from urllib.parse import unquote, urlsplit

from urllib3 import PoolManager, Retry, make_headers
from urllib3.exceptions import HTTPError, MaxRetryError

from newscrawler.core.credentials import proxy_for_secret, read_netrc
from newscrawler.core.trust import client_context
from newscrawler.monitor.alerts.destinations import ROBOTS, Blame, Destination, Failure, judge

_LONGEST_ANSWER = 4096
_HEADERS = {"User-Agent": "newscrawler", "Accept": "*/*", "Content-Type": "application/json"}
# With this, `MaxRetryError` is what goes wrong before the request is sent.
_ONCE = Retry(0, read=False, respect_retry_after_header=False)

# Its log quotes URLs.
logging.getLogger("urllib3").propagate = False


def netrc_login(url: str) -> tuple[str, str] | None:
    return read_netrc(os.environ).get(urlsplit(url).hostname or "")


def no_answer(error: Exception) -> Failure:
    """Also for an error of requests, which holds that of urllib3."""
    cause = [*error.args, None][0]
    is_unsent = isinstance(error, ValueError | MaxRetryError) or isinstance(cause, MaxRetryError)
    named = error.reason or error if isinstance(error, MaxRetryError) else error
    return Failure(type(named).__name__, Blame.RECEIVER, may_have_arrived=not is_unsent)


def _login_apart(url: str) -> tuple[str, dict[str, str]]:
    """The URL without a login, and the header for the one that it or a netrc gives."""
    parts, login = urlsplit(url), netrc_login(url)
    if parts.password is not None:
        login = unquote(parts.username or ""), unquote(parts.password)
    bare = url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)
    return bare, make_headers(basic_auth=":".join(login)) if login else {}


def _pools_for(url: str) -> PoolManager:
    proxy = proxy_for_secret(url)
    trust: dict[str, Any] = {}
    if any(urlsplit(each).scheme == "https" for each in (url, proxy or "")):
        trust = {"ssl_context": client_context()}
    if not proxy:
        return PoolManager(**trust)
    # It knows a proxy's login, and the kinds of proxy.
    from requests.adapters import HTTPAdapter

    pools: PoolManager = HTTPAdapter().proxy_manager_for(proxy, **trust)
    return pools


def post(to: Destination, message_id: str, body: Any, seconds: float) -> Failure | None:
    options: dict[str, Any] = {"timeout": seconds, "retries": _ONCE, "preload_content": False}
    try:
        url, login = _login_apart(to.for_message(to.url, message_id))
        options["headers"] = _HEADERS | login | {"Idempotency-Key": message_id}
        options["body"] = json.dumps(body).encode()
        with _pools_for(url) as pools, pools.urlopen("POST", url, False, **options) as answer:
            is_telling = to.format in ROBOTS or answer.status == 429
            content = answer.read(_LONGEST_ANSWER, decode_content=True) if is_telling else b""
            return judge(answer.status, answer.headers, content, to.format)
    except (OSError, HTTPError, ValueError) as error:
        return no_answer(error)
