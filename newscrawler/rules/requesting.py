"""What a rule may add to a request, and its secrets. No message here repeats a value.

Whoever can write a rule must not gain what the nodes' environments hold. So a rule reads only
variables whose names give its own host, and sends them through no proxy of its own choosing.
"""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from newscrawler.errors import Refused
from newscrawler.rules.model import RequestRule, Rule, Secret

PROXY_VARIABLE = "NEWSCRAWLER_PROXY"
_LONGEST_VALUE = 8000
_HEADER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_HEADER_VALUE = re.compile(r"[ -~]+")
_SECRET_NAME = re.compile(
    r"auth(?!or(?:ity)?\b)|cookie|token|secret|key|sess|passw|credential|sign|[cx]srf|jwt|ticket",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(r"(?:bearer|basic|digest|token) |eyJ|\S*://[^/\s]*@", re.IGNORECASE)
# These say where a request goes and where it ends.
_RESERVED = re.compile(
    r"host|content-length|transfer-encoding|connection|upgrade|te|trailer|expect|proxy-.*",
    re.IGNORECASE,
)
_CERTIFICATE = re.compile(
    r"-----BEGIN CERTIFICATE-----([\sA-Za-z0-9+/=]+)-----END CERTIFICATE-----"
)


class RequestOptions(NamedTuple):
    """A `[request]` table with its secrets filled in. For requests to the rule's host only."""

    headers: dict[str, str]
    proxy: str | None
    delay: float | None
    ca_certificate: str | None
    has_secret: bool = False

    def __repr__(self) -> str:
        return f"<RequestOptions with the headers {list(self.headers)}>"


def request_options(rule: Rule, environment: Mapping[str, str] = os.environ) -> RequestOptions:
    """Raises `Refused` where a variable is missing or unfit: a request is not sent without it."""
    request = rule.request
    key = "request.proxy"
    try:
        check_route(request)
        proxy = request.proxy
        if isinstance(proxy, Secret):
            proxy = _proxy_url(_read(check_proxy(proxy), environment))
        headers = {}
        for name, value in request.headers:
            key = f"the header {name}"
            checked = check_header(rule.host, name, value)
            headers[name] = _header_value(_read(checked, environment))
    except ValueError as error:
        raise Refused(f"in the rule for {rule.name}, {key} {error}") from None
    has_secret = any(isinstance(value, Secret) for _, value in request.headers)
    return RequestOptions(headers, proxy, request.delay, request.ca_certificate, has_secret)


def without_secret_headers(rule: Rule) -> Rule:
    plain = tuple(pair for pair in rule.request.headers if not isinstance(pair[1], Secret))
    return rule._replace(request=rule.request._replace(headers=plain))


def for_strangers(rule: Rule | None, of_page: Rule | None) -> Rule | None:
    """For a request by another site's script: no login, and no way round that page's proxy."""
    if rule and (rule.request.proxy or not (of_page and of_page.request.proxy)):
        return rule._replace(request=rule.request._replace(headers=()))
    return of_page and of_page._replace(request=RequestRule(proxy=of_page.request.proxy))


def variable_for(host: str, word: str) -> str:
    """No two hosts share a name: a dot is one underscore, and a hyphen two."""
    spelled = host.upper().replace("_", "___").replace("-", "__").replace(".", "_")
    return f"NEWSCRAWLER_{word}_{spelled.replace(':', '_')}"


def is_header_name(name: str) -> bool:
    return bool(_HEADER_NAME.fullmatch(name))


def check_header(host: str, name: str, value: str | Secret) -> str | Secret:
    if _RESERVED.fullmatch(name):
        raise ValueError("is a header that only the crawler sets")
    wanted = variable_for(host, re.sub("[^A-Z0-9]|^PROXY", "", name.upper()))
    if isinstance(value, Secret):
        if not re.fullmatch(variable_for(host, "(?!PROXY_)[A-Z0-9]+"), value.variable):
            raise ValueError(f"may read only a variable named for its host, such as {wanted}")
        return value
    if _SECRET_NAME.search(name) or _SECRET_VALUE.match(value.strip()):
        raise ValueError(
            f'is a secret, which a rule never holds: write {{ env = "{wanted}" }} and set that '
            "variable where the crawler runs"
        )
    return _header_value(value)


def check_proxy(value: str | Secret) -> str | Secret:
    if isinstance(value, Secret):
        if not re.fullmatch(f"{PROXY_VARIABLE}(?:_[A-Z0-9_]+)?", value.variable):
            raise ValueError(f"may read only {PROXY_VARIABLE} or {PROXY_VARIABLE}_ and a name")
        return value
    if "@" in value or "＠" in value:
        raise ValueError(
            f'has a login, which a rule never holds: write {{ env = "{PROXY_VARIABLE}" }} and set '
            "that variable where the crawler runs"
        )
    return _proxy_url(value)


def check_route(request: RequestRule) -> None:
    if isinstance(request.proxy, str) and any(isinstance(v, Secret) for _, v in request.headers):
        raise ValueError(
            f'would see the secrets of this host, so it must be {{ env = "{PROXY_VARIABLE}" }}'
        )


def check_certificates(pem: str) -> str:
    """The certificates alone, without whatever else their file has."""
    import ssl

    if "PRIVATE KEY" in pem:
        raise ValueError("holds a private key: give the certificate alone")
    certificates = "".join(
        "\n".join(["-----BEGIN CERTIFICATE-----", *lines.split(), "-----END CERTIFICATE-----\n"])
        for lines in _CERTIFICATE.findall(pem)
    )
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates)
    except (ValueError, ssl.SSLError):
        raise ValueError("is not a certificate in PEM form") from None
    return certificates


def _read(value: str | Secret, environment: Mapping[str, str]) -> str:
    if isinstance(value, str):
        return value
    if not environment.get(value.variable, "").strip():
        raise ValueError(f"needs the variable {value.variable}, which is not set")
    return environment[value.variable]


def _header_value(value: str) -> str:
    value = value.strip()
    if not _HEADER_VALUE.fullmatch(value) or len(value) > _LONGEST_VALUE:
        raise ValueError(f"must be one line of 1 to {_LONGEST_VALUE:,} plain ASCII characters")
    return value


def _proxy_url(value: str) -> str:
    value = value.strip()
    try:
        parts = urlsplit(value)
        fits = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        fits = fits and parts.path in ("", "/") and not (parts.query or parts.fragment)
    except ValueError:
        fits = False
    if not fits or not re.fullmatch("[!-~]+", value):
        raise ValueError("must be an http or https URL such as http://proxy.example.org:3128")
    return value
