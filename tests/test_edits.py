"""Which changed numbers are the publisher's doing."""

from datetime import date

import pytest

from newscrawler.core.edits import difference
from newscrawler.core.models import Article
from tests.extraction.stories import TEXT, URL


@pytest.mark.parametrize(
    ("old", "new", "is_edit"),
    [
        ("报名截止时间：2024年5月3日", "报名截止时间：2024年5月9日", True),
        ("Deadline: 3 May 2024", "Deadline: 9 May 2024", True),
        ("Today is 2024-05-03", f"Today is {date.today()}", False),
        ("2024-05-03 10:20 Aufrufe: 12", "2024-05-03 10:20 Aufrufe: 15", False),
        ("Page generated in 0.123 seconds.", "Page generated in 0.456 seconds.", False),
    ],
)
def test_a_number_in_a_short_last_line(old, new, is_edit):
    versions = (Article(URL, body="\n".join([*TEXT, last])) for last in (old, new))
    assert bool(difference(*versions).lines) == is_edit


@pytest.mark.parametrize(
    ("old", "new", "is_edit"),
    [
        ("共有35人参加，其中GDP专家3人。", "共有 35 人参加, 其中 GDP 专家 3 人。", False),
        ("Nobody was able to go in to the hall.", "Nobody was able to go into the hall.", True),
    ],
)
def test_the_spacing_of_chinese_is_no_edit(old, new, is_edit):
    versions = (Article(URL, body="\n".join([*TEXT, last])) for last in (old, new))
    assert bool(difference(*versions).lines) == is_edit


@pytest.mark.parametrize(
    ("old", "new", "is_edit"),
    [
        ("Acme (ACME 1.25%)", "Acme (ACME -0.40%)", False),
        ("临江电力（6.120, -0.02, -0.33%）", "临江电力（6.200, 0.06, 0.98%）", False),
        ("Acme (up 1.25%)", "Acme (up 12.50%)", True),
    ],
)
def test_a_live_share_price_is_no_edit(old, new, is_edit):
    versions = (Article(URL, body="\n".join([f"{it} {TEXT[0]}", *TEXT[1:]])) for it in (old, new))
    assert bool(difference(*versions).lines) == is_edit


@pytest.mark.parametrize(
    ("old", "new", "hours", "is_edit"),
    [
        ("Only 2 days left.", "Only 1 day left.", 23, False),
        ("Only 9 days left.", "Only 3 days left.", 23, True),
        ("Only 3 days left.", "Only 4 days left.", 23, True),
        ("Only 3 days left.", "Only 0 days left.", 200, False),
        ("Only 3 days left for 5 bids.", "Only 2 days left for 6 bids.", 24, True),
        ("It opens in 2 days and 5 hours.", "It opens in 23 hours.", 30, False),
        ("It opens in 2 days and 5 hours.", "It opens in 23 hours.", 20, True),
        ("Bis zur Wahl sind es noch 12 Tage.", "Bis zur Wahl sind es noch 5 Tage.", 167, False),
        ("距开幕还剩3天5小时。", "距开幕还剩3天4小时。", 1, False),
        ("事故发生在23小时前。", "事故发生在2天前。", 25, False),
        ("He was jailed for 3 days.", "He was jailed for 2 days.", 24, True),
        ("They rebuilt it in 3 days.", "They rebuilt it in 2 days.", 1, True),
        ("伤者3天后被转往省医院。", "伤者2天后被转往省医院。", 24, True),
        ("报名将于3天后截止。", "报名将于2天后截止。", 24, False),
        ("He was jailed 2 days ago for 5 days.", "He was jailed 2 days ago for 6 days.", 1, True),
    ],
)
def test_a_span_that_moves_with_the_clock_is_no_edit(old, new, hours, is_edit):
    versions = (Article(URL, body="\n".join([f"{TEXT[0]} {it}", *TEXT[1:]])) for it in (old, new))
    assert bool(difference(*versions).after(hours * 3600).lines) == is_edit


@pytest.mark.parametrize(
    ("old", "new", "is_edit"),
    [
        ("The fire 2 days ago killed 3 people.", "The fire 2 days ago killed 4 people.", True),
        ("The fire 2 days ago killed 3 people.", "The fire 3 days ago killed 4 people.", True),
        ("The fire 2 days ago killed 3 people.", "The fire 3 days ago killed 3 people.", False),
        ("Fire 2 days ago: 3 dead", "Fire 2 days ago: 4 dead", True),
        ("Shares fell by 3% at the open.", "Shares fell by 4% at the open.", True),
        ("事故发生在2天前，造成3人受伤。", "事故发生在2天前，造成4人受伤。", True),
        ("Views: 31 Comments: 2", "Views: 1.2k Comments: 5", False),
        ("Posted 2 days ago | 31 views", "Posted 3 days ago | 48 views", False),
        ("Posted 23 hours ago | 31 views", "Posted 2 days ago | 48 views", False),
        ("Posted 2 weeks ago", "Posted 3 weeks ago", False),
        ("Posted 2 weeks ago.", "Posted 3 weeks ago.", False),
        ("This story has had 31 views.", "This story has had 48 views.", False),
        ("本文已被阅读31次。", "本文已被阅读48次。", False),
    ],
)
def test_a_counters_word_excuses_only_the_number_beside_it(old, new, is_edit):
    versions = (Article(URL, body="\n".join([first, *TEXT])) for first in (old, new))
    found = difference(*versions).after(24 * 3600)
    assert bool(found.lines or found.renumbered) == is_edit


@pytest.mark.parametrize(
    ("old", "new", "is_edit"),
    [
        ("Book fair: 3 days to go", "Book fair: 2 days to go", False),
        ("Book fair: 9 days to go", "Book fair: 2 days to go", True),
        ("距书展开幕还有3天", "距书展开幕还有2天", False),
        ("Quarry shut for 3 days", "Quarry shut for 2 days", True),
        ("Quarry shut (3 comments)", "Quarry shut (12 comments)", False),
        ("Quarry shut", "Quarry shut (1 comment)", False),
        ("Quarry shut | 310 views", "Quarry shut | 1,204 views", False),
        ("采石场停产（阅读31）", "采石场停产（阅读48）", False),
        ("Quarry shut (3 comments)", "Quarry open (4 comments)", True),
        ("Quarry shut (3 hurt)", "Quarry shut (4 hurt)", True),
        ("Rescue video has 300 views", "Rescue video has 3,000 views", True),
    ],
)
def test_a_countdown_or_a_counter_in_a_headline_is_no_edit(old, new, is_edit):
    versions = (Article(URL, title, body="\n".join(TEXT)) for title in (old, new))
    assert difference(*versions).after(24 * 3600).is_retitled == is_edit


def test_a_change_of_typography_is_no_edit():
    typed = 'It is... "complicated" - the hall measures 20x40 metres, and isn\'t heated.'
    printed = "It is… “complicated” – the hall measures 20×40 metres, and isn’t heated."
    versions = (Article(URL, body="\n".join([line, *TEXT])) for line in (typed, printed))
    assert not difference(*versions).lines


def test_chinese_read_as_gbk_is_garbled_although_few_letters_are_invalid():
    text = "\n".join(["新的图书馆，今日起向本市的读者们开放了。"] * 6)
    garbled = text.encode().decode("gb18030", "ignore")
    assert difference(Article(URL, body=text), Article(URL, body=garbled)).garbled > 0
