"""Authors known by their place or markup: a byline by the headline, a signature at the end."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile

from turbohtml import Element, Node

from newscrawler.core.dates import find_moments
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.credits import has_label
from newscrawler.extraction.metadata.lines import Line, Piece, Surroundings, class_and_id
from newscrawler.extraction.metadata.names import BY, looks_like_name, split_names, without_roles
from newscrawler.extraction.metadata.reporters import labelled_authors

Authors = Candidate[list[str]]

_BYLINE = re.compile(rf"(?:^|(?<=[\t|•·,—–-])|(?<=\d)) ?(?i:{BY})[ \t:]+(?=\w)")
_LONE_BY = re.compile(rf"(?i:{BY}):?")
_AUTHOR_MARK = re.compile(r"author(?!it)|byline|autor|auteur|writer|reporter|journalist")
_NOT_THE_NAME = re.compile(
    r"bio|desc|role|job|title|position|date|time|social|follow|photo|credit|image|quote"
    r"|foto|bild|avatar-|categ"
)
_NAME_MARK = re.compile(r"author[-_]*name")
_NOT_THE_STORY = re.compile(r"image|img|photo|quote")
_CONTROL = re.compile(r"follow|subscri|alert|share|bookmark")
_WEEKDAY = re.compile(r"\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\W{0,3}$")
_HEADING = re.compile(
    r"\b(?:The|A|Key|Top|Story|Press|News|Release|Update|Source|Watch|See|Thank|What|Why|How)\b"
)
_EMPHASIS = (["b"], ["strong"], ["i"], ["em"])
_AUTHOR_PAGE = re.compile(
    r"/(?:authors?|autor\w*|auteurs?|journalists?|forfatter|yazar\w*"
    r"|profile|people|staff|redaktion|writers?|by|reporters?|columnists?"
    r"|contributors?)/.|^/users?/."
)
_PLAIN_NAME = re.compile(r"[^\W\d_]{2,}(?:[ '’-](?:[^\W\d_]{2,}|[A-Z]\.)){1,4}")
_NAME_AFTER_DAY = re.compile(r"[^|•·]{0,20}\d{4}[\d:, ]{0,8}\s?[|•·/–-]\s([^\t|•·]+)")
# Sections, places and desks are also set in capitals beside the date.
_NOT_A_PERSON_MARK = re.compile(r"cat|tag|topic|section|kicker|crumb|source|locat|place|city|label")
_NOT_A_PERSON = re.compile(
    r"\b(?:New|San|Santa|São|Los|Las|La|El|Le|Saint|North|South|East|West|United|Local|National"
    r"|World|City|County|Daily|Times|Post|Courier|Herald|Journal|Magazine|Media|Sports?|League|Business|Politics|Opinion|Last"
    r"|Breaking|Live|Special|Report|Office|Department|University|And|Of|In|On|For|Der|Die|Das|Blog|Notes)\b"
)


def labelled_byline(around: Surroundings) -> Iterator[Authors]:
    if names := labelled_authors(around.below):
        yield Candidate(names, "byline", 5.0)


def unlabelled_bylines(around: Surroundings) -> Iterator[Authors]:
    for lines, weight in ((around.below, 4.0), (around.above[:3], 3.0)):
        marked: list[str] = []
        last_marked = paragraphs = 0
        for index, line in enumerate(lines):
            paragraphs += line.is_prose
            if marked and (line.is_prose or index > last_marked + 3):
                break
            if line.is_prose or (index > 2 and around.in_teaser(lines, index)):
                continue
            following = lines[index + 1].text if index + 1 < len(lines) else ""
            names = marked_names(line)
            if not marked and (signed := _signed_names(line.text, following)):
                yield Candidate(
                    max(names, signed, key=len), "byline", weight + 0.2 - paragraphs / 4
                )
            if names := [name for name in names if " " in name or not marked]:
                marked, last_marked = marked + names, index
        if full_names := without_roles([name for name in marked if " " in name]):
            yield Candidate(full_names, "byline", weight + 0.1 * len(full_names[:4]))
        elif marked:
            yield Candidate(marked, "byline", weight - 1.6)


def name_by_dateline(around: Surroundings, language: str) -> Iterator[Authors]:
    """A bare name that opens the dateline or stands just over it, with nothing to mark it."""
    lines = around.below[:8]
    for index, line in enumerate(lines[:6]):
        name, element = line.pieces[0].text, line.pieces[0].element
        if after_day := _NAME_AFTER_DAY.fullmatch(line.text):
            name, element = after_day[1], line.pieces[-1].element
        elif language == "de":  # German capitalises every noun
            continue
        if not is_personal_name(name) or around.in_teaser(lines, index):
            continue
        holders = (it for it in (element, element.parent) if isinstance(it, Element))
        # A definition's term has said what it is.
        if element.closest("a[href], h1, h2, h3, li, dd") or any(
            _NOT_A_PERSON_MARK.search(class_and_id(it)) or _NOT_THE_NAME.search(class_and_id(it))
            for it in holders
        ):
            continue
        beside = [it for it in lines[index : index + 3] if len(it.text) < 80]
        if any(find_moments(it.text) for it in beside) and (names := split_names(name)):
            yield Candidate(names, "name by the dateline", 2.4)
            return


def is_personal_name(name: str) -> bool:
    """For text that only its form can speak for."""
    is_plain = _PLAIN_NAME.fullmatch(name) and " " in name and name.istitle()
    return bool(is_plain) and not (_HEADING.search(name) or _NOT_A_PERSON.search(name))


def closing_credits(around: Surroundings, language: str) -> Iterator[Authors]:
    """The credits in a story's paragraphs and in the few lines after one."""
    lines = around.below + around.further
    paragraphs = [index for index, line in enumerate(lines) if line.is_prose]
    near = sorted({i for index in paragraphs for i in range(index, min(index + 7, len(lines)))})
    if names := labelled_authors([lines[index] for index in near]):
        yield Candidate(names, "credit after the story", 3.45)
    if paragraphs:
        yield from _signatures(lines, paragraphs, language)


def _signatures(lines: list[Line], paragraphs: list[int], language: str) -> Iterator[Authors]:
    """Names alone, in bold or italics, as the story's first or last paragraph."""
    holders = {index: _holder(lines[index]) for index in paragraphs}
    story = Counter(holders.values()).most_common(1)[0][0]
    inside = [index for index in paragraphs if holders[index] == story]
    after = list(takewhile(lambda line: _holder(line) == story, lines[inside[-1] + 1 :][:8]))
    # German capitalises every noun, so there a subheading looks like a name. None comes last.
    for line in after[-1:] + ([] if language == "de" else lines[: inside[0]][-1:] + after[:1]):
        emphasised = [piece.element.tag for piece in line.pieces] in _EMPHASIS
        if emphasised and _holder(line) == story and not _HEADING.search(line.text):
            names = split_names(line.text)
            alone = len(line.text) <= sum(len(name) + 5 for name in names)
            plausible = all(name.istitle() and 1 <= name.count(" ") <= 2 for name in names)
            if alone and plausible and line.text[-1:].isalpha():
                yield Candidate(names, "signature", 2.7)


def _holder(line: Line) -> Node | None:
    element = line.pieces[0].element
    return (element.closest("p, div") or element).parent


def _signed_names(text: str, following: str) -> list[str]:
    """The names after a "By", which may have a line to itself."""
    if len(text) <= 14 and _LONE_BY.fullmatch(text):
        text = f"{text}\t{following}"
    found = _BYLINE.search(text[:200])
    if not found:
        return []
    byline = _without_times(text[found.end() : 300])
    byline = re.sub(r"\t(,|and|und|et|y|e|&|og)\t", r" \1 ", byline).partition("\t")[0]
    names = split_names(re.split(r" [|•·] ", byline)[0])
    plain = re.match(r"(?i:(?:\w+ )?by|von|par|por|door)\b", found[0].strip())
    names = [name for name in names if looks_like_name(name)]
    return names if names and (plain or " " in names[0]) else []


def _without_times(text: str) -> str:
    times = find_moments(text) if any(map(str.isdigit, text)) else []
    return _WEEKDAY.sub("", text[: times[0].start]) if times else text


def marked_names(line: Line) -> list[str]:
    """The names in elements whose markup says that they hold an author."""
    rated = [(_marking(piece), piece) for piece in line.pieces if _may_be_name(piece.text)]
    rated = [
        (marking, piece) for marking, piece in rated if marking and not _is_control(piece, line)
    ]
    surest = max((marking for marking, _ in rated), default=0)
    if not surest or has_label(line):
        return []
    return [
        name
        for marking, piece in rated
        for name in split_names(_without_times(piece.text))
        if marking > 1 or (looks_like_name(name) and (surest == 1 or _in_list_of_names(line)))
    ]


def _may_be_name(text: str) -> bool:
    """Not what has a label of its own, which is read by that."""
    return len(text) > 1 and "：" not in text


def _is_control(piece: Piece, line: Line) -> bool:
    """A button, or a link to something under the author's page, such as alerts or a tip form."""
    link = piece.element.closest("a, [role=button]")
    if link is None:
        return False
    href = link.attr("href") or ""
    others = (it.element.closest("a[href]") for it in line.pieces if it is not piece)
    pages = {(it.attr("href") or "").rstrip("/") for it in others if it is not None}
    is_under = any(
        _AUTHOR_PAGE.search(page) and re.match(r"[/?#].", href.removeprefix(page))
        for page in pages
        if href.startswith(page)
    )
    return is_under or link.attr("role") == "button" or bool(_CONTROL.search(class_and_id(link)))


def _in_list_of_names(line: Line) -> bool:
    """Only some of several authors may have a page to link to."""
    return any(piece.text in ("and", "&", "und", "et", "y", "e") for piece in line.pieces)


def _marking(piece: Piece) -> int:
    """2 for a link to an author's page or a class such as `author-name`, 1 for `author`."""
    link = piece.element.closest("a")
    if link and (link.attr("rel") == "author" or _AUTHOR_PAGE.search(link.attr("href") or "")):
        return 2
    for element in (piece.element, *islice(piece.element.ancestors, 2)):
        if not isinstance(element, Element) or element.tag in ("article", "body", "time"):
            break
        named = class_and_id(element)
        if _NOT_THE_NAME.search(named):
            break
        if _AUTHOR_MARK.search(named) or element.tag == "address":
            parent = element.parent
            credit = isinstance(parent, Element) and _NOT_THE_STORY.search(class_and_id(parent))
            return 0 if credit else 2 if _NAME_MARK.search(named) else 1
    return 0
