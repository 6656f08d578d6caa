"""Pages with no story, a part of one, or one of few words."""

import json

import pytest

from newscrawler.core.models import Link
from newscrawler.errors import NotAnArticle
from newscrawler.extraction import read_article
from tests.extraction.stories import TEXT, TITLE, URL, page, paragraphs


def reason(html, url=URL):
    with pytest.raises(NotAnArticle) as refusal:
        read_article(html, url)
    return str(refusal.value)


def declared(**facts):
    data = json.dumps({"@type": "NewsArticle", "headline": TITLE} | facts)
    return f'<script type="application/ld+json">{data}</script>'


OFFERS = [
    "<div><p>Become a member to keep reading. Members get every story, puzzle and podcast that we"
    ' make.</p><p>Plans start at $4 a month, and you can cancel anytime.</p><a href="/j">Join</a>'
    "</div>",
    '<div class="paywall"><h3>Jetzt weiterlesen</h3><p>Mit dem Digital-Abo lesen Sie alle Artikel'
    " für 1 € im ersten Monat, danach für 9,90 €.</p><button>Bestellen</button></div>",
    "<div><p>Cet article est réservé aux abonnés. Profitez de tous nos contenus en illimité.</p>"
    '<a href="/offres">Voir les offres</a></div>',
    "<div><p>本文为付费内容，订阅后即可继续阅读全文，会员每月仅需30元。</p><button>订阅</button></div>",
]


@pytest.mark.parametrize("offer", OFFERS)
def test_an_offer_alone_is_no_story(offer):
    assert reason(page(offer)) == "a paywall"


@pytest.mark.parametrize("offer", OFFERS)
@pytest.mark.parametrize("free", [1, 3])
@pytest.mark.parametrize("setting", ["<div>{}{}</div>", '<div class="story-body">{}</div>{}'])
def test_a_story_cut_by_a_paywall_is_partial(offer, free, setting):
    article = read_article(page(setting.format(paragraphs(TEXT[:free]), offer)), URL)
    assert (article.body.split("\n"), article.partial) == (TEXT[:free], "a paywall")


def test_an_offer_in_an_unknown_language_is_told_by_its_name_and_price():
    offer = """<div class="paywall-box"><p>Pata habari zote za gazeti letu kila siku kwa $2 tu
        kwa mwezi, na uache wakati wowote.</p><a href="/lipa">Lipa sasa</a></div>"""
    assert reason(page(offer)) == "a paywall"
    assert read_article(page(paragraphs(TEXT[:2]) + offer), URL).partial == "a paywall"


def test_a_price_by_the_month_in_place_of_the_story():
    offer = """<div><p>Få tillgång till allt innehåll för 9 kr första månaden, därefter 149 kr.</p>
        <a href="/kop">Köp nu</a></div>"""
    assert reason(page(offer)) == "a paywall"


def test_a_short_story_that_is_declared_not_free_is_partial():
    head = declared(isAccessibleForFree=False)
    assert read_article(page(paragraphs(TEXT[:1]), head), URL).partial == "a paywall"


@pytest.mark.parametrize(
    ("main", "head"),
    [
        (f'<div class="paywall">{paragraphs(f"{n}. {x}" for n in range(3) for x in TEXT)}</div>',
         declared(isAccessibleForFree=False)),
        (f'<div>{paragraphs(TEXT)}</div><div class="paywall" hidden>Sign in to read</div>', ""),
        (f"<div>{paragraphs(TEXT)}</div><div><p>Subscribe to our newsletter.</p><input></div>", ""),
        (paragraphs([*TEXT, "A subscription to the ferry costs £30 a month for members."]), ""),
    ],
)  # fmt: skip
def test_a_whole_story_is_not_partial(main, head):
    article = read_article(page(main, head), URL)
    assert article.partial is None
    assert TEXT[3] in article.body


def test_a_story_about_subscriptions():
    text = "Streaming subscriptions will cost £2 more from June, and subscribers may cancel."
    html = page(f'<p>{text}</p><a href="/tv">TV</a>', title="Streaming subscriptions cost more")
    assert read_article(html, URL).body == text


def test_a_story_about_members_keeps_its_text_before_a_paywall():
    text = [f"Members of the ferry's crew may register for shift {n} in June." for n in range(3)]
    article = read_article(page(paragraphs([TEXT[0], *text]) + OFFERS[0]), URL)
    assert (article.body.split("\n"), article.partial) == ([TEXT[0], *text], "a paywall")


def test_a_story_that_describes_its_author_as_a_profile():
    head = declared() + declared(**{"@type": "ProfilePage"})
    assert read_article(page(paragraphs(TEXT), head), "https://courier.example/ferry").body


def test_a_form_is_no_story_but_a_poem_is():
    labels = [f"Please give the number of your {x}" for x in ("boat", "berth", "permit", "card")]
    form = "".join(f"<p>{label} <input></p>" for label in labels)
    assert reason(page(f"<div>{form}</div>", dated=False)) == "no article text"
    assert read_article(page(paragraphs(labels), dated=False), URL).body.split("\n") == labels


CONSENT = """<p>Mēs un mūsu partneri glabājam informāciju jūsu ierīcē un apstrādājam personas datus,
    lai rādītu jums piemērotas reklāmas.</p><p>Savu izvēli varat mainīt jebkurā laikā lapas
    apakšā esošajos iestatījumos.</p>"""


@pytest.mark.parametrize(
    "choices",
    [
        "<form><button>Piekrītu</button><button>Noraidīt</button></form>",
        '<div><a class="btn" href="/y">Piekrītu</a> <a class="btn" href="/n">Noraidīt</a></div>',
        '<form><input type="checkbox"><input type="submit" value="Piekrītu"></form>',
    ],
)
@pytest.mark.parametrize("dated", [True, False])
def test_a_consent_page_in_an_unknown_language(choices, dated):
    html = page(f"<div>{CONSENT}{choices}</div>", title=TITLE if dated else "Sveiki", dated=dated)
    assert reason(html) == "a consent wall"


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize("url", [URL, "https://courier.example/n/7"])
def test_a_short_story_with_buttons_is_read(dated, url):
    main = f"<div>{paragraphs(TEXT[:2])}<button>Saglabāt</button><button>Drukāt</button></div>"
    assert read_article(page(main, dated=dated), url).body.split("\n") == TEXT[:2]


@pytest.mark.parametrize(
    "main",
    [
        '<form><p>Sisältö on suojattu. Anna salasana.</p><input type="password"></form>',
        '<div><p>文章受到保护，请输入口令。</p><form><input type="password"></form></div>',
        '<form><label>Slaptažodis <input type="password"></label><button>Gerai</button></form>',
    ],
)
def test_a_password_form(main):
    assert reason(page(main)) in ("a login page", "no article text")


DISCLAIMER = """<div class="k"><p>The views expressed on this platform belong to its users. The
    platform accepts no liability for the accuracy or completeness of anything posted here, and
    readers act on it at their own risk.</p><p>Owners of rights who believe that a post infringes
    them may write to the platform, which will look into the matter within three days.</p></div>"""


def test_a_disclaimer_is_no_story_and_does_not_displace_a_short_one():
    assert reason(page(DISCLAIMER)) == "a disclaimer"
    flash = "The ferry is running again."
    assert read_article(page(f"<div><p>{flash}</p></div>{DISCLAIMER}"), URL).body == flash


@pytest.mark.parametrize(
    ("path", "head", "body"),
    [
        ("/author/ann-lee/", "", "<body>"),
        ("/ann-lee/", '<meta property="og:type" content="profile">', "<body>"),
        ("/?cat=4", "", '<body class="archive category">'),
        ("/tag/boats/", "", '<body class="archive">'),
    ],
)
def test_an_author_or_category_page_with_much_text(path, head, body):
    html = page(paragraphs(TEXT * 2), head, title="Ann Lee", dated=False).replace("<body>", body)
    assert reason(html, f"https://courier.example{path}") == "a list page"


CAPTION = "The harbour ferry leaves the north quay for the first time since its refit."
FURNITURE = """<div><p>Autoplay is on. The next video will start in ten seconds.</p>
    <p>Clips come in several sizes, and may take a moment to start on a slow line.</p></div>"""


@pytest.mark.parametrize(
    ("main", "head"),
    [
        (f'<figure><video src="/v/7.mp4"></video><figcaption>{CAPTION}</figcaption></figure>', ""),
        (f'<div class="player"><video><source src="/v/7.mp4"></video></div><p>{CAPTION}</p>', ""),
        ('<iframe src="/v/7.mp4"></iframe>', f'<meta name="description" content="{CAPTION}">'),
        ("", declared(**{"@type": "VideoObject"}, contentUrl="/v/7.mp4", description=CAPTION)),
    ],
)
def test_a_video_story_has_its_caption_and_address(main, head):
    article = read_article(page(main + FURNITURE, head), URL)
    assert article.body == CAPTION
    assert 'href="https://courier.example/v/7.mp4"' in article.body_html


@pytest.mark.parametrize(
    "main",
    [
        "<ul><li>Embed</li><li>Length 1:32</li></ul><p>To view this video, enable JavaScript.</p>",
        "<video></video><div>Speed, quality, subtitles, full screen, picture in picture</div>",
    ],
)
def test_a_player_with_neither_caption_nor_address(main):
    assert reason(page(main)) == "no article text"


def test_a_picture_story_has_every_caption():
    figures = "".join(
        f'<figure><img src="/p/{n}.jpg"><figcaption>{text}</figcaption></figure>'
        for n, text in enumerate(TEXT)
    )
    article = read_article(page(f"<p>The day in pictures.</p>{figures}"), URL)
    assert article.body.split("\n") == ["The day in pictures.", *TEXT]
    assert article.body_html.count("<img") == len(TEXT)


@pytest.mark.parametrize(
    "main",
    [
        '<p><a href="/f/7.pdf">Timetable for the summer season</a></p>',
        '<iframe src="/f/7.pdf"></iframe>',
        '<p><script>showFrame("/f/7.pdf", "100%")</script></p>',
        '<object data="/f/7.pdf"></object>',
        '<p><img src="/f/7.jpg" width="800" height="1100"></p>',
    ],
)
def test_a_notice_that_is_only_a_file(main):
    assert "https://courier.example/f/7." in read_article(page(main), URL).body_html


def test_an_offer_begins_with_its_box():
    offer = """<div><h3>Jetzt weiterlesen</h3><ul><li>Alle Artikel frei</li></ul>
        <p>4 Wochen für 0,99 €, danach 9,90 € im Monat</p>
        <p>Sie haben schon ein Abo? <a href="/login">Anmelden</a></p></div>"""
    article = read_article(page(f"<div>{paragraphs(TEXT[:1])}</div>{offer}"), URL)
    assert (article.body, article.partial) == (TEXT[0], "a paywall")


def test_a_few_words_to_the_reader_at_the_address_of_a_story():
    words = """<p>It looks as if you are in a country where the law does not let us show this,
        and so access cannot be granted at this time.</p>"""
    html = page(words, title="Well, this is awkward", dated=False)
    assert reason(html) == "no article text"
    assert read_article(html, "https://courier.example/well-this-is-awkward/").body


@pytest.mark.parametrize("head", ["", declared(datePublished="2024-05-06")])
def test_an_empty_app_that_asks_for_scripts(head):
    asks = "We regret that the harbour app cannot work without JavaScript. Switch it on to go on."
    html = f'<title>Courier</title>{head}<body><noscript><b>{asks}</b></noscript><div id="app">'
    assert reason(html) == "no article text"


def test_an_offer_that_ends_in_a_long_slogan():
    offer = """<div><h2>This story is for subscribers</h2><h3>Unlock this story and the rest of
        the harbour, with analysis, puzzles, evenings out and alerts.</h3></div>"""
    article = read_article(page(f'<div class="story-body">{paragraphs(TEXT)}{offer}</div>'), URL)
    assert (article.body.split("\n"), article.partial) == (TEXT, "a paywall")


def test_a_signed_sentence_that_a_list_links_to_outweighs_the_links_around_it():
    links = "".join(
        f'<li><a href="/p/{n}">The cranes on quay {n} come down at last</a>' for n in "1234"
    )
    html = f"<title>Frost</title><h1>Frost</h1><h6>{{}}</h6><p>{TEXT[0]}</p><ul>{links}</ul>"
    url = "https://courier.example/blog/frost/"
    signed = html.format('Posted by <a href="/author/ann/">Ann Reed</a>')
    assert read_article(signed, url, hint=Link(url, "Frost")).body == TEXT[0]
    assert reason(signed, url) == "a list page"
    with pytest.raises(NotAnArticle, match="a list page"):
        read_article(html.format(""), url, hint=Link(url, "Frost"))


@pytest.mark.parametrize(
    "offer",
    [
        "<p>Support local reporting and read all that we publish, for the price of a coffee a"
        ' week.</p><a href="/checkout">Start for £1</a>',
        '<p>本文为会员专享内容，开通会员即可查看全站文章。</p><a href="/vip">立即开通</a>',
        "<p>Turn off your ad blocker to go on reading this article.</p><button>Done</button>",
    ],
)
def test_a_prompt_with_nothing_of_the_headline(offer):
    assert reason(page(f"<div>{offer}</div>")) == "a paywall"


@pytest.mark.parametrize(
    "brief",
    [
        '<p>A season on the ferry costs £40 a month.</p><a href="/subscribe">Subscribe</a>',
        '<p>The book of the refit is out today.</p><a href="/buy">Buy for £12</a>',
        '<p>Tickets cost £5, and are sold at the door from seven.</p><a href="/book">Book</a>',
        '<p>Members may cancel a subscription each month, she said.</p><a href="/vip">Go</a>',
    ],
)
def test_a_brief_with_a_button_is_a_story(brief):
    article = read_article(page(f"<div>{brief}</div>"), URL)
    assert article.body
    assert article.partial is None


@pytest.mark.parametrize(
    ("end", "after", "partial"),
    [
        (".", '<p>Envie de lire la suite ?</p><a href="/abo">Je m’abonne</a>', "a paywall"),
        (".", '<h3>This post is for paying members</h3><a href="/up">Upgrade</a>', "a paywall"),
        ("…", '<p>Alleen voor abonnees.</p><a href="/abo">Word abonnee</a>', "a paywall"),
        (".", '<p>Give £3 a month.</p><a href="/give">Give</a> <a href="/login">In</a>', None),
        ("…", '<p>Pirmas mėnuo: 1 € a month.</p><a href="/go">Go</a>', "a paywall"),
        ("…", '<p>Subscribe to our newsletter.</p><a href="/subscribe">Yes</a>', None),
    ],
)
def test_what_follows_a_short_text_tells_whether_it_is_cut(end, after, partial):
    text = [TEXT[0], TEXT[1][:-1] + end]
    html = page(f'<div class="story-body">{paragraphs(text)}</div><div class="x">{after}</div>')
    article = read_article(html, URL)
    assert (article.body.split("\n"), article.partial) == (text, partial)


def test_a_consent_form_with_one_button():
    text = "Mi és partnereink sütiket használunk. A beállításait bármikor módosíthatja. " * 3
    form = '<form><input type="checkbox"><input type="submit" value="Elfogadom"></form>'
    html = f"<title>Beállítások</title><div><h1>Beállítások</h1><p>{text}</p>{form}</div>"
    assert reason(html) == "a consent wall"


def test_a_picture_story_has_its_picture_and_each_slides_heading():
    caption = "The harbour ferry at dawn, on the day of its return."
    figure = f'<figure><img src="/2024/a.jpg"><figcaption>{caption}</figcaption></figure>'
    article = read_article(page(figure), URL)
    assert article.body == caption
    assert "/2024/a.jpg" in article.body_html
    slides = "".join(
        f'<div class="slideshow"><h2>Crossing {n}</h2><img src="/2024/{n}.jpg">'
        f'<p class="caption">The ferry on its way to the north quay, at {n} o’clock.</p></div>'
        for n in range(3)
    )
    assert read_article(page(slides), URL).body.split("\n")[::2] == [
        f"Crossing {n}" for n in range(3)
    ]


@pytest.mark.parametrize(("title", "is_wall"), [("Teie privaatsus", True), ("Паром", False)])
def test_two_buttons_under_a_text_that_has_nothing_of_its_address(title, is_wall):
    text = f"{title}: meie partnerid salvestavad teavet ning näitavad reklaame. " * 3
    buttons = "<div><button>Nõustun</button><button>Keeldun</button></div>"
    html = page(f"<p>{text}</p>{buttons}", title=title, dated=False)
    assert reason(html) == "a consent wall" if is_wall else read_article(html, URL).body


@pytest.mark.parametrize(
    "line", ["发布者：发布时间：2018-12-18点击数：", "网站标识码：2202000006 青ICP备05005864号"]
)
def test_a_scans_dateline_or_imprint_is_not_its_text(line):
    html = page(f'<p>{line}</p><p><img src="/2024/scan.jpg"></p>', title="图书馆设备使用指南")
    article = read_article(html, URL)
    assert (article.body, article.image_urls) == ("", ["https://courier.example/2024/scan.jpg"])
