from html import escape
from random import Random

import pytest
import turbohtml
from markdown_it import MarkdownIt

from tests.support.archive import connected, store, story

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def rendered(crawler, *stories):
    with connected(crawler) as connection:
        store(connection, *stories)
    crawler.says("export", "articles", "-o", "notes.md")
    return turbohtml.parse(READER.render((crawler.folder / "notes.md").read_text("utf-8")))


def texts(document, selector):
    return [element.text.strip() for element in document.select(selector)]


def test_a_story_keeps_its_structure(crawler):
    html = """<ul><li>first</li></ul><h2>Costs</h2><p>10<sup>6</sup> <strong>in all</strong>,
        <a href="https://example.org/a_(b)">by law</a></p><blockquote><p>No.</p></blockquote>
        <table><tr><th>Year</th><th>Sum</th></tr><tr><td>2024</td><td>a|b</td></tr></table>
        <p><a href="javascript:alert(1)">here</a><script>alert(1)</script></p>"""
    first = story("预算", "text", body_html=html, authors=["李", "王"], published_at="2024-05-03")
    document = rendered(crawler, first, story(None, "One.\nTwo."))
    assert texts(document, "h1")[0] == "预算" and len(document.select("h1, hr")) == 3
    assert {"Authors: 李; 王", "Published: 2024-05-03"} < set(texts(document, "ul li"))
    assert texts(document, "ul")[1] == "first"
    assert texts(document, "h2, sup, strong, blockquote") == ["Costs", "6", "in all", "No."]
    assert texts(document, "th, td") == ["Year", "Sum", "2024", "a|b"]
    links = [link.attr("href") for link in document.select("a")]
    assert links[:2] == [first["url"], "https://example.org/a_(b)"] and len(links) == 3
    assert not document.select("script") and texts(document, "p")[-2:] == ["One.", "Two."]


def test_what_a_site_wrote_stays_text(crawler):
    rng = Random(5)
    marks = [*"#*_`[]()<>!|~-+=\\&: a", "1.", "<b>", "&amp;", "---", "![a](b)", "```", "<!--", "字"]
    lines = [" ".join("".join(rng.choices(marks, k=rng.randint(1, 7))).split()) for _ in range(300)]
    lines = list(filter(None, lines))
    stories = [story(x, x, body_html=f"<p>{escape(x)}</p>", source=x) for x in lines]
    document = rendered(crawler, *stories)
    assert texts(document, "h1") == texts(document, "p") == lines
    assert [x[8:] for x in texts(document, "li") if x.startswith("Source: ")] == lines
    assert {each.tag for each in document.select("body *")} == {"h1", "ul", "li", "a", "p", "hr"}


@pytest.mark.parametrize("table", ["jars", "failures"])
def test_a_table_with_no_text_is_refused(crawler, table):
    with connected(crawler):
        result = crawler.run("export", table, "--format", "markdown")
    assert result.status == 1 and "Only articles and revisions" in result.output
