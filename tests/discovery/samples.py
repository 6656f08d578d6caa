"""Small list pages, put together from parts."""

from datetime import UTC, datetime

from newscrawler import discover

SITE = "https://news.example.org"
NOW = datetime(2024, 3, 20, 4, 0, tzinfo=UTC)
ROW = '<li><a href="{url}">{title}</a><span>2024-03-05</span></li>'
CARD = """<article><a href="{url}"><img src="/photos/{n}.jpg"></a>
    <h2><a href="{url}">{title}</a></h2><time datetime="2024-03-05">5 March</time>
    <p>The plan will go ahead in the spring, the council said after a long meeting.</p></article>"""
MENU = "".join(
    f'<li><a href="/{name.lower()}/">{name}</a></li>'
    for name in ("World", "Business", "Science", "Culture", "Sport", "Opinion", "Weather")
)


def story(n):
    return f"{SITE}/story/{7000 + n}.html"


def headline(n):
    return f"Harbour bridge reopens after repair number {n}"


def stories(count, first=0):
    return [story(n) for n in range(first, first + count)]


def rows(count=8, template=ROW, first=0):
    numbers = range(first, first + count)
    return "".join(template.format(url=story(n), title=headline(n), n=n) for n in numbers)


def page(main, side="", head=""):
    return f"""<!doctype html><html><head><title>City desk</title>{head}</head><body>
        <div><ul>{MENU}</ul></div><div><div>{main}</div>{side}</div>
        <div><a href="/about/">About us</a> <a href="/legal/">Privacy and cookie statement</a></div>
        </body></html>"""


def read(html, path="/city/"):
    return discover(html, SITE + path, now=NOW)


def found(html, path="/city/"):
    return [link.url for link in read(html, path).articles]
