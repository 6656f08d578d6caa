import pytest

from newscrawler.core.locales import implied_zone, page_language
from newscrawler.core.markup import parse

ENGLISH = (
    "The ferry returned to the harbour on Monday after a long winter of "
    "repairs, and the people who live on the island said that they were glad."
)
GERMAN = (
    "Die Fähre ist am Montag nach einem langen Winter voller Reparaturen in "
    "den Hafen zurückgekehrt, und die Menschen auf der Insel sind darüber froh."
)


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ('<html lang="pt_br"><p>Olá', "pt-BR"),
        ('<html lang="zh-hant-tw"><p>圖書館新館今日開放', "zh-Hant-TW"),
        ('<html lang="jp"><p>図書館の新館がきょう開きました', "ja"),
        ('<meta http-equiv="Content-Language" content="de"><p>Hallo', "de"),
        ('<meta property="og:locale" content="fr_CA"><p>Bonjour', "fr-CA"),
        ("<p>图书馆新馆今日开放", "zh"),
        ('<html lang="en"><div>图书馆新馆今日开放 Copyright 2024</div>', "zh"),
        ('<html lang="en"><p>도서관 신관이 오늘 문을 열었다', "ko"),
        (f'<html lang="en-US"><p>{GERMAN}', "de"),
        (f'<html lang="zh-CN"><p>{ENGLISH}', "en"),
        (f'<html lang="en-GB"><p>{ENGLISH} It is called 海鸥.', "en-GB"),
        ('<html lang="{{ lang }}"><p>123', None),
        ("", None),
    ],
)
def test_page_language(html, language):
    assert page_language(parse(html, "https://example.org/")) == language


@pytest.mark.parametrize(
    ("language", "host", "zone"),
    [
        ("zh", "127.0.0.1", "Asia/Shanghai"),
        ("zh-Hant", "example.com", "Asia/Shanghai"),
        ("zh-TW", "example.com", "Asia/Taipei"),
        ("en", "example.edu.cn", "Asia/Shanghai"),
        ("en-US", "example.co.za", "Africa/Johannesburg"),
        ("es-PE", "example.com", "America/Lima"),
        ("ja", "example.tv", "Asia/Tokyo"),
        (None, "example.co.uk", "Europe/London"),
        ("en-US", "example.com", None),
        ("fr-FR", "example.org", None),
        ("en", "example.io", None),
        ("pt-BR", "example.com.br", None),
        ("ru", "example.ru", None),
        ("zh-CN", "example.mg", None),
        ("tr", "example.de", None),
        ("en", "example.sh", None),
        ("de", "example.ch", "Europe/Zurich"),
        ("zh", "example.sg", "Asia/Singapore"),
        (None, "example.org", None),
    ],
)
def test_implied_zone(language, host, zone):
    found = implied_zone(language, f"https://{host}/news/")
    assert (found and found.key) == zone
