import csv
import io
from datetime import timedelta, timezone
from importlib.resources import files
from itertools import permutations
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.core.seeds import Seed, parse_seeds, read_seeds, seed_file
from newscrawler.errors import Fatal
from tests.support.runner import ROOT

CLEAN = """# 我的新闻来源
[news]
中国青年网-国内新闻 http://news.example.cn/gn/
Example Courier, city desk https://example.org/city/?a=1,2;b priority=5 timezone=America/Chicago
https://example.org/feed.xml # no title
"""
BRACKETS = ["()", "（）", "''", "【】"]
SEEDS = [
    Seed(
        "https://example.org/city/?a=1,2;b",
        "Example Courier, city desk",
        5,
        ZoneInfo("America/Chicago"),
    ),
    Seed("http://news.example.cn/gn/", "中国青年网-国内新闻"),
    Seed("https://example.org/feed.xml"),
]


def read(tmp_path, content, spider="news"):
    path = tmp_path / "my seeds.txt"
    path.write_bytes(content)
    return read_seeds(path, spider, named=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, line_end):
    assert read(tmp_path, CLEAN.replace("\n", line_end).encode(encoding)) == SEEDS


@pytest.mark.parametrize("title", "要闻 时政 财经 科技 新闻 澎湃 联通 头条 招标 文 央视".split())
def test_a_gbk_file_with_one_short_title(tmp_path, caplog, title):
    content = f"{title} http://a.example.cn/\r\n".encode("gbk")
    assert read(tmp_path, content) == [Seed("http://a.example.cn/", title)]
    # With no country in the address, the file is ambiguous.
    caplog.clear()
    read(tmp_path, content.replace(b".cn", b""))
    assert "too little text to be sure of its encoding" in caplog.text


@pytest.mark.parametrize(
    ("title", "encoding", "is_doubtful"),
    [
        ("Süden", "cp1252", True),
        ("Informação", "cp1252", True),
        ("自由時報", "big5", True),
        ("연합뉴스 공지사항 정치 경제 사회 문화 " * 3 + "세계", "cp949", False),
        *((title, "utf-8", False) for title in ("通知", "«Café»", "«да»", "Ελλάδα")),
    ],
)
def test_a_guess_from_little_text_is_shown(tmp_path, caplog, title, encoding, is_doubtful):
    content = f"{title} http://a.example/".encode(encoding)
    assert read(tmp_path, content) == [Seed("http://a.example/", title)]
    assert (title in caplog.text and "UTF-8" in caplog.text) == is_doubtful


@pytest.mark.parametrize("title", ["通知", "学院", "图片", "校园", "小说", "学校"])
def test_gbk_that_is_valid_utf8_too_is_shown(tmp_path, caplog, title):
    read(tmp_path, f"[news]\n{title} http://a.example/".encode("gbk"))
    assert "too little text to be sure of its encoding" in caplog.text


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        *((" ", space) for space in ("\t", "\u3000", "\xa0", "   ")),
        *(("[news]", header) for header in ("[NEWS]", "【News】", "[ news ]\t\t", '"[news]",,')),
        ("[news]", "[news] # see https://example.org/"),
        ("[news]", "Title\tURL\tOptions"),
        ("\n", "\t\t\n,,\n\ufeff"),
        ("# ", "＃"),
        ("新闻 http", "新闻：http"),
        ("priority=5", "Priority ＝ ５"),
        ("America/Chicago", "america/chicago"),
        ("news.example.cn", "News.Example.CN"),
        ("/gn/", "/gn/\u200b。"),
        ("http://news.example.cn/gn/", "<http://news.example.cn/gn/#top>"),
        *(("http://news.example.cn/gn/", f"{a}http://news.example.cn/gn/{b}") for a, b in BRACKETS),
        ("# no title", "\nHTTP://www.example.org/feed.xml?utm_source=again"),
    ],
)
def test_files_as_people_type_them(tmp_path, clean, typed):
    assert read(tmp_path, CLEAN.replace(clean, typed).encode()) == SEEDS


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    words=st.lists(
        st.from_regex(r'[a-z新闻é][a-z新闻é,"&\'-]{0,5}[a-z]', fullmatch=True), max_size=4
    ),
    priority=st.integers(-1000, 1000),
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_spreadsheets_row_gives_back_its_cells(words, priority, delimiter, quoting):
    title, url, sheet = " ".join(words), "https://example.org/a,b", io.StringIO()
    csv.writer(sheet, delimiter=delimiter, quoting=quoting).writerow(
        [title, url, f"priority={priority}", ""]
    )
    assert parse_seeds(sheet.getvalue(), "f") == {"news": [Seed(url, title or None, priority)]}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(["http://", "a.b", "[", "]", ":", "@", " ", "\n", "=", "priority", "#"])
        | st.text(max_size=3)
    )
)
def test_any_text_gives_seeds_or_names_a_line(pieces):
    try:
        sections = parse_seeds("".join(pieces), "f")
    except Fatal as error:
        assert str(error).startswith("f, line ")
    else:
        assert all(seed.url.startswith("http") for seeds in sections.values() for seed in seeds)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Courier example.org", "no URL that starts with http"),
        ("Courier ftp://example.org/", "no URL that starts with http"),
        ("http://example.org:port/", "no valid host name and port"),
        ("http://example..org/", "no valid host name and port"),
        ("http://example.org/ Courier", "the title goes before the URL"),
        ("http://example.org/ http://example.com/", "two URLs"),
        ("http://example.org/,Courier", "the title goes before the URL"),
        ("http://example.org/gn,新闻", "the title goes before the URL"),
        ("Courier,http://example.org/city,5", '"5" is not an option'),
        ("http://example.org/a,http://example.com/", "two URLs"),
        ("Courier # http://example.org/", "starts a comment"),
        ("http://example.org/ prio=5", "not one of the options priority, timezone"),
        ("http://example.org/ priority=high", "priority must be a whole number"),
        ("http://example.org/ priority=1 priority=2", "given twice"),
        ("http://example.org/ timezone=CST", "timezone must be a name"),
        ("http://example.org/ root=http://example.org/", "[maven_jars] section"),
        ("https://www.a.example/ priority=1", "the same URL with other options"),
        ("[new]", "the section must be one of"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(line, cause):
    with pytest.raises(Fatal) as caught:
        parse_seeds(f"# first\nhttp://a.example/\n{line}\n", "seeds.txt")
    assert str(caught.value).startswith(f'seeds.txt, line 3, "{line}": ')
    assert cause in str(caught.value)


def test_a_password_in_a_url_is_refused_and_not_repeated():
    with pytest.raises(Fatal, match="password") as caught:
        parse_seeds("https://ann:hunter2@example.org/", "f")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(("written", "minutes"), [("+08:00", 480), ("UTC+8", 480), ("-0330", -210)])
def test_a_timezone_may_be_an_offset(written, minutes):
    [seed] = parse_seeds(f"http://a.example/ timezone={written}", "f")["news"]
    assert seed.timezone == timezone(timedelta(minutes=minutes))


def test_which_spider_a_line_belongs_to(tmp_path):
    assert [seed.section for seed in read(tmp_path, b"http://a.example/", "images")] == ["images"]
    both = b"http://a.example/\n[images]\nhttp://a.example/\nhttp://b.example/"
    [news], pictures = read(tmp_path, both), read(tmp_path, both, "images")
    assert len(pictures) == 2
    assert news.id != pictures[0].id
    with pytest.raises(Fatal, match="no seeds for maven_jars"):
        read(tmp_path, both, "maven_jars")


@pytest.mark.parametrize(
    "content", [b"PK\x03\x04\x14\x00\x06\x00", rb"{\rtf1\ansi Courier http://a.example/}"]
)
def test_a_workbook_or_rich_text_is_refused_as_such(tmp_path, content):
    with pytest.raises(Fatal, match="not plain text"):
        read(tmp_path, content)


def test_the_packaged_seeds_stand_in_for_a_missing_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (files("newscrawler") / "seeds.txt").read_bytes() == (ROOT / "seeds.txt").read_bytes()
    assert seed_file(None) == files("newscrawler") / "seeds.txt"
    (tmp_path / "seeds.txt").write_text("http://a.example/")
    assert read_seeds(seed_file(None), "news", named=False) == [Seed("http://a.example/")]


@pytest.mark.parametrize("top", ["sep=;", "栏目名称,网址", '"Section name";"URL";"Priority"'])
def test_what_a_spreadsheet_has_above_its_rows_is_passed_over(top):
    [seed] = parse_seeds(f"{top}\nCourier;https://example.org/city/", "seeds.csv")["news"]
    assert (seed.title, seed.url) == ("Courier", "https://example.org/city/")


def test_a_row_with_a_mistyped_address_is_not_taken_for_column_names():
    with pytest.raises(Fatal, match="line 1"):
        parse_seeds("Link,example.org/city/", "seeds.csv")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_named_columns_are_read_in_any_order(order, delimiter):
    rows = [
        ("Title", "URL", "Priority"),
        ("Courier, city desk", "https://example.org/city", "5"),
        ("", "https://example.org/a,b;c", ""),
    ]
    sheet = io.StringIO()
    csv.writer(sheet, delimiter=delimiter).writerows([row[at] for at in order] for row in rows)
    assert parse_seeds(sheet.getvalue(), "f")["news"] == [
        Seed("https://example.org/city", "Courier, city desk", 5),
        Seed("https://example.org/a,b;c"),
    ]


def test_a_column_that_is_not_read_is_named_once(tmp_path, caplog):
    sheet = "No,Title,URL,Notes\n1,A,http://a.example/a,ask Ann\n2,B,http://a.example/b,checked"
    assert [seed.title for seed in read(tmp_path, sheet.encode())] == ["A", "B"]
    assert [message.split('"')[1] for message in caplog.messages] == ["no", "notes"]


@pytest.mark.parametrize(
    "line",
    [
        "Courier,http://a.example/,priority=5",
        "Courier,http://a.example/ priority=5",
        "Courier http://a.example/ priority=5",
    ],
)
def test_options_keep_their_usual_form_under_column_names(line):
    seeds = parse_seeds(f"Section,URL,Settings\n{line}", "f")
    assert seeds == {"news": [Seed("http://a.example/", "Courier", 5)]}


def test_a_bad_cell_is_named_with_its_line():
    with pytest.raises(Fatal, match=r"line 2.*priority must be a whole number"):
        parse_seeds("url,priority\nhttp://a.example/,high", "f")


def test_whoever_parses_a_seed_file_can_be_given_opml(caplog):
    export = '<opml><outline xmlUrl="http://a.example/"/><outline xmlUrl="ftp://b/"/></opml>'
    assert parse_seeds(export, "f") == {"news": [Seed("http://a.example/")]}
    assert not caplog.messages
