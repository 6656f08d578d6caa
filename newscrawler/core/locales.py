"""The language of a page, and the time zone that a site's language or country implies."""

import re
from datetime import datetime, timedelta, tzinfo
from functools import cache
from importlib.resources import files
from itertools import islice
from zoneinfo import ZoneInfo

from turbohtml import Document, Element, Node, Text
from turbohtml.detect import detect_language

from newscrawler.core.plain_text import width
from newscrawler.core.urls import host_of
from newscrawler.core.wordlists import words


def _pairs(table: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in table.split())


_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}))?(?![a-z])", re.IGNORECASE)
_MISTAKEN_CODES = _pairs("cn:zh zho:zh chi:zh jp:ja kr:ko ua:uk cz:cs dk:da gr:el iw:he in:id")
_DETECTED_CODES = _pairs(
    "eng:en deu:de fra:fr spa:es por:pt ita:it nld:nl swe:sv dan:da nob:nb fin:fi est:et lav:lv "
    "lit:lt pol:pl ces:cs slk:sk slv:sl hrv:hr srp:sr hun:hu ron:ro bul:bg mkd:mk ell:el tur:tr "
    "aze:az uzb:uz rus:ru ukr:uk bel:be kat:ka hye:hy heb:he ara:ar pes:fa urd:ur hin:hi mar:mr "
    "nep:ne ben:bn guj:gu pan:pa tam:ta tel:te kan:kn mal:ml ori:or sin:si tha:th khm:km mya:my "
    "vie:vi ind:id tgl:tl amh:am afr:af zul:zu cat:ca"
)
_HAN = re.compile(r"[\u4e00-\u9fff]+")
_KANA = re.compile(r"[\u3041-\u30fa]+")
_HANGUL = re.compile(r"[\uac00-\ud7a3]+")
_ENGLISH = (" the ", " and ", " with ", " that ")
_SAMPLE_LENGTH = 600
_TEMPLATE_LANGUAGES = ("", "en", "zh", "ja", "ko")

# Languages whose publishers all keep one country's clock.
_COUNTRY_OF_LANGUAGE = _pairs(
    "zh:cn ja:jp ko:kr vi:vn th:th km:kh my:mm hi:in mr:in gu:in te:in kn:in ml:in or:in ta:in "
    "si:lk ne:np ur:pk he:il tr:tr az:az hy:am ka:ge uz:uz am:et de:de it:it nl:nl sv:se da:dk "
    "no:no nb:no nn:no fi:fi is:is et:ee lv:lv lt:lt pl:pl cs:cz sk:sk sl:si hr:hr sr:rs bs:ba "
    "mk:mk sq:al hu:hu ro:ro bg:bg el:gr uk:ua be:by ca:ad ms:my tl:ph fil:ph"
)
# Sold around the world, so they say nothing of where a site is.
_GLOBAL_DOMAINS = words(
    """ac ai am as bz cc cf co cx fm ga gd gg gl gq gs im io is la ly md me ml ms nf nu pw rs sc sh
    so st sx tc tk to tv vc vg ws"""
)
# What publishing software writes for a language, wherever the site is.
_DEFAULT_LOCALES = {"en-US", "en-GB", "es-ES", "es-LA", "fr-FR", "pt-PT", "ar-AR", "ar-SA"}
# The zone table lists several places for these, but their publishers keep one clock.
_NATIONAL_ZONES = _pairs(
    "cn:Asia/Shanghai de:Europe/Berlin ua:Europe/Kyiv my:Asia/Kuala_Lumpur cy:Asia/Nicosia "
    "ar:America/Argentina/Buenos_Aires uz:Asia/Tashkent kz:Asia/Almaty nz:Pacific/Auckland "
    "ps:Asia/Hebron uk:Europe/London"
)


def page_language(document: Document, texts: list[str] | None = None) -> str | None:
    """A BCP 47 tag such as `de` or `pt-BR`: the page's own, unless its text says otherwise.

    `texts` are the page's, where the caller has them already.
    """
    declared = _declared_language(document)
    language = (declared or "").partition("-")[0]
    title = document.select_one("title")
    heading = title.text[:200].strip() if title else ""
    if language not in _TEMPLATE_LANGUAGES and heading and width(heading) == len(heading):
        return declared
    runs = sorted(_sampled_runs(document) if texts is None else texts, key=len, reverse=True)
    sample = " ".join([heading, *(run[:200] for run in runs[:40])])[:_SAMPLE_LENGTH]
    written = east_asian_language(sample)
    # Templates come marked as English or in their maker's language, and often stay so.
    if not written and language in ("", "en") and sum(map(sample.count, _ENGLISH)) >= 4:
        written = "en"
    if not written and language in _TEMPLATE_LANGUAGES and len(sample) > 100:
        match = detect_language(sample)
        written = _DETECTED_CODES.get(match.language or "") if match.confidence > 0.9 else None
    return declared if written in (None, language) else written


def site_country(language: str | None, url: str) -> str | None:
    """The country, in lower case, that a site's domain names, else its language."""
    domain = host_of(url).rpartition(".")[2]
    is_national = domain in _country_zones() and domain not in _GLOBAL_DOMAINS
    return domain if is_national else _country_of(language)


def implied_zone(language: str | None, url: str) -> tzinfo | None:
    """The zone of a site's clock, where its country and language leave only one."""
    name = _country_zones().get(site_country(language, url) or "")
    # A Chinese site under .mg may keep Madagascar's clock, or only have liked the name.
    rival = _country_zones().get(_country_of(language) or "")
    return _zone(name) if name and (not rival or _offset(name) == _offset(rival)) else None


def _country_of(language: str | None) -> str | None:
    code, *subtags = (language or "").split("-")
    if subtags and language not in _DEFAULT_LOCALES and subtags[-1].lower() in _country_zones():
        return subtags[-1].lower()
    return _COUNTRY_OF_LANGUAGE.get(code)


@cache
def _offset(name: str) -> timedelta | None:
    return datetime.now(_zone(name)).utcoffset()


# ZoneInfo keeps only the last eight zones, and reads any other from its file again.
_zone = cache(ZoneInfo)


@cache
def all_zones() -> list[tzinfo]:
    return [_zone(name) for _, name in _zone_table()]


def _zone_table() -> list[tuple[str, str]]:
    """Each zone's country and name."""
    lines = files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [(row[0].lower(), row[2]) for row in rows]


@cache
def _country_zones() -> dict[str, str | None]:
    """Each country's zone; None where it has several."""
    zones: dict[str, str | None] = {}
    for country, name in _zone_table():
        zones[country] = None if country in zones else name
    return zones | _NATIONAL_ZONES


def _declared_language(document: Document) -> str | None:
    root = document.root
    declared = root and (root.attr("lang") or root.attr("xml:lang"))
    if not declared:
        meta = document.select_one(
            'meta[http-equiv="content-language" i], meta[property="og:locale"]'
        )
        declared = meta and meta.attr("content")
    if not (tag := _TAG.match(declared or "")) or tag[1].lower() in ("und", "zxx", "utf"):
        return None
    code, script, region = tag.groups("")
    parts = (_MISTAKEN_CODES.get(code.lower(), code.lower()), script.title(), region.upper())
    return "-".join(filter(None, parts))


def _sampled_runs(document: Document) -> list[str]:
    """Runs of text: from paragraphs, or from anywhere if they are few."""
    runs: list[str] = []
    in_long_runs = 0
    for paragraph in document.select("p")[:30]:
        runs += (found := _runs(paragraph, 8))
        in_long_runs += sum(len(run) for run in found if len(run) > 80)
        if in_long_runs >= _SAMPLE_LENGTH:
            break
    if sum(map(len, runs)) < _SAMPLE_LENGTH and (body := document.select_one("body")):
        runs = _runs(body, 3000)
    return runs


def _runs(root: Node, limit: int) -> list[str]:
    return [
        text[:200]
        for node in islice(root.descendants, limit)
        if isinstance(node, Text)
        and (text := node.data.strip())
        and isinstance(parent := node.parent, Element)
        and parent.tag not in ("script", "style", "textarea", "iframe", "noscript")
    ]


def east_asian_language(sample: str) -> str | None:
    if sample.isascii():
        return None
    han, kana, hangul = (sum(map(len, s.findall(sample))) for s in (_HAN, _KANA, _HANGUL))
    # One such character says as much as several letters.
    if (han + kana + hangul) * 5 <= len(sample):
        return None
    if hangul > han + kana:
        return "ko"
    return "ja" if kana * 10 > han else "zh"
