"""The images spider's request rate beside bare Scrapy on the same URLs, and its memory."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from random import Random

from PIL import Image

from benchmarks.figures import Figure, at_least, at_most
from benchmarks.maven import fetch_bare, timed
from benchmarks.processes import FLAT, scratch_crawler, stored_count, weighed_crawl
from tests.support import prose
from tests.support.server import NOT_FOUND, Reply, Site

PAGES = 500
PICTURES_A_PAGE = 10


def photograph() -> bytes:
    """800 by 600, with about as much detail as a photograph has."""
    colours = Image.frombytes("RGB", (64, 48), Random(0).randbytes(64 * 48 * 3))
    colours.resize((800, 600)).save(file := BytesIO(), "JPEG", quality=60)
    return file.getvalue()


class Albums(Site):
    """Pages that each link to five more. Every picture has bytes of its own."""

    etags = False

    def __init__(self, pages: int) -> None:
        super().__init__()
        self._pages, self._photograph = pages, photograph()
        self._text = "".join(f"<p>{prose.paragraph(Random(n), 'en')}</p>" for n in range(10))

    def get(self, path: str) -> Reply:
        if path.endswith(".jpg"):
            comment = b"\xff\xfe" + (len(path) + 2).to_bytes(2) + path.encode()
            return Reply(self._photograph[:2] + comment + self._photograph[2:], "image/jpeg")
        if not (number := path.removeprefix("/album/").strip("/") or "0").isdecimal():
            return NOT_FOUND
        page = int(number)
        onward = range(5 * page + 1, min(5 * page + 6, self._pages))
        links = "".join(f'<li><a href="/album/{n}/">Album {n}</a>' for n in onward)
        figures = "".join(
            f'<figure><img src="/media/{page}-{n}.jpg" alt="Picture {n}"></figure>'
            for n in range(PICTURES_A_PAGE)
        )
        html = f'<title>Album {page}</title><a href="/">Home</a>{figures}{self._text}<ul>{links}'
        return Reply(html.encode())


def run(options: Namespace) -> Iterator[Figure]:
    pages, runs = options.pages or PAGES, []
    for count in (max(1, pages // 5), pages):
        site, pictures = Albums(count), count * PICTURES_A_PAGE
        with scratch_crawler() as crawler:
            crawler.running = partial(crawler.running, spider="images")
            crawl = partial(weighed_crawl, crawler.seeds("[images]", site), "max_pages=0")
            peaks, seconds, processor = timed(crawl)
            stored = stored_count(crawler.data / "images.jsonl")
        yield at_least(f"{pictures:,} generated pictures: stored", stored, pictures, "{:,}")
        yield Figure("  main process", f"{peaks.main:.0f} MB")
        yield Figure("  largest worker", f"{peaks.worker:.0f} MB")
        runs.append(peaks)
    small, large = runs
    yield at_most("growth of the main process", large.main / small.main, FLAT, "{:.2f}")
    yield at_most("growth of the largest worker", large.worker / small.worker, FLAT, "{:.2f}")

    urls = [site.origin + path for path in site.paths()]
    _, bare_seconds, bare_processor = timed(partial(fetch_bare, urls))
    yield at_least("requests of the bare spider", len(site.hits) - len(urls), len(urls), "{:,}")
    for name, elapsed in (("newscrawler", seconds), ("bare Scrapy", bare_seconds)):
        yield Figure(f"{name}, with start-up", f"{len(urls) / elapsed:.0f}/s")
    yield Figure("share by processor time, workers included", f"{bare_processor / processor:.0%}")
    yield at_least("share of the bare request rate", bare_seconds / seconds, 0.75, "{:.0%}")
