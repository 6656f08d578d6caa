"""The titles that a page gives to browsers and search engines, and the names attached to them."""

import re
from dataclasses import dataclass
from functools import cached_property

from newscrawler.core.models import Link
from newscrawler.core.plain_text import width
from newscrawler.extraction.metadata.candidates import Candidate, declared_text, letters
from newscrawler.extraction.metadata.lines import is_prose
from newscrawler.extraction.page import Page

_TAGS = {"articletitle": 4, "og:title": 3, "twitter:title": 2, "dc.title": 2, "title": 1}
_HAN = r"\u2e80-\ud7ff"
_SEPARATOR = re.compile(
    rf" ?[|｜ㅣ丨]+ ?| (?:[-–—―·•»«›<>/~\\]+|::?) |(?<=[{_HAN}])[-–—－](?!\d)|_+(?=[{_HAN}])|--+"
    rf"|(?<!\d)[-–—－](?=[{_HAN}])|(?<=[{_HAN}）》”！？)])[_-]+| _+ "
)
# Dashes are found inside headlines too; these marks hardly are.
_FIRM_SEPARATOR = re.compile(r"[|｜ㅣ丨_»«]|::|--")
_NAME_ENDING = re.compile(
    r"(?:[网網报報局厅部委院会會站社台刊处系所办室馆]|大学|大學|学校|政府|频道|頻道|中心|新闻|新聞|在线|公司|集团|门户|首页"
    r"|ニュース|뉴스|일보|신문|\.(?:com|net|org|[a-z]{2})|\b(?:News|Times|Post|Daily|Online|Journal"
    r"|Courier|Telegraph|Chronicle|Herald|Tribune|Gazette|Magazine|Blog))$"
)
_HEADLINE_WORD = re.compile(
    r"召开|举[行办]|开展|访问|来访|调研|关于|参加|荣获|出台|走进|[的赴，：！]"
)
# What a template says where it has no story's title to give.
_GENERIC = re.compile(
    r"欢迎(?:访问|光临|来到).*|[^，：的]{0,18}(?:[闻府息户]网|网站|官网|門戶|门户|人民政府|频道)"
    r"|[^，：的]{0,12}(?:数字报[刊纸]?|电子[报版])"
    r"|(?:..)?(?:首页|正文|详情页?|内容页|详细页?)|..(?:动态|要闻|新闻|公告)|新闻中心|无标题文档"
    r"|(?i:home(?:page)?|(?:latest )?news(?: details?)?|article|untitled(?: document)?)"
)
_ELLIPSES = ("..", "…")


@dataclass(frozen=True)
class DeclaredTitle:
    text: str
    site: set[str]
    # Whether a name is to be expected at its end, as in the title element.
    signed: bool = False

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
        parts = [part for part in self.parts if not is_boilerplate(self._at(part), self.site)]
        if not parts:
            return ""
        if len(parts) == 1:
            return _without_site(self._at(parts[0]), self.site)
        named = parts[-1] != self.parts[-1] or parts[0] != self.parts[0]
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

    @cached_property
    def kicker(self) -> str:
        """The few words of topic before a colon, which pages show apart from the headline."""
        opening, colon, _ = self.core.partition(": ")
        return opening if colon and opening.count(" ") < 4 else ""

    @property
    def is_clipped(self) -> bool:
        return self.core.endswith(_ELLIPSES)

    @cached_property
    def _rival_key(self) -> str:
        """The opening part, if it lost to a longer one only by its length."""
        opening = self._at(self.parts[0])
        lost = not (self.core.startswith(opening) or is_name(opening))
        return letters(opening) if lost and not is_boilerplate(opening, self.site) else ""

    def agreement(self, text: str) -> float:
        """From 0 to 1: how surely a visible text is the headline that this title stands for."""
        key, core = letters(text), self.core_key
        clipped = text.endswith(_ELLIPSES)
        if key == core:
            return 0.75 if clipped or self._rival_key else 1.0
        if key == self._rival_key:
            return 0.7 if is_name(self.core) or width(text) > 12 else 0.4
        if core in key and self._has_run(key):
            return 0.9 if key == self.key and self.signed else 1.0
        if self.is_clipped and key.startswith(core):
            return 1.0
        if kicker := self.kicker:
            if key == letters(kicker):
                return 0.0
            if letters(kicker) + key == core:
                return 1.0
        if self.key.startswith(key) and not clipped and len(key) * 2 > len(core):
            return 0.9
        shown = _shingles(key, core)
        overlap = (
            2 * len(shown & self._core_shingles) / (len(shown) + len(self._core_shingles) or 1)
        )
        return 0.0 if overlap < 0.2 else overlap * (0.5 if clipped else 0.9)

    @cached_property
    def _core_shingles(self) -> set[str]:
        return _shingles(self.core_key, self.core_key)

    def _has_run(self, key: str) -> bool:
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
        if not self.signed and not named:
            return " " in text or width(text) > 12
        is_last = after == self.parts[-1] and not named
        return width(text) > (32 if is_last else 18) or mark == "—" == text[0]

    def _leads(self, before: tuple[int, int], part: tuple[int, int]) -> bool:
        """A short opening is the headline's own if the site is named after it."""
        mark = self.text[before[1] : part[0]]
        if letters(mark) or is_name(self._at(before)):
            return False
        if part != self.parts[-1] or not (self.signed or _FIRM_SEPARATOR.search(mark)):
            return "_" not in mark
        text = self._at(part)
        unspaced = len(mark) == 1 and not _FIRM_SEPARATOR.search(mark)
        return text[:1].islower() or (unspaced and width(self._at(before)) > 18)


def declared_titles(
    page: Page, site: set[str], hint: Link | None
) -> list[Candidate[DeclaredTitle]]:
    element = page.document.select_one("title:not(svg title)")
    in_element = declared_text(element and element.text.strip())
    # A row may link its summary too.
    listed = hint.title if hint else None
    written = [
        (page.article_node.get("headline"), "JSON-LD headline", 3.5),
        *((page.meta(tag), f"meta {tag}", weight) for tag, weight in _TAGS.items()),
        (in_element, "title element", 1.5),
        (None if listed and is_prose(listed) else listed, "list page", 1.2),
    ]
    titles: dict[str, DeclaredTitle] = {}
    found = []
    for value, origin, weight in written:
        if not (text := declared_text(value)):
            continue
        # JSON-LD names its publisher, so a last part that is not that name is the headline's.
        signed = text == in_element and not origin.startswith("JSON-LD")
        title = titles.setdefault(text, DeclaredTitle(text, site, signed))
        if title.core_key:
            found.append(Candidate(title, origin, weight))
    return found


def is_name(text: str) -> bool:
    """Whether a text reads like the name of a site, an institution or a section."""
    words = text.split()
    short = width(text) <= 48 and (len(words) <= 4 or sum(map(str.islower, words)) <= 1)
    return short and bool(_NAME_ENDING.search(text)) and not _HEADLINE_WORD.search(text)


def is_boilerplate(text: str, site: set[str]) -> bool:
    """Whether a text is surely the site's or a template's, and no story's title."""
    return letters(text) in site or _GENERIC.fullmatch(text) is not None


def _shingles(key: str, like: str) -> set[str]:
    """Runs of three letters, or of two where the script of `like` says more with each."""
    step = 3 if width(like) == len(like) else 2
    return {key[start : start + step] for start in range(len(key) - step + 1)}


def _without_site(text: str, site: set[str]) -> str:
    """Drop a known site name that follows a mark too common to be a separator."""
    for mark in "：:-(（":
        start, _, end = text.rpartition(mark)
        if start and letters(end) in site:
            return start.strip()
    return text
