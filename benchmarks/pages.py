"""The pages to measure on, real or generated, and a local site that serves them."""

import gzip
import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from html import escape
from urllib.parse import quote, urlsplit

from benchmarks import generated
from benchmarks.figures import Figure
from tests.support.server import Reply, Site
from tests.support.sites import SITEMAP_NS

HOSTS = 8
_GENERATED = 100
_ORIGIN = re.compile(rb"(?:https?:)?(?:\\?/){2}(?!(?:www\.)?(?:schema|w3)\.org)[\w.-]+\.[a-z]{2,}")


def load(options: Namespace) -> dict[str, bytes]:
    """Pages by their URL, without those that are labelled as holding no story."""
    if not options.corpus:
        numbers = range(options.pages or _GENERATED)
        return {generated.url_of(n): generated.page(n) for n in numbers}
    with (options.corpus / "cases.jsonl").open("rb") as lines:
        cases = [case for case in map(json.loads, lines) if options.set in (None, case.get("set"))]
    cases = [case for case in cases if case.get("set") != "not-article"]
    if not cases:
        sys.exit(f"There are no such cases in {options.corpus}.")
    return {
        case["url"]: gzip.decompress((options.corpus / case["file"]).read_bytes())
        for case in cases[: options.pages]
    }


def describe(pages: dict[str, bytes], options: Namespace) -> Figure:
    kind = f"pages from {options.corpus}" if options.corpus else "generated pages"
    size = sum(map(len, pages.values())) / len(pages)
    return Figure(f"{len(pages)} {kind}, mean size", f"{size / 1000:.0f} KB")


def sitemap_site(paths: Iterable[str]) -> Site:
    """A site whose seed is a sitemap of these paths. The caller adds their routes."""
    site = Site()
    site.seed_path, site.etags = "/sitemap.xml", False
    urls = "".join(f"<url><loc>{site.origin}{escape(path)}</loc></url>" for path in paths)
    sitemap = f'<urlset xmlns="{SITEMAP_NS}">{urls}</urlset>'
    site.routes[site.seed_path] = Reply(sitemap.encode(), "application/xml")
    return site


def serve(pages: dict[str, bytes]) -> Site:
    """The pages behind a sitemap, with their links turned to the local site."""

    def path_of(url: str) -> str:
        return quote(urlsplit(url).path, safe="/%,:+=@;~!()")

    by_path = {path_of(url): html for url, html in pages.items()}
    site = sitemap_site(by_path)
    origin = site.origin.encode()
    site.routes |= {path: Reply(_ORIGIN.sub(origin, html)) for path, html in by_path.items()}
    return site
