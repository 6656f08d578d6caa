"""The parts of a page that need no walk to be told from the story. They are most of it."""

import re
from itertools import islice

from turbohtml import Document, Element

from newscrawler.core.plain_text import width

_PAGER = '[class*="pag"], [id*="pag"]'
_PAGE_NUMBERS = re.compile(r"12|23|[页頁]|[Nn]ext")
_PAGE_LINK = re.compile(
    r"\D{0,8}\d{1,3}\W?$|.{0,20}[页頁>›»→次]"
    r"|(?:\S+ )?(?:next|continu|p[aá]g[ei]|seite|weiter|suivant|siguiente|다음|страниц|далее)",
    re.IGNORECASE,
)
_COMMENTS = '[class*="comment"], [id*="comment"]'
# A story's pager is among the first links after it.
_PAGER_REACH = 40
_CONTENT = (
    "p + p, figure, blockquote, header > :is(h2, h3, h4), ol > li, th, pre, video, audio, iframe"
)
# A wrapper may be named for the sidebar that it holds beside a story of one paragraph.
_RUNNING_TEXT = "p + p, blockquote, th, main, [itemprop=articleBody]"
# Letters: no paragraph is shorter than a scrap, and a list of teasers has no more for each link.
_SCRAP = 40
_TEASER = 80
# Letters in paragraphs, from which a section around the headline is taken to hold the whole story.
_FULL_STORY = 1000
_SECTIONS = "article, main, [role=main]"
_LEVELS_TRIED = 8


class Skipper:
    def __init__(self, headline: Element | None, section: Element | None) -> None:
        self.around_headline = {headline, *headline.ancestors} if headline else set()
        self.around_section = set(section.ancestors) if section else set()
        self.links_to_try = _PAGER_REACH
        # Letters that may be looked at ahead of the walk, so that nested boxes cost no square.
        # Without a headline any box may be the story's.
        self.allowance = 500_000 if headline else -1

    def matters_after_section(self, element: Element) -> bool:
        """Only a pager is of use there, and comments that it may be for."""
        if not self.links_to_try:
            return False
        if element.matches(_COMMENTS):
            return True
        links = [element] if element.tag == "a" else element.find_all("a", limit=self.links_to_try)
        self.links_to_try -= len(links)
        return any(_PAGE_LINK.match(next(link.stripped_strings, "")) for link in links)

    def is_menu(self, element: Element) -> bool:
        """For an element of any name above the headline."""
        links = len(element.find_all("a", limit=500))
        text = self._text(element) if links >= 5 else None
        if text is None or _letters(text) >= _SCRAP * links:
            return False
        return not element.select_one("p + p")

    def is_furniture(self, element: Element, *, may_page: bool) -> bool:
        """For an element that is named as a menu, a footer, a share bar or the like."""
        text = self._text(element)
        if text is None:
            return False
        links, letters = len(element.find_all("a", limit=500)), _letters(text)
        if letters < _SCRAP and width(text := "".join(text.split())) < _SCRAP:
            is_bare = not ((links and _PAGE_NUMBERS.search(text)) or element.select_one(_CONTENT))
        elif links >= 3:
            is_bare = letters < _TEASER * links and not element.select_one(_RUNNING_TEXT)
        else:
            is_bare = letters < _SCRAP * links and not element.select_one(_CONTENT)
        if is_bare and links and may_page:
            return not (element.matches(_PAGER) or element.select_one(_PAGER))
        return is_bare

    def _text(self, element: Element) -> str | None:
        if self.allowance < 0 or element in self.around_headline:
            return None
        whole = element.text
        self.allowance -= len(whole) + _SCRAP
        return whole if self.allowance >= 0 else None


def _letters(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def story_section(document: Document, headline: Element) -> Element | None:
    """The box around the headline that holds most of the page's paragraphs: over half if it is
    an article or main element, else nearly all."""
    sizes = {paragraph: len(paragraph.text.strip()) for paragraph in document.select("p")}
    total = sum(sizes.values())
    if total <= _FULL_STORY:
        return None
    for box in islice(headline.ancestors, _LEVELS_TRIED):
        if type(box) is Element:
            share = 0.5 if box.matches(_SECTIONS) else 0.85
            if sum(map(sizes.__getitem__, box.select("p"))) > max(_FULL_STORY, share * total):
                return box
    return None
