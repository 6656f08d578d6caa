"""Make reprints of texts, and look-alikes that are none, with the right answer for each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from opencc import OpenCC

Lines = list[str]

_HAN = re.compile("[\u4e00-\u9fff]")
_PIECE = re.compile("[\u4e00-\u9fff]{1,2}|[^\\s\u4e00-\u9fff]+|\\s+")
_SENTENCE = re.compile(r"(?<=[.!?]\s)|(?<=[。！？])|\n")
# As an advert or a site's note does, which may well stand under a reprint.
_NO_NEWS = re.compile(r"\b(?:your?|this article)\b", re.IGNORECASE)
_TRADITIONAL = OpenCC("s2tw").convert
_SITE_LINES = (
    ("By our wire desk.", "This report comes from an agency and was not edited by our staff."),
    ("Listen to this story", "Sign up for our morning newsletter, and never miss a thing."),
    ("原标题：今日要闻", "（责任编辑：值班编辑）本文仅代表作者观点，如有侵权请联系本站删除。"),
    ("点击上方蓝字关注我们", "来源：综合报道。更多精彩内容，请下载客户端。"),
)
_FORMS = (
    "Shares closed at {} points on day {} of trading, up {} from the open. Turnover came to {} "
    "million. The exchange reminds investors that prices can fall as well as rise, and that its "
    "helpline, 0800 4242, is open from 9 to 17.",
    "省水文局{}日发布水情通报：干流水位{}米，流量每秒{}立方米，较昨日上涨{}厘米。"
    "沿岸各地要加强巡查值守，发现险情及时报告，确保人民群众生命财产安全。",
)

# Different stories for each filling. Some name their subject once, and some throughout.
_NOTICES = (
    "Residents of {town} should boil their tap water until further notice, after a main burst "
    "overnight.\nThe {town} water board said that the advice is a precaution, and that samples are "
    "being tested. Water for drinking, cooking and brushing teeth should be boiled and left to "
    "cool.\nBottled water can be collected from the town hall in {town}.",
    "The board is pleased to announce that {person} has been appointed finance director, with "
    "effect from the start of next month.\nThe appointment follows a thorough search, and is "
    "subject to the approval of shareholders at the annual meeting. There is no further "
    "information to be disclosed under the listing rules.",
    "Notice is given that a petition to wind up {firm} has been presented by {person}, who claims "
    "to be a creditor.\nAny person who intends to appear at the hearing, whether to support or to "
    "oppose the petition, must give notice to the petitioner by the day before.",
    "{town}市气象台发布暴雨黄色预警信号：预计未来六小时内将出现强降水，并伴有雷电和短时大风。\n"
    "请有关单位和人员做好防范准备，注意防御可能引发的山洪、滑坡等灾害，低洼地带要及时排涝。",
    "{person}：本院受理原告诉你民间借贷纠纷一案，现依法向你公告送达起诉状副本、应诉通知书及开庭传票。"
    "自公告之日起经过三十日即视为送达。\n提出答辩状的期限为公告期满后的十五日内，逾期将依法缺席裁判。",
    "{firm}董事会近日收到独立董事的书面辞职报告，其因个人原因申请辞去所任职务。\n辞职报告将在股东大会"
    "选举产生新任独立董事后生效。{firm}对其任职期间所作的贡献表示衷心感谢，并将尽快完成补选工作。",
)
_NAMES = {
    "town": ("Ashford Kelby Dunmore Port_Ellis Redcliff Milton", "临江 东平 安宁 清河 永兴 金沙"),
    "person": (
        "Ann_Lee Tom_Okafor Maria_Ruiz Ben_Hart Priya_Nair Joe_Lund",
        "张伟 王秀英 李强 陈晓东 周敏 高建军",
    ),
    "firm": (
        "Acme_Tools Birch_Foods Norvik Halden_Freight Oakline Vexa_Labs",
        "华远科技 金桥药业 恒达电气 蓝湾食品 瑞丰 中岳重工",
    ),
}


@dataclass(frozen=True)
class Made:
    kind: str
    # The same for an original and its reprints.
    group: str
    site: int
    hour: float
    lines: Lines


def _cut(rng: Random, lines: Lines) -> Lines:
    """To between two fifths and nine tenths of its length, and less a paragraph here and there."""
    room, kept = sum(map(len, lines)) * rng.uniform(0.4, 0.9), lines[:1]
    for line in lines[1:]:
        if room > sum(map(len, kept)) and rng.random() > 0.1:
            kept.append(line)
    return kept


def _edited(rng: Random, lines: Lines) -> Lines:
    """Up to one word in twenty is dropped, or replaced by another of the text's."""
    rate, words = rng.uniform(0.01, 0.05), _PIECE.findall(" ".join(lines))
    return [
        "".join(
            rng.choice(["", rng.choice(words)]) if piece.strip() and rng.random() < rate else piece
            for piece in _PIECE.findall(line)
        )
        for line in lines
    ]


def _garbled(rng: Random, lines: Lines) -> Lines:
    """One character in a hundred is dropped, or replaced by another of its line."""
    return [
        "".join(rng.choice(["", rng.choice(line)]) if rng.random() < 0.01 else it for it in line)
        for line in lines
    ]


def _own_words(rng: Random, lines: Lines, least: int, most: int) -> str:
    """Those of a text, in another order."""
    return "".join(rng.choices(_PIECE.findall(" ".join(lines)), k=rng.randint(least, most)))


def _localised(rng: Random, lines: Lines) -> Lines:
    """With two paragraphs in front, which together are shorter than the story."""
    most = min(120, len(_PIECE.findall(" ".join(lines))) // 2)
    # Chinese has no spaces to count among its pieces.
    most //= 2 if _HAN.search(lines[0]) else 1
    return [*(_own_words(rng, lines, most // 3, most) for _ in range(2)), *lines]


def _framed(rng: Random, lines: Lines) -> Lines:
    above, below = rng.choice(_SITE_LINES[2:] if _HAN.search(lines[0]) else _SITE_LINES[:2])
    return [above, *lines, below]


def _traditional(_: Random, lines: Lines) -> Lines:
    return list(map(_TRADITIONAL, lines))


def _brief(lines: Lines) -> Lines:
    """Its first sentences, up to about forty words."""
    text = ""
    for sentence in _SENTENCE.split("\n".join(lines)):
        if len(text) + 2 * len(_HAN.findall(text)) < 220:
            text += f"{sentence} "
    return [text]


def _with_copies(rng: Random, kind: str, group: str, lines: Lines) -> Iterator[Made]:
    hour, sites = rng.uniform(0, 200), rng.sample(range(40), 4)
    yield Made(kind, group, sites.pop(), hour, lines)
    ways: list[tuple[Callable[[Random, Lines], Lines], float]]
    ways = [(_cut, 0.6), (_localised, 0.25)] if kind == "story" else []
    for site in sites[: rng.randint(0, 3)]:
        copy = lines
        slips = rng.choice([_edited, _edited, _garbled])
        for way, share in (*ways, (slips, 0.8), (_framed, 0.6), (_traditional, 0.6)):
            copy = way(rng, copy) if rng.random() < share else copy
        yield Made(kind, group, site, hour + rng.uniform(0.2, 30), copy)


def _notices(rng: Random) -> Iterator[Made]:
    for number, form in enumerate(_NOTICES):
        choices = {key: both[bool(_HAN.search(form))].split() for key, both in _NAMES.items()}
        for turn in range(6):
            text = form.format(**{key: names[turn] for key, names in choices.items()})
            lines = text.replace("_", " ").split("\n")
            yield from _with_copies(rng, "notice", f"notice {number} {turn}", lines)


def _short_round_ups(rng: Random, briefs: list[Lines], others: list[Lines]) -> Iterator[Made]:
    """A brief with one shorter item of other news, in the same script."""
    for number, (brief,) in enumerate(briefs):
        size, is_chinese = len(brief.encode()), bool(_HAN.search(brief))
        items = [
            line
            for lines in others
            for line in lines[:3]
            if max(120, size / 4) < len(line.encode()) < size
            and line.endswith((".", "。"))
            and not _NO_NEWS.search(line)
            and bool(_HAN.search(line)) == is_chinese
        ]
        if items:
            lines = rng.sample([brief, rng.choice(items)], 2)
            yield Made("round-up", f"short round-up {number}", 46, 240, lines)


def made_from(texts: list[Lines], rng: Random, other_news: list[Lines] | None = None) -> list[Made]:
    """A third of the texts are cut down to briefs. In the order of arrival, which is random."""
    briefs, stories = [_brief(text) for text in texts[::3]], texts[1::3] + texts[2::3]
    made = []
    for kind, originals in (("brief", briefs), ("story", stories)):
        for number, lines in enumerate(originals):
            made += _with_copies(rng, kind, f"{kind} {number}", lines)
    for number in range(len(briefs) // 3):
        items = [line for brief in rng.sample(briefs, rng.randint(3, 6)) for line in brief]
        made.append(Made("round-up", f"round-up {number}", 41, 240, items))
    for number, lines in enumerate(stories[::3]):
        other = rng.choice(stories)
        above, below = (_own_words(rng, other, 60, 400) for _ in range(2))
        comment = _own_words(rng, other, 200, 400)
        quoting = [[above, rng.choice(lines), below], [comment, lines[0]], [above, lines[0], below]]
        made.append(Made("quote", f"quote {number}", 42, 240, quoting[number % 3]))
    for site, form in enumerate(_FORMS, 43):
        for day in range(1, len(texts) // 10):
            lines = [form.format(day, *rng.sample(range(10, 99), 3))]
            made.append(Made("form", f"form {site} {day}", site, 24 * day, lines))
            if day % 3 == 0:
                made.append(
                    Made("form", f"form {site} {day}", 45, 24 * day + 1, _framed(rng, lines))
                )
    made += [*_notices(rng), *_short_round_ups(rng, briefs, other_news or stories)]
    rng.shuffle(made)
    return made
