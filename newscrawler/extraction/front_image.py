"""Candidates for a story's front image."""

import re
from collections.abc import Iterator
from itertools import chain
from urllib.parse import urlsplit

from newscrawler.extraction.body import Body
from newscrawler.extraction.page import Page
from newscrawler.extraction.pictures import SMALLEST_SIDE, is_furniture, picture_url, pixels
from newscrawler.models import Link
from newscrawler.urls import absolute_url

MOST_CANDIDATES = 3

_SHARE_PICTURE = re.compile(
    r"(?:^|[^a-z])default(?:[^a-z]|im|pic|share|og|thumb)(?!jpg$)|^default\."
    r"|^(?:(?:og|fb|wx|weixin|wechat|facebook|twitter|open|graph|social|share|sharing|site|meta"
    r"|generic|brand|home)[\W_\d]*)+(?:(?:image|img|pic|card|thumb|banner|cover|media)[\W_\dx]*)?"
    r"\.\w+$"
)
_SITE_FOLDER = re.compile(r"/(?:static|assets|common|public|dist|build|resources?|css|style)/")
_UPLOADED = re.compile(r"\d{4}|upload|media|[0-9a-f]{12}|(?:[a-z]+[-_]){3}")


def front_images(page: Page, body: Body, hint: Link | None) -> list[str]:
    """Up to three addresses, the likeliest first."""
    logos = _logos(page)
    declared = (absolute_url(page.base_url, source) for source in _declared(page) if source)
    shown = [*body.lead_pictures, *body.pictures]
    candidates = chain(
        (url for url in declared if url and not _is_site_picture(url)),
        (picture_url(picture.element, page.base_url) for picture in shown),
        [hint.image_url] if hint and hint.image_url and not is_furniture(hint.image_url) else [],
    )
    found: list[str] = []
    for url in candidates:
        if url and url not in found and url not in logos:
            found.append(url)
            if len(found) == MOST_CANDIDATES:
                break
    return found


def _declared(page: Page) -> Iterator[str | None]:
    width = pixels(page.meta("og:image:width"))
    if not width or width > SMALLEST_SIDE:
        yield page.meta("og:image", "og:image:url", "og:image:secure_url")
    yield _address(page, page.article_node.get("image") or page.article_node.get("thumbnailUrl"))
    yield page.meta("twitter:image", "twitter:image:src")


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


def _logos(page: Page) -> set[str | None]:
    """What the page itself calls its logo or icon, whatever the file is named."""
    owners = [page.article_node.get("publisher"), *page.json_ld[:20]]
    sources = [_address(page, owner.get("logo")) for owner in owners if isinstance(owner, dict)]
    shown = (
        'link[rel*="icon"], img[class*="logo"], [class*="logo"] > img, [class*="logo"] > a > img'
    )
    sources += [tag.attr("href") or tag.attr("src") for tag in page.document.select(shown)[:20]]
    return {absolute_url(page.base_url, source) for source in sources}


def _is_site_picture(url: str) -> bool:
    """Whether this is what the site shares for any page that has no picture of its own."""
    parts = urlsplit(url)
    path = parts.path.lower()
    if is_furniture(url) or _SHARE_PICTURE.search(path.rpartition("/")[2][:100]):
        return True
    if not path.strip("/"):
        return not parts.query
    return bool(_SITE_FOLDER.search(path)) and not _UPLOADED.search(path)
