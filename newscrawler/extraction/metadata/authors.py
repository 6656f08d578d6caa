"""The authors: who wrote the story, as against who edited, supplied or published it."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from turbohtml import Element, Node

from newscrawler.dates import find_moments
from newscrawler.extraction.metadata.candidates import Candidate, declared_text, letters
from newscrawler.extraction.metadata.credits import credits
from newscrawler.extraction.metadata.lines import Line, Piece, Surroundings, marks
from newscrawler.extraction.metadata.microdata import own_properties, property_value
from newscrawler.extraction.metadata.names import BY, looks_like_name, split_names, unique
from newscrawler.extraction.page import JsonObject, Page, as_list

Authors = Candidate[list[str]]

_TAG = re.compile(r"(?:author(?:s|_?names?)?|byl(?:ine)?|dc(?:terms)?[.:]creator)$")
_SURNAME_FIRST = re.compile(r"^([^\s,]+), ([^\s,]+(?: \w\.?)?)$")
_BYLINE = re.compile(rf"(?:^|(?<=[\t|•·,—–-])|(?<=\d)) ?(?i:{BY})[ \t:]+(?=\w)")
_AUTHOR_MARK = re.compile(r"author(?!it)|byline|autor|auteur|writer|reporter|journalist")
_NOT_THE_NAME = re.compile(r"bio|desc|role|job|title|position|date|time|social|follow|photo|credit")
_AUTHOR_PAGE = re.compile(r"/(?:authors?|autor\w*|auteurs?|journalists?|staff|writers?|by)/.")
_NAMES = r"((?:[\u4e00-\u9fff]{2,4}(?:[ \t、，]+|(?=[）)/／】]|$|报道|報導)))+)"
_REPORTER = re.compile(rf"(?:[记記]者|通讯员)[ \t]*{_NAMES}")
_CHINESE_BYLINE = re.compile(
    r"[（(【〔][^（(【〔）)】〕]{0,20}(?:[记記]者|通讯员)[^（(【〔）)】〕]{2,40}[）)】〕]"
)
_SPACED_REPORTER = re.compile(
    r"(?:[记記]者|通讯员)[ \t]|[记記]者.{2,9}[/／].{0,4}報導|기자$|기자[ \t]"
)
# Above this, no other place needs to be read.
_SURE = 5.0


def author_candidates(
    page: Page, headline: Node | None, around: Surroundings, site: set[str], language: str
) -> list[Authors]:
    chinese = language == "zh"
    sources = chain(
        _in_json_ld(page),
        _in_microdata(page, headline),
        _in_labels(around.below, "byline", 5.0),
        _in_meta_tags(page, around if chinese else None),
        _in_bylines(around),
        _at_foot(around, chinese),
    )
    found: list[Authors] = []
    for candidate in sources:
        if people := [name for name in candidate.value if letters(name) not in site]:
            found.append(Candidate(unique(people), candidate.origin, candidate.weight))
            if candidate.weight >= _SURE:
                break
        # A story that the publisher signs has that author, if no other turns up.
        elif candidate.value and candidate.origin.startswith(("JSON-LD", "byline")):
            found.append(Candidate(candidate.value, candidate.origin, 0.5))
    return found


def _in_json_ld(page: Page) -> Iterator[Authors]:
    for node in page.own_nodes:
        authors = page.resolve(node.get("author") or node.get("creator"))
        names = [name for author in authors for name in _names_of(author)]
        people = any(author.get("@type") != "Organization" for author in authors)
        if names:
            yield Candidate(names, "JSON-LD author", 6.0 if people else 2.8)


def _names_of(author: JsonObject) -> list[str]:
    written = [declared_text(name) for name in as_list(author.get("name"))[:30]]
    if not any(written):
        parts = (declared_text(author.get(key)) for key in ("givenName", "familyName"))
        written = [" ".join(parts)]
    return [name for byline in written for name in split_names(byline, one_person=True)]


def _in_microdata(page: Page, headline: Node | None) -> Iterator[Authors]:
    names = []
    for element in own_properties(page, headline, "author"):
        for named in element.select("[itemprop~=name]")[:10] or [element]:
            names += split_names(property_value(named), one_person=True)
    if names:
        yield Candidate(names, "microdata author", 4.5 if " " in names[0] else 3.2)


def _in_meta_tags(page: Page, around: Surroundings | None) -> Iterator[Authors]:
    """Given the text of a Chinese page, leave out its editor, whom such tags usually name."""
    for tag, values in page.metas.items():
        if len(tag) > 60 or not _TAG.search(tag):
            continue
        bylines = [declared_text(value) for value in values[:30]]
        if tag.startswith(("dc", "citation")):
            bylines = [_SURNAME_FIRST.sub(r"\2 \1", byline) for byline in bylines]
        names = [name for byline in bylines for name in split_names(byline)]
        if names and around:
            lines = around.below + around.further
            others = " ".join(chain(credits(lines, "editor"), credits(lines, "source")))
            titled = page.document.select_one("title")
            others += titled.text[:500] if titled else ""
            names = [name for name in names if name not in others and not name.isascii()]
        if names:
            full_name = " " in names[0] and looks_like_name(names[0])
            yield Candidate(names, f"meta {tag}", 3.5 if full_name else 2.0)


def _in_labels(lines: list[Line], origin: str, weight: float) -> Iterator[Authors]:
    names = [name for value in islice(credits(lines, "author"), 3) for name in _labelled(value)]
    for line in lines:
        if not names and ("者" in line.text or "员" in line.text or "기자" in line.text):
            names = _reporters(line)
    if names:
        yield Candidate(names, origin, weight)


def _labelled(value: str) -> list[str]:
    first, *rest = value.split("\t")
    # Further elements are more names only where punctuation joins them.
    joined = rest and rest[0] in (",", "、", "，", "and", "&")
    return split_names(value if joined else first)


def _reporters(line: Line) -> list[str]:
    """Reporters named on a line of their own, or in the brackets that open or close a story."""
    text = line.text
    if len(text) <= 40 and not re.search("[，。：:]", text) and _SPACED_REPORTER.search(text):
        byline = text
    elif brackets := _CHINESE_BYLINE.search(text[:80]) or _CHINESE_BYLINE.search(text[-70:]):
        byline = brackets[0]
    else:
        return []
    if "기자" in byline:
        return split_names(byline)
    if "摄" in byline or "攝" in byline:
        return []
    byline = re.sub("(?=通讯员|实习生)", "）", byline)
    return [name for names in _REPORTER.findall(byline) for name in split_names(names)]


def _in_bylines(around: Surroundings) -> Iterator[Authors]:
    for lines, weight in ((around.below, 4.0), (around.above[:3], 3.0)):
        marked: list[str] = []
        for index, line in enumerate(lines):
            if line.is_prose or (line.is_teaser and index > 2):
                if marked:
                    break
                continue
            following = lines[index + 1].text if index + 1 < len(lines) else ""
            names = _marked_names(line)
            if not marked and (signed := _signed_names(line.text, following)):
                yield Candidate(names or signed, "byline", weight + 0.2)
            marked += names
        if marked:
            yield Candidate(marked, "byline", weight if " " in marked[0] else weight - 1.5)


def _signed_names(text: str, following: str) -> list[str]:
    """The names after a "By", which may have a line to itself."""
    if len(text) <= 12 and " " not in text:
        text = f"{text}\t{following}"
    found = _BYLINE.search(text[:200])
    if not found:
        return []
    byline = _without_times(text[found.end() : 300])
    byline = re.sub(r"\t(,|and|und|et|y|e|&|og)\t", r" \1 ", byline).partition("\t")[0]
    names = split_names(re.split(r" [|•·] ", byline)[0])
    plain = re.match(r"(?i:by|von|par|por|door)\b", found[0].strip())
    names = [name for name in names if looks_like_name(name)]
    return names if names and (plain or " " in names[0]) else []


def _without_times(text: str) -> str:
    times = find_moments(text) if any(map(str.isdigit, text)) else []
    return text[: times[0].start] if times else text


def _marked_names(line: Line) -> list[str]:
    """The names in elements whose markup says that they hold an author."""
    rated = [(_marking(piece), piece) for piece in line.pieces if len(piece.text) > 1]
    surest = max((marking for marking, _ in rated), default=0)
    return [
        name
        for marking, piece in rated
        if marking and marking == surest
        for name in split_names(_without_times(piece.text))
        if looks_like_name(name) or marking > 1
    ]


def _marking(piece: Piece) -> int:
    """2 for a link to an author's page, 1 for an author's class, else 0."""
    link = piece.element.closest("a")
    if link and (link.attr("rel") == "author" or _AUTHOR_PAGE.search(link.attr("href") or "")):
        return 2
    for element in (piece.element, *islice(piece.element.ancestors, 2)):
        if not isinstance(element, Element) or element.tag in ("article", "body", "time"):
            break
        named = marks(element)
        if _NOT_THE_NAME.search(named):
            break
        if _AUTHOR_MARK.search(named):
            return 1
    return 0


def _at_foot(around: Surroundings, chinese: bool) -> Iterator[Authors]:
    """A signature just after one of the story's paragraphs."""
    lines = around.below[-3:] + around.further
    last_paragraph = -100
    foot = []
    for index, line in enumerate(lines):
        if line.is_prose:
            last_paragraph = index
        elif line.is_teaser and not chinese:
            last_paragraph = -100
        if index - last_paragraph <= 6:
            foot.append(line)
    yield from _in_labels(foot, "credit after the story", 3.3 if chinese else 2.6)
    for line in foot:
        if not line.is_prose and (names := _marked_names(line)) and " " in names[0]:
            yield Candidate(names, "credit after the story", 2.4)
            return
