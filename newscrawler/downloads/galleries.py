"""The requests of the images spider, and what a response to one of them is."""

from typing import Any

from scrapy import Request
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.settings import BaseSettings

from newscrawler.downloads.responses import content_type
from newscrawler.errors import Failed

# With those of error pages, which the retries have to see.
_TEXT_TYPES = ("text/", "application/xhtml", "application/xml", "application/json")
_PICTURE_TYPES = ("image/", "application/octet-stream", "binary/octet-stream")


def link_meta(settings: BaseSettings) -> dict[str, Any]:
    """For a link, which may lead to a page or to a picture."""
    largest = max(map(settings.getint, ("DOWNLOAD_MAXSIZE", "IMAGES_MAXSIZE")))
    return {"expects_text": False, "page_or_picture": True, "download_maxsize": largest}


def refuse_other_files(headers: Headers, request: Request) -> None:
    """End the download of a link as soon as its headers say that it is no page and no picture."""
    if request.meta.get("page_or_picture") and b"Location" not in headers:
        kind = content_type(headers).lower()
        if kind and not kind.startswith(_TEXT_TYPES + _PICTURE_TYPES):
            raise StopDownload


def is_page(response: Response, settings: BaseSettings) -> bool:
    """False for what may be a picture. Raises `Failed` for other text, and a page too large."""
    if not isinstance(response, HtmlResponse):
        if content_type(response.headers).lower().startswith(_TEXT_TYPES):
            raise Failed("not a web page")
        return False
    if 0 < (limit := settings.getint("DOWNLOAD_MAXSIZE")) < len(response.body):
        raise Failed(f"larger than {limit / 2**20:.3g} MB")
    return True
