"""Groups of stories with the same text: how they are made, kept right, and folded."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from random import Random

import pytest
from sqlalchemy import func, select

from newscrawler.core.urls import url_id
from newscrawler.search import index, queries, reprints, verifying
from newscrawler.search.arrivals import Arrivals
from newscrawler.search.sketches import sketch, sketches
from newscrawler.storage import changes, schema
from newscrawler.storage.filters import Filters
from tests.support.archive import connected, store, story
from tests.support.monitor import monitoring
from tests.support.prose import paragraph
from tests.support.sites import Blog


def text(seed, paragraphs=10, language="en"):
    rng = Random(seed)
    return [paragraph(rng, language) for _ in range(paragraphs)]


def ran(site, hour, lines, title="News", day=1):
    url = f"http://{site}.example/{url_id(repr((day, hour, lines)))}"
    place = {"url": url, "url_id": url_id(url), "seed_url": f"http://{site}.example/"}
    when = f"2024-05-{day:02}T{hour:02}:00:00+00:00"
    return story(title, "\n".join(lines), published_at=when, seed_title=site, **place)


def originals(connection, *stories):
    """For each story, the place among these of its original."""
    assert index.catch_up(connection, only_reprints=True) is index.Outcome.LEVEL
    named = dict(connection.execute(select(*schema.articles.c["url", "original_url"])).all())
    urls = [each["url"] for each in stories]
    return [named[url] and urls.index(named[url]) for url in urls]


def change(connection, kind, article, **fields):
    changes.apply(connection, [changes.change(kind, article["url"], article["url_id"], fields)])
    connection.commit()


def test_the_earliest_is_the_original_in_any_order_of_arrival(any_crawler):
    with connected(any_crawler) as connection:
        for number, order in enumerate(permutations(range(3))):
            lines = text(number, 16)
            # The two cuts are too unlike to be grouped without the whole.
            copies = [lines, ["From the wire.", *lines[:4]], [*lines[:2], *lines[6:], "Subscribe."]]
            stories = [ran(f"site{n}", n, copy) for n, copy in enumerate(copies)]
            for place in order:
                store(connection, stories[place])
                index.catch_up(connection, only_reprints=True)
            assert originals(connection, *stories) == [None, 0, 0]
        assert list(map(reprints.grouped(connection), (18, 19))) == [True, False]
        assert reprints.groups_of(connection, [3, 16, 18, 99]) == {3: 1, 16: 16, 18: 16, 99: 99}


def test_look_alikes_stand_alone(crawler):
    briefs, lines, small_print = [text(n, 1) for n in range(3)], text(5), text(6, 3)
    form = (
        "The forecast for {} May: a high of {} degrees and a low of {}, with a light wind from the "
        "north. Drivers should take care on the coast road, and can call 0800 1234 for advice."
    )
    stories = [
        *(ran("wire", 1, brief) for brief in briefs),
        ran("round-up", 2, [line for brief in briefs for line in brief]),
        ran("wire", 3, lines),
        ran("comment", 4, [*text(7, 3), lines[0], *text(8, 2)]),
        *(ran(f"firm{n}", 5, [*text(10 + n, 2), *small_print]) for n in range(2)),
        *(ran("met", 6, [form.format(day, 20 + day, 9)], day=day) for day in range(1, 9)),
        *(
            ran("port", 7, [f"At noon today the {boat} came in.", *text(20, 1)])
            for boat in ("Teapot", "Puffin")
        ),
        *(ran(f"short{n}", 7, ["More to follow."]) for n in range(2)),
    ]
    copies = [ran("town", 9, ["Met office.", form.format(8, 28, 9)], day=8), ran("x", 9, briefs[1])]
    with connected(crawler) as connection:
        store(connection, *stories, *copies)
        assert originals(connection, *stories, *copies) == [None] * len(stories) + [15, 1]


def test_forms_that_share_passages_with_many_stored_ones_are_told_apart(crawler):
    def notice(number, site="court", hour=1):
        rng = Random(number)
        lines = [*rng.sample(text(1, 40, "zh"), 4), f"案号{number}，金额{rng.randrange(9999)}元。"]
        return ran(site, hour, lines)

    stories = [*map(notice, range(300)), notice(299, "paper", 2)]
    with connected(crawler) as connection:
        store(connection, *stories)
        while batch := reprints.read_batch(connection, 30):
            reprints.write_batch(connection, batch, sketches(batch.texts))
        connection.commit()
        assert originals(connection, *stories) == [None] * 300 + [299]


def test_a_forms_fillings_each_keep_their_own_copies(any_crawler):
    def notice(town, site, hour, *above):
        return ran(
            site, hour, [*above, f"Residents of {town} should boil their water.{lead}", *rest]
        )

    # So long that most of the names are in no sample.
    lead, rest = f" {text(1, 1)[0]}", text(2, 30)
    towns = "Ashford Kelby Dunmore Redcliff Milton Oakley Norton Whitby Selkirk Tenby".split()
    stories = [notice(town, town.lower(), 1) for town in towns]
    copies = [notice("Tenby", "post", 2, "From the wire."), notice("Selkirk", "mail", 2)]
    with connected(any_crawler) as connection:
        store(connection, *stories, *copies)
        assert originals(connection, *stories, *copies) == [None] * 10 + [9, 8]


@pytest.mark.parametrize("one_by_one", [False, True])
@pytest.mark.parametrize("firsts", list(permutations([" of Kelby", ""])))
def test_a_copy_without_the_name_does_not_join_two_fillings(crawler, firsts, one_by_one):
    leads = [f"The council{of} has closed the pool." for of in (*firsts, " of Tenby")]
    stories = [ran(f"site{n}", n, [lead, *text(1, 2)]) for n, lead in enumerate(leads)]
    with connected(crawler) as connection:
        for each in stories:
            store(connection, each)
            if one_by_one:
                index.catch_up(connection, only_reprints=True)
        assert originals(connection, *stories) == [None, 0, None]


def test_texts_are_read_only_for_copies_that_differ(crawler, monkeypatch):
    read, make = [], verifying.Text
    monkeypatch.setattr(verifying, "Text", lambda **row: read.append(row["url"]) or make(**row))
    stories = [ran(f"site{n}", n, text(n // 4)) for n in range(8)]
    with connected(crawler) as connection:
        store(connection, *stories)
        assert originals(connection, *stories) == [None, 0, 0, 0, None, 4, 4, 4]
        assert read == []
        store(connection, cut := ran("late", 9, text(0)[:8]))
        assert originals(connection, stories[0], cut) == [None, 0]
        assert read == [cut["url"], stories[0]["url"]]


def test_a_sketch_with_another_choice_of_keys_still_finds_its_copies(crawler):
    stories = [ran(f"site{n}", n, text(1)) for n in range(2)]
    with connected(crawler) as connection:
        store(connection, stories[0])
        batch, made = reprints.read_batch(connection), sketch(stories[0]["body"])
        reprints.write_batch(connection, batch, {1: made._replace(keys=made.keys[::2]).packed()})
        store(connection, stories[1])
        assert originals(connection, *stories) == [None, 0]


def test_traditional_characters_reprint_simplified_ones(crawler):
    simplified = "记者从市交通局获悉，跨海大桥将于下周一正式通车，届时两岸车程将缩短至二十分钟。"
    traditional = "記者從市交通局獲悉,跨海大橋將於下週一正式通車,屆時兩岸車程將縮短至二十分鐘。"
    stories = [ran("bei", 1, [simplified]), ran("nan", 2, [traditional, "（責任編輯：編輯部）"])]
    with connected(crawler) as connection:
        store(connection, *stories)
        assert originals(connection, *stories) == [None, 0]


def test_a_copy_may_have_local_paragraphs_in_front_or_slips_among_its_digits(crawler):
    lines = text(1, 5)
    counts = [f"{line}共计{1000 + 37 * n}户。" for n, line in enumerate(text(2, 40, "zh"))]
    slipped = [line[:9] + line[10:] for line in counts]
    slipped[:3] = (line.replace("共计1", "共计") for line in slipped[:3])
    refilled = [line.replace("共计1", "共计2") for line in counts[:3]] + counts[3:]
    stories = [ran("wire", 1, lines), ran("town", 2, [*text(3, 2), *lines])]
    stories += [ran("bei", 1, counts), ran("nan", 23, slipped)]
    stories += [ran("round-up", 3, [*text(4, 6), *lines[:2]])]
    with connected(crawler) as connection:
        store(connection, *stories)
        assert originals(connection, *stories) == [None, 0, None, 2, None]
        change(connection, "revision", stories[3], body="\n".join(refilled))
        assert originals(connection, *stories) == [None, 0, None, None, None]


def test_groups_follow_edits_corrections_and_deletions(any_crawler):
    stories = [ran(f"site{n}", n + 1, text(1)) for n in range(4)]
    first, second, third, fourth = stories
    with connected(any_crawler) as connection:
        store(connection, *stories)
        assert originals(connection, *stories) == [None, 0, 0, 0]
        change(connection, "revision", first, title="Other", body="\n".join(text(2)))
        assert originals(connection, *stories) == [None, None, 1, 1]
        change(connection, "correction", fourth, published_at="2024-05-01T00:00:00+00:00")
        assert originals(connection, *stories) == [None, 3, 3, None]
        change(connection, "deletion", fourth)
        change(connection, "correction", third, body="Gone.")
        late = ran("late", 9, text(1))
        store(connection, late)
        assert originals(connection, first, second, third, late) == [None, None, None, 1]


def test_the_newest_are_grouped_before_a_backlog(any_crawler, monkeypatch):
    def group_three():
        batch = reprints.read_batch(connection, 3)
        connection.rollback()
        assert reprints.write_batch(connection, batch, sketches(batch.texts))
        connection.commit()

    monkeypatch.setattr(reprints, "NEWEST", 2)
    stories = [ran(f"site{n}", n, text(seed)) for n, seed in enumerate((1, 2, 3, 4, 5, 2, 1, 1))]
    with connected(any_crawler) as connection:
        store(connection, *stories)
        change(connection, "correction", stories[4], body=stories[3]["body"])
        group_three()
        assert reprints.groups_of(connection, [6, 7, 8]) == {6: 6, 7: 1, 8: 1}
        store(connection, new := ran("late", 9, text(1)))
        group_three()
        assert list(filter(reprints.grouped(connection), range(1, 11))) == [1, 2, 3, 7, 8, 9]
        assert reprints.groups_of(connection, [6, 9]) == {6: 6, 9: 1}
        assert originals(connection, *stories, new) == [None] * 4 + [3, 1, 0, 0, 0]


def test_nodes_that_overlap_or_die_make_one_group(any_crawler):
    def catch_up(_):
        with connected(any_crawler) as own:
            return index.catch_up(own, only_reprints=True)

    stories = [ran(f"site{n}", 1 if n == 555 else 2, text(1, 2)) for n in range(600)]
    with connected(any_crawler) as connection:
        store(connection, *stories)
        overtaken = reprints.read_batch(connection, 10)
        assert reprints.write_batch(connection, overtaken, sketches(overtaken.texts))
        connection.invalidate()  # as a kill does, before the commit
        connection.rollback()
        with ThreadPoolExecutor(3) as threads:
            assert index.Outcome.LEVEL in set(threads.map(catch_up, range(3)))
        assert not reprints.write_batch(connection, overtaken, sketches(overtaken.texts))
        assert originals(connection, *stories) == [555] * 555 + [None] + [555] * 44
        # The copies add nothing for later stories to look through.
        assert connection.scalar(select(func.count()).select_from(schema.sketch_keys)) < 20


def test_folding_keeps_the_earliest_that_the_filters_allow(any_crawler):
    titles = {"wire": "Plain", "post": "Quokka one", "mail": "Quokka two"}
    stories = [ran(site, n, text(1), title) for n, (site, title) in enumerate(titles.items())]
    wanted = [
        ({}, {"Plain": 2, "Alone": 0}),
        ({"seed": ["mail", "post"]}, {"Quokka one": 2}),
        ({"since": "2024-05-01T02:00Z"}, {"Quokka two": 2, "Alone": 0}),
        ({"q": "quokka"}, {"Quokka one": 2}),
        ({"q": "quokka", "seed": "mail"}, {"Quokka two": 2}),
        ({"q": "alone"}, {"Alone": 0}),
    ]
    with connected(any_crawler) as connection:
        store(connection, *reversed(stories), ran("wire", 5, text(2), "Alone"))
        for only_reprints in (True, False):
            index.catch_up(connection, only_reprints=only_reprints)
            for typed, counts in wanted:
                filters = Filters.parse(**typed, fold=True)
                lists = [queries.newest(connection, filters).articles]
                if filters.q:
                    lists.append([hit.article for hit in queries.search(connection, filters).hits])
                for rows in lists:
                    assert {row["title"]: row["reprints"] for row in rows} == counts
                # In the order of arrival, the copy that was stored first stands for the text.
                firsts = {"Quokka two" if n else title: n for title, n in counts.items()}
                rows = queries.arrived(connection, filters).articles
                assert {row["title"]: row["reprints"] for row in rows} == firsts
    lines = any_crawler.says("export", "articles", "--fold").splitlines()
    assert [json.loads(line)["reprints"] for line in lines] == [2, 0]
    assert "2 reprints" in any_crawler.says("search", "quokka", "--fold")
    assert ',"reprints"' in any_crawler.says("export", "articles", "--fold", "--format", "csv")


@pytest.mark.parametrize("typed", [{}, {"q": "quokka"}, {"seed": ["wire", "post", "mail"]}])
def test_a_follower_of_a_folded_list_gets_each_text_once(any_crawler, typed):
    filters, got, held, cursor = Filters.parse(**typed, fold=True), [], [], None

    def poll():
        nonlocal cursor
        while True:
            page = queries.arrived(connection, filters, 1, cursor)
            got.extend(row["url"] for row in page.articles)
            cursor = page.cursor
            if not page.more:
                return page

    def arrive(site, hour, number):
        (url,) = store(connection, ran(site, hour, text(number, 2), "Quokka"))
        early = poll()
        index.catch_up(connection)
        late = poll()
        held.append((early.is_held, late.is_held))
        return url

    with connected(any_crawler) as connection:
        first = arrive("post", 5, 1)
        arrive("mail", 6, 1)
        arrive("wire", 1, 1)  # published before the one that was given
        copies = [ran("mail", hour, text(number, 2), "Quokka") for number, hour in ((1, 7), (1, 8))]
        store(connection, *copies)
        second = arrive("post", 9, 2)
        assert got == [first, second]
        assert set(held) == {(True, False)}
        latest = Arrivals(connection, filters).before(None, 2)
        assert [each.article_id for each in latest] == [6, 1]


def test_a_folded_list_waits_for_the_backlog(crawler, monkeypatch):
    monkeypatch.setattr(reprints, "NEWEST", 1)
    stories = [ran(f"site{n}", n, text(seed, 2)) for n, seed in enumerate((1, 2, 3, 2))]
    with connected(crawler) as connection:
        urls = store(connection, *stories)
        batch = reprints.read_batch(connection, 2)
        reprints.write_batch(connection, batch, sketches(batch.texts))
        connection.commit()
        page = queries.arrived(connection, Filters(fold=True))
        index.catch_up(connection, only_reprints=True)
        rest = queries.arrived(connection, Filters(fold=True), cursor=page.cursor)
        assert [row["url"] for row in page.articles + rest.articles] == urls[:3]


def test_a_users_own_spider_ends_with_its_stories_grouped(crawler):
    (crawler.folder / "mine.py").write_text(f"""
import scrapy
from newscrawler.items import ArticleItem

class Mine(scrapy.Spider):
    name = "mine"

    async def start(self):
        for site in "ab":
            yield ArticleItem(url=f"http://{{site}}.example/1", body={" ".join(text(1))!r})
""")
    crawler.says("runspider", "mine.py")
    with connected(crawler) as connection:
        page = queries.arrived(connection, Filters(fold=True))
    assert [row["reprints"] for row in page.articles] == [1]


@pytest.mark.slow
def test_a_crawl_ends_with_its_stories_grouped_and_the_monitor_shows_them(crawler):
    wire, paper = Blog(3), Blog(3, "paper")
    original, copy = wire.stories[0], paper.stories[2]
    copy.paragraphs = [*original.paragraphs[:-1], "Reprinted by arrangement with the wire."]
    crawler.seeds(paper, wire).crawl()
    with connected(crawler) as connection:
        named = select(*schema.articles.c["url", "original_url"])
        rows = connection.execute(named.where(schema.articles.c.original_url.is_not(None))).all()
    assert rows == [(paper.origin + copy.path, wire.origin + original.path)]
    with monitoring(crawler) as monitor:
        page = monitor.get(f"/articles/{url_id(rows[0].url)}")
        assert page.texts("#reprints h3") == [original.title]
        assert page.values("#reprints time", "datetime") == [original.published_at.isoformat()]
        assert page.texts("#reprints .mark") == ["Published first"]
        folded = monitor.get("/articles", fold="true")
        assert len(folded.texts(".stories h2")) == 5
        assert folded.texts(".stories a[href$='#reprints']") == ["1 reprint"]
        counts = [r["reprints"] for r in monitor.get("/api/articles", fold="true").json["articles"]]
        assert sorted(counts) == [0, 0, 0, 0, 1]
