"""Labelled credits such as `来源：新华社 作者：王明 责任编辑：李华`, each told from the others."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from newscrawler.extraction.metadata.lines import Line, are_twins
from newscrawler.extraction.metadata.names import AUTHOR_LABEL

OTHER_LABEL = (
    r"(?:ph|f)oto(?:graph[ys]?|s)?|pictures?|illustrations?|video|editor|editing|edited by"
)
TAG_LABELS = (
    *("tag", "tags", "tagged", "tagged with", "and tagged"),
    *("topic", "topics", "keywords", "in this article"),
    *("schlagwort", "schlagworte", "schlagwörter", "themen", "étiquette", "étiquettes"),
    *("mots-clés", "etiqueta", "etiquetas", "temas", "argomenti", "ämnen", "tagi", "štítky"),
    *("etiketler", "теги", "метки", "الوسوم", "từ khóa", "タグ", "キーワード", "태그"),
    *("archivado en", "теми", "темы"),
    *("标签", "標籤", "標签", "标籤", "关键词", "关键字", "關鍵詞", "關鍵字", "热词搜索"),
)
_COLON = r"[ \t]?[:：︰]"
_HAN_COLON = r"(?:[ \t]?[:：︰】/／|｜丨]|(?=\t))"
# In an interview, "记者：" leads a question.
_NO_SENTENCE = r"(?![^:：]*(?:[？?]|[^\s、:：]{6}。))"
# A reporter's rank or outlet is run on to the word, so only a name after it makes it a label.
_REPORTER = (
    r"(?<!\w)\w{0,12}(?<![摄攝]影|[摄攝]像|视频|图片)(?:[记記]者|通讯员)[ \t]?[:：/／|｜丨]"
    r"(?=[ \t]?(?!\w*报道|\w*報導)[\u4e00-\u9fff]{2,4}(?:[\s、）)】]|$))"
)
_LABEL = re.compile(
    rf"""(?![ \t])(?!(?<=[a-zA-Z])[a-zA-Z])  # passes quickly over most of a text
    (?:(?P<other>(?:图片|圖片|图|视频|数据|资料|資料|封面|题图)[来來]源{_COLON}
            |(?:写真|撮影)[:：/／＝]
            |\b(?i:(?:image|data)\ source|(?:ph|f)otos?|pictures?|bild){_COLON}
            |\b(?i:(?:photo(?:graph)?|picture|image|illustration)s?\ by)\b)
        |(?P<source>(?:文章|信息|稿件|内容|新闻|消息|本文)?
                (?:[来來]源[于於]?|稿源|出处|出處|来自|转自|出典|출처){_HAN_COLON}
            |\b(?i:source|quelle|fuente|fonte|bron|źródło|zdroj|kaynak|sumber|nguồn|источник
                |джерело|المصدر){_COLON})
        |(?P<editor>(?:责任|責任|值班|执行|网络|本文)?(?:编辑|編輯|责编|責編)(?:{_COLON}|(?=[\s/])))
        |(?P<author>(?:本文|原文|文章)?(?:作\ ?者|撰稿人?|撰文|执笔|采写|通讯员
                |[记記]者(?![ \t]?[:：](?!{_NO_SENTENCE})))(?:{_COLON}|(?=\t))
            |{_REPORTER}
            |(?<!\w)作者{_HAN_COLON}
            |^(?i:story|reporting)(?=:\t){_COLON}
            |(?<!\w)(?:文字?|图文|文[/、]?图|文・写真|写真・文)(?:{_COLON}|\ ?[/／|｜丨＝](?!图))
            |\b(?i:(?:{AUTHOR_LABEL})(?:\ (?:&|and|und|et|y)\ \w+)?){_COLON})
        |(?P<tags>(?:本文|相关)?(?i:{"|".join(map(re.escape, TAG_LABELS))}){_COLON})
        |(?:(?:发布|发表|更新|添加|录入|发稿|發[布佈])?(?:时间|時間|日期)|(?:浏览|点击|阅读|访问)(?:次数|量|数|率)?
            |(?:摄影|审核|校对|供稿|字体|字号|分享|栏目|录入|发布)[人者]?
            |(?<!\w)(?![^:：]{{0,10}}(?:[来來]源|时间|日期|作者|编辑))\w{{1,12}}){_COLON}(?!//))""",
    re.VERBOSE,
)
# Much quicker to look for than the labels themselves. The colon of a clock ends no label.
_MAY_HOLD_LABEL = re.compile(
    r"[:：︰](?<!\d.)|[\u4e00-\u9fff] ?[\t/／|｜丨＝】]|编辑|責編|責任編輯"
)
_BARE_LABEL = re.compile(
    rf"^(?:{AUTHOR_LABEL}|作者|story|reporting|about the authors?)(?=\t|$)"
    rf"|(?<=\t)(?:{OTHER_LABEL})(?=\t)|(?<=[\d日·•|]\t)(?:authors?|作者)(?=\t)",
    re.IGNORECASE,
)
_LATER_LABEL = re.compile(r"\t(?:[Aa]uthors?|作者)\t")
# On a line of its own, such a word more often follows a name than leads one.
_ROLE_OR_LABEL = re.compile(r"reporter|writer|text|story|reporting", re.IGNORECASE)
_VALUE_END = re.compile(r"[|｜丨【】\[\]]|(?<!\w)\d{2,4}[-/.年]\d|\d{4}[-/年]| [-–—] |。")
_NOT_AUTHORS = ("source", "editor", "other")
_PART = "article, main, header, footer, aside, form"
_BRACKETS = {"）": "（", ")": "("}


def credits(lines: list[Line], kind: str) -> Iterator[str]:
    """What follows each label of a kind: "source", "author", "editor" or "tags"."""
    for index, line in enumerate(lines):
        # In a paragraph, only a closing credit in brackets counts.
        text = _closing_brackets(line.text) if line.is_prose else line.text[:400]
        if not text:
            continue
        # A label may be set apart by its element alone, as in a table or a definition list.
        is_bare = (_BARE_LABEL.match(text) or _LATER_LABEL.search(text)) and (
            not _ROLE_OR_LABEL.fullmatch(text) or line.pieces[0].element.closest("dt, label")
        )
        if is_bare:
            text = _BARE_LABEL.sub(r"\g<0>:", line.with_commas[:400])
        if not _MAY_HOLD_LABEL.search(text):
            continue
        # A label may have a line to itself.
        if len(text) <= 18 and text.endswith((":", "：")) and (text[0] < "\u2e80" or is_bare):
            text += f"\t{_value_below(line, lines[index + 1 : index + 7])}"
        yield from (value for label, value in _labelled_values(text) if label == kind)


def _value_below(label: Line, lines: list[Line]) -> str:
    """The next line if it is short, and the further items of its list."""
    short = list(takewhile(lambda line: len(line.text) <= 30 * len(line.pieces[:3]), lines))
    # A label with nothing to show is followed by another part of the page.
    part = short[0].pieces[0].element.closest(_PART) if short else None
    if part is not None and part not in (own := label.pieces[0].element, *own.ancestors):
        return ""
    items = takewhile(
        lambda it: are_twins(short[0].pieces[0].element, it.pieces[0].element), short[1:]
    )
    return ", ".join(line.with_commas for line in (*short[:1], *items))


# Each line is asked for its source, its authors and its editor. The size is for one page.
@lru_cache(maxsize=128)
def _labelled_values(text: str) -> list[tuple[str | None, str]]:
    labels = list(_LABEL.finditer(text))
    return [
        (label.lastgroup, value)
        for label, after in zip(labels, [*labels[1:], None], strict=False)
        if label.lastgroup and (value := _trimmed(text[label.end() : after and after.start()]))
    ]


def has_label(line: Line) -> bool:
    """Whether a line says what its names are, so that its markup need not be asked."""
    text = line.text[:400]
    labels = _LABEL.finditer(text) if " by" in text.lower() or _MAY_HOLD_LABEL.search(text) else ()
    return any(label.lastgroup in _NOT_AUTHORS for label in labels)


def _closing_brackets(text: str) -> str:
    opening = _BRACKETS.get(text[-1:])
    return text[text.rfind(opening) :][:200] if opening and opening in text else ""


def _trimmed(value: str) -> str:
    value = _VALUE_END.split(value, maxsplit=1)[0].strip(" \t,，;；/-(（")
    opening = _BRACKETS.get(value[-1:])
    return value[:-1].strip() if opening and opening not in value else value
