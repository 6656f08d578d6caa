import pytest

from newscrawler.errors import NotAnArticle
from newscrawler.extraction import extract_article, read_article

SITE = "https://courier.example"
DATED = '<meta property="article:published_time" content="2024-05-06T09:00:00Z">'
BLURB = "The council met on Monday and agreed, after a long debate, to look at the matter again."
LATEST = "".join(
    f'<li><a href="/2024/05/story-{n}">Another story of the week, number {n}</a></li>'
    for n in range(8)
)
BANNER = """<div class="k7"><p>We use cookies to improve this site and to measure its audience.
    By clicking Accept you agree to this. You can withdraw your consent at any time.</p>
    <button>Accept all</button></div>"""


def page(title, main, head=""):
    return f"""<html><head><title>{title} | Courier</title>{head}</head><body>
        <nav><a href="/">Home</a> <a href="/city/">City</a></nav><main><h1>{title}</h1>{main}</main>
        <aside><ul>{LATEST}</ul></aside>
        <footer><p>The Courier has served the two banks of the river since 1901.</p></footer>"""


def reason(html, path="/news/harbour-ferry"):
    with pytest.raises(NotAnArticle) as refusal:
        read_article(html, SITE + path)
    assert extract_article(html, SITE + path) is None
    return str(refusal.value)


@pytest.mark.parametrize(
    ("title", "main", "expected"),
    [
        ("Before you continue", BANNER, "a consent wall"),
        (
            "Courier",
            "<p>Wir und unsere 120 Partner speichern Daten auf Ihrem Gerät.</p>",
            "a consent wall",
        ),
        ("Sign in", '<form><input name="u"><input type="password"></form>', "a login page"),
        ("Courier", "<p>You must be logged in to see this page.</p>", "a login page"),
        (
            "Kirjaudu",
            '<p>Anna tunnuksesi ja salasanasi.</p><input type="password">',
            "a login page",
        ),
        ("用户登录", "<p>请先登录后查看。</p>", "a login page"),
        ("Just a moment...", "<p>Enable JavaScript and cookies to continue</p>", "a bot challenge"),
        (
            "courier.example",
            "<p>Verifying you are human. This takes a moment.</p>",
            "a bot challenge",
        ),
        ("安全验证", "<p>请拖动滑块完成拼图。</p>", "a bot challenge"),
        ("Page not found", f"<p>{BLURB}</p>", "a 'not found' page"),
        ("Oops", "<p>The page you are looking for has moved or is gone.</p>", "a 'not found' page"),
        ("示例网", "<p>对不起，您访问的页面不存在或已被删除。</p>", "a 'not found' page"),
    ],
)
def test_walls_are_named(title, main, expected):
    assert reason(page(title, main)) == expected


def test_a_wall_that_keeps_the_storys_metadata():
    assert reason(page("Harbour ferry returns", BANNER, DATED)) == "a consent wall"


def test_a_missing_page_that_shows_todays_date():
    main = "<p>6 May 2024 09:00</p><p>Sorry, this page could not be found.</p>"
    assert reason(page("404", main)) == "a 'not found' page"


@pytest.mark.parametrize("html", ["", b"\x00\xff\xfe", '<title>App</title><div id="app"></div>'])
def test_a_page_with_no_text(html):
    assert reason(html) == "no article text"


def posts(paragraphs):
    return "".join(
        f'<article><h2><a href="/2024/05/post-{n}">The week at the harbour, part {n}</a></h2>'
        f"<time>2024-05-0{n}</time><div>"
        + "".join(f"<p>{BLURB} ({n}.{part})</p>" for part in range(paragraphs))
        + "</div></article>"
        for n in range(1, 7)
    )


ROWS = "".join(
    f'<li><a href="/gn/{n}.htm">全市第{n}次港口工作会议召开</a><span>2024-05-0{n}</span></li>'
    for n in range(1, 9)
)


@pytest.mark.parametrize("path", ["/", "/city/", "/tag/harbour/", "/author/ann-lee", "/list?id=3"])
@pytest.mark.parametrize(
    "main",
    [
        posts(1),
        posts(9),
        f"<ul>{ROWS}</ul>",
        f"<p>{BLURB}</p><ul>{LATEST}</ul>",
        f"<p>{BLURB}</p>{posts(1)}",
    ],
    ids=["teasers", "whole posts", "rows", "blurb and links", "blurb and teasers"],
)
def test_list_pages(main, path):
    head = '<meta property="og:type" content="article">'
    assert reason(page("City", main, head), path) == "a list page"


def test_a_list_set_as_a_table():
    rows = "".join(
        f'<tr><td>{n}<td><a href="/n?id={n}">Notice of works at berth number {n}</a>'
        f"<td>2024-05-0{n}<td>Office of the harbour master"
        for n in range(1, 9)
    )
    assert reason(page("Notices", f"<table>{rows}</table>")) == "a list page"


def test_a_list_whose_only_links_say_read_on():
    items = "".join(f'<p>{BLURB} ({n})</p><p><a href="/n?id={n}">Details</a></p>' for n in range(6))
    assert reason(page("Notices", items)) == "a list page"


@pytest.mark.parametrize(
    ("title", "path"),
    [("Our story", "/about-us/"), ("Privacy policy", "/page?id=4"), ("关于我们", "/gywm.htm")],
)
def test_pages_about_the_site(title, path):
    assert reason(page(title, f"<p>{BLURB}</p>" * 9), path) == "a page about the site"


@pytest.mark.parametrize(
    ("title", "main"),
    [
        ("Cookie banners face a ban", "<p>“We use cookies” notices may go, a minister said.</p>"),
        ("Are you a robot?", f"<p>Sites ask you to prove you are human.</p><p>{BLURB}</p>"),
        ("Page not found: the web is rotting", "<p>One link in four now ends in a 404.</p>"),
        ("404", f"<p>{BLURB}</p><p>Route 404 will run again from June, the council said.</p>"),
        ("Ferry returns", "<p>The ferry is back.</p>"),
        (
            "Ferry returns",
            '<figure><img src="/a.jpg"><figcaption>The ferry at dawn</figcaption></figure>',
        ),
        ("Ferry returns", '<video src="/a.mp4"></video><p>Watch the first crossing.</p>'),
        (
            "Ferry returns",
            f"<p>{BLURB}</p><div><p>Please log in to read on.</p><input type=password></div>",
        ),
        ("Ferry returns", f"<div><p>{BLURB}</p></div>{BANNER}"),
        ("Ferry returns", f"<div><p>{BLURB}</p></div><div>{posts(1)}</div>"),
        ("Ferry returns", f"<div><p>{BLURB}</p><ul>{LATEST}</ul></div>"),
    ],
)
@pytest.mark.parametrize("declared", [True, False])
def test_stories_that_resemble_a_refusal_are_read(title, main, declared):
    html = (
        page(title, main, DATED) if declared else page(title, f"<div>2024-05-06 09:00</div>{main}")
    )
    body = read_article(html, f"{SITE}/news/item").body
    assert body.split("\n")[0] in main
    assert "withdraw" not in body
    assert "Another story" not in body


def test_a_story_with_no_date_is_read():
    main = "".join(f"<p>{BLURB} ({n})</p>" for n in range(3))
    assert read_article(page("Ferry returns", main), f"{SITE}/news/item").body.count(BLURB) == 3


def test_a_video_story_falls_back_on_its_description():
    head = f"""{DATED}<meta property="og:description" content="The first crossing, on film.">"""
    html = page("Ferry returns", '<video src="/a.mp4"></video>', head)
    assert read_article(html, f"{SITE}/video/7").body == "The first crossing, on film."


def test_a_story_in_a_folder_of_its_own():
    html = page("Harbour ferry returns", f"<p>{BLURB}</p>" * 3)
    assert read_article(html, f"{SITE}/city/ferry-returns/index.html").body.startswith(BLURB)
    assert reason(html, "/city/index.html") == "a list page"


TEASERS = "".join(
    f'<div><h4><a href="/news/item-{n}">The week at the harbour, part {n}</a></h4>'
    f"<p>{BLURB} {BLURB} ({n})</p></div>"
    for n in range(12)
)
INTRODUCED = (
    "".join(f"<p>Our desk has covered the port for {n} years. {BLURB}</p>" for n in (20, 30, 40))
    + f"<div>{TEASERS}</div>"
    + "".join(f"<p>Write to desk {n} about what it should cover. {BLURB}</p>" for n in (1, 2, 3))
)


def test_a_dated_section_that_introduces_its_teasers():
    main = f"<time>2024-05-06</time>{INTRODUCED}"
    assert reason(page("News from the port", main), "/news") == "a list page"
    assert read_article(page("News from the port", main, DATED), f"{SITE}/news").body


def test_rows_that_end_in_a_bracket():
    rows = "".join(
        f'<tr><td><a href="/n/{n}.html">第{n}号码头改造工程设备采购项目招标结果的公示</a>'
        f" (发布时间：2024-05-{n} 阅读次数：)</td></tr>"
        for n in range(10, 22)
    )
    html = f"<title>港口管理局</title><table>{rows}</table>"
    assert reason(html, "/index/tzgg.html") == "a list page"


def test_a_teasers_title_is_no_headline_for_the_adverts_above_it():
    adverts = "".join(
        f"<p>Shop number {n} on the quay sells rope, paint and tar.</p>" for n in "123"
    )
    rows = "".join(
        f'<h3><a href="/?id={n}">The week at the harbour, part {n}</a></h3><div>2024-05-0{n}</div>'
        for n in range(1, 5)
    )
    html = f"<title>The week at the harbour, part 2</title><div>{adverts}</div><div>{rows}</div>"
    assert reason(html, "/index.php?page=26") == "a list page"


HARBOUR_TEASERS = "".join(
    f'<div><h3><a href="/harbour/{n}">Berth number {n} opens again to fishing boats</a></h3>'
    f"<p>Work on berth {n} ended a week early.</p><time>{n} May 2024</time></div>"
    for n in range(1, 11)
)
INTRODUCTION = "<p>The latest on ships, quays and ferries, from our reporters on both banks.</p>"
NUMBERED = "https://courier.example/c/104233.html"


def test_a_section_that_introduces_itself_at_an_address_like_a_storys():
    html = f"<title>Harbour</title><h1>Harbour</h1>{INTRODUCTION}<div>{HARBOUR_TEASERS}</div>"
    with pytest.raises(NotAnArticle, match="a list page"):
        read_article(html, NUMBERED)


@pytest.mark.parametrize(
    "setting",
    [
        "<h1>Quay closed</h1><div>6 May 2024</div>{}<div>{}</div>",
        "<h1>Quay closed</h1>{}<h2>From the harbour</h2><div>{}</div>",
        "<h1>Quay closed</h1>{}<aside>{}</aside>",
        "<article><h1>Quay closed</h1>{}</article><div>{}</div>",
        "<h1>Quay closed until the evening tide</h1>{}<div>{}</div>",
    ],
)
def test_a_brief_over_teasers_is_no_section(setting):
    brief = "The north quay is closed until the evening tide, while divers look at its piles."
    html = "<title>Quay closed</title>" + setting.format(f"<p>{brief}</p>", HARBOUR_TEASERS)
    assert brief in read_article(html, NUMBERED).body


def test_a_description_makes_no_story_of_a_page_of_links():
    head = """<title>The Courier of the two banks</title><meta property="og:description"
        content="The Courier has all the news of the two banks, by day and night, since 1901.">"""
    rows = "".join(
        f'<li><a href="/s/{n}">Berth number {n} opens again to fishing boats</a>' for n in range(30)
    )
    with pytest.raises(NotAnArticle, match="a list page"):
        read_article(f'{head}<iframe src="/weather"></iframe><ul>{rows}</ul>', NUMBERED)


def test_an_undated_review_with_the_same_link_in_each_section():
    told = "This boat was steady in a swell, dry at speed and easy to moor single-handed. " * 8
    sections = "".join(
        f"<h2>Boat {n}</h2><p>First, {n}: {told}</p><p>Second, {n}: {told}</p>"
        f'<p><a href="https://shop.example/{n}">See the price at the shop</a></p>'
        for n in range(5)
    )
    html = f"<title>The best small boats</title><h1>The best small boats</h1><div>{sections}</div>"
    assert "Second, 4" in read_article(html, "https://courier.example/best-boats").body
