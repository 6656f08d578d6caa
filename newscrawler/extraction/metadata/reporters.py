"""Authors whom the text itself names as such: `作者：王明`, `（记者 王明）`, `Text: Ann Reed`."""

import re
from itertools import islice

from newscrawler.extraction.metadata.credits import credits
from newscrawler.extraction.metadata.lines import Line
from newscrawler.extraction.metadata.names import split_names

# Compiled on first use: only Chinese and Korean pages need them.
_NAMES = r"((?:[\u4e00-\u9fff]{2,4}(?:[ \t、，]+|(?=[）)/／】]|$|报道|報導)))+)"
_REPORTER = rf"(?:[记記]者|通讯员)[ \t]*{_NAMES}"
_CHINESE_BYLINE = (
    r"[（(【〔][^（(【〔）)】〕]{0,20}(?:[记記]者|通讯员)[^（(【〔）)】〕]{2,40}[）)】〕]"
)
_PHOTOGRAPHER = r"[摄攝]影?\W*$|[摄攝]影[记記]者"
_NEXT_ROLE = r"(?=通讯员|实习生|[摄攝]影|编辑)"
_WIRE_OPENING = r"[电電讯訊] ?[记記]者[^，。]{2,20}(?:报道|報導)"
_SPACED_REPORTER = r"(?:[记記]者|通讯员)[ \t]|[记記]者.{2,9}[/／].{0,4}報導|기자$|기자[ \t]"


def labelled_authors(lines: list[Line]) -> list[str]:
    names = [name for value in islice(credits(lines, "author"), 3) for name in _labelled(value)]
    for line in lines:
        if not names and ("者" in line.text or "员" in line.text or "기자" in line.text):
            names = _reporters(line)
    return names


def _labelled(value: str) -> list[str]:
    first, *rest = value.split("\t")
    # Further elements are more names only where punctuation joins them.
    joined = rest and rest[0] in (",", "、", "，", "and", "&")
    return split_names(value if joined else first)


def _reporters(line: Line) -> list[str]:
    """Reporters named on a line of their own, or in the brackets that open or close a story."""
    text = line.text
    if len(text) <= 40 and not re.search("[，。：:]", text) and re.search(_SPACED_REPORTER, text):
        byline = text
    elif brackets := (
        re.search(_CHINESE_BYLINE, text[:80])
        or re.search(_WIRE_OPENING, text[:80])
        or re.search(_CHINESE_BYLINE, text[-70:])
    ):
        byline = brackets[0]
    else:
        return []
    if "기자" in byline:
        return split_names(byline)
    if re.search(_PHOTOGRAPHER, byline):
        return []
    byline = re.sub(_NEXT_ROLE, "）", byline)
    return [name for names in re.findall(_REPORTER, byline) for name in split_names(names)]
