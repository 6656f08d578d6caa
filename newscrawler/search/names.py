"""Tell the name of a person, place or company from the other words that an editor may change."""

import re
from difflib import SequenceMatcher

from newscrawler.core.urls import host_of
from newscrawler.core.wordlists import joined, words
from newscrawler.search.alignment import Place

# Words that have a capital and name nothing.
_STYLES = words(
    """mr mrs ms miss dr prof professor sir st saint sen senator rep gov governor gen president
    inc corp co ltd plc the monday tuesday wednesday thursday friday saturday sunday january jan
    february feb march april may june july august aug september sept october oct november nov
    december dec"""
)
# What one Chinese desk writes for another's word.
_DESK_WORDS = re.compile(
    joined(
        """[我本该全各此这][国省市县区镇校院局司报网台]?|[今昨明前当近][日天晚年]?|[目日此之]前|现在
        |表示|指出|认为|强调|透露|介绍|[声宣]?称|说|获悉|了解|[记笔]者|但是?|然而|不过|可是|因[为此]
        |由于|所以|如果|假如|以及|[和与及的了]|已经?|通过|经过|进行|开展|举[行办]|召开|[民群公]众
        |[市居]民|[相有]关|非常|十分|可以|能够|同时|此外|另外|[中全]国|大陆|内地|国内"""
    )
)
_TIME = re.compile("[0-9][月日时]|当地时间|星期|周[一二三四五六日]")
# The first are seldom anything but a surname.
_ONLY_SURNAMES = "李刘陈杨赵吴徐孙朱郭郑宋邓冯彭肖蔡潘袁董魏蒋杜沈姜崔谭卢汪廖姚邹邱秦贾邵孟郝吕侯"
_ONLY_SURNAMES += "王张黄韩曹"
_SURNAMES = f"{_ONLY_SURNAMES}周马胡何林高罗梁谢唐许曾田于余叶程苏丁任钟陆范金石夏韦方白熊江"
_SURNAMES += "尹薛闫段雷龙史陶黎贺顾毛龚万钱严覃武戴莫孔向汤"
# What a name ends with.
_KIND = re.compile(
    "[省县镇乡村州]|市(?![场民])|(?<!地)区|街道|[大中小]学|[学医法]院|银行|集团|公司|.{0,2}(?:股份|有限)"
)
_PLACES = re.compile(
    joined(
        """北京|上海|天津|重庆|河[北南]|山[东西]|辽宁|吉林|黑龙江|江[苏西]|浙江|安徽|福[建州]|湖[北南]
        |广[东西州]|海[南口]|四川|贵[州阳]|云南|陕西|甘肃|青[海岛]|内蒙古|西[藏安宁]|宁[夏波]|新疆
        |香港|澳门|台[湾北]|深圳|南[京昌宁]|杭州|武汉|成都|长[沙春]|沈阳|哈尔滨|济南|合肥|昆明
        |太原|石家庄|大连|厦门"""
    )
)
_REPORTER = re.compile("记者|通讯员|编辑|据$|told(?:the)?$")
_UNSOUNDED = re.compile(r"[aeiouy]|(.)(?=\1)")


def capitalised(place: Place) -> list[str]:
    """Its words whose capital is not merely that of a sentence, unless they name the site."""
    text = place.text
    return [
        plain
        for word, plain in zip(text.written[place.start : place.end], place.words, strict=True)
        if word[0].isupper()
        and len(word) > 1
        and plain not in _STYLES
        and word.lower() not in text.written
        and not _names_the_site(plain, place)
        and (
            f" {plain} " in text.spaced_title
            or text.written.count(word) > 1
            or re.search(rf"[\w,][ -]+{word}\b", text.body)
        )
    ]


def _names_the_site(word: str, place: Place) -> bool:
    """As "the Courier" does. A town's name is in its site's address too, but takes no article."""
    is_long = len(word) > 3
    return is_long and place.before(1) == ["the"] and word in host_of(place.text.url)


def is_chinese_name(place: Place) -> bool:
    """By a surname, or by the word for a kind of place or body. Two names may share a part."""
    own, before = "".join(place.words), "".join(place.before(1))
    if own[0] in _SURNAMES and 1 < len(own) <= 5:
        return True
    if any(char in _ONLY_SURNAMES for char in before * (len(own) <= 2) + own):
        return True
    own, after = before * (len(own) == 1) + own, "".join(place.after(4))
    if _PLACES.search(own + after[: len(place.words) == 1]):
        return True
    return any(_KIND.match(own + after, end) for end in range(2, len(own) + 1))


def is_house_style(place: Place) -> bool:
    """A word that is the desk's choice, or the name of the site or its reporter."""
    own, before, after = ("".join(it) for it in (place.words, place.before(3), place.after(3)))
    if _REPORTER.search(before) or after.startswith(("记者", "报记者", "网记者")):
        return True
    if len(place.words) > 1:
        # The first or last character may be half of a word that both texts have.
        rest = _DESK_WORDS.sub("", own)
        return len(rest) < min(2, len(own) - 1) or bool(_TIME.search(own))
    return any(map(_DESK_WORDS.fullmatch, (own, before[-1:] + own, own + after[:1])))


def is_respelt(one: list[str], other: list[str]) -> bool:
    """A slip, another spelling or form of a word, or initials."""
    short, long = sorted(("".join(one), "".join(other)), key=len)
    letters = iter(long)
    if len(long) - len(short) <= max(2, len(long) / 5) and all(each in letters for each in short):
        return True
    if len(short) > 3 and _UNSOUNDED.sub("", short) == _UNSOUNDED.sub("", long):
        return True
    return any(short == "".join(word[0] for word in it if len(word) > 3) for it in (one, other))


def may_be_slip(one: list[str], other: list[str]) -> bool:
    """A wrong letter or two. So differ Iran and Iraq too, which only other signs can tell."""
    return SequenceMatcher(None, "".join(one), "".join(other)).ratio() > 0.65
