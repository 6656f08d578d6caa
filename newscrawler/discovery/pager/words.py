"""What a pager's control says that it does."""

import re
from enum import Enum, auto
from itertools import islice

from newscrawler.discovery.outline import Anchor
from newscrawler.discovery.values import tidy
from newscrawler.discovery.wording import bare, phrases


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


_ITEMS = (
    r"(?: (?:page|posts?|entries|articles|stories|news|items|results|releases|updates|seite"
    r"|beiträge|einträge|artikel|página|pagina|entradas|страница|записи|новости|статьи|сторінка"
    r"|strona|sida|side|sayfa|sivu|strana|stránka|oldal|σελίδα))?"
)
_WORDS = {
    Role.OLDER: phrases(rf"""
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
    Role.NEXT: phrases(rf"""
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
        sonraki{_ITEMS}|[iİ]leri|(?:pagina )?următoare|înainte|επόμεν[ηο]{_ITEMS}
        (?:halaman )?(?:berikutnya|selanjutnya)
        trang (?:sau|tiếp|kế)|tiếp(?: theo)?|sau|(?:หน้า)?ถัดไป|(?:الصفحة )?التالية?|(?:صفحه )?بعدی?
        הבא|अगला|পরবর্তী
    """),
    Role.MORE: phrases(r"""
        (?:load|show|view|see) more(?: \w+)?|more(?: (?:posts|stories|articles|news|results))?
        (?:点击|點擊)?(?:加[载載]|查看|載入|显示|顯示|看)?更多\w{0,2}|もっと[見み]る
        さらに(?:表示|読み込む)|더 ?보기
        (?:показать|загрузить) (?:ещ[её]|больше)(?: \w+)?|ещ[её](?: \w+)?
        mehr (?:\w+ )?(?:laden|anzeigen)|weitere \w+
        (?:voir|afficher|charger) plus.{0,12}|(?:cargar|ver|mostrar) más(?: \w+)?
        (?:carregar|ver|veja) mais|carica altri
    """),
    Role.BACK: phrases(rf"""
        (?:go to )?(?:prev|previous|newer|first|back){_ITEMS}|[上前] ?一? ?[页頁]|第一[页頁]|前へ
        前の(?:ページ|\d+件)へ?|新しい投稿
        이전|(?:较新|較新)的?\w{{0,2}}|zurück|(?:vorherige|neuere){_ITEMS}|(?:page )?précédente?
        (?:página )?anterior|precedente
        indietro|vorige|пред|предыдущая{_ITEMS}|назад|poprzednia|předchozí|föregående|önceki
        προηγούμεν[ηο]|السابق
    """),
    Role.LAST: phrases(rf"""
        (?:go to )?last{_ITEMS}|end|[尾末][页頁]|最[后後末]一?[页頁]?へ?|마지막|letzte{_ITEMS}|ende
        derni(?:er|ère){_ITEMS}|fin
        [uú]ltim[ao]|laatste|последняя|(?:в )?конец|ostatnia
    """),
}
_SIGNS = {
    Role.ARROW: re.compile("[>›→⟶＞〉❯►▶▸➔➜]"),
    Role.DOUBLE_ARROW: re.compile("[>›＞]{2}|[»≫》⇒]"),
    Role.BACK: re.compile("[<‹←⟵＜〈❮◄◀«≪《]{1,2}"),
    Role.RANGE: re.compile(r"\d{0,4}1[-–~～]\d{2,5}件?"),
    Role.LAST: re.compile(r"[>›»]{1,2}\|"),
}
_NAMES = {
    Role.LAST: re.compile(r"(?<![a-z])(?:last|end)(?![a-z])|lastpage"),
    Role.MARKED_NEXT: re.compile(r"next|older|(?<![a-z])nxt|(?:chevron|angle|arrow)[-_]right"),
    Role.BACK: re.compile(r"prev(?!iew)|newer"),
    Role.MORE: re.compile(r"(?:load|show)[-_]?more"),
}
_NUMBER = re.compile(
    r"(?:(?:go to |current )?(?:page|seite|página|pagina|страница|strona|sayfa|第|ページ):? ?)?"
    r"(\d{1,3}(?:[,.]\d{3})|\d{1,6}) ?(?:[页頁]|ページ|페이지|\(?current)?",
    re.IGNORECASE,
)
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)month|year|week|\bday|slide|image|photo|comment|[月年篇张張]|monat|месяц"
)


def number_in(text: str) -> int | None:
    """The page that a label such as "2", "[2]" or "Page 2" stands for."""
    found = _NUMBER.fullmatch(bare(text)) if len(text) < 24 else None
    return int(re.sub("[,.]", "", found[1])) if found else None


def role_of(anchor: Anchor) -> Role | None:
    if len(anchor.text) > 40:
        return None
    element = anchor.box.element
    inner = element.select_one("img, i, svg, span")
    labels = [
        element.attr("aria-label"),
        element.attr("title"),
        inner.attr("alt") if inner else None,
    ]
    # A label may come twice, once for screen readers.
    labels += islice(element.stripped_strings, 3) if inner else []
    said = [text for text in (anchor.text, *map(tidy, labels), tidy(element.attr("value"))) if text]
    for text in said:
        for role, words in _WORDS.items():
            if len(text) <= 40 and words.fullmatch(bare(text)):
                return role
    if any(_OF_SOMETHING_ELSE.search(text) for text in said):
        return None
    parent = anchor.box.parent
    names = f"{element.attr('rel') or ''} {anchor.box.names}"
    names += f" {parent.names}" if parent and parent.links == 1 else ""
    if inner:
        names += f" {inner.attr('class') or ''} {(inner.attr('src') or '')[-30:]}".lower()
    named = next((role for role, name in _NAMES.items() if name.search(names)), None)
    sign = anchor.text.replace(" ", "")
    signed = next((role for role, signs in _SIGNS.items() if signs.fullmatch(sign)), None)
    # A menu's last entry has the class "last" too.
    return signed if named is Role.LAST and not signed else named or signed
