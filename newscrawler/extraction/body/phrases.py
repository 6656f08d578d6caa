"""Wording that marks a line as the site's own and not the story's."""

import re
from functools import lru_cache

from newscrawler.core.reporting import is_reported
from newscrawler.core.wordlists import wording

_SENTENCE_END = re.compile(r"[.!?…。！？؟।۔።։:：;；][\s\"'”’“»«)\]）」』】]*$")
_CLAUSE = re.compile(r"[.!?,;]\s|[。！？，；、؟،।]")

# "Read also" and its kin, at the start of a line.
_POINTER = wording(
    r"""\W{0,6}(?:(?:also|must|do) (?:read|see|watch)|read(?: (?:more|also|next|on|this|too))?
    |see (?:also|more)|related(?: \w+)?|recommended(?: \w+){0,2}|don.t miss
    |more(?: (?:on|from|about|like)(?: \w+){1,3}| (?:news|stories|coverage))?|watch(?: also| more)?
    |you (?:may|might) (?:also )?(?:like|be interested in)|up next|trending|further reading
    |(?:previous|next|older|newer) (?:post|article|story)|(?<=[←«‹] )(?:previous|prev|older|newer)
    |(?:next|older|newer)(?= [→»›])|tags?|tagged|filed under|topics
    |lesen sie (?:auch|mehr|hier|dazu)(?: \w+)?|auch (?:interessant|spannend|lesen)
    |mehr (?:zum thema|dazu|lesen)|lesetipp|weiterlesen|zum thema|lies auch|schon gelesen
    |das könnte (?:sie|dich) auch interessieren|passend dazu|(?:[àa] )?(?:lire|voir) (?:aussi
    |également)|sur le même sujet|(?:lee|lea|leer|ver|vea) (?:también|más|además)
    |(?:también )?(?:te|le) puede interesar|más información|(?:leia|veja|saiba) (?:também|mais)
    |leggi (?:anche|di più)|lees (?:ook|meer)|l[äæe]s (?:också|også|mer|mere|även)
    |lue (?:myös|lisää)|(?:czytaj|zobacz|przeczytaj) (?:także|też|również|więcej)|čtěte také
    |citește și|(?:читайте|смотрите|читай|дивіться) (?:также|також|ещ[её]|по теме)|διαβάστε επίσης
    |baca juga|xem thêm|i\W?lgili haber\w*|[اإ]قرأ أيض\w+|(?:ये|यह) भी पढ़ें
    |(?:相[关關]|推[荐薦]|延伸|[扩拓]展|往期|[热熱][门門点]|精彩|更多)(?:[阅閱][读讀]|新[闻聞]|文章
    |[链連][接結]|[报報][道導]|推[荐薦]|回顾|内容|稿件|资讯|视频)|猜你喜欢|[上下]一[篇条则則]
    |[标標][签籤]|[关關][键鍵][词字詞]|関連(?:記事|リンク|ニュース)|あわせて読みたい
    |관련 ?기사)\s*(?:[:：|>»›→】\]–—]|-\s|\W*$)"""
)

_READING = wording(
    r"""\b(?:read|related|stories|articles?|posts?|coverage|follow|share|more (?:on|from|about)
    |lesen|lies|mehr|artikel|beiträge|lire|leer?|leia|leggi|lees)\b|[阅閱][读讀]|更多|相[关關]
    |推[荐薦]|^.{0,15}\b(?:more|also|auch|aussi|más|también|mais|anche)\b.{0,15}$"""
)
_ADVERT = wording(
    r"""\W*(?:advert(?:isement|ising)?s?|ads?|sponsored(?: \w+)?|anzeige|werbung|publicit[ée]
    |publicidade?|pubblicità|reklama?|annonse?|advertentie|реклама|[广廣]告|広告|광고
    |(?:advertisement\W+)?(?:(?:story|article|content) continues|scroll to)[\w ]{0,30}
    |continue reading[\w ]{0,25}|continua (?:após|depois) d?a publicidade
    |(?:dalsza część|ciąg dalszy) (?:artykułu|tekstu) pod[\w ]{0,25}
    |продолжение после рекламы)\W*"""
)
# A control or a label, where it is the whole line.
_LABEL = wording(
    r"""\W*(?:share(?: (?:this|on|via|it)(?: \w+)?)?|like this|tweet|print|e-?mail|loading
    |(?:\d+ |no )?comments?|post views\W+[\d,. ]+|visited [\d,. ]+times, \d+ visits today
    |[\d,. ]+total views(?:,[\d,. ]+views today)?|was this \w+ (?:helpful|useful)
    |leave a (?:comment|reply)|(?:show|load|view) (?:more|less|all)|back to top|copy link
    |link copied|\d+ min(?:ute)?s?\.? read|(?:(?:estimated )?read(?:ing)? time|lesezeit|lesedauer
    |temps de lecture|tiempo de lectura|tempo di lettura)\W+(?:ca\. )?\d+ min\w*|(?:text|font) size
    |teilen|partager|listen to (?:this|the) (?:article|story)
    |compartir|condividi|分享到?\w{0,6}|分享到[:：].*|打印\w{0,2}\W*(?:收藏\W*)?(?:关闭\w{0,2})?
    |关闭\w{0,2}|返回\w{0,4}|收藏
    |点赞|纠错|正在加载\w?|字[号体]\W*[大中小\W]*|(?:点击)?(?:展开|阅读|查看)[全原]文|扫一扫\w{0,14}
    |end|第?\W*\d+\W*页|正文已结束.{0,30}|[请請]?[继繼][续續](?:往下)?[阅閱][读讀])\W*"""
)

_COMMENTS = wording(
    r"""\W*(?:\d+ )?(?:[ck]omm?ent(?:s|aires|arer?|[aá]rios|i|arze|áře)|комментари[ийя]|yorumlar
    |(?:[网網]友|全部|最[新热])[评評][论論]|コメント|댓글)\W*\d*\W*
    |(?:\d+|one|ein) (?:[ck]omment\w*|responses?|replies|reacties|thoughts?|gedanken?)(?: (?:on|to
    |zu|sur|op) \W.*)?|leave a (?:comment|reply)|schreibe einen kommentar|发表评论
    |laisser un commentaire|deja un comentario"""
)

# Who made the page or a picture, at the start of a line.
_CREDIT = wording(
    r"""\W{0,3}(?:\w{0,2}纠错】 ?)?(?:\w{0,2}[编編][辑輯] \w{2,3}\W*$
    |(?:(?:本文|文章|稿件|信息|图片|资料|内容|数据)?[来來]源于?
    |(?:[责責]任|值班|执行|本期|网站|实习)?[编編][辑輯]|[责責][编編]|[审審][核校定]|[初复终一二三]审
    |校[对對]|[监監][制製]|主编|编审|签发|排版|统筹|策划|美编|制图|供[稿图]|撰稿|[摄攝]影|作者
    |原[标標][题題]|(?:发布者.{1,8})?发布(?:时间|日期|人)|[浏阅][览读](?:次数|量)?|点击(?:次?数|量))\s*[:：/|丨｜]
    |(?:(?:featured? |lead |top |header )?(?:photos?|images?|pictures?|illustration|fotos?
    |bild)(?:\(s\)| (?:credits?|source))?|credit|фото)\s*[:/©]
    |(?:photo|image|photograph) (?:by|courtesy|via)\b
    |(?:crédits? photos?|image illustrative|(?:bild|text)?quelle|titelbild
    |beitragsbild)\s*:)"""
)
_RUNS_ON = re.compile(r"[【\[（(].{1,40}?[】\]）)].{20,}[。！？]")

# Legal notices and the site's appeals to its reader: at the start of a line, at the start of a
# sentence, at the start of any word, and in the scripts that set no spaces between words.
_NOTICE_OPENING = wording(
    r"""\W*(?:copyright\W*(?:©|\(c\)|\d{4})|©|ⓒ|disclaimer\s*:
    |(?:follow|like|join) .{1,60} on (?:twitter|x|facebook|instagram|telegram|whatsapp|google)\b
    |(?:the post|der beitrag|l.article|cet article|la entrada|o post|articolul) .{5,200} (?:
    appeared first on|erschien zuerst auf|est apparu en premier sur|se publicó primero en
    |aparece primero en|apareceu primeiro em|apare prima dată în)
    |(?:have|got|do you have) a (?:story|(?:news )?tip)
    |(?:注意】|温馨提示：)?(?:本文|文章)最后(?:更新|修改)于|注意】最后更新于
    |note\] updated .{5,30} this article may have outdated
    |download (?:the|our) .{0,30}app\b|(?:免[责責]|版[权權]|特[别別]|郑重
    |重要|本[网站文]|转载)?(?:[声聲]明|免责条款)\s*[:：】\]])"""
)
_CALL = r"""\W*(?:(?:please )?(?:sign up|subscribe|register) (?:for|to|here|now|today)
    |(?:click|tap) here)\b"""
_OPENING_CALL = wording(_CALL)
# After other sentences, to register is how one attends what they announce.
_LATER_CALL = wording(rf"[.!?] (?!(?:please )?register){_CALL}")
_NOTICE = wording(
    r"""\b(?:all rights reserved|may not be (?:published|reproduced)
    |alle rechte vorbehalten|derechos reservados|tous droits réservés|riproduzione riservata
    |(?:we|may|might) (?:earn|receive) .{0,25}commission|affiliate.links?|follow us (?:on|at)\b
    |(?:our|unseren?|n(?:otre|uestr[ao]|ostra)) (?:[\w-]+ ){0,3}newsletters?\b
    |(?:straight|direct(?:ly)?|delivered) (?:in)?to your inbox|already a (?:subscriber|member)\?
    |(?:enable|activate|turn on|aktivieren sie) javascript
    |your browser (?:does not|doesn.t) support
    |(?:subscribe|log in|sign in) to (?:continue|read|keep)|this site uses akismet
    |if you (?:liked?|enjoy(?:ed)?) this (?:article|post|story),
    |hat (?:ihnen|dir) (?:der|dieser) (?:artikel|beitrag) gefallen
    |consider (?:making a )?donat|in the comments(?: section)? below|folgen sie uns|suivez-nous
    |s[íi]guenos en|siga-nos|seguici su|подписывайтесь на|підписуйтесь на
    |(?:нажмите|натисніть) ctrl ?\+ ?enter)"""
)
_EAST_ASIAN_NOTICE = wording(
    r"""更多.{0,12}(?:请|請)(?:关注|下载|访问|登录|點|点击)|本文为.{0,20}(?:原创|独家)
    |仅供参考.{0,30}风险|版[权權](?:所有|均?[归歸属])
    |(?:不得|禁止|[严嚴]禁|谢绝|请勿)[转轉][载載]|[转轉][载載][请請须][注註]明|不代表本[网網站平报]
    |如有侵[权權]|不构成.{0,6}投资建议|仅代表作者|(?:[扫掃][描码碼一]|长按|识别).{0,12}(?:二维码
    |[关關]注)|(?:[请請]|欢迎)(?:[关關]注|下[载載]).{0,20}(?:公众号|微信|客户端|app)|浏览器不支持
    |[点點][我击擊]下[载載] ?app|[点點].{0,6}[“"「【]在看|[点點][击擊].{0,6}[蓝藍]字
    |(?:adobe|acrobat) ?reader.{0,12}(?:が必要|をお持ちでない)
    |無断(?:転載|複製)|무단 ?전재"""
)
CONSENT = wording(
    r"""\bwe(?: and our (?:\d+ )?partners)?(?: also)? use cookies|we and our (?:\d+ )?partners
    |(?:this|our) (?:web)?site uses cookies|(?:accept|reject) all\W{0,2} ?(?:cookies|$|,)
    |(?:withdraw|change) your (?:consent|choices)|by (?:clicking|continuing).{0,40}you (?:agree
    |consent)|wir (?:verwenden|nutzen|setzen) cookies|wir und unsere (?:\d+ )?partner
    |mit werbung und tracking|nous utilisons des cookies|nos partenaires.{0,40}cookies
    |(?:utilizamos|usamos|utilizziamo) (?:i )?cookie|(?:wij|we) gebruiken cookies
    |мы используем (?:файлы )?cookie|(?:我们|我們|本网站|本網站)使用 ?cookie"""
)
_LEGAL_TERM = wording(
    r"""disclaim|no (?:liability|responsibility|warrant|representation|guarantee)|liable for
    |not (?:be held )?responsible|(?:views|opinions) (?:\w+ ){0,2}expressed|necessarily (?:re|those)
    |(?:information(?:al)?|educational) purposes|(?:investment|financial|legal|medical) advice
    |own risk|reliance|not (?:been )?verified
    |accuracy|completeness|infring|haftung|gewähr|richtigkeit|vollständigkeit
    |anlageberatung|responsabili[dt]|exactitud|n.engagent que|免[责責]|侵[权權犯]|权利人|存储空间
    |[观觀][点點]|立[场場]|真[实實]性|[准準]确性|完整性|自[担擔负負]|[仅僅]供[参參]考|投[资資]建[议議]
    |不(?:承担|作任何|代表)|上传并发布"""
)
QUOTED = re.compile(r"[\"“„«「‘][^\"“”„«»「」]{1,300}[\"”“»」’]")
_WE = re.compile(r"\b(?:we|our|wir|unser\w*|nous|notre|nuestr[ao]s?)\b")
_YOU = re.compile(r"\b(?:you|your|ihre?|dein\w*|vous|votre|tu)\b")
# What a site wants of its reader. To register or donate may be what the story itself calls for.
_BUSINESS = wording(
    r"""\bsubscri(?:be|bing)\b|\b(?:log|sign) ?in\b|newsletter|\bfree (?:\S+ )?account|\babonnier
    |\b(?:this|the) survey\W*$|\bartikel (?:teilen|kommentieren|gefallen|geholfen)"""
)
_IMPRINT = re.compile(
    r"ICP[备備证]\s?\d|公网安备|网站标识码\W{0,2}\w*\d|建[议議]使用.{0,30}(?:[浏瀏][览覽]器|分辨率)"
)
_PAGER = wording(
    r"""(?>(?:[\W\d]++|[上下前后後]一?[页頁]|[首尾末分][页頁]|[共第页頁]|(?:阅读|显示)?全文|pages?|of
    |next|prev(?:ious)?|seiten?|weiter|zurück|次へ|前へ)+)"""
)
_SIGNATURE = wording(
    r"""(?:[（(【\[](?:[责責]任[编編][辑輯]|[责責][编編]
    |[编編][辑輯])[:：][^)）】\]]{1,20}[)）】\]]\s*|返回\w{2,4}，查看更多\s*)+$"""
)
_STAMP = re.compile(
    r"\d{4}\s?[-/.年]\s?\d{1,2}\s?[-/.月]\s?\d|\d{1,2}[./]\d{1,2}[./]\d{4}|\b\d{1,2}:\d\d"
    r"|\b\d{1,2}(?:st|nd|rd|th|\.)?,? (?:de )?(?:[^\W\d]{3,10}\.?,? (?:de )?)?20\d\d\b"
    r"|^(?:[Bb]y|BY|Von|Par|Por|Written by|Posted|Published|Updated)\b:? ?(?:[A-Z]|on |by |in )"
    r"|^[Bb]y \w+$"
)
_SHORTCODES = re.compile(r"(?=.*[=_/])(?:\[/?[a-z][\w-]*(?: [\w-]+=[^\]]*)?\] ?)+")
_CLOCK_END = re.compile(r"(?<=:\d\d) ?(?:h|hs|น|[ap]\.m)\.$")
_PHOTO_NOTE = re.compile(
    r"(?:[摄攝]|供图|供圖|资料图片?|資料照片?)[\s)）。]*$"
    r"|^\W?(?:图为|圖為|资料图|图片说明|file photo:|[▲△↑])"
    r"|[(（/|]\s?(?:photo|foto|image|picture|credit|圖|图)\w*\s?[:：/／]|getty images\W*$|©",
    re.IGNORECASE,
)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-6:]))


def is_whole_sentence(text: str) -> bool:
    return ends_sentence(text) and not text.endswith((":", "："))


def has_clauses(text: str) -> bool:
    return bool(_CLAUSE.search(text))


def is_pointer(text: str) -> bool:
    return bool(_POINTER.match(text[:80].lower()))


def invites_reading(text: str) -> bool:
    """For the words that introduce a list of links: whether they offer more to read."""
    return bool(_READING.search(text[-120:].lower())) or is_pointer(text) or is_notice(text)


def is_label(text: str) -> bool:
    return len(text) < 60 and bool(_LABEL.fullmatch(text.lower()) or is_advert(text))


def is_shortcode(text: str) -> bool:
    """What a blog prints for a gallery or a form whose plugin is off. "[laughs]" is none."""
    return text[0] == "[" and len(text) < 1000 and bool(_SHORTCODES.fullmatch(text))


def heads_comments(text: str) -> bool:
    return bool(_COMMENTS.fullmatch(text.lower()))


def is_advert(text: str) -> bool:
    return len(text) < 60 and bool(_ADVERT.fullmatch(text.lower()))


def is_disclaimer(text: str) -> bool:
    """By several terms of the law together, since each is also found in stories."""
    return len(set(_LEGAL_TERM.findall(text[:1500].lower()))) > 1 and not is_reported(text)


def _own_words(text: str) -> str:
    return QUOTED.sub("", text[:500].lower())


def addresses_reader(text: str) -> bool:
    """Whether the site speaks as "we" to "you", as its appeals and offers do."""
    lower = _own_words(text)
    return bool(_WE.search(lower) and _YOU.search(lower)) and text[0] not in "\"“„«'‘"


def solicits(text: str) -> bool:
    """Whether the site asks its reader to join it or to answer it."""
    lower = _own_words(text)
    is_addressed = _YOU.search(lower) or " Sie " in text
    return bool(is_addressed and _BUSINESS.search(lower)) and not is_reported(text)


def is_credit(text: str) -> bool:
    """Not a paragraph that only opens with one, in brackets."""
    return len(text) < 150 and bool(_CREDIT.match(text.lower())) and not _RUNS_ON.match(text)


def is_notice(text: str) -> bool:
    return (len(text) < 700 and _has_notice(text) and not is_reported(text)) or asks_consent(text)


# Several steps ask it of the same lines. The size is for one page.
@lru_cache(maxsize=128)
def _has_notice(text: str) -> bool:
    lower = text.lower()
    if _NOTICE_OPENING.match(lower) or _OPENING_CALL.match(lower):
        return True
    size = len(text.encode("utf-8", "replace"))
    # In a long paragraph such words are the story's, unless it opens with them.
    if size >= 450:
        return bool(_NOTICE.match(lower) or _EAST_ASIAN_NOTICE.match(lower))
    if _NOTICE.search(lower) or _LATER_CALL.search(lower):
        return True
    return size > 1.1 * len(text) and bool(_EAST_ASIAN_NOTICE.search(lower))


def asks_consent(text: str) -> bool:
    return "ookie" in text and not is_reported(text) and bool(CONSENT.search(text[:1000].lower()))


def is_imprint(text: str) -> bool:
    """The small print of a Chinese site's footer, which is longer than many of its notices."""
    return len(text) < 300 and bool(_IMPRINT.search(text))


def is_pager(text: str) -> bool:
    return len(text) < 200 and bool(_PAGER.fullmatch(text.lower()))


def signature_at(text: str) -> int | None:
    """Where an editor's credit or a link home begins that is run on to the last paragraph."""
    found = _SIGNATURE.search(text, max(len(text.rstrip()) - 80, 1))
    return found.start() if found else None


def is_stamp(text: str) -> bool:
    """A byline or a time of publication."""
    is_brief = len(text) < (200 if text.count(" | ") > 1 else 120)
    return is_brief and not ends_sentence(_CLOCK_END.sub("", text)) and bool(_STAMP.search(text))


def is_photo_note(text: str) -> bool:
    return len(text) < 300 and bool(_PHOTO_NOTE.search(text))
