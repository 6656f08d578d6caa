"""From a byline as it is written to the names in it."""

import re

from newscrawler.core.plain_text import tidy
from newscrawler.extraction.metadata.candidates import letters
from newscrawler.extraction.metadata.given_names import has_surname

BY = (
    r"(?:(?:written|posted|published|story|words|text|report(?:ing|ed)?|analysis|opinion|review"
    r"|authored|submitted|contributed|compiled|article|interview|(?:guest )?post)"
    r"(?: (?:and|&) \w+)? )?by|as told to"
    r"|(?:(?:eine? )?(?:\w{0,6} ?beitrag|artikel|kolumne|kommentar|bericht|interview|text"
    r"|geschrieben|verfasst|eingestellt|gepostet|erstellt|veröffentlicht) )?von"
    r"|(?:escrito|publicado|postado|redactado|écrit|publié|rédigé|propos recueillis) p[oa]r"
    r"|escriben?|scritto da|a cura di|geschreven door|skr[ie]vet a[vf]|γράφει [οη]"
    r"|door onze \w+|oprac\.|par|por|door|di|av|af|oleh|bởi|przez|بقلم|מאת|โดย"
    r"|كتبت?(?: ?[-–ـ])?"
)
AUTHOR_LABEL = (
    r"authors?|auteure?s?|(?:autorin/)?aut[oh]r(?:in|en|a|e|es|ka)?|words|reporter|writer|te(?:xt|kst)[eio]?|penulis"
    r"|byline|yazar|muhabir|pewarta|szerző|ผู้เขียน"
    r"|tác\sgiả|(?:bài|tin)(?:,|\svà)\sảnh"  # a verbose pattern would lose a plain space
    r"|автор(?:ы|ка)?|текст|著者|執筆者?|작성자|글쓴이|الكاتب|نویسنده|लेखक"
)
_LEAD = re.compile(
    rf"(?:(?i:{AUTHOR_LABEL}|interview) ?:|(?i:by)\b:?|Teksti "
    rf"|(?:{BY}|Von|Par|Por|Door|Oleh|As told to)\b:?) ?"
)
_ADDRESS = re.compile(r"(?<!\S)(?:\S*@|https?:|www\.)\S*|[(（\[<][^()（）\[\]<>]*[)）\]>]")
_DEGREE = re.compile(r",? (?:Ph\.?D|M\.?D|MBA|MPH|MSc|CPA|CFA|CFP|RDN?|RN|Esq)\b[.®]?(?=,| and|$)")
_MAILBOX = re.compile(r"^[^\s@]+@\S+ \((.+)\)$")
_BREAK = re.compile(r" ?[,;/|•·、，；｜\t] ?| [-–—+] |\. (?=\w+ by )")
_AND = re.compile(r" (?:and|And|AND|&|und|et|y|e|og|och|en|ve|dan|и|і|та|i|a|ja|és|with|mit|avec) ")
_PLACE_OF_FIRST = re.compile(r" in [A-Z][\w ]{2,25}(?= and \S+ \S+ in )")
_TAIL = re.compile(
    r" (?:[Ff]or|FOR|in|at|on|für|aus|pour|à|am|under|para|em|[Uu]pdated|[Pp]ublished|Posted"
    r"|(?:Edited|Reviewed|Fact.[Cc]hecked) [Bb]y"
    r"|(?:Photo|Foto|Illustration|Bild)\w* (?:by|von|par|por))(?: .*|$)| (?:le|il|el|op|den)$"
)
# Not that of an initial, or of "Jr." and its like.
_FULL_STOP = re.compile(r"\.(?<=[^\W\d_]{5}\.)$")
_AGENCY = re.compile(
    r"(?:the )?(?:reuters|ap|afp|dpa|efe|ansa|pti|ani|ians|aap|sda|apa|ntb|tt|pap|anp|lusa|belga"
    r"|associated press|bloomberg|xinhua|kyodo|yonhap|tass|agencies)",
    re.IGNORECASE,
)
_ROLE = re.compile(
    r"\b(?:editor|reporters?|correspon(?:d[ea]nt|sal)\w*|writers?|columnist|contribut\w+|journalist\w*"
    r"|developer|engineer|manager|(?:co-?)?founder|ceo|specialist|chief|producer|photographer|analyst|profess?or\w*|director|(?:\w*leiter|gründer)(?:in)?|redakteur\w*|korrespondent\w*"
    r"|repórter|reporter[oa]|periodista|[gj]i?ornalista|корреспондент|редактор|журналист)\b",
    re.IGNORECASE,
)
_EMPLOYER = re.compile(
    r"^The (?!Associated)|\b(?:News|Times|Gazette|Herald|Tribune|Journal|Chronicle|Magazine|Daily"
    r"|Universit\w+|Institut\w*|College|Foundation|Stiftung|Association|Society|Council|Network"
    r"|Collective|Group|Company|Inc|Ltd|GmbH)\b"
)
_TRAILING_ROLE = re.compile(
    r"(?<=\w) (?:(?:senior|staff|chief|special|political|contributing) )+"
    r"(?:writer|reporter|editor|correspondent)$",
    re.IGNORECASE,
)
_NO_NAME = re.compile(
    r"\b(?:follow|share|subscribe|e-?mail|twitter|facebook|linkedin|whatsapp|instagram|comments?"
    r"|bluesky|mastodon|telegram|youtube|tiktok|github"
    r"|^read|more$|^more|view|all|posts|articles|profile|about|sign|login|contact|print|updated|published"
    r"|posted|photos?|fotos?|images?|^news$|related|also|summary|advertisement|folgen|teilen|mehr|suivre|partager|seguir|compartir|author"
    r"|autor|auteur|admin\w*|webmaster|unknown|anonymous|null|none|undefined|by|ago|min read)\b"
    r"|^(?:get|send|save|listen|show|see|add|copy|join|visit|support|donate|report|learn) "
    r"|^(?:bio|and|und|with)$"
    r"|\d{3}|^\d|[:?!{}=©]|(?:^|user|author|default)_|_(?:name|id|$)|^(?:ph\.?d|m\.?d|jr|sr)\.?$",
    re.IGNORECASE,
)
# The East Asian patterns are slow to compile, so that is left to their first use.
_EAST_ASIAN = r"[\u3041-\u30ff\u4e00-\u9fff\uac00-\ud7a3]"
_HAN_ROLES = (
    r"[\u4e00-\u9fff]{0,10}(?:记者|記者|通讯员|通訊員|评论员|特派员|特派員|实习生|撰稿人)"
    r"|[^\s、，,]{0,30}(?:部长|主任|院长|所长|会长|书记|研究员|教授|讲师|分析师|经济学家|律师)|[（）]"
    r"|作者|撰文|撰稿|文字|文(?= ?[/:：／|｜丨●])"
)
_HAN_OTHERS = r"[\s（(](?:图片?|摄影?|攝影?|视频|编辑|审核|制图)[\s/／:：|].*"
_HAN_CREDIT = rf"{_HAN_ROLES}|(?:综合|綜合)?(?:报道|報導|報道)|외 \d+명|\w* ?(?:특파원|기자)$"
_KOREAN_BYLINE = r"([가-힣]{2,4})\s?(?:[가-힣]{2,6}(?=기자))?(?:기자|특파원|논설위원)"
_HAN_OUTLETS = ("网", "網", "报", "報", "社", "新闻", "电视台")
_HAN_BREAK = r"[\s,;/|、，；｜／丨:：=●]+"
_HAN_NO_NAME = (
    r"佚名|未知|不详|匿名|管理员|本站|本网|原创|即[時时]|^无$|编辑|編輯|责编|来源|來源|时间|日期|点击|浏览|访[客问]|阅读|分享|关注|评论|字号|字体"
    r"|[をのに].*[たるむ]|[转轉][载載]|[注註]明|授[权權]|打印|摄|攝|审核|发布|简介|[电電讯訊]$|^图$|[。！？]"
    r"|[谢謝]{2}|[您你]好|^好的$|^[请請][问問]"
)


def split_names(byline: str, *, one_person: bool = False) -> list[str]:
    """The names in a byline, without its labels, roles, places and addresses.

    `one_person` says that the text is one name field, where `山田 太郎` is not two people.
    """
    byline = _ADDRESS.sub(" ", _MAILBOX.sub(r"\1", byline[:300])).strip(" \t")
    if not byline.isascii() and re.search(_EAST_ASIAN, byline):
        return unique(_east_asian_names(byline, one_person))
    byline = _DEGREE.sub("", byline)
    if lead := _LEAD.match(byline):
        byline = byline[lead.end() :]
    names: list[str] = []
    parts = [part for piece in _BREAK.split(byline) for part in _split_at_and(piece.strip())]
    for part in parts:
        name = _TAIL.sub("", tidy(part)).strip(" -–—:*")
        name = _FULL_STOP.sub("", name)
        if " " in (without_role := _TRAILING_ROLE.sub("", name)):
            name = without_role
        if names and _ROLE.search(name) and not _AND.search(byline.partition(part)[2]):
            break
        # After a name, a lone word is a place or an employer.
        stands_alone = not names or " " in name or is_agency(name) or name.islower()
        is_joined = names and _AND.fullmatch(byline.partition(names[-1])[2].partition(part)[0])
        is_employer = not is_joined and _EMPLOYER.search(name)
        describes_last = names and (_ROLE.search(name) or is_employer)
        if stands_alone and _is_name(name) and not describes_last:
            names.append(name)
    return unique(names)


def looks_like_name(name: str) -> bool:
    """For text that nothing marks as a name: a few words, capitalised but for particles."""
    words = name.split()
    return len(words) <= 5 and not words[0].islower() and not words[-1].islower()


def is_agency(name: str) -> bool:
    return bool(_AGENCY.fullmatch(name))


def without_roles(names: list[str]) -> list[str]:
    """Drop job titles that were marked up as names."""
    return [name for name in names if not _ROLE.search(name)]


def unique(names: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(letters(name), name)
    return [name for key, name in first.items() if key]


def _is_name(name: str) -> bool:
    return 1 < len(name) <= 70 and len(name.split()) <= 7 and not _NO_NAME.search(name)


def _split_at_and(text: str) -> list[str]:
    """Split "A B and C D", but neither "Ortega y Gasset" nor "Food and Drug Administration"."""
    parts = _AND.split(f" {_PLACE_OF_FIRST.sub('', text)}")
    parts = [part.strip() for part in parts if part.strip()]
    whole = all(2 <= len(part.split()) <= 4 or is_agency(part) for part in parts)
    return parts if whole else [text]


def _east_asian_names(byline: str, one_person: bool) -> list[str]:
    if korean := re.findall(_KOREAN_BYLINE, byline):
        return korean
    byline = re.sub(_HAN_CREDIT, " ", re.sub(_HAN_OTHERS, "", byline))
    # Japanese names have a space inside; so do two-character names padded to the width of three.
    words = [word for word in re.split(_HAN_BREAK, byline) if word]
    if len(words) == 2 and (one_person or min(map(len, words)) == 1):
        padded = max(map(len, words)) == 1
        if padded or (" ".join(words) in byline and len("".join(words)) <= 5 and one_person):
            words = [("" if padded else " ").join(words)]
    names = [
        word
        for word in words
        if 1 < len(word) <= 20 and not re.search(_HAN_NO_NAME, word) and not _NO_NAME.search(word)
    ]
    # Before a person, an outlet is the employer.
    is_outlet = len(names) > 1 and names[0].endswith(_HAN_OUTLETS) and has_surname(names[1])
    return names[1:] if is_outlet else names
