"""Datelines, credits and closing notes as newspapers write them in many languages."""

import pytest

from newscrawler.errors import NotAnArticle
from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, URL, between, page, paragraphs

BIO = "Ann Reed is a reporter at the Courier."


def read(top="", end="", after="", language="en", url=URL):
    main = f'<div>{top}</div><div class="story-body">{paragraphs(TEXT)}{end}</div>{after}'
    html = page(main, dated=False).replace("<html>", f'<html lang="{language}">')
    return read_article(html, url)


@pytest.mark.parametrize(
    ("byline", "authors"),
    [
        ("By Ann Reed and The Canadian Press", ["Ann Reed", "The Canadian Press"]),
        ("By Ann Reed and Tom Council", ["Ann Reed", "Tom Council"]),
        ("By Ann Reed, Harbour Council", ["Ann Reed"]),
        ("Por Joana Prado - Repórter da Gazeta", ["Joana Prado"]),
        ("Tác giả: Minh Anh", ["Minh Anh"]),
        ("Bài, ảnh: Minh Anh", ["Minh Anh"]),
        ("Muhabir: Elif Yılmaz", ["Elif Yılmaz"]),
        ("Pewarta: Dewi Lestari", ["Dewi Lestari"]),
        ("Авторка: Олена Коваль", ["Олена Коваль"]),
        ("كتبت- منى حسن:", ["منى حسن"]),
        ("โดย สมชาย ใจดี", ["สมชาย ใจดี"]),
        ("ผู้เขียน: สมชาย ใจดี", ["สมชาย ใจดี"]),
        ("文＝山田太郎／写真＝佐藤花子", ["山田太郎"]),
        ("文・写真＝山田太郎", ["山田太郎"]),
        ("記者：林怡君 未經授權請勿使用", ["林怡君"]),
        ("現場記者：好的 謝謝主持人", []),
        ("記者：謝謝", []),
    ],
)
def test_bylines(byline, authors):
    assert read(byline).authors == authors


@pytest.mark.parametrize(
    ("language", "dateline", "time"),
    [
        ("es", "<b>Entrevista</b> <span>12/03/2024 09:30</span>", "2024-03-12T09:30"),
        ("pt", "<b>Revista do Porto</b> <span>12/03/2024 09:30</span>", "2024-03-12T09:30"),
        ("es", "12·03·24 | 09:30", "2024-03-12T09:30"),
        ("en", "March 12, 2024 09:30 AM Eastern Daylight Time", "2024-03-12T09:30:00-04:00"),
        ("en", "January 12, 2024 09:30 AM Pacific Time", "2024-01-12T09:30:00-08:00"),
    ],
)
def test_datelines(language, dateline, time):
    article = read(dateline, language=language, url="https://courier.example/ferry-returns")
    assert article.published_at.isoformat().startswith(time)


def test_a_thai_clock_ends_no_sentence():
    main = f"<div>วันที่ 12 มีนาคม 2567 - 09:30 น.</div>{paragraphs(TEXT)}"
    assert read_article(page(main, dated=False), URL).body.split("\n") == TEXT


@pytest.mark.parametrize("label", ["Archivado en", "Теми:", "Темы:"])
def test_labels_of_tags(label):
    row = f'<div><span>{label}</span> <a href="/t/1">Ferry</a> <a href="/t/2">Quay</a></div>'
    assert read(after=row).tags == ["Ferry", "Quay"]


@pytest.mark.parametrize(
    "rest",
    ["<p>Correction: the refit took two years.</p>", "<ol><li>Minutes, page four.</li></ol>"],
)
def test_what_follows_the_words_on_the_writer_stays(rest):
    assert read("By Ann Reed", f"<p>{BIO}</p>{rest}").body.endswith(("two years.", "page four."))


def test_words_on_the_writer_that_come_last_go():
    assert read("By Ann Reed", f"<p>{BIO}</p>").body.split("\n") == TEXT


@pytest.mark.parametrize("name", ["text-to-speech", "speech-player"])
def test_a_player_is_no_speech_bubble(name):
    words = "This recording is made by an automatic voice."
    assert between(f'<div class="{name}"><img src="/play.png"><p>{words}</p></div>') == []


def test_a_first_column_of_years_numbers_no_lines():
    rows = "<tr><td>2023</td><td>410 trips</td></tr><tr><td>2024</td><td>520 trips</td></tr>"
    assert "2023" in "".join(between(f"<pre><table>{rows}</table></pre>"))


def test_a_polish_note_over_a_player():
    assert between("<p>Dalsza część artykułu pod materiałem wideo</p>") == []


def test_a_polish_paywall():
    offer = '<div><h3>Pozostało 85% artykułu</h3><a href="/oferta">Kup prenumeratę</a></div>'
    assert read(after=offer).partial == "a paywall"


@pytest.mark.parametrize("path", ["polityka-prywatnosci", "om-oss", "hakkimizda", "tentang-kami"])
def test_pages_about_the_site(path):
    with pytest.raises(NotAnArticle, match="about the site"):
        read(url=f"https://courier.example/{path}/")


@pytest.mark.parametrize(
    "section", ["Actualités", "Aktuality", "Actualitat", "Previsão do tempo", "Updates", "Stand-up"]
)
def test_a_section_before_the_date_tells_of_no_update(section):
    top = f'<a href="/s/">{section}</a> <span>2024-03-12 09:30</span>'
    article = read(top, url="https://courier.example/ferry-returns")
    assert (str(article.published_at)[:16], article.updated_at) == ("2024-03-12 09:30", None)


@pytest.mark.parametrize("label", ["Actualisé le", "Actualitzat", "Aktualizováno", "Revised"])
def test_words_like_those_sections_still_do(label):
    article = read(f"{label} 2024-03-12 09:30", url="https://courier.example/ferry-returns")
    assert article.published_at is None


@pytest.mark.parametrize("words", ["Part 2: 10 ways to cross", "Episode 12: 45 min"])
def test_a_numbered_part_is_no_clock(words):
    assert str(read(f"<span>May 6, 2024</span> <span>{words}</span>").published_at) == "2024-05-06"


def test_a_product_is_no_story_but_its_dated_review_is():
    head, url = '<meta property="og:type" content="product">', "https://courier.example/shop/map"
    assert read_article(page(paragraphs(TEXT), head), url).body
    with pytest.raises(NotAnArticle, match="product"):
        read_article(page(paragraphs(TEXT), head, dated=False), url)
