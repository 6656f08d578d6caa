"""A story and the rule file that the manual shows."""

from datetime import UTC, datetime
from random import Random

from newscrawler.rules.parsing import parse_rule
from tests.support.prose import paragraph

URL = "https://news.example.org/city/2024/bridge-70123.html"
NOW = datetime(2024, 6, 1, tzinfo=UTC)

EXAMPLE = """host = "news.example.org"          # 城市新闻

[list]
articles = "ul.stories h2 a"
next = ".pager a.next"

[article]
title = "h1.headline"
published_at = "//span[@id='when']"
body = ".story"
remove = [".advert", ".related"]

[article.extra]
comments = { css = ".comment-count", type = "int" }
likes = { css = ".like b", type = "int" }
tags = { css = ".tags a", type = "list" }
"""


def rule(toml):
    return parse_rule(f'host = "news.example.org"\n{toml}', "rule.toml")


def paragraphs(seed=1):
    rng = Random(seed)
    return [paragraph(rng, "en") for _ in range(5)]


def story(inside="", after="", head="", title="Harbour bridge reopens after repairs", seed=1):
    first, *rest = (f"<p>{text}</p>" for text in paragraphs(seed))
    return f"""<!doctype html><html lang="en"><head><title>{title} | Courier</title>{head}</head>
    <body><nav><a href="/">Courier</a></nav><main id="post-{70122 + seed}">
    <h1 class="css-1x9f3k headline">{title}</h1>
    <div class="byline">By <a rel="author" href="/ann">Ann Lee</a></div>
    <span id="when">{2 + seed} May 2024, 10:20</span>
    <div class="mt-4 story">{first}{inside}{"".join(rest)}</div></main>{after}</body></html>"""
