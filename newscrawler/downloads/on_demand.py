"""The way to the browser, which a crawl of plain sites never imports."""

from scrapy.crawler import Crawler

from newscrawler.frontier.rendering import Browser
from newscrawler.frontier.services import Workers


def browser_for(crawler: Crawler, workers: Workers) -> Browser:
    from newscrawler.downloads.browser.renderer import Renderer

    return Renderer(crawler, workers)
