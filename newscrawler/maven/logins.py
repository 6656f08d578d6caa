"""Which user name and password belong to which repository."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from w3lib.http import basic_auth_header
from w3lib.url import safe_url_string

from newscrawler.core.credentials import read_netrc
from newscrawler.errors import Fatal
from newscrawler.maven.paths import is_central


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> "Origin":
        parts = urlsplit(safe_url_string(url))
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return cls(parts.scheme, (parts.hostname or "").rstrip("."), port)

    def secured(self) -> "Origin":
        """Where a server sends those who come by plain http, and no less the same server."""
        return Origin("https", self.host, 443) if (self.scheme, self.port) == ("http", 80) else self


def authorizations(seed_urls: Sequence[str], environment: Mapping[str, str]) -> dict[Origin, bytes]:
    """The Authorization header for each seed's server that has a login."""
    origins = {Origin.of(url) for url in seed_urls if not is_central(url)}
    in_netrc = read_netrc(environment) if origins else {}
    logins = {origin: in_netrc[origin.host] for origin in origins if origin.host in in_netrc}
    user, password = (environment.get(name) for name in ("MAVEN_USERNAME", "MAVEN_PASSWORD"))
    if origins and (user or password):
        if not (user and password):
            raise Fatal("Set both MAVEN_USERNAME and MAVEN_PASSWORD, or neither.")
        meant = _meant(origins, environment.get("MAVEN_HOST", "").strip())
        logins |= dict.fromkeys(meant, (user, password))
    return {
        each: basic_auth_header(*login, encoding="utf-8")
        for origin, login in logins.items()
        for each in (origin, origin.secured())
    }


def _meant(origins: set[Origin], named: str) -> set[Origin]:
    if named:
        try:
            url = named if "://" in named else f"http://{named}"
            host, port = Origin.of(url).host, urlsplit(url).port
        except ValueError:
            raise Fatal("MAVEN_HOST must be a host name, with or without a port.") from None
        origins = {each for each in origins if each.host == host and port in (None, each.port)}
    if len({origin.secured() for origin in origins}) > 1:
        raise Fatal(
            "The seeds name several servers: set MAVEN_HOST to the host, or the host:port, that "
            "MAVEN_USERNAME and MAVEN_PASSWORD are for."
        )
    return origins
