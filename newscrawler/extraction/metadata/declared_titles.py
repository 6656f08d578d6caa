"""The titles that a page gives to browsers and search engines, and the names attached to them."""

import re
from dataclasses import dataclass
from functools import cached_property

from newscrawler.extraction.metadata.candidates import Candidate, declared_text, letters, width
from newscrawler.extraction.page import Page
from newscrawler.models import Link

_TAGS = {"articletitle": 4, "og:title": 3, "twitter:title": 2, "dc.title": 2, "title": 1}
_HAN = r"\u2e80-\ud7ff"
_SEPARATOR = re.compile(
    rf" ?[|｜ㅣ丨]+ ?| (?:[-–—―·•»«›<>/~\\]+|::?) |(?<=[{_HAN}])[-–—－](?!\d)|_+(?=[{_HAN}])|--+"
    rf"|(?<!\d)[-–—－](?=[{_HAN}])|(?<=[{_HAN}）》”！？)])[_-]+| _+ "
)
# Dashes are found inside headlines too; these marks hardly are.
_FIRM_SEPARATOR = re.compile(r"[|｜ㅣ丨_»«]|::|--")
_NAME_ENDING = re.compile(
    r"(?:[网網报報局厅部委院会會站社台刊]|大学|大學|学校|政府|频道|頻道|中心|新闻|新聞|在线|公司|集团|门户|首页"
    r"|ニュース|뉴스|일보|신문|\.(?:com|net|org|[a-z]{2})|\b(?:News|Times|Post|Daily|Online|Journal"
    r"|Herald|Tribune|Gazette|Magazine|Blog))$"
)
CLIPPED = re.compile(r"(?:\.{2,}|…+)$")


@dataclass(frozen=True)
class DeclaredTitle:
    text: str
    site: set[str]

    @cached_property
    def key(self) -> str:
        return letters(self.text)

    @cached_property
    def parts(self) -> list[tuple[int, int]]:
        """Where each stretch between separators starts and ends."""
        edges = [edge for found in _SEPARATOR.finditer(self.text) for edge in found.span()]
        edges = [0, *edges[:24], len(self.text)]
        return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]

    @cached_property
    def core(self) -> str:
        """The title without the names of the site and its sections."""
        parts = [part for part in self.parts if letters(self._at(part)) not in self.site]
        if not parts:
            return ""
        named = len(parts) < len(self.parts)
        main = max(range(len(parts)), key=lambda index: self._claim(parts[index], index))
        first = last = main
        while last + 1 < len(parts) and self._continues(parts[last], parts[last + 1], named):
            last += 1
        while first > 0 and self._leads(parts[first - 1], parts[first]):
            first -= 1
        return _without_site(self.text[parts[first][0] : parts[last][1]].strip(), self.site)

    @cached_property
    def core_key(self) -> str:
        return letters(self.core)

    def has_run(self, key: str) -> bool:
        """Whether some consecutive parts spell this key."""
        if key not in self.key:
            return False
        keys = [letters(self._at(part)) for part in self.parts]
        ends = range(len(keys) + 1)
        return any("".join(keys[start:end]) == key for start in ends for end in ends[start + 1 :])

    def _at(self, part: tuple[int, int]) -> str:
        return self.text[part[0] : part[1]].strip()

    def _claim(self, part: tuple[int, int], index: int) -> float:
        text = self._at(part)
        return width(text) * (1.5 if index == 0 else 1) * (0.3 if is_name(text) else 1)

    def _continues(self, part: tuple[int, int], after: tuple[int, int], named: bool) -> bool:
        mark, text = self.text[part[1] : after[0]], self._at(after)
        if _FIRM_SEPARATOR.search(mark) or letters(mark) or is_name(text):
            return False
        if text[:1].islower() and " " in text:
            return True
        # The site's name comes last, so a part before it needs less to count as the headline's.
        is_last = after == self.parts[-1] and not named
        return width(text) > (32 if is_last else 18) or (mark.strip() == "—" and text[0] == "—")

    def _leads(self, before: tuple[int, int], part: tuple[int, int]) -> bool:
        """A short opening is the headline's own if the site is named after it."""
        mark = self.text[before[1] : part[0]]
        if letters(mark) or is_name(self._at(before)):
            return False
        if part != self.parts[-1]:
            return "_" not in mark
        text = self._at(part)
        unspaced = len(mark) == 1 and not _FIRM_SEPARATOR.search(mark)
        return text[:1].islower() or (unspaced and width(self._at(before)) > 18)


def declared_titles(
    page: Page, site: set[str], hint: Link | None
) -> list[Candidate[DeclaredTitle]]:
    element = page.document.select_one("title:not(svg title)")
    written = [
        (page.article_node.get("headline"), "JSON-LD headline", 3.5),
        *((page.meta(tag), f"meta {tag}", weight) for tag, weight in _TAGS.items()),
        (element and element.text.strip(), "title element", 1.5),
        (hint and hint.title, "list page", 1.2),
    ]
    titles: dict[str, DeclaredTitle] = {}
    found = []
    for value, origin, weight in written:
        text = declared_text(value)
        title = titles.setdefault(text, DeclaredTitle(text, site))
        if title.core_key:
            found.append(Candidate(title, origin, weight))
    return found


def is_name(text: str) -> bool:
    """Whether a text reads like the name of a site, an institution or a section."""
    return width(text) <= 42 and len(text.split()) <= 4 and _NAME_ENDING.search(text) is not None


def _without_site(text: str, site: set[str]) -> str:
    """Drop a known site name that follows a mark too common to be a separator."""
    for mark in "：:-(（":
        start, _, end = text.rpartition(mark)
        if start and letters(end) in site:
            return start.strip()
    return text
