"""The site's own name, which turns up where a title or an author should be."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from turbohtml import Element

from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import host_of
from newscrawler.extraction.metadata.candidates import declared_text, letters
from newscrawler.extraction.metadata.headings import heading_text
from newscrawler.extraction.metadata.lines import short_text
from newscrawler.extraction.page import Page

_SEPARATOR = re.compile(r" [|·–—-] ")
_ORIGIN = re.compile(r"https?://[\w.:-]+", re.ASCII)
_NAME_TAGS = (
    "og:site_name",
    "application-name",
    "sitename",
    "publisher",
    "apple-mobile-web-app-title",
)


def site_names(page: Page) -> set[str]:
    """The names that the site goes by, reduced to their letters."""
    nodes = page.resolve(page.article_node.get("publisher"))
    nodes += [node for node in page.json_ld if node.get("@type") == "WebSite"][:3]
    names = _without_story([*map(page.meta, _NAME_TAGS), *(it.get("name") for it in nodes)], page)
    names += [*_home_link_texts(page), _beside_short_heading(page)]
    host = host_of(page.url)
    labels = host.split(".")
    names += [host, f"www.{host}", ".".join(labels[-2:]), *labels[-2:-1]]
    return {letters(declared_text(name)) for name in names if name} - {""}


def _without_story(names: list[object], page: Page) -> list[object]:
    """Some templates name the shortcut to a page, or the whole site, after its story."""
    site, story = page.meta("og:site_name"), page.meta("og:title")
    if site and story and story in names[1:] and story not in site and site not in story:
        title = page.document.select_one("title")
        if title and site in title.text and story in title.text:
            return [name for name in names if name != story]
    return names


def _home_link_texts(page: Page) -> Iterator[str | None]:
    """A logo links to the home page, and says the site's name or stands for it."""
    origin = _ORIGIN.match(page.url)
    homes = ["/", f"{origin[0]}/", origin[0]] if origin else ["/"]
    # A static site may have only relative links.
    top = "../" * (urlsplit(page.url).path.count("/") - 1)
    homes += [top, f"{top}index.html"] if top else []
    links = ", ".join(f'[href="{home}"]' for home in homes)
    for at, link in enumerate(page.document.select(f"a:is({links}, [rel=home])")[:3]):
        if at and link.closest("footer"):  # a blog's last line links its writer's name there too
            break
        picture = link.select_one("img")
        name = picture.attr("alt") if picture else "".join(short_text(link) or ())
        # Some templates describe every picture by the page's title.
        yield None if name and name.count(" ") > 3 and _is_headline(name, page) else name


def _is_headline(text: str, page: Page) -> bool:
    title = page.document.select_one("title")
    if title is None or not (text in title.text and len(text) * 2 > len(title.text.strip())):
        return False
    headings = page.document.select("h1")[:3]
    return any(heading_text(it) == text and not it.select_one("a, img") for it in headings)


def _beside_short_heading(page: Page) -> str | None:
    """In "Frost | Fenner Street Notes", the longer part is the name if the other is shown."""
    title = page.document.select_one("title")
    text = tidy(title.text[:400]) if title else ""
    # The heading may have a dash of its own, and the name then comes last.
    last = [*_SEPARATOR.finditer(text)][-1:]
    parts = [part for it in last for part in (text[: it.start()], text[it.end() :])]
    if not parts or max(map(len, parts)) > 60:
        return None
    content = page.document.select_one("main") or page.document.select_one("article")
    content = content or _box_under_banner(page, max(parts, key=len))
    heading = content.select_one("h1, h2") if content else None
    if content is None or heading is None or (own := heading_text(heading)) not in parts:
        return None
    name, content = parts[parts[0] == own], heading.closest("article") or content
    return name if len(own) <= len(name) and name not in content.text else None


def _box_under_banner(page: Page, name: str) -> Element | None:
    """The box with a heading and most of the text, where the name heads the site's menu."""
    banner, heading, *_ = [*page.document.select("h1, h2")[:2], None, None]
    if not (banner and heading and banner.closest("header:has(nav)")):
        return None
    if heading_text(banner) != name or not isinstance(box := heading.parent, Element):
        return None
    inside, whole = (sum(len(p.text) for p in it.select("p")) for it in (box, page.document))
    return box if 2 * inside > whole else None
