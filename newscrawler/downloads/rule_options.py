"""Give a request its site rule's headers and proxy, for as long as it is being sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

from scrapy import Request
from w3lib.http import basic_auth_header

from newscrawler.rules.requesting import RequestOptions


@contextmanager
def with_rule_options(request: Request, options: RequestOptions) -> Iterator[None]:
    """Afterwards the request is as it was, so no redirect, retry or cache gets a secret."""
    plain, usual_proxy = request.headers, request.meta.get("proxy")
    headers = request.headers = plain.copy()
    for name, value in options.headers.items():
        is_cookie = name.lower() == "cookie"
        headers[name] = _cookies(value, plain.get("Cookie")) if is_cookie else value
    if options.proxy:
        proxy = urlsplit(options.proxy)
        request.meta["proxy"] = f"{proxy.scheme}://{proxy.netloc.rpartition('@')[2]}"
        headers.pop("Proxy-Authorization", None)
        if proxy.username:
            login = unquote(proxy.username), unquote(proxy.password or "")
            headers["Proxy-Authorization"] = basic_auth_header(*login, encoding="utf-8")
    try:
        yield
    finally:
        request.headers = plain
        if usual_proxy:
            request.meta["proxy"] = usual_proxy
        elif options.proxy:
            del request.meta["proxy"]


def _cookies(ruled: str, from_site: bytes | None) -> bytes:
    """The rule's cookies, and those that the site has set under other names."""
    pairs = [pair.strip() for pair in ruled.encode().split(b";")]
    names = {pair.partition(b"=")[0] for pair in pairs}
    others = (pair.strip() for pair in (from_site or b"").split(b";"))
    pairs += [pair for pair in others if pair.partition(b"=")[0] not in names]
    return b"; ".join(filter(None, pairs))
