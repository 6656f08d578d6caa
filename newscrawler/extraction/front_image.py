"""Candidates for a story's front image."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

from newscrawler.core.decoration import is_decoration
from newscrawler.core.models import Link
from newscrawler.core.picture_sources import pixels
from newscrawler.core.urls import absolute_url
from newscrawler.core.wordlists import words
from newscrawler.extraction.body import Body
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.page import Page
from newscrawler.extraction.pictures import SMALLEST_SIDE, loaded_url
from newscrawler.rules.selecting import Match

MOST_CANDIDATES = 3
_PICTURES_TRIED = 30

# A file named with nothing but these words shows the site, not a story.
_SHARING = words(
    """default og opengraph graph fb facebook twitter wx weixin wechat social share sharing
    shareimg shareimage sharepic ogimage ogp generic brand site"""
)
_FILLERS = words(
    """open image img pic picture photo card thumb thumbnail banner cover media meta home news
    article post new large big square wide x px jpg jpeg png webp gif"""
)
_BADGE = re.compile(r"(?:[a-z]{1,3}[-_])?(\d{2,3})x\1\.png|share\w{0,6}\.png")
_NAME_WORD = re.compile(r"[a-z]+|\d{7}")
_ICONS = 'link[rel*="icon"]'
_LOGOS = 'img:is([class*="logo"], .logo > *, .logo > a > *)'
_SITE_FOLDER = re.compile(r"/(?:static|assets|common|public|dist|build|resources?|css|style)/")
_UPLOADED = re.compile(r"\d{4}|upload|media|[0-9a-f]{12}|(?:[a-z]+[-_]){3}")


def front_images(
    page: Page, body: Body, hint: Link | None, ruled: list[Candidate[list[str]]]
) -> list[str]:
    """Up to three addresses, the likeliest first."""
    usable = (it.value for it in image_candidates(page, body, hint, ruled) if it.weight)
    return list(islice(usable, MOST_CANDIDATES))


def image_candidates(
    page: Page, body: Body, hint: Link | None, ruled: list[Candidate[list[str]]]
) -> Iterator[Candidate[str]]:
    """Each picture once, the likeliest first. The site's own logo or stand-in has no weight."""
    seen: set[str] = set()
    for found in ruled:
        seen.update(found.value)
        yield from (Candidate(url, found.origin, found.weight) for url in found.value)
    logos = _logos(page)
    for url, origin, is_declared in _pictures(page, body, hint):
        if url and url not in seen:
            if url.endswith(logos) or (is_declared and _is_site_picture(url)):
                yield Candidate(url, f"{origin}, taken for the site's own picture", 0.0)
            else:
                seen.add(url)
                yield Candidate(url, origin, 1.0)


def selected_pictures(matches: list[Match], page: Page) -> list[str]:
    """What a rule points at is taken, however small it is and whatever it is called."""
    urls = []
    for match in matches[:_PICTURES_TRIED]:
        element = match.element if match.written is None else None
        if element is None:
            urls.append(match.url(page.base_url))
        else:
            urls.append(loaded_url(element.select_one("img") or element, page.base_url))
    return list(dict.fromkeys(filter(None, urls)))[:MOST_CANDIDATES]


def _pictures(page: Page, body: Body, hint: Link | None) -> Iterator[tuple[str | None, str, bool]]:
    sources: set[str] = set()
    for source, origin in _declared(page):
        if source and source not in sources:
            sources.add(source)
            yield absolute_url(page.base_url, source), origin, True
    for place, picture in enumerate([*body.lead_pictures, *body.pictures][:_PICTURES_TRIED]):
        origin = (
            "picture over the text" if place < len(body.lead_pictures) else "picture in the text"
        )
        yield page.picture_url(picture.element), origin, False
    if hint and hint.image_url and not is_decoration(hint.image_url):
        yield hint.image_url, "list page", False


def _declared(page: Page) -> Iterator[tuple[str | None, str]]:
    width = pixels(page.meta("og:image:width"))
    if not width or width > SMALLEST_SIDE:
        yield page.meta("og:image", "og:image:url", "og:image:secure_url"), "meta og:image"
    image = page.article_node.get("image") or page.article_node.get("thumbnailUrl")
    yield _address(page, image), "JSON-LD image"
    yield page.meta("twitter:image", "twitter:image:src"), "meta twitter:image"


def _address(page: Page, value: object) -> str | None:
    """The URL of a JSON-LD image: text, an object, a reference to one, or a list of those."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        node, reference = value, value.get("@id")
        if reference and not node.keys() & {"url", "contentUrl"}:
            node = next((other for other in page.json_ld if other.get("@id") == reference), node)
        value = node.get("url") or node.get("contentUrl")
    return value if isinstance(value, str) and value.strip() else None


def _logos(page: Page) -> tuple[str, ...]:
    """How the addresses end of what the page itself calls its logo or icon."""
    owners = [page.article_node.get("publisher"), *page.json_ld[:20]]
    sources = [_address(page, owner.get("logo")) for owner in owners if isinstance(owner, dict)]
    tags = page.document.select(_ICONS) + page.document.select(_LOGOS)
    sources += [tag.attr("href") or tag.attr("src") for tag in tags[:20]]
    return tuple(
        "/" + source.removeprefix("https:").removeprefix("http:").lstrip("./")
        for source in sources
        if source
    )


def _is_site_picture(url: str) -> bool:
    """Whether this is what the site shares for any page that has no picture of its own."""
    parts = urlsplit(url)
    path = parts.path.lower()
    name = path.rpartition("/")[2]
    distinctive = set(_NAME_WORD.findall(name)) - _FILLERS
    if is_decoration(url) or (distinctive and distinctive <= _SHARING):
        return True
    if _BADGE.fullmatch(name):
        return True
    if "default" in distinctive and len(distinctive & _SHARING) > 1:
        return True
    if not path.strip("/"):
        return not parts.query
    return path.endswith(".png") and bool(_SITE_FOLDER.search(path)) and not _UPLOADED.search(path)
