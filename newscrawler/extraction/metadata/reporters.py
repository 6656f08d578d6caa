"""Authors whom the text itself names as such: `作者：王明`, `（记者 王明）`, `Text: Ann Reed`."""

import re
from itertools import islice, takewhile

from newscrawler.extraction.metadata.credits import credits
from newscrawler.extraction.metadata.given_names import has_surname
from newscrawler.extraction.metadata.lines import Line, Piece
from newscrawler.extraction.metadata.names import split_names

_WIRE_CREDIT = re.compile(r"\(?Reporting by ([^;)]+?)(?:[;)]|[,.] (?i:\w+ing|additional) |$)")
# Compiled on first use: only Chinese and Korean pages need them.
_NAMES = r"((?:[\u4e00-\u9fff]{2,4}(?:[ \t、，]+|(?=[）)/／】]|$|报道|報導)))+)"
_REPORTER = rf"(?:[记記]者|通讯员|实习生)[ \t]*{_NAMES}"
_CHINESE_BYLINE = (
    r"[（(【〔][^（(【〔）)】〕]{0,20}(?:[记記]者|通讯员)[^（(【〔）)】〕]{2,40}[）)】〕]"
)
_CLOSING_NAME = r"[。！] ?[（(]([\u4e00-\u9fff]{2,3})(?<![镇乡村县区市局办部处院校])[）)]$"
_PHOTOGRAPHER = r"[摄攝]影?\W*$|[摄攝]影[记記]者|사진"
_NEXT_ROLE = r"(?=通讯员|实习生|[摄攝]影|编辑)"
# A name of two characters is padded to the width of three.
_PADDING = r"(?<!\S)([\u4e00-\u9fff]) ([\u4e00-\u9fff])(?![\u4e00-\u9fff])"
# Taiwan's agency runs these on to the name, so only a known place shows where that ends.
_PLACE_AND_DAY = (
    r"(?:[台臺][北中南東]|新[北竹]|桃園|高雄|基隆|苗栗|彰化|南投|雲林|嘉義|屏東|宜蘭|花蓮|澎湖|金門"
    r"|北京|上海|香港|東京|首爾|曼谷|華盛頓|紐約|倫敦|巴黎|柏林)[縣市]?\d\d?日專?電"
)
_WIRE_OPENING = r"[电電讯訊] ?[记記]者[^，。]{2,20}(?:报道|報導)"
# [Outlet=Name 기자], or (Place=Agency) Name 기자 =
_KOREAN_OPENING = r"[\[(【][^\])】]{1,30}(?:[\])】] ?[가-힣 ·]{2,20})?기자(?=[\])】]| ?=)"
_SPACED_REPORTER = r"(?:[记記]者|通讯员)[ \t]|[记記]者.{2,9}[/／].{0,4}報導|기자$|기자[ \t]"
_DAY_AND_CLOCK = r"\d{4}[-./年]\d\d?[-./月]\d\d?[.日]?(?:\s?(?:오[전후] )?\d\d?:[\d:]+)?"
_LABELLED_FACT = r"\S*：\s?\S*"


def labelled_authors(lines: list[Line]) -> list[str]:
    names = [name for value in islice(credits(lines, "author"), 3) for name in _labelled(value)]
    for line in lines:
        if not names and (
            "者" in line.text or "员" in line.text or "기자" in line.text or _is_signed(line)
        ):
            names = _reporters(line)
        elif not names and (credit := _WIRE_CREDIT.match(line.text)):
            names = split_names(credit[1])
    return names


def dateline_reporters(lines: list[Line]) -> list[str]:
    """Reporters who share a line over the story with its time and its source."""
    for line in takewhile(lambda it: not it.is_prose, lines[:6]):
        if not ("者" in line.text or "기자" in line.text) or line.is_teaser:
            continue
        parts = re.split(_DAY_AND_CLOCK, line.text[:200])
        for part in parts if len(parts) > 1 else ():
            text = re.sub(_LABELLED_FACT, "", part).strip(" \t|:")
            if names := _reporters(Line([Piece(text, line.pieces[0].element)])):
                return names
    return []


def _is_signed(line: Line) -> bool:
    return line.is_prose and line.text.endswith(("）", ")")) and not line.text.isascii()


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
        or re.match(_KOREAN_OPENING, text)
    ):
        byline = brackets[0]
    else:
        signed = re.search(_CLOSING_NAME, text[-8:])
        return [signed[1]] if signed and has_surname(signed[1]) else []
    if re.search(_PHOTOGRAPHER, byline):
        return []
    if "기자" in byline:
        return split_names(byline)
    byline = re.sub(_NEXT_ROLE, "）", re.sub(_PADDING, r"\1\2", byline))
    byline = re.sub(_PLACE_AND_DAY, "）", byline)
    return [name for names in re.findall(_REPORTER, byline) for name in split_names(names)]
