"""Authors known by their place or markup: a byline by the headline, a signature at the end."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile

from turbohtml import Element

from newscrawler.core.dates import find_moments
from newscrawler.extraction.metadata.candidates import Candidate, letters
from newscrawler.extraction.metadata.credits import OTHER_LABEL, has_label
from newscrawler.extraction.metadata.given_names import has_given_name, has_surname
from newscrawler.extraction.metadata.lines import (
    AUTHOR_PAGE,
    Line,
    Piece,
    Surroundings,
    are_twins,
    class_and_id,
    is_prose,
)
from newscrawler.extraction.metadata.names import (
    AUTHOR_LABEL,
    BY,
    is_agency,
    looks_like_name,
    split_names,
    without_roles,
)
from newscrawler.extraction.metadata.reporters import dateline_reporters, labelled_authors
from newscrawler.extraction.metadata.slots import PARTS

Authors = Candidate[list[str]]

_BYLINE = re.compile(rf"(?<![^\t|•·,—–\d-]) ?(?i:{BY})[ \t:]+(?=\w)")
_LONE_BY = re.compile(rf"(?i:{BY}):?")
_HANDLE = r"[a-z][a-z\d_.-]+"
# An account's name has no capital to show for it. It has an element to itself, or stands between
# "by" and the date or the category.
_ACCOUNT = re.compile(
    rf"(?i)by:?(?:\t{_HANDLE}(?:$|\t(?:\W|\w+:|(?:on|in|at)\b))"
    rf"|(?<=ed by|en by|\d\d by|\d, by)\s{_HANDLE}(?:$|\t| [|•·])"
    rf"|\s{_HANDLE}(?:,?\t|,?\s(?:on|[|•·–—-])\s)(?=.{{0,24}}\d)|\s{_HANDLE}\sin\t)"
)
# Before a "by" that leads to the site's owner, or to the maker of its theme.
_COLOPHON = re.compile(r"(?i)(?:(?:©|copyright)[\d\s©–-]*|\btheme:?\t[^\t]+\t?)$")
_AUTHOR_MARK = re.compile(r"author(?!it)|byline|autor|auteur|writer|reporter|journalist")
SAYS_AUTHOR = re.compile(rf"(?i:{AUTHOR_LABEL}|作者)\W{{0,3}}")
_NOT_THE_NAME = re.compile(
    r"bio|desc|role|job|title|position|date|time|social|follow|photo|credit|image|quote"
    r"|foto|bild|avatar-|categ|media|\blike\b"
)
_ENDS_IN_AUTHOR = re.compile(r"author(?!\S)")
_NAME_MARK = re.compile(r"(?:author|byline)[-_]*name")
_NOT_THE_STORY = re.compile(r"image|img|photo|quote")
_AND = ("and", "&", "und", "et", "y", "e")
JOINT = re.compile(r"[,&、，;]|\b(?:and|und|et|y|e|og|och|en|with)\b")
_BUTTON = "label, [role=button], [href^=javascript]"
_CONTROL = re.compile(r"follow|subscri|alert|share|bookmark")
_WEEKDAY = re.compile(r"\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\W{0,3}$")
_HEADING = re.compile(
    r"\b(?:The|A|Key|Top|Story|Press|News|Release|Update|Source|Watch|See|Thank|What|Why|How)\b"
)
_EMPHASIS = (["b"], ["strong"], ["i"], ["em"])
_PLAIN_NAME = re.compile(r"[^\W\d_]{2,}(?:[ '’-](?:(?:[OD]['’])?[^\W\d_]{2,}|[A-Z]\.)){1,4}")
_NUMERIC_DAY = re.compile(r"\b\d\d?([./-])\d\d?\1\d{4}\b")
_NAME_BREAK = re.compile(r" ?[|•·,&/] ?| [–-] |(?:^| )(?:and|und|et|y)(?: |$)")
_NOT_A_WRITER = re.compile(r"photo|foto|credit|image|quote|crumb|\btags?\b|topic|them[ae]|categ")
_DATE_OR_SIGN = re.compile(r"\d|^.$")
_PICTURE_SOURCE = re.compile(
    r"(?i)getty|images?\b|photo|foto|unsplash|pexels|stock|©|\. (?:reuters|afp|ap|epa|dpa)$"
)
_OTHER_LABEL = re.compile(rf"(?:{OTHER_LABEL}):?", re.IGNORECASE)
_OTHER_WORK = re.compile(r"(?i)\W{0,3}(?:edited|reviewed|fact.checked) by:?")
_LAST_UPDATE = re.compile(r"(?i)last (?:updated|modified) on [^|•·]{6,30} by\b")
# Sections, places and desks are also set in capitals beside the date.
_NOT_A_PERSON_MARK = re.compile(r"cat|tag|topic|section|kicker|crumb|source|locat|place|city|label")
_NOT_A_PERSON = re.compile(
    r"\b(?:New|San|Santa|São|Los|Las|La|El|Le|Saint|North|South|East|West|United|Local|National"
    r"|World|City|County|Daily|Times|Post|Courier|Herald|Journal|Magazine|Blog|Notes|Media"
    r"|Sports?|League|Business|Politics|Opinion|Last|Breaking|Live|Special|Report|Office"
    r"|Staff|Team|Desk|Department|University|And|Of|In|On|For|Der|Die|Das)\b"
)


def labelled_byline(around: Surroundings) -> Iterator[Authors]:
    if names := labelled_authors(around.below) or dateline_reporters(around.below):
        yield Candidate(names, "byline", 5.0)
        return
    # Over the headline, a link that says "Text" or "Authors" is a tab.
    above = [it for it in around.above[:4] if not it.pieces[0].element.closest("a")]
    if names := labelled_authors(above[::-1]):
        yield Candidate(names, "byline", 3.0)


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
            signed = [] if marked else signed_names(line, following)
            if signed and not around.in_sites_footer(line):
                yield Candidate(
                    max(signed, names, key=len), "byline", weight + 0.2 - paragraphs / 4
                )
            if marked and _is_control_after(lines[last_marked], line):
                names = list(filter(has_given_name, names))
            if names := [name for name in names if " " in name or not marked]:
                marked, last_marked = marked + names, index
        if full_names := without_roles([name for name in marked if " " in name]):
            yield Candidate(full_names, "byline", weight + 0.1 * len(full_names[:4]))
        elif marked:
            yield Candidate(marked, "byline", weight - 1.6)


def _is_control_after(line: Line, later: Line) -> bool:
    """A "Full Bio" has the form of a name too, but leads elsewhere than a writer's name does."""
    return all(_leads_elsewhere(it, line.pieces[-1]) for it in later.pieces)


def _leads_elsewhere(piece: Piece, writer: Piece) -> bool:
    """Whether it is a link within the site that is neither a writer's nor like this one's."""
    is_inner = piece.element.matches("a[href]:not([href*='//'], [class*=author])")
    return is_inner and not (are_twins(writer.element, piece.element) or _marking(piece) == 2)


def name_by_dateline(around: Surroundings, language: str) -> Iterator[Authors]:
    """A bare name in the dateline or just over it, with nothing to mark it."""
    for lines in (around.below[:8], around.above[:1]):
        for index, line in enumerate(lines[:6]):
            if line.is_prose or (index and _OTHER_LABEL.fullmatch(lines[index - 1].text)):
                continue
            parts = [
                (part, it.element) for it in line.pieces for part in PARTS.split(it.text) if part
            ]
            # German capitalises every noun, so there only the dateline itself will do.
            beside = [line] if language == "de" else lines[index : index + 3]
            for place, (name, element) in enumerate(parts[:6]):
                # After words, such as "in" or "Photo", it is what they say.
                if place and not any(map(str.isdigit, parts[place - 1][0])):
                    continue
                name = name.rstrip(",，")
                if not ((is_personal_name(name) or has_surname(name)) and _is_unmarked(element)):
                    continue
                is_dated = any(map(_is_dateline, beside[: 1 if place else 3]))
                if is_dated and not around.in_teaser(lines, index) and (own := split_names(name)):
                    yield Candidate(own, "name by the dateline", 2.4)
                    return


def _is_dateline(line: Line) -> bool:
    """Also where the order of the day and the month is not known."""
    if len(line.text) >= 80:
        return False
    is_marked = any(piece.element.tag == "time" for piece in line.pieces)
    return is_marked or bool(_NUMERIC_DAY.search(line.text) or find_moments(line.text))


def bare_names(around: Surroundings) -> Iterator[Authors]:
    """People's names right by the headline, if the story is not about those people."""
    for lines in (around.below[:9], around.above[:1]):
        for index, line in enumerate(lines):
            if line.is_prose and index > 1:
                break
            if len(line.text) > 110 or not (names := _opening_names(line)):
                continue
            before = lines[index - 1].text if index else ""
            if _OTHER_LABEL.fullmatch(before) or _OTHER_WORK.fullmatch(before) or has_label(line):
                continue
            paragraph = line.pieces[0].element.closest("p")
            if paragraph and is_prose(paragraph.text.strip()):
                continue
            told = " ".join(it.text for it in around.below if it.is_prose)
            surnames = [name.split()[-1] for name in names]
            if any(it in told or letters(it) in around.title for it in surnames):
                continue
            if not around.in_teaser(lines, index):
                yield Candidate(names, "name by the headline", 2.9)
                return


def _opening_names(line: Line) -> list[str]:
    """Those that open a line, or follow its date."""
    names: list[str] = []
    for piece in line.pieces[:8]:
        for part in filter(None, _NAME_BREAK.split(piece.text[:120])):
            if has_given_name(part):
                names.append(part)
                named = _names_around(piece.element)
                link = piece.element.closest("a[href]")
                if _NOT_A_WRITER.search(f"{named} {link and link.attr('href')}"):
                    return []
            elif _PICTURE_SOURCE.search(part) or not (names or _DATE_OR_SIGN.search(part)):
                return []
    return [name for part in names for name in split_names(part)]


def _is_unmarked(element: Element) -> bool:
    """A link, a heading, a definition or a class would say that this is something else."""
    named = _names_around(element)
    return not element.closest("a[href]:not([href*='/@']), h1, h2, h3, li, dd") and not (
        _NOT_A_PERSON_MARK.search(named) or _NOT_THE_NAME.search(named)
    )


def _names_around(element: Element) -> str:
    return " ".join(class_and_id(it) for it in (element, element.parent) if isinstance(it, Element))


def is_personal_name(name: str) -> bool:
    """For text that only its form can speak for."""
    is_plain = _PLAIN_NAME.fullmatch(name) and " " in name and all(map(str.istitle, name.split()))
    return bool(is_plain) and not (_HEADING.search(name) or _NOT_A_PERSON.search(name))


def closing_credits(around: Surroundings, language: str) -> Iterator[Authors]:
    """The credits in a story's paragraphs and in the few lines after one."""
    lines = around.onward
    paragraphs = [index for index, line in enumerate(lines) if line.is_prose]
    near = sorted({i for index in paragraphs for i in range(index, min(index + 7, len(lines)))})
    if names := labelled_authors([lines[index] for index in near]):
        yield Candidate(names, "credit after the story", 3.45)
    if paragraphs:
        yield from _signatures(lines, around.paragraphs, language)


def _signatures(lines: list[Line], inside: list[int], language: str) -> Iterator[Authors]:
    """Names alone, in bold or italics or after a dash, as the story's first or last paragraph."""
    story = lines[inside[0]].holder
    after = list(takewhile(lambda line: line.holder == story, lines[inside[-1] + 1 :][:8]))
    # German capitalises every noun, so there a subheading looks like a name. None comes last.
    for line in after[-1:] + lines[: inside[0]][-1:] + after[:1]:
        if language == "de" and line not in after[-1:] and not has_given_name(line.text):
            continue
        emphasised = [it.element.tag for it in line.pieces] in _EMPHASIS or line.text[:1] in (
            "—",
            "–",
        )
        if emphasised and line.holder == story and not _HEADING.search(line.text):
            names = split_names(line.text)
            alone = len(line.text) <= sum(len(name) + 5 for name in names)
            plausible = all(name.istitle() and 1 <= name.count(" ") <= 2 for name in names)
            if alone and plausible and line.text[-1:].isalpha():
                yield Candidate(names, "signature", 2.7)


def signed_names(line: Line, following: str = "") -> list[str]:
    """The names after a "By", which may have a line to itself."""
    text = line.text
    if _LAST_UPDATE.match(text):
        return []
    is_signed = _BYLINE.search(text, 0, 200)
    if is_signed and len(line.pieces) > 2:
        text = line.with_commas
    if len(text) <= 14 and _LONE_BY.fullmatch(text):
        text = f"{text}\t{following}"
    elif not is_signed:
        return []
    if not (found := _BYLINE.search(text[:200])) or _COLOPHON.search(text[: found.start()]):
        return []
    byline = _without_times(text[found.end() : 300])
    is_account = _ACCOUNT.match(text, found.start() + len(found[0].rstrip(" \t:")) - 2)
    # Some names in a row may have no page to link to.
    byline = re.sub(r"\t(?=, [^\t]* and |and )", " ", byline)
    byline = re.sub(r"\t(,|and|und|et|y|e|&|og)\t", r" \1 ", byline).partition("\t")[0]
    names = split_names(re.split(r" [|•·](?: |$)", byline)[0])
    plain = re.match(r"(?i:(?:\w+ )?by|von|par|por|door)\b", found[0].strip())
    names = [name for name in names if not _is_link_beside(name, line)]
    names = [name for name in names if is_account or looks_like_name(name) or is_agency(name)]
    return names if names and (plain or " " in names[0]) else []


def _is_link_beside(name: str, line: Line) -> bool:
    """A later link with no given name, and no "and" before it."""
    if has_given_name(name) or any(word in _AND for word in line.text.split()):
        return False
    links = [it for it in line.pieces if it.element.tag == "a"]
    return any(it.text == name and _leads_elsewhere(it, links[0]) for it in links[1:])


def _without_times(text: str) -> str:
    times = find_moments(text) if any(map(str.isdigit, text)) else []
    return _WEEKDAY.sub("", text[: times[0].start]) if times else text


def marked_names(line: Line) -> list[str]:
    """The names in elements whose markup says that they hold an author."""
    # Whoever edited or checked the story is linked just as its writer is.
    pieces = takewhile(lambda it: not _OTHER_WORK.fullmatch(it.text), line.pieces)
    rated = [(mark, it) for it in pieces if _may_be_name(it.text) and (mark := _marking(it))]
    if not rated or has_label(line) or _LAST_UPDATE.match(line.text):
        return []
    # A word that leads to a name in an element of its own is a "by", in whatever language.
    if len(rated) > 1 and _leads_to(rated[0][1], rated[1][1]):
        del rated[0]
    surest = max(marking for marking, _ in rated)
    names: list[str] = []
    last: Piece | None = None
    for marking, piece in rated:
        text = _whole_name(piece, line) if marking == 2 else piece.text
        found = split_names(_without_times(text))
        if marking == 1:
            # Only some of several authors may have a page to link to.
            is_wanted = surest == 1 or any(it.text in _AND for it in line.pieces)
            is_sole = _is_marked_account(piece)
            found = [name for name in found if is_wanted and (is_sole or looks_like_name(name))]
        if found and not _is_control(piece.element) and (not last or _goes_on(line, last, piece)):
            names, last = names + found, piece
    return names


def _leads_to(word: Piece, name: Piece) -> bool:
    inner = name.element.closest("a[href]")
    return word.text.isalpha() and inner is not None and word.element in islice(inner.ancestors, 3)


def _is_marked_account(piece: Piece) -> bool:
    """One word, alone in an element whose name ends in "author"."""
    element = piece.element
    if not (re.fullmatch(_HANDLE, piece.text) and _ENDS_IN_AUTHOR.search(class_and_id(element))):
        return False
    return len(element.text.split()) == 1 and not _CONTROL.search(piece.text)


def _whole_name(piece: Piece, line: Line) -> str:
    """A link may set the surname, or only a last letter, in an element of its own."""
    link = piece.element.closest("a")
    parts = [it.text for it in line.pieces[:20] if link and it.element.closest("a") == link]
    if link is None or len(parts) != 2 or not without_roles(parts[1:]) or " " in parts[1]:
        return piece.text
    whole = ("" if parts[1].islower() else " ").join(parts)
    return whole if is_personal_name(whole) else piece.text


def _may_be_name(text: str) -> bool:
    """Not what has a label of its own, which is read by that."""
    return len(text) > 1 and "：" not in text


def _is_control(element: Element) -> bool:
    control = element.closest("a, label, [role=button]")
    if control is None:
        return False
    return control.matches(_BUTTON) or bool(_CONTROL.search(class_and_id(control)))


def _goes_on(line: Line, last: Piece, piece: Piece) -> bool:
    """Whether a list of names goes on. What else shares a byline is a control or a badge."""
    between = [
        it.text for it in line.pieces[line.pieces.index(last) : line.pieces.index(piece) + 1]
    ]
    ends = between[0].rpartition(" ")[2], between[-1].partition(" ")[0]
    if JOINT.search(" ".join([*ends, *between[1:-1]])):
        return True
    one, other = last.element, piece.element
    if one.closest("a[href]") and other.closest("a[href]"):
        return are_twins(one, other) or all(it.closest("[rel~=author]") for it in (one, other))
    return bool(_AUTHOR_MARK.search(named := class_and_id(other))) and named == class_and_id(one)


def _marking(piece: Piece) -> int:
    """2 for a link to an author's page or a label or class like `author-name`, 1 for `author`."""
    link = piece.element.closest("a")
    if link and (link.attr("rel") == "author" or AUTHOR_PAGE.search(link.attr("href") or "")):
        return 2
    for element in (piece.element, *islice(piece.element.ancestors, 2)):
        if not isinstance(element, Element) or element.tag in ("article", "body", "time"):
            break
        if (label := element.attr("aria-label")) and SAYS_AUTHOR.fullmatch(label):
            return 2
        named = f"{class_and_id(element)} {(element.attr('data-testid') or '')[:80].lower()}"
        is_other, is_author = _said_by_names(named)
        if is_other:
            break
        if is_author or element.tag == "address":
            parent = element.parent
            credit = isinstance(parent, Element) and _NOT_THE_STORY.search(class_and_id(parent))
            return 0 if credit else 2 if _NAME_MARK.search(named) else 1
    return 0


@lru_cache(maxsize=1024)
def _said_by_names(named: str) -> tuple[bool, bool]:
    """Whether they say that an element holds no name, and whether that it is a writer's."""
    return bool(_NOT_THE_NAME.search(named)), bool(_AUTHOR_MARK.search(named))
