"""Times counted back from the present: `3小时前`, `2 hours ago`, `yesterday`."""

import re
from collections.abc import Iterator
from datetime import timedelta

# Weeks and months are left out: "2 months ago" names no day.
UNITS = {
    "seconds": r"秒钟?|초|s|se[ck]\w*|segundos?|сек\w*|saniye|detik|giây",
    "minutes": r"分[钟鐘]?|분|m|min\w*|мин\w*|хв\w*|dakika|dk|menit|phút|perc\w*|دق\w+|דקות|मिनट",
    "hours": r"个?小时|個?小時|時間|시간|h|hrs?|hours?|stunden?|std|heures?|horas?|or[ae]|uur|uren"
    r"|tim\w+|tunti\w*|godz\w*|hodin\w*|sat[ai]?|час\w*|ч|год(?:ин\w*)|saat|jam|giờ|ساع\w+|שעות"
    r"|घंटे|घंटा",
    "days": r"天|日|일|d|days?|tag(?:en)?|jours?|d[ií]as?|giorn[oi]|dag(?:en|ar|er|e)?|dni|dzień"
    r"|дн\w+|день|gün|hari|ngày|يوم|أيام|ימים|दिन",
}
_BEFORE = "vor|il y a|hace|há|fa|acum|před|pred|prieš|prije|pre|преди|منذ|قبل|לפני"
_AFTER = (
    "[以之]?前|전|ago|fa|geleden|sedan|siden|sitten|temu|назад|тому|önce|(?:yang )?lalu|trước"
    "|atrás|पहले"
)
_ONE = "an?|one|eine[rm]|une?|una|uma?|un['’]"
_SPAN = re.compile(
    rf"(?:\b(?P<before>{_BEFORE}) )?"
    rf"(?P<count>(?<![\d.])\d{{1,3}}|\b(?:{_ONE})(?= |ora)|[半一两兩]) ?"
    rf"(?:{'|'.join(f'(?P<{unit}>{words})' for unit, words in UNITS.items())})"
    rf"(?:\.? ?(?:{_AFTER})(?![a-z])|(?(before)\b|(?!)))",
    re.IGNORECASE,
)
# Far quicker to look for than the whole span.
_SAYS_AGO = re.compile(f"{_BEFORE}|{_AFTER}".replace("[以之]?", "").replace("(?:yang )?", ""))
_COUNTS = {"半": 0.5, "两": 2, "兩": 2}
_JUST_NOW = re.compile(
    r"(?<!\w)(?:刚刚|剛剛|たった今|방금(?: 전)?|just now|gerade eben|à l['’]instant|только что)$",
    re.IGNORECASE,
)
_DAYS_BACK = {
    word: back
    for back, words in enumerate(
        [
            "今天 今日 本日 오늘 today heute aujourd'hui aujourd’hui hoy hoje oggi vandaag idag "
            "dziś dzisiaj dnes danas сегодня сьогодні днес bugün اليوم",
            "昨天 昨日 어제 yesterday gestern hier ayer ontem ieri gisteren igår wczoraj včera "
            "jučer вчера вчора учора dün kemarin أمس",
            "前天 一昨日 그제 vorgestern avant-hier anteayer anteontem позавчера",
        ]
    )
    for word in words.split()
}
_DAY_WORD = re.compile(rf"(?<![^\W\d])(?:{'|'.join(_DAYS_BACK)})(?![a-zа-я])", re.IGNORECASE)


def find_spans(text: str) -> Iterator[tuple[re.Match[str], timedelta]]:
    """Each "so long ago" in the text, with how long that is."""
    for found in _SPAN.finditer(text) if _SAYS_AGO.search(text.lower()) else ():
        written = found["count"]
        count = int(written) if written.isdecimal() else _COUNTS.get(written, 1)
        yield found, timedelta(**{unit: count for unit in UNITS if found[unit]})
    if now := _JUST_NOW.search(text, max(len(text) - 12, 0)):
        yield now, timedelta()


def find_day_words(text: str) -> Iterator[tuple[re.Match[str], timedelta]]:
    """Each "today" or "yesterday" in the text, with how many days back it is."""
    for found in _DAY_WORD.finditer(text):
        if (back := _DAYS_BACK.get(found[0].lower())) is not None:
            yield found, timedelta(days=back)
