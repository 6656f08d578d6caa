import json
from datetime import UTC, date, datetime
from functools import reduce
from zoneinfo import ZoneInfo

import pytest

from newscrawler.core.dates import find_moment
from newscrawler.core.dates.habits import learn
from newscrawler.core.markup import parse
from newscrawler.core.models import DateHabits, Link
from newscrawler.extraction.metadata import read_metadata
from newscrawler.extraction.page import Page

URL = "https://example.org/story/1234"
NOW = datetime(2024, 6, 20, 4, 0, tzinfo=UTC)
TEXT = f"<p>{'The crossing was closed for most of the winter. ' * 5}</p>"
正文 = f"<p>{'新馆位于城东，设有阅览座位八百个。' * 6}</p>"


def story(under="", *, head="", over="", after="", chinese=False, title=None):
    title = title or ("市图书馆新馆今日起向读者开放" if chinese else "Ferry returns to the harbour")
    text = (正文 if chinese else TEXT) * 4
    return f"""<title>{title}</title>{head}<div>{over}<div><h1>{title}</h1><div>{under}</div>
        <div>{text}</div>{after}</div></div>"""


def read(html, url=URL, **options):
    return read_metadata(Page(parse(html, url), url), now=NOW, **options)


def when(html, url=URL, **options):
    moment = read(html, url, **options).published_at
    return moment and moment.isoformat()


def json_ld(**fields):
    node = json.dumps({"@type": "NewsArticle", **fields})
    return f'<script type="application/ld+json">{node}</script>'


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


@pytest.mark.parametrize(
    "head",
    [
        json_ld(dateModified="2024-05-09T08:00:00Z", datePublished="2024-05-06T10:20:00-04:00"),
        meta("article:published_time", "2024-05-06T10:20:00-04:00"),
        meta("parsely-pub-date", "2024-05-06T10:20:00-0400"),
        meta("DC.date.issued", "Mon, 06 May 2024 10:20:00 EDT"),
        '<meta itemprop="datePublished" content="2024-05-06T10:20:00-04:00">',
        '<script>window.story = {"publishedAt": "2024-05-06T10:20:00-04:00"}</script>',
    ],
)
def test_the_publishers_offset_is_kept(head):
    assert when(story(head=head), zone=ZoneInfo("Asia/Tokyo")) == "2024-05-06T10:20:00-04:00"


@pytest.mark.parametrize(
    "under",
    [
        "Updated May 9, 2024 8:00 am | Published May 6, 2024 10:20 am",
        "May 6, 2024 10:20 am (updated May 9, 2024 8:00 am)",
        "<p>Last updated:</p><p>May 9, 2024 8:00 am</p><p>May 6, 2024 10:20 am</p>",
        (
            '<time class="updated" datetime="2024-05-09T08:00">'
            '</time><time datetime="2024-05-06T10:20"></time>'
        ),
        (
            'Updated <time datetime="2024-05-09T08:00">Thursday</time>'
            ' <time datetime="2024-05-06T10:20">Monday</time>'
        ),
        "更新时间：2024-05-09 08:00 发布时间：2024-05-06 10:20",
        "2024年5月9日 8:00 更新 2024年5月6日 10:20 公開",
        "수정 2024.05.09 08:00 입력 2024.05.06 10:20",
        "<p>6 May 2024</p><p>10:20</p>",
    ],
)
def test_the_update_time_is_not_taken(under):
    head = meta("article:modified_time", "2024-05-09T08:00:00Z")
    assert when(story(under, head=head)) == "2024-05-06T10:20:00"


def test_an_update_time_alone_is_no_publication_time():
    assert when(story("Updated May 9, 2024", head=json_ld(dateModified="2024-05-09"))) is None


def test_the_only_time_of_a_chinese_page_may_be_labelled_as_an_update():
    assert when(story("更新时间：2024-05-06 10:20", chinese=True)) == "2024-05-06T10:20:00+08:00"


@pytest.mark.parametrize(
    "header",
    [
        '<div class="top">2024年06月20日 <a href="/">首页</a></div>',
        "<div>今天是：2024年6月19日</div>",
        "<div>2023年6月19日 星期一</div>",
        "<div>Thursday, June 20, 2024</div>",
        "<div>Thursday, June 20, 2024 04:00 UTC</div>",
        "<div>2024-06-20 12:00:00</div>",
        '<header><time datetime="2024-06-18T09:00">Tuesday</time></header>',
    ],
)
def test_todays_date_in_the_header_is_not_taken(header):
    assert when(story("2024-05-06", over=header, chinese=True)) == "2024-05-06"
    assert when(story(over=header, chinese=True)) is None


def test_a_story_of_this_very_minute():
    assert when(story("2024-06-20 12:00", chinese=True)) == "2024-06-20T12:00:00+08:00"
    assert when(f"<article><p>20 June 2024</p>{story()}</article>") == "2024-06-20"


def test_a_stamp_of_when_the_page_was_served_gives_way():
    head = meta("pubdate", "2024-06-20T04:00:00Z")
    assert when(story("6 May 2024", head=head)) == "2024-05-06"


@pytest.mark.parametrize("path", ["/story/20120304.html", "/story/2012030456/", "/s?id=20120304"])
def test_an_id_in_the_url_is_not_a_day(path):
    assert when(story(), f"https://example.org{path}") is None


@pytest.mark.parametrize("title", ["What happened on 4 March 2012", "2012年3月4日 大事记"])
def test_a_date_in_the_headline_is_not_the_day(title):
    assert when(story(title=title)) is None
    assert when(story("2024-05-06", title=title)) == "2024-05-06"


@pytest.mark.parametrize(
    "under",
    [
        "<p>On 4 March 2012 the ferry sank.</p>",
        "<p>The ferry at its berth in the old harbour, 4 March 2012</p>",
        "<p>2012年3月4日，渡轮停航。</p>",
        "<p>报名截止时间：2024年3月4日</p>",
        "<p>讲座时间：2024年3月4日 14:00</p>",
        "<figure><figcaption>4 March 2012</figcaption></figure>",
    ],
)
def test_a_date_that_the_story_mentions_is_not_the_day(under):
    assert when(story(under)) is None


@pytest.mark.parametrize(
    "after",
    [
        '<ul><li><a href="/s/9">Council delays its harbour vote again</a> 4 March 2024</li></ul>',
        '<div class="comments"><p>Posted 4 March 2024</p></div>',
        '<aside><time itemprop="datePublished" datetime="2024-03-04"></time></aside>',
        (
            '<div itemscope itemtype="https://schema.org/Comment">'
            '<meta itemprop="datePublished" content="2024-03-04"></div>'
        ),
    ],
)
def test_the_times_of_teasers_and_comments_are_not_taken(after):
    assert when(story(after=after)) is None


def test_the_only_marked_time_is_found_far_from_the_headline():
    rail = '<div><span class="post-date">6 May 2024</span></div>'
    assert when(rail + story()) == "2024-05-06"
    assert when(rail + rail.replace("6 May", "2 May") + story()) is None


def test_the_urls_day_is_the_last_resort():
    url = "https://example.org/2024/05/05/ferry/"
    assert when(story(), url) == "2024-05-05"
    assert (
        when(story(head=meta("date", "2024-05-06T00:20+02:00")), url) == "2024-05-06T00:20:00+02:00"
    )
    assert when(story("6 May 2024"), url) == "2024-05-06"


@pytest.mark.parametrize(
    ("page", "url", "zone", "offset"),
    [
        (story("2024-05-06 10:20"), URL, None, ""),
        (story("2024-05-06 10:20"), URL, ZoneInfo("America/Chicago"), "-05:00"),
        (story("2024-05-06 10:20"), "https://example.co.uk/1", None, "+01:00"),
        (story("2024-05-06 10:20"), "https://example.com.au/1", None, ""),
        (story("2024-05-06 10:20", chinese=True), URL, None, "+08:00"),
        ('<html lang="en">' + story("2024-05-06 10:20", chinese=True), URL, None, "+08:00"),
        (story("2024-05-06 10:20", chinese=True), URL, ZoneInfo("America/Chicago"), "-05:00"),
    ],
    ids=range(7),
)
def test_a_time_with_no_zone(page, url, zone, offset):
    assert when(page, url, zone=zone) == f"2024-05-06T10:20:00{offset}"


def test_agreeing_sources_give_the_most_exact_time():
    found = read(
        story("2024年05月06日 10:20", head=meta("publishdate", "2024-05-06"), chinese=True)
    )
    assert found.published_at.isoformat() == "2024-05-06T10:20:00+08:00"
    assert found.published_text == "2024年05月06日 10:20"
    head = json_ld(datePublished="2024-05-06 10:20:00") + meta("date", "2024-05-06T10:20+02:00")
    assert when(story(head=head)) == "2024-05-06T10:20:00+02:00"


def test_utc_moves_to_the_clock_that_the_page_shows():
    head = json_ld(datePublished="2024-05-07T02:20:00Z")
    assert when(story(head=head)) == "2024-05-07T02:20:00+00:00"
    assert when(story("May 6, 2024 10:20 pm", head=head)) == "2024-05-06T22:20:00-04:00"
    found = when(story("May 6, 2024", head=head), zone=ZoneInfo("America/Chicago"))
    assert found == "2024-05-06T21:20:00-05:00"


def test_chinese_local_time_stamped_as_utc():
    page = story(
        "2024-05-06 10:20", head=json_ld(datePublished="2024-05-06T10:20:00Z"), chinese=True
    )
    assert when(page) == "2024-05-06T10:20:00+08:00"


@pytest.mark.parametrize("shown", ["2024-05-06", "2024-05-06 10:20", "2024-05-06 02:20", "45天前"])
def test_a_chinese_blog_whose_list_and_posts_are_stamped_in_utc(shown):
    stamp = datetime(2024, 5, 6, 2, 20, tzinfo=UTC)
    page = story(f'<time datetime="2024-05-06T02:20:00.000Z">{shown}</time>', chinese=True)
    assert read(page, hint=Link(URL, None, stamp, shown)).published_at == stamp
    assert read(page).published_at == stamp


def test_a_domain_that_the_language_contradicts_gives_no_zone():
    page = story("2024-05-06 10:20", chinese=True)
    assert when(page, "https://example.mg/1") == "2024-05-06T10:20:00"


@pytest.mark.parametrize(
    "unset", ["1970-01-01T00:00:00Z", "0001-01-01T00:00:00", "2031-01-01", "", None]
)
def test_unset_and_future_stamps_are_passed_over(unset):
    assert when(story("6 May 2024", head=json_ld(datePublished=unset))) == "2024-05-06"


def test_an_ambiguous_day_needs_evidence():
    assert when(story("01/02/2024")) is None
    assert when(story("01/02/2024"), "https://example.org/2024/02/01/ferry") == "2024-02-01"
    assert when('<html lang="en-US">' + story("01/02/2024")) == "2024-01-02"
    assert (
        when('<html lang="en-US">' + story("01/02/2024"), "https://example.co.za/1") == "2024-02-01"
    )


def test_the_url_gives_a_missing_year():
    page = story("5/6(月) 10:20配信")
    assert when(page, "https://example.jp/s?a=1") == "2024-05-06T10:20:00+09:00"
    assert when(page, "https://example.jp/s?a=20190506-1") == "2019-05-06T10:20:00+09:00"


def test_relative_times():
    assert when(story("3小时前", chinese=True)) == "2024-06-20T09:00:00+08:00"
    assert when(story("昨天 10:20", chinese=True)) == "2024-06-19T10:20:00+08:00"


@pytest.mark.parametrize(
    "place",
    [
        {
            "over": (
                "<table><tr><td>成文日期</td><td>2024-04-28</td>"
                "<td>发布日期</td><td>2024-05-06</td></tr></table>"
            )
        },
        {"after": "<p>示例市教育局</p><p>2024年4月28日</p><div>发布日期：2024-05-06</div>"},
        {"after": "<p>示例市教育局</p><p>二〇二四年五月六日</p>"},
        {"head": meta("PubDate", "2024-05-06 00:00:00") + meta("Maketime", "2024-06-01 03:00:00")},
        {"under": "<span><em>2024</em></span><span><em>05</em>/<em>06</em></span>"},
    ],
)
def test_government_notices(place):
    assert when(story(chinese=True, **place)) == "2024-05-06"


def test_the_lists_time_fills_in_but_never_overrules():
    listed = Link(URL, published_at=datetime(2024, 5, 6, 10, 20, tzinfo=UTC))
    assert when(story(), hint=listed) == "2024-05-06T10:20:00+00:00"
    assert when(story("6 May 2024"), hint=listed) == "2024-05-06T10:20:00+00:00"
    assert when(story("2 May 2024"), hint=listed) == "2024-05-02"
    assert when(story(), hint=Link(URL, published_at=date.min)) is None
    assert when(story(), hint=Link(URL, modified_at=date(2024, 5, 6))) is None


def test_a_feeds_time_in_utc_may_fall_on_the_day_after_the_pages():
    listed = Link(URL, published_at=datetime(2024, 5, 7, 3, 20, tzinfo=UTC))
    assert when(story("May 6, 2024"), hint=listed) == "2024-05-07T03:20:00+00:00"


def test_a_rounded_time_from_the_list_adds_no_clock():
    listed = Link(
        URL, published_at=datetime(2024, 6, 20, 1, tzinfo=UTC), published_text="3 hours ago"
    )
    assert when(story("20 June 2024"), hint=listed) == "2024-06-20"


def test_a_date_block_in_the_storys_own_header():
    html = f"""<title>市图书馆新馆今日起向读者开放</title><div class="header">
        <div class="header-time"><span>2024</span><span>05/06</span><span>09:30:15</span></div>
        <div><h1>市图书馆新馆今日起向读者开放</h1></div></div>{正文 * 4}"""
    assert when(html) == "2024-05-06T09:30:15+08:00"


def test_the_day_until_which_a_video_is_shown():
    assert when(story("Verfügbar bis 06.05.2024")) is None


def earlier(*days):
    rows = (
        f'<li><a href="/s/9">Council delays its harbour vote again</a> {it}</li>' for it in days
    )
    return f"<aside><ul>{''.join(rows)}</ul></aside>"


@pytest.mark.parametrize(
    ("page", "day"),
    [
        (story("03/04/2024", after=earlier("28/03/2024")), "2024-04-03"),
        (story("03/04/2024", after=earlier("2/28/24")), "2024-03-04"),
        ('<html lang="en-US">' + story("03/04/2024", after=earlier("28/03/2024")), "2024-04-03"),
        (story("03/04/2024", after=earlier("28/03/2024", "02/28/2024")), None),
        (story("03/04/2024", after=earlier("01/02/2024")), None),
        (story("Wed, 03/04/2024"), "2024-04-03"),
        (story("03/04/2024 (Monday)"), "2024-03-04"),
        (story("Friday 03/04/2024"), None),
        (story("11/06/2024"), "2024-06-11"),
    ],
    ids=range(9),
)
def test_the_page_settles_the_order_of_day_and_month(page, day):
    assert when(page) == day


def habits_of(*pages):
    return reduce(learn, (read(page).date_habits for page in pages), DateHabits())


def test_a_sites_order_is_learnt_from_its_clear_pages():
    unclear, habits = story("03/04/2024"), habits_of(story("28/03/2024"))
    assert when(unclear, habits=habits) == "2024-04-03"
    assert read(unclear, habits=habits).date_habits == DateHabits()
    assert when(story("Mon 03/04/2024"), habits=habits) == "2024-03-04"
    assert when(unclear, habits=habits_of(story("28/03/2024"), story("03/28/2024"))) is None
    stamped = story("02/05/2024", head=meta("date", "2024-02-05"))
    assert when(unclear, habits=habits_of(stamped)) == "2024-03-04"


def test_a_sites_zone_is_learnt_only_as_far_as_its_stamps_settle_it():
    summer, winter = story("2023-07-03T10:00:00-05:00"), story("2024-01-08T10:00:00-06:00")
    assert when(story("2023-07-20 09:30"), habits=habits_of(summer)) == "2023-07-20T09:30:00-05:00"
    assert when(story("2024-02-20 09:30"), habits=habits_of(summer)) == "2024-02-20T09:30:00"
    habits = habits_of(summer, winter)
    assert when(story("2024-02-20 09:30"), habits=habits) == "2024-02-20T09:30:00-06:00"
    # An edition in another language may keep another clock.
    chinese = story("2024-02-20 09:30", chinese=True)
    assert when(chinese, habits=habits).endswith("+08:00")
    abroad = [
        story(stamp, chinese=True)
        for stamp in ("2023-07-03T10:00:00-05:00", "2024-01-08T10:00:00-06:00")
    ]
    assert when(chinese, habits=habits_of(*abroad)).endswith("-06:00")
    assert when(chinese, habits=habits_of(abroad[1])).endswith("+08:00")
    assert habits_of(story("2024-01-08T10:00:00Z"), story("2024-01-08 10:00")) == DateHabits()


@pytest.mark.parametrize(
    ("place", "updated"),
    [
        ({"head": json_ld(dateModified="2024-05-09T08:00:00Z")}, "2024-05-09T10:00:00+02:00"),
        ({"head": meta("og:updated_time", "2024-05-09T08:00+01:00")}, "2024-05-09T08:00:00+01:00"),
        ({"under": "6 May 2024 | Updated 9 May 2024 8:00"}, "2024-05-09T08:00:00+02:00"),
        ({"under": '<p>Last updated</p><time datetime="2024-05-09">Thursday</time>'}, "2024-05-09"),
        ({"head": json_ld(dateModified="2024-05-01T08:00:00Z")}, None),
        ({"head": meta("last-modified", "2024-05-09T08:00:00Z")}, None),
        ({"under": "Updates | Published 6 May 2024"}, None),
    ],
)
def test_the_update_time(place, updated):
    head = meta("article:published_time", "2024-05-06T10:20:00+02:00") + place.get("head", "")
    found = read(story(place.get("under", ""), head=head)).updated_at
    assert (found and found.isoformat()) == updated


@pytest.mark.parametrize(
    ("opening", "day"),
    [
        ("Port Ellery, 6 May 2024 – ", "2024-05-06"),
        ("WEXMOOR, Ohio, May 6, 2024 /Newswire/ -- ", "2024-05-06"),
        ("On 6 May 2024 – a Monday – it sailed. ", None),
        ("6 May 2024 was wet. ", None),
    ],
)
def test_a_dateline_that_opens_the_story(opening, day):
    assert when(story(TEXT.replace("<p>", f"<p>{opening}"))) == day


@pytest.mark.parametrize(
    ("dateline", "updated"),
    [
        ("6 May 2021 14:20, updated 16:05", "2021-05-06T16:05:00"),
        ("6 May 2021 14:20 (updated 7 May 09:10)", "2021-05-07T09:10:00"),
        ("30 December 2021 (updated 2 January)", "2022-01-02"),
        ("6 May 2021 (updated 3 days ago)", "2024-06-17"),
        ("2021.05.06 公開 2021.05.07 更新", "2021-05-07"),
    ],
)
def test_an_update_is_read_with_the_date_before_it(dateline, updated):
    assert read(story(dateline)).updated_at.isoformat() == updated


@pytest.mark.parametrize("parts", [("May", "6", "2024"), ("06", "2024-05"), ("2024", "05/06")])
def test_a_date_with_a_line_for_each_part(parts):
    assert when(story("".join(f"<div>{part}</div>" for part in parts))) == "2024-05-06"


@pytest.mark.parametrize("written", ["R6.5.16", "令和6.5.16"])
def test_a_short_japanese_year_counts_from_its_era(written):
    assert find_moment(written, language="ja").moment == date(2024, 5, 16)


def test_a_stamp_in_utc_gives_the_clock_of_the_local_day_that_is_shown():
    head = meta("article:published_time", "2024-05-05T17:40:00.000Z")
    assert when(story("2024年5月6日", head=head, chinese=True)) == "2024-05-06T01:40:00+08:00"
    assert when(story("2024年5月4日", head=head, chinese=True)) == "2024-05-04"
    url = "https://example.org/2024/05/05/ferry/"
    hint = Link(url, published_at=date(2024, 5, 5))
    html = story("5 May 2024", head=meta("article:published_time", "2024-05-06T02:40:00Z"))
    assert when(html, url, hint=hint) == "2024-05-06T02:40:00+00:00"
    assert when(html, url, hint=hint, zone=ZoneInfo("Asia/Tokyo")) == "2024-05-05"


def test_a_row_of_the_storys_facts_may_stand_just_over_the_main_element():
    html = f"""<div><div class="{{}}"><span aria-label="Author"><a>mudlark</a></span>
        <span>2024-05-06</span></div><main><h1>Ferry returns</h1>{TEXT * 4}</main></div>"""
    facts = read(html.format("post-info"))
    assert (facts.published_at, facts.authors) == (date(2024, 5, 6), ["mudlark"])
    assert when(html.format("strip")) is None


def test_a_day_in_the_storys_table_is_not_its_dateline():
    table = "<table><tr><th>{}</th><th>Fare</th></tr><tr><td>2023-03-01</td><td>4</td></tr></table>"
    assert when(story(table.format("Day"))) is None
    assert when(story(table.format("Published"))) == "2023-03-01"


def test_a_long_name_does_not_make_a_sentence_of_the_byline():
    assert when(story("written by Ann van der Reed on 2024-05-06")) == "2024-05-06"


def test_an_update_at_the_storys_foot_and_not_at_the_sites():
    html = f"""<article><h1>Ferry returns to the harbour</h1><time>6 May 2024</time>
        <div>{TEXT * 4}</div>{{}}</article>{{}}"""
    foot = "<footer>Last updated on 8 May 2024</footer>"
    assert read(html.format(foot, "")).updated_at == date(2024, 5, 8)
    assert read(html.format("", foot)).updated_at is None


@pytest.mark.parametrize("label", ["Author", "Posted by"])
def test_the_day_on_a_card_that_labels_its_author(label):
    card = f"<aside><dl><dt>{label}<dd>Ned Carrow<dt>Date<dd>6 May 2024</dl></aside>"
    html = f"<main>{card}<article><h1>Ferry returns to the harbour</h1>{TEXT * 4}</article></main>"
    assert read(html).published_at == date(2024, 5, 6)
