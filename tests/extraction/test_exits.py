"""The warning that a site shows before a link takes its reader elsewhere."""

from urllib.parse import quote

import pytest

from newscrawler.errors import NotAnArticle
from newscrawler.extraction import read_article
from newscrawler.extraction.exits import EXIT
from tests.extraction.stories import TEXT, URL, page, paragraphs

TARGET = "https://elsewhere.example/2024/ferry"
ASKED = f"https://courier.example/out?to={quote(TARGET, safe='')}"
# In a language that the product has no words for.
WARNING = (
    "<p>Kiungo hiki kinakupeleka kwenye tovuti nyingine. Linda akaunti yako na mali yako,"
    " kwa sababu hatuwezi kuthibitisha usalama wake.</p>"
)
SHOWN, BUTTON = f"<p>{TARGET}</p>", f'<div><a href="{TARGET}">Endelea</a></div>'
REFRESH = f'<meta http-equiv="refresh" content="5; url={TARGET}">'


def bare(main, head=""):
    return f"<html><head><title>Courier</title>{head}</head><body><div>{main}</div>"


@pytest.mark.parametrize(
    ("html", "url"),
    [
        (bare(WARNING + SHOWN + "<button>Endelea</button>"), ASKED),
        (bare(WARNING + BUTTON), ASKED),
        (bare(WARNING + SHOWN + BUTTON), URL),
        (bare(WARNING + SHOWN, REFRESH), URL),
    ],
)
def test_a_warning_is_told_by_where_it_leads(html, url):
    with pytest.raises(NotAnArticle, match=EXIT):
        read_article(html, url)


@pytest.mark.parametrize(
    "words",
    [
        "您访问的链接即将离开“江北区人民政府”门户网站，是否继续？外部网站的内容由其主办单位负责。",
        "您即将离开江北论坛，请注意您的账号和财产安全，不要在陌生网页上输入密码。",
        "You are now leaving the Courier's website. Other sites have terms of their own to read.",
    ],
)
def test_a_warning_without_its_address_is_told_by_its_words(words):
    with pytest.raises(NotAnArticle, match=EXIT):
        read_article(bare(f'<p>{words}</p><a href="javascript:go()">OK</a>'), URL)


@pytest.mark.parametrize(
    ("main", "url"),
    [
        (f'<p>{TEXT[0]}</p><p><a href="{TARGET}">{TARGET}</a></p>', URL),
        (paragraphs(TEXT[:3]) + SHOWN + BUTTON, URL),
        (f"<p>{TEXT[0]}</p>", ASKED),
        ("<p>老渡轮即将离开北岸码头，前往船厂大修，市民可在港务网站查询新的班次和票价。</p>", URL),
    ],
)
def test_a_short_undated_story_may_name_another_site(main, url):
    assert read_article(page(main, dated=False), url).body
