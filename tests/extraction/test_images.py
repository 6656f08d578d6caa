import json

import pytest

from newscrawler.core.models import Link
from newscrawler.extraction import read_article

SITE = "https://courier.example"
TEXT = (
    "<p>The harbour ferry carried its first passengers in two years on Monday, after a refit.</p>"
    "<p>Crowds lined the north quay from dawn, and the first three crossings sold out.</p>"
)


def images(inside="", *, head="", above="", beside="", hint=None):
    html = f"""<title>Harbour ferry returns</title>{head}
        <div><a href="/"><img src="/top.png"></a></div>
        <article><h1>Harbour ferry returns</h1><time>2024-05-06</time>{above}
        <div>{inside}{TEXT}</div></article>{beside}"""
    found = read_article(html, f"{SITE}/news/ferry", hint=hint).image_urls
    return [url.removeprefix(SITE) for url in found]


def og(url):
    return f'<meta property="og:image" content="{url}">'


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_declared_pictures_come_first_and_three_at_most():
    head = og("/a.jpg") + json_ld(
        {"@type": "Article", "headline": "x", "image": [{"url": "/b.jpg"}]}
    )
    inside = '<img src="/a.jpg"><img src="/c.jpg"><img src="/d.jpg">'
    assert images(inside, head=head) == ["/a.jpg", "/b.jpg", "/c.jpg"]


def test_a_json_ld_reference_is_followed():
    story = {"@type": "Article", "headline": "x", "image": {"@id": "#main"}}
    graph = {"@graph": [story, {"@id": "#main", "@type": "ImageObject", "url": "/a.jpg"}]}
    assert images(head=json_ld(graph)) == ["/a.jpg"]


def test_the_lists_thumbnail_comes_last():
    hint = Link(f"{SITE}/news/ferry", image_url=f"{SITE}/small.jpg")
    assert images('<img src="/a.jpg">', hint=hint) == ["/a.jpg", "/small.jpg"]


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="/wait.gif" data-src="/a.jpg" width="1" height="1">',
        '<img src="/wait.gif" data-original="../a.jpg">',
        '<img src="data:image/gif;base64,R0" data-lazy-src="/a.jpg">',
        '<img src="/s.jpg" srcset="/w_1,h_1/s.jpg 320w, /a.jpg 1200w,/m.jpg 640w">',
        '<picture><source srcset="/s.jpg, /a.jpg 2x"><img></picture>',
        '<img src="/blank.gif"><noscript><img src="/a.jpg"></noscript>',
        '<figure><a href="/big.jpg"><img src="/a.jpg"></a><figcaption>Quay</figcaption></figure>',
        '<amp-img src="/a.jpg" width="16" height="9" layout="responsive"></amp-img>',
    ],
)
@pytest.mark.parametrize("where", ["inside", "above"])
def test_the_real_source_is_found(markup, where):
    assert images(**{where: markup}) == ["/a.jpg"]


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="/img/site-logo.png">',
        '<img src="/img/spacer.gif">',
        '<img src="/a.jpg" width="1" height="1">',
        '<img src="/a.jpg" width="728" height="90">',
        '<img src="/a.jpg" style="width: 40px">',
        '<img src="/a.jpg" class="avatar">',
        '<img src="/a.jpg" alt="公众号二维码">',
        '<img src="/img/qrcode_wx.jpg">',
        '<img src="/images/gonganbiao.png">',
        '<img src="/img/icon_pdf.gif">',
        '<div class="ad-slot"><img src="/a.jpg"></div>',
        '<div class="author-box"><img src="/a.jpg"></div>',
        '<a href="https://shop.example/offer"><img src="/a.jpg"></a>',
    ],
)
@pytest.mark.parametrize("where", ["inside", "above"])
def test_decoration_is_never_a_front_image(markup, where):
    assert images(**{where: markup}) == []


def test_a_sidebars_picture_is_never_taken():
    assert images(beside='<div><img src="/a.jpg"></div><aside><img src="/b.jpg"></aside>') == []


@pytest.mark.parametrize(
    "url",
    [
        "/logo.png",
        "/img/og-default.jpg",
        "/share.jpg",
        "/facebook-share-1200x630.png",
        "/",
        "/top.png",
    ],
)
def test_the_sites_own_share_picture_is_passed_over(url):
    publisher = {"@type": "Organization", "logo": {"url": f"{SITE}/top.png"}}
    assert images('<img src="/a.jpg">', head=og(url) + json_ld(publisher)) == ["/a.jpg"]


@pytest.mark.parametrize(
    "url",
    [
        "/135724d5-eb44-4ad7-ad93-e8d021e23da1.jpg",
        "/uploads/phone-pixel-9.jpg",
        "/sites/default/files/quay.jpg",
        "/uploads/workers-take-down-the-old-logo-from-the-tower.jpg",
        "/uploads/debt-default-talks.jpg",
        "/vi/abc/maxresdefault.jpg",
    ],
)
def test_a_photograph_with_an_unlucky_name_is_kept(url):
    assert images(head=og(url)) == [url]
