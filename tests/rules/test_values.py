from random import Random

import pytest

from newscrawler.rules.values import to_float, to_int, to_list


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,234 comments, 5 new", 1234),
        ("1.234 Kommentare", 1234),
        ("1\u202f234\u202f567", 1234567),
        ("12,34,567", 1234567),
        ("1.2k", 1200),
        ("1,2 K", 1200),
        ("1.234k", 1234),
        ("4.1M views", 4100000),
        ("3 minutes", 3),
        ("2 weeks", 2),
        ("阅读3.5万次", 35000),
        ("10w+", 100000),
        ("1.2亿", 120000000),
        ("1,5 тыс.", 1500),
        ("评论（１２）", 12),
        ("١٢٣", 123),
        ("Comments: 0", 0),
        ("Score: -3", -3),
        ("Likes-3", 3),
        ("No comments", None),
        ("03.05.2024", None),
        ("9" * 5000, None),
    ],
)
def test_int(text, number):
    assert to_int([text]) == number


def test_the_other_types():
    texts = ("4.5 of 5", "4,5", "1.234", "1,234.5", "1.234,5", "0,125", ".5", "none")
    assert [to_float([it]) for it in texts] == [4.5, 4.5, 1.234, 1234.5, 1234.5, 0.125, 0.5, None]
    assert to_int(["Share", "12"]) == 12
    assert to_list([" a\n b", "", "c", "c"]) == ["a b", "c"]
    assert to_list([" "]) is None


def test_any_grouping_reads_back_and_no_text_raises():
    rng = Random(3)
    for _ in range(2000):
        number = rng.randrange(10 ** rng.randint(1, 12))
        assert to_int([f"({number:,} votes)".replace(",", rng.choice(",. '"))]) == number
        noise = "".join(rng.choices("0123456789.,' -kKİſ万²٣m", k=8))
        assert to_int([noise]) is None or abs(to_int([noise])) < 2**63
