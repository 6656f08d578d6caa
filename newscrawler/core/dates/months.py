"""The names of the months."""

import unicodedata
from functools import cache

# Twelve months a language; a slash parts a month's spellings. Where two languages give one word
# to different months, the page's own language decides, and then the earlier line.
_NAMES = {
    "en": "january february march april may june july august september october november december",
    "de": "januar/jänner februar/feber märz/maerz/mrz april mai juni juli august september "
    "oktober november dezember",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre "
    "noviembre diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro "
    "dezembro",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
    "dicembre",
    "nl": "januari februari maart/mrt april mei juni juli augustus september oktober november "
    "december",
    "sv": "januari februari mars/marts april maj juni juli augusti september oktober november "
    "desember",
    "id": "januari februari maret/mac/machi april/aprili mei juni juli/julai agustus/ogos/agosti "
    "september/septemba oktober/oktoba november/novemba desember/disember/desemba",
    "ca": "gener febrer març abril maig juny juliol agost setembre octubre novembre desembre",
    "ro": "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie "
    "noiembrie decembrie",
    "pl": "stycznia/styczeń lutego/luty marca/marzec kwietnia/kwiecień maja czerwca/czerwiec "
    "lipca/lipiec sierpnia/sierpień września/wrzesień października listopada grudnia/grudzień",
    "cs": "ledna/leden února března/březen dubna/duben května/květen června/červen "
    "července/červenec srpna/srpen září října/říjen listopadu prosince/prosinec",
    "sk": "januára februára marca/marec/marta apríla mája júna/junija júla/julija augusta/avgusta "
    "septembra/septembar októbra/oktobar novembra/novembar decembra/decembar",
    "hr": "siječnja/siječanj veljače/veljača ožujka/ožujak travnja/travanj svibnja/svibanj "
    "lipnja/lipanj srpnja/srpanj kolovoza rujna/rujan listopada studenoga/studeni "
    "prosinca/prosinac",
    "hu": "január február március április május június július augusztus szeptember október "
    "november december",
    "tr": "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "az": "yanvar fevral mart aprel may iyun iyul avqust sentyabr oktyabr noyabr dekabr",
    "fi": "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta "
    "syyskuuta lokakuuta marraskuuta joulukuuta",
    "et": "jaanuar veebruar märts aprill mai juuni juuli august september oktoober november "
    "detsember",
    "lt": "sausio vasario kovo balandžio gegužės birželio liepos rugpjūčio rugsėjo spalio "
    "lapkričio gruodžio",
    "lv": "janvāris februāris marts aprīlis maijs/maijā jūnijs jūlijs augusts septembris "
    "oktobris novembris decembris",
    "sq": "janar shkurt mars prill maj qershor korrik gusht shtator tetor nëntor dhjetor",
    "ru": "января/январь февраля/февраль марта апреля/апрель мая/май июня/июнь июля/июль августа "
    "сентября/сентябрь октября/октябрь ноября/ноябрь декабря/декабрь",
    "uk": "січня/січень лютого/лютий березня/березень квітня/квітень травня/травень "
    "червня/червень липня/липень серпня/серпень вересня/вересень жовтня/жовтень листопада "
    "грудня/грудень",
    "bg": "януари февруари март април май юни юли август септември октомври ноември декември",
    "sr": "јануара/јануари фебруара марта априла маја јуна/јуни јула/јули августа "
    "септембра/септембар октобра/октобар новембра/новембар децембра/децембар",
    "el": "ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου "
    "οκτωβρίου νοεμβρίου δεκεμβρίου",
    "ar": "يناير/جانفي/كانون_الثاني فبراير/فيفري/شباط مارس/آذار أبريل/أفريل/نيسان مايو/ماي/أيار "
    "يونيو/يونيه/جوان/حزيران يوليو/يوليوز/جويلية/تموز أغسطس/غشت/أوت/آب سبتمبر/شتنبر/أيلول "
    "أكتوبر/تشرين_الأول نوفمبر/نونبر/تشرين_الثاني ديسمبر/دجنبر/كانون_الأول",
    "ur": "جنوری فروری مارچ اپریل مئی جون جولائی اگست ستمبر اکتوبر نومبر دسمبر",
    "he": "ינואר/בינואר פברואר/בפברואר מרץ/במרץ/במרס אפריל/באפריל מאי/במאי יוני/ביוני "
    "יולי/ביולי אוגוסט/באוגוסט ספטמבר/בספטמבר אוקטובר/באוקטובר נובמבר/בנובמבר דצמבר/בדצמבר",
    "hi": "जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर/सितम्बर अक्टूबर/अक्तूबर नवंबर/नवम्बर दिसंबर/दिसम्बर",
    "bn": "জানুয়ারি/জানুয়ারী ফেব্রুয়ারি/ফেব্রুয়ারী মার্চ এপ্রিল মে জুন জুলাই আগস্ট সেপ্টেম্বর অক্টোবর নভেম্বর ডিসেম্বর",
    "th": "มกราคม/ม.ค กุมภาพันธ์/ก.พ มีนาคม/มี.ค เมษายน/เม.ย พฤษภาคม/พ.ค มิถุนายน/มิ.ย กรกฎาคม/ก.ค "
    "สิงหาคม/ส.ค กันยายน/ก.ย ตุลาคม/ต.ค พฤศจิกายน/พ.ย ธันวาคม/ธ.ค",
}
# Only Latin, Greek and Cyrillic names are shortened by cutting, and their accents come and go.
_LAST_ALPHABETIC = "\u052f"
_ACCENTS = dict.fromkeys([*range(0x300, 0x370), *range(0x653, 0x656)]) | {ord("ı"): "i"}


def month_number(word: str, language: str, *, any_language: bool = True) -> int | None:
    """The month that a name or its abbreviation stands for."""
    key = _fold(word)
    number = _spellings(language if language in _NAMES else "en").get(key)
    number = number or _spellings("en").get(key)
    return number or (_all_spellings().get(key) if any_language else None)


def _fold(word: str) -> str:
    return unicodedata.normalize("NFD", word.casefold()).translate(_ACCENTS).replace(" ", "_")


@cache
def _spellings(language: str) -> dict[str, int]:
    names = {
        _fold(name): number
        for number, spellings in enumerate(_NAMES[language].split(), 1)
        for name in spellings.split("/")
    }
    cut: dict[str, set[int]] = {}
    for name, number in names.items():
        if name[0] <= _LAST_ALPHABETIC:
            for length in range(3, len(name)):
                cut.setdefault(name[:length], set()).add(number)
    return {start: numbers.pop() for start, numbers in cut.items() if len(numbers) == 1} | names


@cache
def _all_spellings() -> dict[str, int]:
    return {key: n for language in reversed(_NAMES) for key, n in _spellings(language).items()}
