"""Tell a list's own page from a notice or the home page that is sent in its place."""

import re
import time
from itertools import islice
from urllib.parse import urlsplit

from newscrawler.core.entries import ListPage
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import host_of, url_id
from newscrawler.errors import Failed
from newscrawler.storage.memories import SeedMemory, Source

REASON = "another page in place of the list"
# A page that is no longer what it was is believed after so many visits, over so long a time.
VISITS, SECONDS = 3, 6 * 3600

_MAX_TOP, _MAX_SHAPES = 50, 30
_ANCHOR, _MENU_LINKS = re.compile(rb"<a\s", re.IGNORECASE), 4
_HOME = re.compile(r"/?(?:(?:index|default|home)(?:\.\w+|/)?)?", re.IGNORECASE)


class Wall(Failed):
    """A page with no rows, and not even the site's menu: a challenge or a notice."""

    def __init__(self) -> None:
        super().__init__(REASON, transient=True)


def is_wall(page: ListPage, body: bytes) -> bool:
    is_empty = page.kind == "page" and not (page.entries or page.is_shell)
    return is_empty and len(list(islice(_ANCHOR.finditer(body), _MENU_LINKS))) < _MENU_LINKS


def remember_top(memory: SeedMemory, page: ListPage) -> None:
    memory.top = [entry.url_id for entry in page.entries[:_MAX_TOP]]
    memory.has_pager |= bool(page.next_page)
    learn_shapes(memory, page)


def learn_shapes(memory: SeedMemory, page: ListPage) -> None:
    memory.shapes = list(dict.fromkeys([*_shapes(page), *memory.shapes]))[:_MAX_SHAPES]


def _shapes(page: ListPage) -> list[str]:
    """For each row, what stays the same from one story to the next."""
    if page.kind != "page":
        return [page.kind]
    shapes = []
    for entry in page.entries:
        parts = urlsplit(entry.link.url)
        *folders, name = parts.path.strip("/").split("/")
        folder = re.sub(r".*\d.*", "0", folders[0]) if folders else ""
        is_numbered = bool(re.search(r"\d", name + parts.query))
        shapes.append(f"{host_of(entry.link.url)} {folder} {is_numbered} {bool(entry.time)}")
    return shapes


def has_had_rows(memory: SeedMemory) -> bool:
    """On a page of its own, and not just in a feed or a sitemap."""
    return any(" " in shape for shape in memory.shapes)


def is_unlike(memory: SeedMemory, page: ListPage) -> bool:
    """Whether none of its rows is of a kind that the list has shown."""
    shows_top = any(entry.url_id in memory.top for entry in page.entries)
    return bool(memory.shapes) and not shows_top and set(memory.shapes).isdisjoint(_shapes(page))


def is_home(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_HOME.fullmatch(parts.path)) and not parts.query


def leads_to_top(seed: Seed, url: str, page: ListPage) -> bool:
    return url_id(page.url) == url_id(seed.url) != url_id(url)


def _went_home(url: str, page: ListPage) -> bool:
    return is_home(page.url) and not is_home(url) and host_of(url) == host_of(page.url)


def is_for_later_page(memory: SeedMemory, url: str, page: ListPage) -> bool:
    return _went_home(url, page) or (not page.next_page and is_unlike(memory, page))


def is_for_top(memory: SeedMemory, root: Source, page: ListPage) -> bool:
    if _went_home(root.url, page):
        return root.landing != page.url if root.read_at else page.is_detour
    if page.kind != "page" or page.next_page or root.rule_id != page.rule_id:
        return False
    return is_unlike(memory, page) and (not memory.top or len(page.entries) < len(memory.top))


def has_lasted(memory: SeedMemory) -> bool:
    """Count one more visit on which the seed's page was not its list. Is it so for good?"""
    memory.blank_at = [*memory.blank_at[: VISITS - 1], time.time()]
    return len(memory.blank_at) >= VISITS and memory.blank_at[-1] - memory.blank_at[0] >= SECONDS
