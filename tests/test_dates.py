from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime
from random import Random
from zoneinfo import ZoneInfo

import jdatetime
import pytest
from hijridate import Gregorian
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.core.dates import date_in_url, find_moment, find_moments, read_stamp

BEIJING = timezone(timedelta(hours=8))
NOW = datetime(2025, 1, 2, 18, 30, tzinfo=UTC)  # already 3 January in Beijing
seeded = settings(derandomize=True, max_examples=200, deadline=None)


def read(text, language=None, zone=None):
    found = find_moment(text, zone=zone, now=NOW, language=language)
    return found and found.moment.isoformat()


@pytest.mark.parametrize(
    "text",
    [
        "2024-05-06 15:20",
        "2024-05-06T15:20",
        "2024/5/6 15:20:00",
        "2024.05.06. 오후 3:20",
        "2024-05-06-15:20:00",
        "2024-05-0615:20",
        "2024-05-06 15:20:00.0",
        "发布时间：2024年05月06日15:20 来源：示例日报",
        "２０２４年５月６日　１５：２０",
        "2024年5月6日 星期一 下午3:20",
        "2024年5月6日週一 下午3:20",
        "2024年5月6日(月) 15時20分",
        "令和6年5月6日 午後3時20分",
        "中華民國113年5月6日 15:20",
        "2024년 5월 6일 15시 20분",
        "2024 05/06 15:20",
        "Monday, May 6th, 2024 at 3:20 p.m.",
        "6 May 2024 • 3:20pm",
        "06-May-2024 15:20",
        "06.May.24 15:20",
        "3:20 PM, Mon May 6, 2024",
        "15:20, 6 May 2024",
        "Mon May 6 15:20:00 2024",
        "6. Mai 2024, 15:20 Uhr",
        "06.05.2024 um 15.20 Uhr",
        "6. 5. 2024 15:20",
        "6.5.2024 klo 15.20",
        "Publié le 6 mai 2024 à 15h20",
        "6 de mayo de 2024 a las 15:20",
        "6 de maio de 2024 às 15h20",
        "6 maggio 2024 alle ore 15:20",
        "6 мая 2024 г., 15:20",
        "6 травня 2024, 15:20",
        "6 MAYIS 2024 Pazartesi 15:20",
        "2024. május 6. 15:20",
        "2024 m. gegužės 6 d. 15:20",
        "6 Μαΐου 2024 15:20",
        "الاثنين، ٦ مايو ٢٠٢٤ - ٠٣:٢٠ م",
        "6 مايو/ أيار 2024 15:20",
        "le 6 Mai 24 à 15:20",
        "6 मई 2024 15:20",
        "6 พ.ค. 2567 15:20",
        "6 tháng 5, 2024 lúc 15:20",
    ],
)
def test_written_forms(text):
    assert read(text) == "2024-05-06T15:20:00"


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2024-05-06", None, "2024-05-06"),
        ("二〇二四年十二月二十一日", None, "2024-12-21"),
        ("113-05-06", "zh-TW", "2024-05-06"),
        ("24-05-06", "zh", "2024-05-06"),
        ("06.05.24", "de", "2024-05-06"),
        ("06 2024-05", "zh", "2024-05-06"),
        ("Sept. 3, 2024", None, "2024-09-03"),
        ("1er août 2024", None, "2024-08-01"),
        ("mar 7 mayo 2024", "es", "2024-05-07"),
        ("6 تشرين الثاني 2024", "ar", "2024-11-06"),
        ("6 listopada 2024", "pl", "2024-11-06"),
        ("6. listopada 2024.", "hr", "2024-10-06"),
        ("May 6, 2024 Updated 10:20", None, "2024-05-06"),
        ("May 6, 2024 1.25 million", None, "2024-05-06"),
        ("13/02/2024", None, "2024-02-13"),
        ("02/13/2024", None, "2024-02-13"),
        ("01/02/2024", "en-US", "2024-01-02"),
        ("01/02/2024", "en-GB", "2024-02-01"),
        ("01/02/2024", "fr", "2024-02-01"),
        ("01/02/2024", "en", None),
        ("01/02/2024", None, None),
    ],
)
def test_a_day_alone_is_a_bare_date(text, language, expected):
    assert read(text, language, BEIJING) == expected


@pytest.mark.parametrize(
    ("text", "offset"),
    [
        ("2024-05-06T15:20:00Z", "+00:00"),
        ("2024-05-06T15:20:00.123-0400", "-04:00"),
        ("2024-05-06T15:20-04:00", "-04:00"),
        ("20240506T15:20:00Z", "+00:00"),
        ("2024-05-06 15:20:00 +05:30", "+05:30"),
        ("Mon, 06 May 2024 15:20:00 -0700", "-07:00"),
        ("Mon May 06 2024 15:20:00 GMT+0200 (Central European Summer Time)", "+02:00"),
        ("May 6, 2024 3:20 PM ET", "-04:00"),
        ("3:20 PM EDT, Mon May 6, 2024", "-04:00"),
        ("6 May 2024, 15:20 (GMT+7)", "+07:00"),
        ("6 Mei 2024 15:20 WIB", "+07:00"),
        ("2024-05-06 15:20", "+08:00"),
        ("2024-05-06 15:20-16:00", "+08:00"),
        ("2024-05-06 15:20 +3", "+08:00"),
    ],
)
def test_a_written_zone_beats_the_sites(text, offset):
    assert read(text, zone=BEIJING) == f"2024-05-06T15:20:00{offset}"


def test_a_shared_abbreviation_means_the_sites_own_zone():
    text = "Mon Jan 15 15:20:00 CST 2024"
    assert read(text, zone=ZoneInfo("Asia/Shanghai")).endswith("+08:00")
    assert read(text, "zh").endswith("+08:00")
    assert read(text, "en").endswith("-06:00")


def test_twelve_o_clock():
    assert read("May 6, 2024 12:05 am") == "2024-05-06T00:05:00"
    assert read("May 6, 2024 12:05 pm") == "2024-05-06T12:05:00"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3小时前", "2025-01-02T23:30:00+08:00"),
        ("半小时前", "2025-01-03T02:00:00+08:00"),
        ("示例日报 5分钟前 12评论", "2025-01-03T02:25:00+08:00"),
        ("刚刚", "2025-01-03T02:30:00+08:00"),
        ("昨天 10:20", "2025-01-02T10:20:00+08:00"),
        ("前天下午3:20", "2025-01-01T15:20:00+08:00"),
        ("2天前", "2025-01-01"),
        ("2 hours ago", "2025-01-03T00:30:00+08:00"),
        ("an hour ago", "2025-01-03T01:30:00+08:00"),
        ("vor 10 Minuten", "2025-01-03T02:20:00+08:00"),
        ("il y a 2 h", "2025-01-03T00:30:00+08:00"),
        ("2 часа назад", "2025-01-03T00:30:00+08:00"),
        ("2시간 전", "2025-01-03T00:30:00+08:00"),
        ("Yesterday", "2025-01-02"),
        ("Yesterday at 9:05 pm", "2025-01-02T21:05:00+08:00"),
        ("[12-31]", "2024-12-31"),
        ("[01-02]", "2025-01-02"),
        ("12-31 10:20", "2024-12-31T10:20:00+08:00"),
        ("12月31日", "2024-12-31"),
        ("Dec 31", "2024-12-31"),
    ],
)
def test_times_counted_from_the_present(text, expected):
    assert read(text, "zh", BEIJING) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "10:20",
        "2024",
        "May 2024",
        "2024年5月",
        "2024-02-30",
        "2024-13-01",
        "0001-01-01T00:00:00Z",
        "3 min read",
        "2 months ago",
        "2 года назад",
        "USA Today",
        "今日头条",
        "刚刚，央行宣布降息",
        "won 12-10 at home",
        "version 1.2.10",
        "Tel. 010-12345678",
        "192.168.10.12",
        "12.05",
        "5 out of 10",
    ],
)
def test_what_is_no_time(text):
    assert read(text, "en-GB") is None


def test_the_time_is_returned_as_written():
    found = find_moment("来源：示例日报  2024年5月6日\n 15：20 浏览：31")
    assert found.text == "2024年5月6日 15：20"


def test_each_day_keeps_its_own_clock():
    found = find_moments("06.05.2024 15:20 | 07.05.2024 | 08.05.2024 09:00")
    assert [time.text for time in found] == ["06.05.2024 15:20", "07.05.2024", "08.05.2024 09:00"]


def test_a_known_day_settles_the_order_and_the_year():
    known = [date(2019, 2, 1)]
    for text in ("01/02/2019", "02/01/2019", "2月1日"):
        assert find_moments(text, known_days=known)[0].moment == known[0]


@pytest.mark.parametrize("value", ["1714980000", "1714980000000", "20240506152000", "202405061520"])
def test_bare_digits_are_a_time_only_in_a_field_for_one(value):
    assert read_stamp(value, zone=BEIJING).moment.isoformat() == "2024-05-06T15:20:00+08:00"
    assert find_moment(value) is None


@pytest.mark.parametrize(
    "path",
    [
        "/2024/05/06/ferry-returns/",
        "/2024/5/6/ferry",
        "/world/2024/may/06/ferry",
        "/2024/WORLD/05/06/ferry/index.html",
        "/gn/202405/t20240506_1234.htm",
        "/2024-05/06/content_1.htm",
        "/n1/2024/0506/c1001-1.html",
        "/a/202405/06/abc.html",
        "/a/20240506/0001.htm",
        "/ferry-returns-2024-05-06/",
    ],
)
def test_days_in_urls(path):
    assert date_in_url(f"https://example.org{path}") == date(2024, 5, 6)


@pytest.mark.parametrize(
    "path",
    [
        "/story/20120304",
        "/story/20120304.html",
        "/story/2012030456/ferry",
        "/ferry-returns-20120304",
        "/show?id=20120304",
        "/2024/05/10-ways-to-save/",
        "/2024/05/1234/",
        "/2024/13/06/ferry",
        "/2098/05/06/ferry",
    ],
)
def test_ids_in_urls_are_not_days(path):
    assert date_in_url(f"https://example.org{path}") is None


@seeded
@given(
    st.datetimes(datetime(1995, 1, 1), datetime(2040, 1, 1)),
    st.integers(-24, 28),
    st.sampled_from([datetime.isoformat, format_datetime, "{:%Y年%m月%d日 %H:%M:%S %z}".format]),
    st.sampled_from(["{}", "Posted {} by Ann", "时间：{}　来源"]),
)
def test_a_written_moment_reads_back(wall, half_hours, write, frame):
    moment = wall.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=30 * half_hours)))
    assert read(frame.format(write(moment))) == moment.isoformat()


PARTS = [
    *"0129-/.: TZ+年月日十二前²٣İ",
    "2024",
    "12",
    "31",
    "May",
    "pm",
    "GMT",
    "昨天",
    "小时",
    "令和",
]


@seeded
@given(st.lists(st.sampled_from(PARTS)).map("".join), st.sampled_from([None, "zh", "en-US", "de"]))
def test_any_text_is_read_without_error(text, language):
    date_in_url(text)
    read_stamp(text, language=language)
    for found in find_moments(text, language=language):
        assert found.text in " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "language", "moment"),
    [
        ("۱۵ اردیبهشت ۱۴۰۳ - ۱۰:۲۰", "fa", "2024-05-04 10:20:00"),
        ("15 ارديبهشت ماه 1403", None, "2024-05-04"),
        ("۱۵ ثور ۱۴۰۳", "ps", "2024-05-04"),
        ("۱۴۰۳/۰۲/۱۵ ۱۰:۲۰", "fa", "2024-05-04 10:20:00"),
        ("1403-02-31T10:20:00", "fa", "2024-05-20 10:20:00"),
        ("1402/12/30", "fa", None),
        ("1403/02/15", "en", None),
        ("١٥ رجب ١٤٤٥ هـ", "ar", "2024-01-27"),
        ("الجمعة ١٥ رجب ١٤٤٥ هـ", "ar", "2024-01-26"),
        ("15 رجب 1445 الموافق 26 يناير 2024", "ar", "2024-01-26"),
        ("3 ربيع الأول 1446", "ar", "2024-09-06"),
        ("10 من ذي الحجة 1445", "ar", "2024-06-16"),
        ("15/07/1445 هـ", None, "2024-01-27"),
        ("03/07/1445", "ar", "2024-01-15"),
    ],
)
def test_persian_and_hijri_days(text, language, moment):
    found = find_moment(text, language=language)
    assert (found and str(found.moment)) == moment


def test_every_day_comes_back_from_both_calendars():
    rng = Random(13)
    for _ in range(100):
        day = date(2000, 1, 1) + timedelta(days=rng.randrange(11_000))
        persian = jdatetime.date.fromgregorian(date=day)
        hijri = Gregorian.fromdate(day).to_hijri()
        name = jdatetime.date.j_months_fa[persian.month - 1]
        assert find_moment(f"{persian.day} {name} {persian.year}").moment == day
        assert find_moment(f"{hijri.day} {hijri.month_name('ar')} {hijri.year}").moment == day
