"""A seed file that is named by a URL. The URL may hold a secret, so no message repeats it."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Sequence
from multiprocessing.pool import ThreadPool

import aiohttp

from newscrawler.core.http_client import client_session
from newscrawler.core.opml import is_opml
from newscrawler.core.redaction import origin_only
from newscrawler.core.seeds import MAX_FILE_BYTES, Seed, seeds_in
from newscrawler.errors import Fatal

logger = logging.getLogger(__name__)

TIME_LIMIT = 30


def read_seeds(url: str, spider: str) -> list[Seed]:
    """Blocks. The download has a thread of its own, which leaves the caller's event loop alone."""
    with ThreadPool(1) as thread:
        content = thread.apply(asyncio.run, [_fetch(url)])
    return seeds_in(content, origin_only(url), spider, named=True)


async def seed_lists(
    seeds: Sequence[Seed], url: str, spider: str, interval: float
) -> AsyncIterator[Sequence[Seed]]:
    """`seeds`, and then whatever each good edit of the file lists."""
    yield seeds
    name, read_as, complaint = origin_only(url), None, None
    while True:
        await asyncio.sleep(interval)
        try:
            content = await _fetch(url)
            if hash(content) == read_as:
                continue
            read_as = hash(content)
            listed = await asyncio.to_thread(seeds_in, content, name, spider, named=True)
        except Fatal as error:
            if str(error) != complaint:
                logger.warning("%s The seeds stay as they were.", complaint := str(error))
            continue
        complaint = None
        if set(listed) != set(seeds):
            logger.warning("%s changed: now watching %d seeds.", name, len(listed))
            yield (seeds := listed)


async def _fetch(url: str) -> bytes:
    """At most a little more than a seed file may hold."""
    content = bytearray()
    try:
        async with (
            client_session(TIME_LIMIT, {"Cache-Control": "no-cache"}) as session,
            session.get(url.strip()) as response,
        ):
            if response.status != 200:
                raise _unreadable(url, f"the server answered with status {response.status}")
            while len(content) <= MAX_FILE_BYTES and (piece := await response.content.readany()):
                content += piece
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise _unreadable(url, _cause(error)) from None
    is_markup = response.content_type == "text/html" and content.lstrip().startswith(b"<")
    if is_markup and not is_opml(content.decode("latin-1")):
        raise _unreadable(url, "it is a web page, where the plain file is needed")
    return bytes(content)


def _unreadable(url: str, cause: str) -> Fatal:
    return Fatal(f"Cannot read the seed file {origin_only(url)}: {cause}.")


def _cause(error: Exception) -> str:
    """In other words than the library's, which quote the URL."""
    match error:
        case TimeoutError():
            return f"it took more than {TIME_LIMIT} s"
        case aiohttp.ClientSSLError():
            return "the certificate or the TLS handshake is not valid"
        case aiohttp.ClientConnectorDNSError():
            return "the host name is not known"
        case aiohttp.NonHttpUrlClientError():
            return "the URL must start with http:// or https://"
        case aiohttp.TooManyRedirects() | aiohttp.RedirectClientError():
            return "its redirects lead nowhere"
        case ValueError():
            return "the URL is not valid"
        case OSError(errno=int(number)):
            return os.strerror(number)
    return "the answer was damaged or cut short"
