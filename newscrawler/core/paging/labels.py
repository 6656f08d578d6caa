"""What the label of a pager's control says that it does."""

import re
from enum import Enum, auto

from newscrawler.core.plain_text import strip_punctuation
from newscrawler.core.wordlists import alternatives, wording


class Role(Enum):
    """In the order of how surely the control leads on."""

    OLDER = auto()
    NEXT = auto()
    MARKED_NEXT = auto()  # by its rel, class or picture only
    ARROW = auto()
    DOUBLE_ARROW = auto()  # the next page in some pagers, the last or the tenth in others
    MORE = auto()
    RANGE = auto()  # "21-40"
    UNKNOWN = auto()
    BACK = auto()
    LAST = auto()


_PAGE = (
    "page|seite|página|pagina|страница|сторінка|strona|sida|side|sayfa|sivu|strana|stránka|oldal"
    "|σελίδα|halaman"
)
_STORIES = (
    "posts?|entries|articles|stories|news|items|results|releases|updates|beiträge|einträge|artikel"
    "|entradas|записи|новости|статьи"
)
# "Load" in other languages, which tells a button that loads rows from a link that says "more".
LOAD_WORDS = "加[载載]|載入|読み込|загруз|laden|charger|cargar|carregar|carica"
_ITEMS = rf"(?: (?:{_PAGE}|{_STORIES}))?"
_WORDS = {
    Role.OLDER: alternatives(rf"""
        (?:view |see |show )?(?:older|earlier)(?: \w+)?
        (?:ältere|oudere?|äldre|eldre|ældre|starsze|starší)(?: \w+)?
        previous (?:posts|entries|articles|stories)
        (?:entradas|artículos) (?:anteriores|(?:más )?antigu[ao]s)
        (?:articles|messages|billets) (?:plus anciens|précédents)
        (?:posts|postagens|publicações) mais antig[ao]s
        (?:articoli|post) (?:meno recenti|più vecchi|precedenti)
        (?:предыдущие|старые|более ранние){_ITEMS}|раньше
        (?:過去|以前|古い|前)の?(?:投稿|記事)へ?|(?:较旧|較舊|较早|較早|更早|早期|先前)的?\w{{0,2}}
        이전 게시물|önceki yazılar
    """),
    Role.NEXT: alternatives(rf"""
        (?:go to |to )?(?:the )?next(?: \d+)?{_ITEMS}|[下后後] ?一? ?[页頁](?: next)?
        下\d+[页頁条筆]|次へ?
        次の?(?:ページ|頁|\d+件)へ?|次へ進む|つぎへ
        다음(?: ?페이지)?|(?:zur )?nächste[rn]?{_ITEMS}|weiter|vor|vorwärts|(?:page )?suivante?s?
        (?:página |entradas )?siguientes?
        próxim[ao]{_ITEMS}|(?:página )?seguinte|(?:pagina )?successiv[aoi]|avanti|prossima
        volgende{_ITEMS}|següent
        след|следующ(?:ая|ие|ий){_ITEMS}|далее|дальше|впер[её]д|наступна{_ITEMS}|далі|следваща
        напред|sljedeća|sledeća
        następn[ae]{_ITEMS}|dalej|další{_ITEMS}|ďalšia|nästa{_ITEMS}|n[eæ]ste{_ITEMS}
        seuraava{_ITEMS}|következő{_ITEMS}
        sonraki{_ITEMS}|ileri|(?:pagina )?următoare|înainte|επόμεν[ηο]{_ITEMS}
        (?:halaman )?(?:berikutnya|selanjutnya)
        trang (?:sau|tiếp|kế)|tiếp(?: theo)?|sau|(?:หน้า)?ถัดไป|(?:الصفحة )?التالية?|(?:صفحه )?بعدی?
        הבא|अगला|পরবর্তী
    """),
    Role.MORE: alternatives(r"""
        (?:load|show|view|see) more(?: \w+)?|more(?: (?:posts|stories|articles|news|results))?
        (?:点击|點擊)?(?:加[载載]|查看|載入|显示|顯示|看)?更多\w{0,2}|もっと[見み]る
        さらに(?:表示|読み込む)|더 ?보기
        (?:показать|загрузить) (?:ещ[её]|больше)(?: \w+)?|ещ[её](?: \w+)?
        mehr (?:\w+ )?(?:laden|anzeigen)|weitere \w+
        (?:voir|afficher|charger) plus.{0,12}|(?:cargar|ver|mostrar) más(?: \w+)?
        (?:carregar|ver|veja) mais|carica altri
    """),
    Role.BACK: alternatives(rf"""
        (?:go to )?(?:prev|previous|newer|first|back){_ITEMS}|[上前] ?一? ?[页頁]|第一[页頁]|前へ
        前の(?:ページ|\d+件)へ?|新しい投稿
        이전|(?:较新|較新)的?\w{{0,2}}|zurück|(?:vorherige|neuere){_ITEMS}|(?:page )?précédente?
        (?:página )?anterior|precedente
        indietro|vorige|пред|предыдущая{_ITEMS}|назад|poprzednia|předchozí|föregående|önceki
        προηγούμεν[ηο]|السابق
    """),
    Role.LAST: alternatives(rf"""
        (?:go to )?last{_ITEMS}|end|[尾末][页頁]|最[后後末]一?[页頁]?へ?|마지막|letzte{_ITEMS}|ende
        derni(?:er|ère){_ITEMS}|fin
        [uú]ltim[ao]|laatste|последняя|(?:в )?конец|ostatnia
    """),
}
_SIGNS = {
    Role.ARROW: "[>›→⟶＞〉\u232a⟩❯❭❱˃ᐳ►▶▸▷⏵➔➜➝➞⇨⭢]",
    Role.DOUBLE_ARROW: "[>›＞⟩❯]{2}|[»≫》⟫⇒⏩]",
    Role.BACK: "[<‹←⟵＜〈\u2329⟨❮❬❰˂ᐸ◄◀◂◁⏴«≪《⟪]{1,2}",
    Role.RANGE: r"\d{0,4}1[-–~～]\d{2,5}件?",
    Role.LAST: r"[>›»⟩]{1,2}\||[⇥⏭]",
}
# Asked of every link on a page, so in one pattern each.
_ANY_WORDS, _ANY_SIGN = (
    re.compile("|".join(f"(?P<{role.name}>{it})" for role, it in patterns.items()))
    for patterns in (_WORDS, _SIGNS)
)
_NUMBER = re.compile(
    rf"(?:(?:go to |current )?(?:{_PAGE}|pg|第|ページ):? ?)?"
    r"(\d{1,3}(?:[,.]\d{3})|\d{1,6}) ?(?:[页頁]|ページ|페이지|\(?current)?",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_OF_STORIES = re.compile(_STORIES)
# Plain enough to count inside a longer label, such as "Next page: the verdict".
_NEXT_PAGE = wording(
    r"""[下后後]一?[页頁]|次の?ページ|다음 ?페이지|next page|nächste seite|page suivante
    |página siguiente|siguiente página|próxima página|pagina successiva|volgende pagina
    |следующая страница|następna strona|sonraki sayfa|halaman (?:selanjutnya|berikutnya)
    |trang sau"""
)
_FIRST_TO_LAST_LETTER = re.compile(r"\w(?:.*\w)?")
_READ_ON = wording(r"continued?(?: reading)?|続きを読む|下一[张張]")


def number_in(text: str) -> int | None:
    """The page that a label such as "2", "[2]" or "Page 2" stands for."""
    may_be_one = len(text) < 24 and _DIGIT.search(text)
    found = _NUMBER.fullmatch(strip_punctuation(text)) if may_be_one else None
    return int(re.sub("[,.]", "", found[1])) if found else None


def role_of_words(label: str) -> Role | None:
    if len(label) > 40:
        return None
    # In lower case, the Turkish İ is an i with a second dot.
    found = _ANY_WORDS.fullmatch(strip_punctuation(label).lower().replace("i\u0307", "i"))
    return Role[found.lastgroup] if found and found.lastgroup else None


def role_of_sign(label: str) -> Role | None:
    sign = label.replace(" ", "").rstrip("\ufe0e\ufe0f")
    found = _ANY_SIGN.fullmatch(sign)
    return Role[found.lastgroup] if found and found.lastgroup else None


def continues_story(label: str) -> bool:
    """Whether a label in lower case may lead on within a story. "Next post" leaves it."""
    if not (found := _FIRST_TO_LAST_LETTER.search(label)):
        return role_of_sign(label) in (Role.ARROW, Role.DOUBLE_ARROW)
    said = found[0]
    is_next = role_of_words(said) is Role.NEXT and not _OF_STORIES.search(said)
    return bool(is_next or _READ_ON.fullmatch(said) or _NEXT_PAGE.search(said))
