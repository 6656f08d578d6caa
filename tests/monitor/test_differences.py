from random import Random

from newscrawler.monitor.differences import passages, runs


def shown(pieces):
    return "".join({"same": "{}", "del": "[{}]", "ins": "<{}>"}[k].format(t) for k, t in pieces)


def test_words_change_whole_and_chinese_by_the_character():
    for old, new, expected in [
        (
            "It cost 1,200 euros.",
            "It costs 1,500 euros!",
            "It [cost 1,200]<costs 1,500> euros[.]<!>",
        ),
        ("造成三人受伤，GDP增长", "造成五人受伤，CPI增长", "造成[三]<五>人受伤，[GDP]<CPI>增长"),
        ("वह किताब है", "वह कुर्सी है", "वह [किताब]<कुर्सी> है"),
        ("", "New", "<New>"),
    ]:
        assert shown(runs(old, new)) == expected


def test_only_the_paragraphs_that_changed_are_shown():
    found = passages("One.\nTwo cats.\nThree.\nFour.", "One.\nTwo dogs.\nThree.\nFour.\nFive.")
    assert list(map(shown, found)) == ["Two [cats]<dogs>.", "<Five.>"]


def test_both_versions_can_be_read_from_the_difference():
    random = Random(12)
    for length in [*range(60), 30_000]:
        old, new = ("".join(random.choices("ab 北京,.1\n", k=length)) for _ in range(2))
        pieces = runs(old, new)
        assert "".join(text for kind, text in pieces if kind != "ins") == old
        assert "".join(text for kind, text in pieces if kind != "del") == new
