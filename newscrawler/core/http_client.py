"""The client for addresses that the user gives and that hold a secret, such as a webhook's."""

import asyncio
import os
from collections.abc import Mapping

from aiohttp import (
    ClientHandlerType,
    ClientRequest,
    ClientResponse,
    ClientSession,
    ClientTimeout,
    TCPConnector,
)
from w3lib.http import basic_auth_header
from yarl import URL

from newscrawler.core.credentials import proxy_for_secret, read_netrc
from newscrawler.core.trust import client_context


def client_session(seconds: float, headers: Mapping[str, str]) -> ClientSession:
    """Not aiohttp's `trust_env`, which gives a netrc's `default` login to any server."""
    return ClientSession(
        connector=TCPConnector(ssl=client_context()),
        timeout=ClientTimeout(total=seconds),
        headers=headers,
        middlewares=[_from_environment],
    )


async def _from_environment(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
    """Runs anew for each redirect."""
    await asyncio.to_thread(_prepare, request)
    return await send(request)


def _prepare(request: ClientRequest) -> None:
    url, logins = request.url, read_netrc(os.environ)
    if (login := logins.get(url.host or "")) and "Authorization" not in request.headers:
        request.headers["Authorization"] = _basic(*login)
    if named := proxy_for_secret(str(url)):
        proxy = URL(named)
        login = (proxy.user, proxy.password or "") if proxy.user else logins.get(proxy.host or "")
        headers = {"Proxy-Authorization": _basic(*login)} if login else {}
        request.update_proxy(proxy.with_user(None), None, headers)
        if url.scheme == "http":
            request.headers.update(headers)


def _basic(user: str, password: str) -> str:
    return basic_auth_header(user, password, encoding="utf-8").decode()
