"""What a search finds, on each database, before indexing and after."""

from random import Random

import pytest

from newscrawler.errors import Fatal
from newscrawler.search import index, queries
from newscrawler.search.phrases import read_query
from newscrawler.search.snippets import highlight, snippet
from newscrawler.storage.filters import Filters
from tests.support.archive import connected, store, story

LONG_WORD = "Rindfleischetikettierungsüberwachungsaufgabenübertragungsgesetz"
TEXTS = {
    "zh": "新华社北京电，记者李明报道：苹果iPhone15于5月发布。卡尔·马克思与𠮷野家。",
    "zh2": "他住在南京，上海很远。ＧＤＰ增长３．５％",
    "ja": "東京のﾊﾞｽは「すごい」と話題に",
    "ko": "서울에서 대통령이 말했다",
    "th": "นายกรัฐมนตรีเดินทางไปเชียงใหม่",
    "en": "To be or not to be: the U.S. and AI after COVID-19, says Apple™ at www.",
    "fr": f"L'École de Łódź, STRAẞE, cafe\u0301, co\u00adoperate, İzmir {LONG_WORD}",
    "other": "Президент Ёлкин भारत सरकार مُحَمَّد ΟΔΌΣ",
}
FINDS = {
    "zh": "北京|李明|李|新华社|华社北|道|苹果iphone15|IPHONE15于|5月|𠮷|𠮷野|卡尔·马克思",
    "zh2": "上海|远|gdp|GDP增长|3.5|上海，南京|“南京，上海”",
    "ja zh zh2": "京",
    "ja": "東京|バス|すごい",
    "ko": "서울|대통령",
    "th": "เชียงใหม่|รัฐมนตรี",
    "en": 'ai|ＡＩ|the|"to be or not"|u.s.|covid-19|apple|www"|+ai -the*|NOT ai|"the u s',
    "fr": f"ecole|lodz|strasse|café|cooperate|izmir|{LONG_WORD.upper()}",
    "other": "президент|елкин|भारत|محمد|οδος",
    "": f'京上|北京 上海|明记|ハス|भरत|"be to or"|app|a|{LONG_WORD}e|*|"|""|\\|%|\0|\ud800|body:ai',
}


def found(connection, q, **filters):
    results = queries.search(connection, Filters(q, **filters), 500)
    assert results.total == len(results.hits)
    return [hit.article["url"] for hit in results.hits]


def test_words_and_phrases_in_many_scripts(any_crawler):
    with connected(any_crawler) as connection:
        urls = store(connection, *(story(body=text) for text in TEXTS.values()))
        names = dict(zip(urls, TEXTS, strict=True))
        expected = {q: wanted for wanted, listed in FINDS.items() for q in listed.split("|")}
        for _ in ("unindexed", "indexed"):
            got = {q: " ".join(sorted(map(names.get, found(connection, q)))) for q in expected}
            assert got == expected
            assert index.catch_up(connection) is index.Outcome.LEVEL


def test_the_index_finds_what_reading_finds_whatever_is_typed(any_crawler):
    rng = Random(7)
    letters = [*"北京上のก서ab1é", "the", "OR", "NEAR"] * 3 + [*" \"'，*+-()^:@~<>{}\\%_\n"]

    def text(longest):
        return "".join(rng.choices(letters, k=rng.randint(1, longest)))

    stories = [story(text(8), text(60)) for _ in range(60)]
    asked = [text(5) for _ in range(150)]
    asked += [f'"{each["body"][rng.randrange(4) :][: rng.randint(1, 9)]}"' for each in stories]
    with connected(any_crawler) as connection:
        store(connection, *stories)
        read = [list(queries.matching_ids(connection, Filters(q))) for q in asked]
        index.catch_up(connection)
        for q, ids in zip(asked, read, strict=True):
            assert list(queries.matching_ids(connection, Filters(q))) == ids, q
    assert 50 < sum(map(bool, read)) < len(read)


def test_a_long_passage_is_found_and_a_longer_query_refused(any_crawler):
    passage = "".join(chr(0x4E00 + n) for n in range(900))
    many = " ".join(f"w{n}" for n in range(64))
    with connected(any_crawler) as connection:
        urls = store(connection, story(many, passage), story(many[:-1], passage[:-1]))
        index.catch_up(connection)
        assert found(connection, passage) == found(connection, many) == urls[:1]
        for query in (passage * 2, f"{many} more"):
            with pytest.raises(Fatal, match="at most"):
                found(connection, query)


def test_titles_rank_first_and_then_frequent_mentions(any_crawler):
    filler = " and so on" * 20
    with connected(any_crawler) as connection:
        ranked = store(
            connection,
            story("Flood at the 大桥", filler),
            story("Flood", f"大桥{filler}"),
            story("Weather", f"{'flood 大桥 ' * 9}{filler}"),
            story("Weather", f"flood 大桥{filler}"),
        )
        store(connection, *(story("Other", filler) for _ in range(9)))
        for _ in ("unindexed", "indexed"):
            assert found(connection, "flood 大桥") == ranked
            second = queries.search(connection, Filters("flood 大桥"), 2, 1)
            assert ([hit.article["url"] for hit in second.hits], second.total) == (ranked[1:3], 4)
            index.catch_up(connection)
        (fresh,) = store(connection, story("大桥", f"flood{filler}"))
        assert found(connection, "flood 大桥") == [ranked[0], fresh, *ranked[1:]]


def shown(pieces):
    return "".join(f"[{text}]" if is_match else text for text, is_match in pieces)


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("Die STRAßE, das Cafe\u0301!", "strasse cafe", "Die [STRAßE], das [Café]!"),
        ("ﬁne ＡＩ芯片, said", "ai芯 fine", "[ﬁne] [ＡＩ芯]片, said"),
        ("北京大学", "北京 京大", "[北京大]学"),
        ("<b>to be, or</b> be", '"be or"', "<b>to [be, or]</b> be"),
    ],
)
def test_matches_are_marked_in_the_text_as_written(text, query, expected):
    assert shown(highlight(text, read_query(query))) == expected


def test_a_snippet_is_the_passage_with_the_most_words():
    filler = "Nothing happened here today.\n" * 40
    text = f"A river. {filler}The river bridge fell. {filler}"
    passage = shown(snippet(text, read_query("river bridge")))
    assert "The [river] [bridge] fell." in passage
    assert passage[0] == passage[-1] == "…"
    assert set(passage.strip("…").split()) <= {*text.split(), "[river]", "[bridge]"}
    assert len(passage) < 240
    assert shown(snippet(text, [])).startswith("A river. Nothing")
    assert len(shown(snippet("今天没有新闻，明天也许会有。" * 50, []))) == 101
