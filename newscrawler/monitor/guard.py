"""Who may ask, and what a browser may do with the answer."""

import hashlib
import hmac
import ipaddress
import re
import threading
import time
from dataclasses import dataclass, field

from cachetools import TTLCache
from flask import Response, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException, TooManyRequests, Unauthorized

from newscrawler.monitor.peers import Address, is_a_service

POLICY = (
    "default-src 'none'; img-src 'self'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
MOST_GUESSES, GUESSES_KEPT_SECONDS = 10, 300
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_FROM_A_PROXY = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::[0-9]{1,5})?")


class TurnedAway(HTTPException):
    """Answered in plain text: a page's own assets would be refused too."""


class UnknownHost(TurnedAway, BadRequest):
    pass


class NoPassword(TurnedAway, Unauthorized):
    pass


class Unguarded(TurnedAway, Forbidden):
    pass


class TooManyGuesses(TurnedAway, TooManyRequests):
    pass


class Guesses:
    """The wrong passwords that each client has lately tried."""

    def __init__(self) -> None:
        self._tried: TTLCache[str, set[bytes]] = TTLCache(10_000, GUESSES_KEPT_SECONDS, time.time)
        self._lock = threading.Lock()

    def is_right(self, client: str, offered: str, password: str) -> bool:
        """A program that keeps sending one outdated password has made one guess."""
        guess = _digest(offered)
        with self._lock:
            tried = self._tried.get(client, set())
            if len(tried) >= MOST_GUESSES:
                message = "Too many wrong passwords were tried: wait five minutes."
                raise TooManyGuesses(message, retry_after=GUESSES_KEPT_SECONDS)
            is_right = hmac.compare_digest(guess, _digest(password))
            if not is_right and guess not in tried:
                self._tried[client] = tried | {guess}
        return is_right


def _client() -> str:
    """One subscriber has a whole /64 of IPv6."""
    address = ipaddress.ip_address(request.remote_addr or "::")
    if isinstance(address, ipaddress.IPv4Address) or address.ipv4_mapped:
        return str(address)
    return address.packed[:8].hex()


def host_name(header: str) -> str | None:
    """Without its port."""
    found = _HOST.fullmatch(header.lower())
    return found[1] or found[2] if found else None


@dataclass(frozen=True)
class Guard:
    password: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()
    # Whether it listens on more than loopback.
    is_public: bool = False
    # Those of `names` that are not its own.
    proxy_names: frozenset[str] = frozenset()
    listener: Address | None = None
    guesses: Guesses = field(default_factory=Guesses, repr=False)

    def check(self) -> None:
        name = host_name(request.headers.get("Host", ""))
        if not self._answers_to(name):
            raise UnknownHost(
                "The monitor does not answer to this host name: list it in MONITOR_ALLOWED_HOSTS."
            )
        if not self.password:
            # Prometheus is a service too. It gets the numbers, without the seeds' addresses.
            g.is_stranger = self._is_from_a_service()
            is_unseen = g.is_stranger and request.path != "/metrics"
            if name in self.proxy_names or _has_passed_a_proxy() or is_unseen:
                raise Unguarded(
                    "For a proxy or another service the monitor needs a password: "
                    "set MONITOR_PASSWORD."
                )
            return
        offered = _offered()
        if not (offered and self.guesses.is_right(_client(), offered, self.password)):
            challenge = WWWAuthenticate("basic", {"realm": "newscrawler", "charset": "UTF-8"})
            raise NoPassword("Give the monitor's password, with any user name.", None, challenge)

    def _is_from_a_service(self) -> bool:
        """A proxy may leave no trace in a request, but it runs under an account of its own."""
        peer = request.remote_addr or "", int(request.environ.get("REMOTE_PORT", 0))
        return self.listener is not None and is_a_service(peer, self.listener)

    def _answers_to(self, name: str | None) -> bool:
        """A site can point a name of its own at this machine, but it cannot own an address."""
        if name == "localhost" or name in self.names:
            return True
        try:
            return ipaddress.ip_address(name or "").is_loopback or self.is_public
        except ValueError:
            return False


def _has_passed_a_proxy() -> bool:
    """A bare nginx adds no header, but speaks HTTP/1.0, which browsers never do."""
    is_marked = any(header in request.headers for header in _FROM_A_PROXY)
    return is_marked or request.environ["SERVER_PROTOCOL"] == "HTTP/1.0"


def _offered() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.encode("latin-1").decode(errors="replace")
    login = request.authorization
    return (login.password or "") if login and login.type == "basic" else ""


def _digest(text: str) -> bytes:
    """Of one length, so that not even the password's length shows in the time taken."""
    return hashlib.sha256(text.encode(errors="surrogateescape")).digest()


def restrict(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
