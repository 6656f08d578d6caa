import csv
import importlib.util
import io
import json
from random import Random

import pytest

from newscrawler.errors import Fatal
from newscrawler.storage import exports, records, schema
from newscrawler.storage.exports.selection import Selection
from newscrawler.storage.exports.spreadsheet import cells
from newscrawler.storage.filters import Filters
from tests.support.archive import SEED, connected, record, store, story
from tests.support.runner import Runner


def exported(connection, table, name="jsonl", **filters):
    file = io.BytesIO()
    exports.writer(name)(Selection(connection, table, Filters.parse(**filters)), file)
    return file.getvalue()


def urls_in(lines):
    return [json.loads(line)["url"] for line in lines.splitlines()]


def test_filters_apply_to_every_table(any_crawler):
    other = {"seed_url": "http://other.example/", "seed_title": "Other"}
    later = {"stored_at": "2024-06-02T20:00:00+00:00"}
    with connected(any_crawler) as connection:
        for table, make in {
            schema.articles: story,
            schema.jars: record,
            schema.images: lambda **fields: record(path="a.png", **fields),
        }.items():
            old = store(connection, *(make() for _ in range(210)), table=table)
            new = store(connection, make(**later), make(**later, **other), table=table)
            assert urls_in(exported(connection, table)) == old + new
            assert urls_in(exported(connection, table, until="2024-06-01")) == old
            assert urls_in(exported(connection, table, since="2024-06-03T03:00+08:00")) == new
            assert urls_in(exported(connection, table, seed="other")) == new[1:]
            assert urls_in(exported(connection, table, seed=SEED, since="2024-06-02")) == new[:1]
        failure = {"url": SEED, "url_id": "0" * 32, "reason": "HTTP 404", "seed_url": SEED}
        records.add_failures(connection, [failure | {"status": 404, "referrer": None}])
        connection.commit()
        assert urls_in(exported(connection, schema.failures, seed="Desk")) == [SEED]
        assert not exported(connection, schema.failures, until="2024-06-01")
        with pytest.raises(Fatal, match="Only articles can be searched for words, not jars"):
            exported(connection, schema.jars, q="word")


def test_seeds_that_differ_only_in_case_are_told_apart(any_crawler):
    seeds = "http://desk.example/Photos/", "http://desk.example/photos/"
    with connected(any_crawler) as connection:
        pictures = (record(path="a.png", seed_url=seed) for seed in seeds)
        urls = store(connection, *pictures, table=schema.images)
        found = [urls_in(exported(connection, schema.images, seed=seed)) for seed in seeds]
        assert found == [urls[:1], urls[1:]]
        assert urls_in(exported(connection, schema.images, seed="Desk")) == urls


def test_csv_has_no_formulas_and_loses_no_long_text(any_crawler):
    titles = ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", " =1", "＝1"]
    long = "😀" * 17_000 + "=" * 40_000
    with connected(any_crawler) as connection:
        store(connection, *map(story, titles))
        store(connection, story('中文, "a"\nb', long, authors=["=李", "王"], extra={"键": 1}))
        content = exported(connection, schema.articles, "csv")
    assert content.startswith(b'\xef\xbb\xbf"url",')
    assert content.endswith(b"\r\n")
    *short, last = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert [row["title"] for row in short] == [f"'{title}" for title in titles]
    assert (last["title"], last["authors"]) == ('中文, "a"\nb', "'=李; 王")
    assert (last["extra"], last["published_at"]) == ('{"键": 1}', "")
    assert last["body"] + last["body_2"][1:] + last["body_3"][1:] == long


def test_cells_fit_excel_and_join_up_again():
    rng = Random(3)
    for _ in range(20):
        text = "a" + "".join(rng.choices("😀='字", k=rng.randint(16_000, 70_000)))
        first, *rest = cells(text)
        assert first + "".join(part[1:] for part in rest) == text
        assert max(len(part.encode("utf-16-le")) // 2 for part in (first, *rest)) <= 32_767


def test_parquet_holds_what_the_json_lines_hold(crawler, needs):
    needs(not importlib.util.find_spec("pyarrow") and "pyarrow is not installed")
    from pyarrow import parquet

    with connected(crawler) as connection:
        store(connection, story("=标题", "正文", authors=["李"], extra={"a": [1]}), story())
        store(connection, story(attachments=[{"url": SEED, "name": "表.pdf", "path": None}]))
        assert "表.pdf".encode() in exported(connection, schema.articles)
        store(connection, record(size=2**40), table=schema.jars)
        for table in records.EXPORTED.values():
            read = parquet.read_table(io.BytesIO(exported(connection, table, "parquet")))
            assert read.column_names == list(records.all_fields(table))
            rows = [
                row
                | {name: json.loads(row[name]) for name in row.keys() & {"extra", "attachments"}}
                for row in read.to_pylist()
            ]
            assert rows == list(map(json.loads, exported(connection, table).splitlines()))
    assert crawler.run("export", "jars", "-o", "jars.parquet").status == 0
    assert parquet.read_table(crawler.folder / "jars.parquet")["size"].to_pylist() == [2**40]


@pytest.mark.slow
def test_the_command_follows_the_suffix_and_keeps_the_file_on_a_mistake(crawler):
    with connected(crawler) as connection:
        urls = store(connection, story("北京"), story("上海"), story(body="在北京"))
    assert crawler.run("export", "articles", "-q", "北京", "-o", "out.CSV").status == 0
    (crawler.folder / "link.csv").symlink_to("out.CSV")
    (crawler.folder / "pyarrow.py").write_text("raise ImportError('gone')")
    for words, sentence in {
        ("jars", "-q", "a", "-o", "link.csv"): "Only articles",
        ("articles", "-o", "out.xlsx"): 'No format goes by ".xlsx"',
        ("articles", "--format", "parquet", "-o", "out.CSV"): "Parquet needs pyarrow",
    }.items():
        # This process may have the real pyarrow already.
        result = (Runner(crawler.folder) if "parquet" in words else crawler).run("export", *words)
        assert (result.status, result.output.count("\n")) == (1, 1)
        assert result.output.startswith(sentence)
    with (crawler.folder / "out.CSV").open(encoding="utf-8-sig", newline="") as file:
        assert [row["url"] for row in csv.DictReader(file)] == urls[::2]
