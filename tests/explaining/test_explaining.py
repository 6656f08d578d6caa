import json
from random import Random

from newscrawler import Link, discover, extract_article
from newscrawler.explaining import explain, render, suggest
from newscrawler.rules.parsing import parse_rule
from tests.discovery.samples import CARD, SITE, page, rows, stories
from tests.rules.samples import NOW, URL, paragraphs, rule, story

HEAD = """<script type="application/ld+json">{"@type": "NewsArticle", "author": "Bo Ek",
    "datePublished": "2024-05-02T09:00:00+02:00", "keywords": "roads"}</script>
    <meta name="keywords" content="bridge"><link rel="canonical" href="/">"""
FIGURE = '<figure><img src="/photos/bridge.jpg"><figcaption>The bridge.</figcaption></figure>'
SECTION = f"{SITE}/city/"


def section(first=0, number=2):
    pager = f'<div class="pager"><a href="?page={number}">Next</a></div>'
    side = f"<aside><ul>{rows(3, first=50)}</ul></aside>"
    return page(f'<div class="stories">{rows(8, CARD, first)}</div>{pager}', side)


def test_each_field_has_its_origin_and_its_losers():
    html = story(FIGURE, head=HEAD, after="<h2>More from us</h2>")
    explained = explain(html, URL, now=NOW)
    assert json.loads(json.dumps(explained)) == explained
    fields = explained["fields"]
    assert fields["body"]["value"] == extract_article(html, URL).body
    assert {key: field["origin"] for key, field in fields.items() if key != "language"} == {
        "title": "element h1.headline",
        "published_at": "JSON-LD datePublished",
        "authors": "JSON-LD author",
        "source": None,
        "tags": "JSON-LD keywords",
        "front_image": "picture in the text",
        "canonical_url": None,
        "next": None,
        "body": "element div.story",
    }
    losers = {
        "title": "More from us",
        "published_at": "2024-05-03T10:20:00",
        "authors": ["Ann Lee"],
        "tags": ["bridge"],
        "canonical_url": f"{SITE}/",
    }
    for key, value in losers.items():
        assert value in [other["value"] for other in fields[key]["lost"]]
    assert [line["text"] for line in fields["body"]["left_out"]] == ["The bridge."]


def test_a_rule_and_the_list_page_as_origins():
    ruled = rule('[article]\nauthors = ".byline"\nsource = "i"\nextra.when = "#when"')
    hint = Link(URL, image_url=f"{SITE}/photos/1.jpg")
    explained = explain(story(head=HEAD), URL, rule=ruled, hint=hint)
    assert explained["fields"]["authors"]["origin"] == "rule .byline"
    assert explained["fields"]["front_image"]["origin"] == "list page"
    text = render(explained)
    assert "found nothing  article.source" in text
    assert "over JSON-LD author: Bo Ek" in text
    assert "extra.when     3 May 2024, 10:20" in text


def test_a_list_has_every_link_as_taken_or_left():
    explained = explain(section(), SECTION, now=NOW)
    assert [link["url"] for link in explained["taken"]] == stories(8)
    left = {link["url"]: link["why"] for link in explained["left"]}
    assert "sidebar" in left[stories(1, 50)[0]]
    assert len(left) == 3 + 7 + 2 + 1  # the sidebar, the menu, the footer and the pager
    assert explained["next_page"] == {"value": f"{SECTION}?page=2", "origin": "pager"}
    assert "Taken: 8, from element div.stories" in render(explained)


def test_a_home_page_is_a_list_however_much_text_it_has():
    teasers = "".join(
        f'<p><a href="{url}">Bridge reopens after its repair</a></p>' for url in stories(4)
    )
    html = story().replace("<body>", f"<body><div>{teasers}</div>")
    assert len(explain(html, f"{SITE}/")["taken"]) == 4
    assert "fields" in explain(html, URL)


def test_other_kinds_and_refusals():
    assert explain(section(), SECTION, kind="article")["refused"] == "a list page"
    assert explain(story(), URL, kind="list")["taken"] == []
    assert "not a web page" in render(explain(b"%PDF-1.7", URL))
    feed = f"<rss><channel><item><link>{URL}</link></item></channel></rss>"
    assert explain(feed, SECTION)["format"] == "feed"
    reply = explain(f'cb([{{"u": "{URL}"}}])', SECTION, rule=rule('list.link = "u"'))
    assert (reply["format"], reply["origin"], len(reply["taken"])) == ("json", "rule u", 1)
    for body in (b"%PDF-1.7", feed, ""):
        assert parse_rule(suggest(body, URL), "x") == rule("")


def test_a_sites_text_steers_neither_the_terminal_nor_the_rule():
    html = story(
        title="港口大桥重新开放 \x1b[2J\x9b \u202e '''\"", head=HEAD.replace("Bo Ek", "Bo\\nEk")
    )
    for text in (render(explain(html, URL + "?\x1b")), suggest(html, URL)):
        assert "港口大桥重新开放" in text
        assert text.replace("\n", "").isprintable()


def test_a_suggestion_serves_the_sites_other_stories():
    suggested = parse_rule(suggest(story(FIGURE), URL, now=NOW), "x").article
    assert [str(it) for it in (suggested.title, suggested.body, *suggested.remove)] == [
        "h1.headline",
        "div.story",
        "figcaption",
    ]
    other = story(title="Council approves the new library", seed=2)
    article = extract_article(other, URL, now=NOW, rule=rule("")._replace(article=suggested))
    assert (article.title, article.published_at.day) == ("Council approves the new library", 4)
    assert (article.body.split("\n"), article.missed) == (paragraphs(2), ["article.front_image"])


def test_what_no_selector_gives_is_a_comment_and_a_given_rule_is_kept():
    text = suggest(story(head=HEAD), URL, now=NOW, rule=rule('article.extra.when = "#when"'))
    assert '# authors = ""  # no lasting selector gives "Bo Ek", from JSON-LD author' in text
    assert dict(parse_rule(text, "x").article.extra).keys() == {"when"}


def test_a_suggestion_serves_the_lists_later_pages():
    suggested = parse_rule(suggest(section(), SECTION, now=NOW), "x")
    assert suggested.list.articles and suggested.list.next
    later = discover(section(8, 3), f"{SECTION}?page=2", rule=suggested)
    assert [link.url for link in later.articles] == stories(8, 8)
    assert (later.next_page, later.missed) == (f"{SECTION}?page=3", [])


def test_a_suggestion_reproduces_any_markup():
    rng = Random(5)
    pieces = ["<div class='a\"b'>", "</div>", "<p>", "<o:p>", "<table><td>", "<h1>", "<aside>", ""]
    for _ in range(25):
        tags = story(FIGURE, head=HEAD).split("><")
        html = "".join(f"{tag}>{rng.choice(pieces) * (rng.random() < 0.2)}<" for tag in tags)
        suggested = parse_rule(suggest(html, URL, now=NOW, kind="article"), "x")
        before, after = (explain(html, URL, now=NOW, rule=it) for it in (None, suggested))
        assert after["missed"] == []
        for key, field in before.get("fields", {}).items():
            assert after["fields"][key]["value"] == field["value"]
