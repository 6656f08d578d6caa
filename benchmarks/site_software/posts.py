"""The posts that every program is filled with."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from html import escape
from random import Random
from zoneinfo import ZoneInfo

from tests.support.prose import paragraph

TITLES = {
    "en": [
        "Island ferry returns after its winter refit",
        "Q&A: what the harbour plan means for you",
        "Frost",
        "Bridges - and why we keep building them",
        "Notes from 4 March 2021",
        'The "quiet" carriage is not',
        "Ten tools that the library lends",
        "Is the market hall worth mending?",
        "C++ in the weather station",
        "Bakery apologises for its radio ad",
        "Weekly news",
        "Seed swap fills the reading room",
    ],
    "zh": [
        "市图书馆新馆今日起向读者开放",
        "问答：港口规划对你意味着什么",
        "霜降",
        "桥——我们为什么一直在建",
        "2021年3月4日随笔",
        "“安静”车厢并不安静",
        "图书馆可以借的十件工具",
        "老菜场还值得修吗？",
        "用 C++ 改造气象站",
        "面包房为广告道歉",
        "第12期周报",
        "种子交换会挤满了阅览室",
    ],
}
AUTHORS = {
    "en": ["Maren Oakhurst", "Tobias van der Meer", "jorun"],
    "zh": ["林晓舟", "欧阳明月", "阿木"],
}
TAGS = {
    "en": ["harbour", "public works", "Python", "repair", "weather"],
    "zh": ["港口", "公共工程", "Python", "维修", "天气"],
}


@dataclass(frozen=True)
class Post:
    slug: str
    title: str
    time: datetime
    author: str
    tags: list[str]
    markdown: str
    html: str
    text: str


@dataclass(frozen=True)
class Blog:
    language: str
    name: str
    category: str
    zone: str
    posts: list[Post]

    def word(self, english: str, chinese: str) -> str:
        return english if self.language == "en" else chinese


def make_blog(language: str, *, one_author: bool) -> Blog:
    name, category, zone = {
        "en": ("Fenner Street Notes", "Town", "America/Chicago"),
        "zh": ("青禾札记", "生活", "Asia/Shanghai"),
    }[language]
    rng, posts = Random(language), []
    for number, title in enumerate(TITLES[language]):
        # The hours go round the clock, so some posts are on another day in UTC.
        time = datetime(2024, 1, 3, 0, 17) + number * timedelta(days=16, hours=7, minutes=3)
        markdown, html, text = zip(*_blocks(rng, language, number), strict=True)
        post = Post(
            slug=f"entry-{'abcdefghijkl'[number] * 2}-notes",
            title=title,
            time=time.replace(tzinfo=ZoneInfo(zone)),
            author=AUTHORS[language][0 if one_author else number % 3],
            tags=rng.sample(TAGS[language], (number + 1) % 4),
            markdown="\n\n".join(markdown),
            html="\n\n".join(html),
            text="\n".join(text),
        )
        posts.append(post)
    return Blog(language, name, category, zone, posts)


def _blocks(rng: Random, language: str, number: int) -> list[tuple[str, str, str]]:
    """Each as Markdown, HTML and text."""

    def prose(markdown: str = "{}", html: str = "<p>{}</p>") -> tuple[str, str, str]:
        text = paragraph(rng, language)
        return markdown.format(text), html.format(escape(text)), text

    def phrase() -> str:
        text = paragraph(rng, language)
        return " ".join(text.split()[:4]) if language == "en" else text[:8]

    a, b, c, d = (phrase() for _ in range(4))
    code = "for day in week:\n    print(day)"
    heading = (f"## {a}", f"<h2>{a}</h2>", a)
    bullets = (f"- {b}\n- {c}", f"<ul><li>{b}</li><li>{c}</li></ul>", f"{b} {c}")
    listing = (f"```\n{code}\n```", f"<pre><code>{code}</code></pre>", code)
    table = (
        f"| {a} | {b} |\n| --- | --- |\n| {c} | {d} |",
        f"<table><tr><th>{a}</th><th>{b}</th></tr><tr><td>{c}</td><td>{d}</td></tr></table>",
        f"{a} {b} {c} {d}",
    )
    quote = prose("> {}", "<blockquote><p>{}</p></blockquote>")
    return [
        [prose(), prose(), prose(), prose()],
        [prose(), heading, prose(), bullets, prose()],
        [prose()],
        [prose(), listing, prose(), prose()],
        [prose(), prose(), table, prose()],
        [heading, prose(), quote, prose(), bullets],
    ][number % 6]
