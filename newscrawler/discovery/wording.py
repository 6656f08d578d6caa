"""What the short texts on a list page mean, in the languages that news is published in."""

import re
from functools import lru_cache

from newscrawler.core.plain_text import strip_punctuation, width
from newscrawler.core.wordlists import alternatives, phrases

# The width from which a link's text is more likely a headline than a menu entry.
HEADLINE_WIDTH = 24


_MONTH = (
    "jan|feb|m[aä]r|apr|ma[yi]|ju[nl]|aug|sep|o[ck]t|nov|de[czs]|ene|abr|ago|dic|f[eé]v|avr|jui"
    "|aoû|déc|gen|mag|giu|lug|set|ott|out|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек"
)
# Cheap, and only a hint: `newscrawler.core.dates` reads the times of the rows that are kept.
# The forms are for text in lower case, and sorted by whether they start with a digit.
_TIME_FROM_DIGIT = re.compile(
    rf"""\d(?: (?<=1)(?<!\d\d)(?:9\d\d\ ?[-/.年년]\ ?\d | [01]\d[-/.]\d\d?[-/.]\d)
    | (?<=2)(?<!\d\d)0\d\d\ ?[-/.年년]\ ?\d | \ ?[月월]\ ?\d | \ ?\w{{1,3}}前
    | (?<!\d\d)\d?[-/.](?:\d\d?[-/.]\d\d | [0-3]\d,?\ [012]?\d:\d\d)
    | (?<!\w\d)\d?(?:(?:\.|st|nd|rd|th|\ de)?[ -](?:{_MONTH}) | \ [^\W\d]{{3,12}},?\ (?:19|20)\d\d)
    | \ ?\w{{1,8}}\ (?:ago|назад|fa|önce|전))""",
    re.VERBOSE,
)
_TIME_FROM_WORD = re.compile(
    rf"""\b(?:(?:{_MONTH})\w{{0,7}}\.?\ \d\d?(?!\d) | (?:vor|hace|há|il\ y\ a)\ \d
    | (?:today|yesterday|heute|gestern|сегодня|вчера)\W+(?:\w+\ )?\d)
    | [昨今前][天日] | ^\W{{0,2}}[01]\d[-/.][0-3]\d\W{{0,2}}$ | ^[012]\d:\d\d$""",
    re.VERBOSE,
)
_DIGIT = re.compile(r"\d")
# What a time is written and labelled with, besides digits.
_OF_TIMES = re.compile(
    rf"""\b(?:{_MONTH}|mon|tue|wed|thu|fri|sat|sun|post|publ|updat|date|today|yester)\w*
    | \w*[:：] | [发發][布佈表]于?|更新|时间|時間|日期|星期.
    | [周週][一二三四五六日]|[上下]午|[昨今前][天日]""",
    re.VERBOSE,
)

AGO = re.compile(r"(?i) (?:ago|назад|fa|önce|전)\b|\b(?:vor|hace|há|il y a) \d|\d ?\w{1,3}前")
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
# In brackets after a title, or before it with a dash.
ATTACHED_DAY = re.compile(rf"[\[(（【]({_DAY})[\])）】]$|^({_DAY}) [-–—] (?=\D)")
_NOT_WORDS = re.compile(r"[\d\W年月日]")


def label_width(text: str) -> float:
    """Chinese menu entries run to eight or nine characters, which must stay under a headline."""
    return len(text) if text.isascii() else width(text, 2.5)


def word_width(text: str) -> float:
    """The width without digits, signs and the characters that a date is written with."""
    return label_width(_NOT_WORDS.sub("", text))


@lru_cache(1024)
def has_time(text: str) -> bool:
    if not _DIGIT.search(text):
        return False
    text = text.lower()
    return bool(_TIME_FROM_DIGIT.search(text) or _TIME_FROM_WORD.search(text))


def is_time(text: str) -> bool:
    return len(text) <= 40 and has_time(text) and word_width(text) < 16


def is_dated_name(text: str) -> bool:
    """Whether a text that looks like a time names something too, as "Notes, 3 May" does."""
    return is_time(text) and word_width(_OF_TIMES.sub("", text.lower())) >= 5


def _in_lower_case(source: str) -> re.Pattern[str]:
    """Several times as quick as a pattern for either case."""
    return re.compile(alternatives(source))


def is_read_more(text: str) -> bool:
    return bool(_READ_MORE.fullmatch(text[:200].lower()))


@lru_cache(1024)
def says_something(text: str) -> bool:
    words = strip_punctuation(text)
    return any(map(str.isalpha, words)) and not is_read_more(words) and not is_time(words)


# The text of a link that leads to a story without naming it.
_READ_MORE = _in_lower_case(r"""
    (?:read|learn|see|view|find out)(?: the)?(?: more| on| full| all| rest| article| story| post).*
    more|details?|read|view|continue(?: reading.*)?|full (?:story|article|text)|permalink|link
    (?:\d+ |no |leave an? |add )?(?:comments?|reply|replies|responses?)|comments? ?\(?\d+
    comments off.*
    (?:查看|了解|瞭解|阅读|閱讀|点击|點擊|点击查看|继续|繼續|顯示|显示)?(?:更多|详情|詳情|详细|詳細|全文|原文|阅读|閱讀|查看)(?:内容|內容|信息)?
    続きを[読よ]む.*|もっと[見み読]る|詳しく(?:見る|はこちら)|詳細(?:を見る|はこちら)|더 ?보기
    자세히 ?보기
    (?:читать|читати|смотреть|узнать)(?: \w+){0,2}(?: \(\d+)?|подробнее|далее|докладніше
    комментари\w+(?: \(?\d+)?
    weiterlesen.*|mehr(?: \w+)?|zum artikel|lire (?:la suite|plus|l.article).*|en savoir plus
    (?:leer|ver) más.*|seguir leyendo.*|(?:leia|saiba|ler|ver) mais|leggi(?: \w+){0,2}
    continua a leggere.*
    lees (?:meer|verder)|läs mer|les mer|læs mere|czytaj (?:więcej|dalej)|więcej|devamı(?:nı oku)?
    (?:baca )?selengkapnya|xem thêm|(?:διαβάστε )?περισσότερα|(?:اقرأ )?المزيد|อ่านต่อ
""")

# The heading of a box that is never the main list.
SIDE_HEADING = phrases(r"""
    (?:the )?most[ -](?:read|popular|viewed|shared|commented|watched|discussed)(?: \w+){0,2}
    (?:popular|trending|related|recommended|random|sponsored|hot)(?: \w+){0,2}
    editor.?s.? (?:picks?|choice)
    top (?:\d+|posts|reads)(?: \w+)?|you (?:may|might) (?:also )?like|(?:read|see) also|also read
    don.t miss
    recent comments|blogroll|(?:useful|quick) links|from our partners|breaking(?: news)?
    \w{0,6}排行榜?
    \w{0,4}(?:热门|熱門|热点|熱點|推荐|推薦|相关|相關|人气|人氣|热搜|热文|精选|精選|随机|隨機)\w{0,4}
    猜你喜[欢歡]|延伸[阅閱][读讀]|友情[链連鏈][接結]|最新[评評][论論]|最多\w{2}
    \w{0,8}ランキング|(?:人気|関連|おすすめ|注目)の?\w{0,4}|よく読まれている\w{0,4}|最近のコメント
    많이 본 \w+|인기 ?\w{0,3}
    (?:самое |самые )?(?:популярн|читаем|обсуждаем)\w+(?: \w+){0,2}|читайте также|похожие \w+
    рекомендуем\w*|новости партн[её]ров
    meist ?gelesen\w*(?: \w+)?|beliebte\w*(?: \w+)?|auch interessant|(?:les |articles les )?plus lus
    [àa] lire aussi
    (?:lo |las |los )?más (?:leíd|vist)\w+|(?:as )?mais lid[ao]s|(?:i )?più letti|meest gelezen
    mest läs\w+
    najpopularniejsze|najczęściej czytane|(?:en )?çok okunan\w*|(?:berita )?terpopuler|δημοφιλή
    الأكثر قراءة
""")

PAID_LABEL = phrases(r"""
    sponsor(?:ed)?(?: \w+)?|promoted(?: content| stories)?|advertorial|[赞贊]助|推[广廣]
    (?:paid|partner|paid partner|branded|advertiser) (?:post|content|stories)|from our sponsors
    (?:sponsored|presented|paid for|paid content|advertiser content) (?:by|from).*
    in paid partnership with.*|на правах рекламы
    (?:conte\w+ )?(?:patrocinado|sponsorisé|sponsorizzato)|gesponsert
""")
# These also head an empty advert slot inside the row of a real story.
ADVERT_LABEL = phrases(
    "ad|advert(?:isement)?|pr|[广廣広]告|광고|реклама|anzeige|publicidade?|publicité"
)
