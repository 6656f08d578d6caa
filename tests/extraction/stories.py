"""A small story, and pages to set it in."""

from newscrawler.extraction import read_article

URL = "https://courier.example/2024/05/harbour-ferry-returns/"
TITLE = "Harbour ferry returns after two years"
TEXT = [
    "The harbour ferry carried its first passengers in two years on Monday, after a refit that"
    " cost twice what the council had set aside.",
    "Crowds lined the north quay from dawn, and the first three crossings sold out within"
    " minutes of the ticket office opening.",
    "The operator expects to add an evening service in June, once a second crew has finished"
    " training on the new engines.",
    "Shopkeepers on the south bank, who lost a third of their trade during the closure, said"
    " that they had already noticed the difference.",
]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(main, head="", title=TITLE, dated=True):
    time = '<time datetime="2024-05-06T09:00Z">6 May 2024</time>' if dated else ""
    return f"""<html><head><title>{title} | Courier</title>{head}</head><body>
        <nav><a href="/">Home</a> <a href="/city/">City</a></nav>
        <main><article><h1>{title}</h1>{time}{main}</article></main>
        <aside><ul><li><a href="/cranes">Cranes come down at last on the north quay</a></ul></aside>
        <footer><p>The Courier has served the two banks of the river since 1901.</p></footer>"""


def around(inset, head=""):
    """The story with something between its paragraphs."""
    text = f"{paragraphs(TEXT[:2])}{inset}{paragraphs(TEXT[2:])}"
    return read_article(page(f'<div class="story-body">{text}</div>', head), URL)


def between(inset, head=""):
    """The lines that stay of it."""
    lines = around(inset, head).body.split("\n")
    assert [*lines[:2], *lines[-2:]] == TEXT
    return lines[2:-2]
