"""The pictures of a page that scripts draw, which is read as plain HTML first."""

from collections.abc import Awaitable, Callable

from newscrawler.errors import Failed
from newscrawler.frontier.galleries import Page
from newscrawler.frontier.rendering import Browser
from newscrawler.gallery.copies import Copy
from newscrawler.gallery.found import Findings
from newscrawler.workers.jobs import Fetched

Read = Callable[[Fetched], Awaitable[tuple[Findings, Copy]]]


async def with_drawn(
    browser: Browser, page: Page, fetched: Fetched, plain: Findings, read: Read
) -> Findings:
    """The page gets the drawn copy, and the reason if the browser could not draw all of it."""
    pictures = {each.url_id: each for each in plain.pictures}
    sheets, links = dict.fromkeys(plain.style_sheets), dict.fromkeys(plain.links)

    async def has_new(snapshot: Fetched) -> bool:
        found, copy = await read(snapshot)
        before = len(pictures) + len(links)
        pictures.update((it.url_id, it) for it in found.pictures if it.url_id not in pictures)
        sheets.update(dict.fromkeys(found.style_sheets))
        links.update(dict.fromkeys(found.links))
        if is_new := len(pictures) + len(links) > before:
            page.copy = copy
        return is_new

    try:
        trouble = await browser.render_to_end(fetched, has_new, page.gallery.may_press)
        if trouble and (trouble.transient or len(pictures) == len(plain.pictures)):
            raise trouble
    except Failed as failure:
        page.trouble = failure.detached()
    return Findings(list(pictures.values()), list(sheets), list(links))
