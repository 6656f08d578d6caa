"""What a search finds, on each database, before indexing and after."""

import pickle
from contextlib import suppress
from random import Random

import pytest
import Stemmer

from newscrawler.errors import Fatal
from newscrawler.search import index, matches, queries, terms
from newscrawler.search.matcher import Matcher
from newscrawler.search.snippets import Marker
from newscrawler.search.terms import Text
from newscrawler.storage import records, schema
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
    "en": 'ai|ＡＩ|the|"to be or not"|u.s.|covid-19|apple|www"|+ai the*|not ai|"the u.s',
    "fr": f"ecole|lodz|strasse|café|cooperate|izmir|{LONG_WORD.upper()}",
    "other": "президент|елкин|भारत|محمد|οδος",
    "": f'京上|北京 上海|明记|ハス|भरत|"be to or"|app|a|{LONG_WORD}x|*|"|""|\\|%|\0|\ud800|body:ai',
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


STORIES = {
    "both": story(
        "Trump meets Biden", "They spoke of sanctions.", tags=["Elections", "White House"]
    ),
    "trump": story("Rally", "Trump was running late.", authors=["Ann Williams", "Jo Müller"]),
    "firm": story(
        body="AT&T and the S&P500 use C++11 and free Wi-Fi-enabled vans in the U.S.-led push."
    ),
    "plain": story(
        body="Tell us at T junctions of vitamin C, or wifi, and a 350-page book.", source="Reuters"
    ),
    "sharp": story(
        body="J. K. Rowling learnt C# after COVID-19 cost 10,000 jobs, or 1.234 percent."
    ),
    "de": story(
        body="Flüchtlinge bei Bayern München: 25.300 Häuser, 3,5 Prozent.", language="de-AT"
    ),
    "fr": story(
        body="Les élections ont coûté 12\u202f500 euros de sécurité à Muenchen.", language="fr"
    ),
    "es": story(body="Las elecciones y el covid19.", language="es"),
    "ru": story(body="Новые санкции против российских банков.", language="ru"),
    "ja": story(body="ドナルド・トランプ氏とジョー バイデン氏", language="ja"),
    "hant": story(body="習近平瞭解臺灣，看著裡面的3.5萬人。", language="zh-TW"),
    "whole": story(body="美联储加息，涉及3-5万人。习惯近来平静。"),
    "apart": story("美联储与加息", "美联储宣布加息，苹果发布iPhone。"),
    "plus": story(body="OPEC+ met O’Brien, a PhD at McDonalds, on .NET and Node.js."),
    "bare": story(body="OPEC made a net profit on nodejs."),
    "shares": story(body="A股今日大涨，5月1日至3月31日。"),
    "spaced": story(body="UK and UN: H & M, plan A & B, two F-16s, NGOs and flight MH 370."),
    "closed": story(body="U.K.: H&M, an F16 and flight MH370."),
    "un": story(body="Un vol.", language="fr"),
    "agency": story(body="美联社报道加息。张家有伟人。"),
}
QUERIES = """
    Trump -Biden = trump ; Trump NOT Biden = trump ; Trump AND NOT (Biden OR x) = trump
    Trump AND Biden = both ; Trump - Biden = both ; Trump －Biden = trump ; trump or biden =
    Biden OR rally = both trump ; Biden|rally = both trump ; Trump Biden OR vitamin C = both plain
    (Biden OR vitamin) C = plain ; （Biden｜rally）-late = both ; Trump -"running late" = both
    NOT NOT Biden = both ; Trump (Biden OR -Trump) = both
    -Trump -加息 -C++ -us -l* -opec -涨 -flight = de ja hant ru un
    elect* = fr ; sanct* = both ; sanct = ; Tru* = both trump ; covid-1* = sharp es ; "Tru*" =
    title:trump = both ; TITLE: (rally OR biden) = both trump ; Trump -title:trump = trump
    title:meeting = both ; title:sanction = ; title:"meets biden" = both ; title：加息 = apart
    author:williams = trump ; Ann Williams = trump ; author:william = ; author:"williams jo" =
    author:Mueller = trump ; author:trump = ; source:reuters = plain ; reuters =
    source:reu* = plain
    tag:election = both ; tag:"white house" = both ; tag:"elections white" = ; house =
    sanction = both ; "sanction" = ; "sanctions" = both ; runs = trump ; "spoke of sanction" =
    Flüchtling = de ; fluechtlingen = de ; Haus = de ; élection = fr ; election = fr
    securites = fr
    elección = es ; санкция = ru ; российский банк = ru
    AT&T = firm ; at&t = firm ; S&P = firm ; C++ = firm ; C# = sharp ; C = plain ; "at t" = plain
    U.S. = firm ; u.s = firm ; us = plain ; US = firm plain ; J.K. Rowling = sharp
    J. K. Rowling = sharp
    Muenchen = de fr ; München = de fr ; "Bayern Muenchen" = de ; "munchen" = de
    covid19 = sharp es ; COVID-19 = sharp es ; covid = sharp es ; A350 =
    wifi = firm plain ; Wi-Fi = firm plain ; "or wi-fi" = plain
    10000 = sharp ; 10,000 = sharp ; "10 000 jobs" = sharp ; 25300 = de ; 12,500 = fr ; 1234 =
    000 =
    3.5 = de hant ; 3.5万 = hant ; 3-5万 = whole ; 35万 =
    ドナルドトランプ = ja ; ドナルド・トランプ = ja ; ジョーバイデン = ja
    习近平 = hant ; 了解台湾 = hant ; 看着里面 = hant ; 美聯儲 = whole apart ; 张伟 =
    美联储加息 = whole apart ; "美联储加息" = whole ; 加息 -美联储加息 = apart agency
    美联储的加息 = whole apart ; 苹果iPhone = apart ; 习近平加息 =
    OPEC+ = plus ; OPEC = plus bare ; "OPEC met" = plus ; .NET = plus ; net = plus bare
    obrien = plus ; brien = plus ; Ph.D. = plus ; McDonald's = plus ; Trump's = both trump
    nodejs = plus bare ; Node.js = plus bare ; node = plus ; A股大涨 = shares ; 5月31日 =
    U.K. = spaced closed ; U.N. = spaced ; H&M = spaced closed ; H & M = spaced closed
    "plan A" = spaced ; F-16 = spaced closed ; F16 = spaced closed ; "F-16" = closed ; NGO = spaced
    mh370 = spaced closed ; MH 370 = spaced closed ; MH-370 = spaced closed
    苹果OR台湾 = apart hant ; 苹果 OR台湾 = apart hant ; 加息NOT美联储 = agency ; OR值 =
"""


def matched(asked, stories):
    """In memory: for each query, the places of the stories that it matches."""
    matcher = pickle.loads(pickle.dumps(Matcher({q: queries.parse(q) for q in asked})))
    texts = (Text(*(each.get(name) or () for name in Text._fields)) for each in stories)
    keys = [matcher.matches(text._replace(language=text.language or None)) for text in texts]
    return {q: [n for n, own in enumerate(keys) if q in own] for q in asked}


@pytest.mark.slow
def test_queries_as_people_type_them(any_crawler):
    cases = (case.split("=") for line in QUERIES.strip().split("\n") for case in line.split(";"))
    expected = {q.strip(): set(wanted.split()) for q, wanted in cases}
    names = list(STORIES)
    in_memory = matched(expected, STORIES.values())
    assert {q: {names[n] for n in found} for q, found in in_memory.items()} == expected
    with connected(any_crawler) as connection:
        by_url = dict(zip(store(connection, *STORIES.values()), names, strict=True))
        for _ in ("unindexed", "indexed"):
            assert {q: set(map(by_url.get, found(connection, q))) for q in expected} == expected
            assert list(map(by_url.get, found(connection, "美联储加息"))) == ["whole", "apart"]
            index.catch_up(connection)


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("a (b OR c", '"(" at character 3 is never closed'),
        ("a) b", '")" at character 2 closes nothing'),
        ("OR b", '"OR" at character 1 needs a word before it'),
        ("a (AND b)", '"AND" at character 4 needs a word before it'),
        ("北京 OR", '"OR" at character 4 needs a word after it'),
        ("a NOT | b", '"NOT" at character 3 needs a word after it'),
        ("a title:", '"title:" at character 3 needs a word after it'),
        ("a ()", '"(" at character 3 needs a word after it'),
        ("wom*n", '"*" at character 4 can only end a word'),
        ("(" * 9 + "a" + ")" * 9, '"(" at character 9 is more than 8 parentheses deep'),
    ],
)
def test_a_query_that_cannot_be_read_gets_a_sentence_that_says_where(query, sentence):
    with pytest.raises(Fatal) as raised:
        queries.parse(query)
    assert str(raised.value) == f"The search cannot be read: {sentence}."


@pytest.mark.slow
def test_index_reading_and_matcher_agree_whatever_is_typed(any_crawler, monkeypatch):
    monkeypatch.setattr(terms, "MYSQL_BLOCK", 2)
    rng = Random(7)
    letters = [*"北京上國のก서ab10éü", "the", "runs", "OR", "NEAR", "000", " "] * 3
    letters += [*"\"'，*+-()^:@~<>{}\\%_\n&#.,·"]

    def text(longest):
        return "".join(rng.choices(letters, k=rng.randint(1, longest)))

    def query(depth):
        if not depth or rng.random() < 0.3:
            piece = rng.choice(stories)["body"][rng.randrange(4) :][: rng.randint(1, 7)]
            return rng.choice([text(3), piece, f"{piece}*", f'"{piece}"'])
        form = rng.choice(["{} {}", "{} OR {}", "({}) -({})", "-({}) | {}", "title:({}) | tag:{}"])
        return form.format(query(depth - 1), query(depth - 1))

    stories = [
        story(text(8), text(60), tags=[text(4)], authors=[text(4)], language=language)
        for language in ("en", "de", None) * 15
    ]
    asked = ["a (b OR -" * 8 + "title:München" + " -the)" * 8]
    for q in (query(2) for _ in range(220)):
        with suppress(Fatal):
            queries.parse(q)
            asked.append(q)
    expected = matched(asked, stories)
    with connected(any_crawler) as connection:
        store(connection, *stories)
        read = {q: found(connection, q) for q in asked[:25]}
        index.catch_up(connection)
        assert {q: found(connection, q) for q in read} == read
        for q, places in expected.items():
            assert [n - 1 for n in queries.matching_ids(connection, Filters(q))] == places, q
    assert 80 < sum(map(bool, expected.values())) < len(expected)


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


def test_pages_of_a_pinned_search_neither_repeat_nor_skip(any_crawler, monkeypatch):
    monkeypatch.setattr(terms, "MYSQL_BLOCK", 4)
    monkeypatch.setattr(queries, "MAX_RESULTS", 12)

    def stories():
        return [story("Flood" * (n % 5 == 0), "flood " * (n % 7 + 1)) for n in range(20)]

    with connected(any_crawler) as connection:
        store(connection, *stories())
        whole = queries.search(connection, Filters("flood"), 12)
        paged = []
        for offset in range(0, 12, 3):
            page = queries.search(connection, Filters("flood"), 3, offset, whole.up_to)
            paged += page.hits
            index.catch_up(connection)
            store(connection, *stories())
    assert paged == whole.hits
    assert [hit.article["id"] for hit in paged[:5]] == [16, 11, 6, 1, 20]
    assert (page.counted, page.has_more, page.total) == (12, True, 20)


def test_a_story_is_found_and_shown_by_its_attached_files(any_crawler):
    notice = story("Notice", "See the file.")
    with connected(any_crawler) as connection:
        store(connection, notice, story("Other", "See the file."))
        index.catch_up(connection)
        for key, text in (("a", "The budget"), ("b", "Tenders for 橋樑")):
            row = {"url_id": notice["url_id"], "sha256": key * 64, "text": text}
            connection.execute(schema.attachment_texts.insert(), row)
        records.reindex(connection, [1])
        connection.commit()
        for _ in ("unindexed", "indexed"):
            (hit,) = queries.search(connection, Filters("notice tender 桥梁")).hits
            assert shown(hit.snippet) == "[Tenders] for [橋樑]"
            assert not found(connection, '"budget tenders"')
            index.catch_up(connection)


def shown(pieces):
    return "".join(f"[{text}]" if is_match else text for text, is_match in pieces)


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("Die STRAßE, das Cafe\u0301!", "strasse cafe", "Die [STRAßE], das [Café]!"),
        ("ﬁne ＡＩ芯片, said", "ai芯 fine", "[ﬁne] [ＡＩ芯]片, said"),
        ("北京大学", "北京 京大", "[北京大]学"),
        ("<b>to be, or</b> be", '"be or"', "<b>to [be, or]</b> be"),
        ("Anti-sanctions vote, not Biden", "sanction -biden", "Anti-[sanctions] vote, not Biden"),
        ("(Wi-Fi) in München-Ost", "wifi muenchen", "([Wi-Fi]) in [München]-Ost"),
        ("10 000 use C++, C", "10000 c++", "[10 000] use [C++], C"),
        ("習近平說，美聯儲將加息", "习 美联储加息", "[習]近平說，[美聯儲]將[加息]"),
        ("Elections by Ann", "title:elect* author:ann", "[Elections] by Ann"),
    ],
)
def test_matches_are_marked_in_the_text_as_written(text, query, expected):
    assert shown(Marker(queries.parse(query)).title(text)) == expected


def snippet(text, query=""):
    return Marker(queries.parse(query)).snippet(text)


def test_a_snippet_is_the_passage_with_the_most_words():
    filler = "Nothing happened here today.\n" * 40
    text = f"A river. {filler}The river bridge fell. {filler}"
    passage = shown(snippet(text, "river bridge"))
    assert "The [river] [bridge] fell." in passage
    assert passage[0] == passage[-1] == "…"
    assert set(passage.strip("…").split()) <= {*text.split(), "[river]", "[bridge]"}
    assert len(passage) < 240
    assert shown(snippet(text)).startswith("A river. Nothing")
    assert len(shown(snippet("今天没有新闻，明天也许会有。" * 50))) == 101


def test_a_search_over_many_blocks_gives_what_reading_does(any_crawler, monkeypatch):
    monkeypatch.setattr(terms, "MYSQL_BLOCK", 4)
    monkeypatch.setattr(matches, "_LIKELY", 1)
    monkeypatch.setattr(matches, "_COUNTED_PAST_PAGE", 2)
    rng, words = Random(3), "flood floor river 大桥 通车 rain".split()

    def some(count):
        return " ".join(rng.choices(words, k=count))

    def results(connection, q):
        best = queries.search(connection, Filters(q), 3, 1)
        assert best.counted > 4 if best.has_more else best.counted == best.total
        first = queries.newest(connection, Filters(q), 3)
        return best.hits, best.total, first, queries.newest(connection, Filters(q), 3, first.cursor)

    days = (f"2024-05-{rng.randint(n // 4 + 1, n // 4 + 9):02}" for n in range(70))
    asked = (
        "flo*",
        "flood river",
        '"flood river"',
        '"rain rain rain"',
        "大桥通车",
        "title:r* -floor",
        "flo* riv* rain",
        "(flood OR stoat) (river OR 大桥) title:rain",
        "stoat flood",
        " ".join(f"({word} OR flood{number})" for number, word in enumerate(words * 2)),
    )
    with connected(any_crawler) as connection:
        store(connection, *(story(some(2), some(5), published_at=day) for day in days))
        read = [results(connection, q) for q in asked]
        index.catch_up(connection)
        assert [results(connection, q) for q in asked] == read


FORMS = """ar المدارس مدارس, ca eleccions elecció, cs volbách volby, da regeringen regering,
    de Wahlen Wahl, el εκλογών εκλογές, en tariffs tariff, eo elektoj elekto, es niños niño,
    et valitsusele valitsuse, eu etxeak etxe, fa کتابها کتاب, fi talossa talo, fr chevaux cheval,
    ga bhfear fear, hi चुनावों चुनाव, hu választások választás, hy աշխատողներ աշխատող,
    id pemilihan pilih,
    it elezioni elezione, lt rinkimų rinkimai, ne देशहरू देश, nl verkiezingen verkiezing,
    no regjeringen regjering, pl wyborach wybory, pt governos governo, ro alegerile alegeri,
    ru выборах выборы, sr izborima izbori, st bukeng buka, sv regeringen regering,
    ta நாடுகள் நாடு, tr kitaplar kitap, yi קינדער קינד"""


def test_word_forms_match_in_every_language_of_snowballs_except_in_quotes():
    cases = [case.split() for case in FORMS.split(",")]
    assert len(cases) == sum("porter" not in name for name in Stemmer.algorithms())
    for language, written, typed in cases:
        asked = [typed, f'"{typed}"']
        assert matched(asked, [story(body=written, language=language)]) == {
            typed: [0],
            f'"{typed}"': [],
        }, language
