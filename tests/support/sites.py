"""News sites, each in the manner of a common kind of publisher."""

from __future__ import annotations

import gzip
import itertools
import json
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime
from html import escape
from random import Random

from . import clock, prose
from .server import NOT_FOUND, Reply, Site, png

PER_PAGE = 20
SITEMAP_NS = "http://www.sitemaps.org/schemas/sitemap/0.9"

_numbers = itertools.count(1)


def start_over() -> None:
    """So that a test gets the same stories whichever tests ran before it."""
    global _numbers
    _numbers = itertools.count(1)


@dataclass
class Story:
    number: int
    path: str
    title: str
    published_at: datetime
    paragraphs: list[str]
    image: str | None


class NewsSite(Site):
    """Holds `stories`, oldest first. A subclass gives them paths and markup."""

    language = "en"
    zone = timezone(timedelta(hours=-5))

    def __init__(self, count: int, salt: str = "", **options) -> None:
        super().__init__(**options)
        self.salt = f"{type(self).__name__}{next(_numbers)}{salt}"
        self.stories: list[Story] = []
        self.by_path: dict[str, Story] = {}
        self.dead: set[str] = set()
        now = clock.now(self.zone).replace(second=0, microsecond=0)
        for age in range(count, 0, -1):
            self.publish(now - timedelta(minutes=7 * age))

    def publish(self, when: datetime | None = None) -> Story:
        number = 1000 + len(self.stories)
        rng = Random(f"{self.salt}{number}")
        story = Story(
            number=number,
            path="",
            title=prose.headline(rng, self.language),
            published_at=when or clock.now(self.zone).replace(second=0, microsecond=0),
            paragraphs=[prose.paragraph(rng, self.language) for _ in range(rng.randint(4, 9))],
            image=f"/media/{number}.png" if number % 3 else None,
        )
        story.path = self.path_of(story)
        self.by_path[story.path] = story
        self.stories.append(story)
        return story

    def live(self) -> list[Story]:
        return [story for story in self.stories if story.path not in self.dead]

    def page_of(self, index: int) -> tuple[list[Story], int]:
        """The stories on list page `index` (from 0), and the number of list pages."""
        newest_first = self.stories[::-1]
        pages = -(-len(newest_first) // PER_PAGE)
        return newest_first[index * PER_PAGE : (index + 1) * PER_PAGE], pages

    def get(self, path: str) -> Reply:
        if path.startswith("/media/"):
            return png(self.salt + path, *((1, 1) if "blank" in path else (480, 320)))
        path = re.sub(r"[?&]utm_\w+=\w+", "", path)
        if path in self.dead:
            return NOT_FOUND
        if story := self.by_path.get(path):
            return self.article(story)
        return self.other(path) or NOT_FOUND

    def path_of(self, story: Story) -> str:
        raise NotImplementedError

    def article(self, story: Story) -> Reply:
        raise NotImplementedError

    def other(self, path: str) -> Reply | None:
        raise NotImplementedError


def paragraphs(texts: list[str]) -> str:
    return "".join(f"<p>{text}</p>" for text in texts)


class Portal(NewsSite):
    """GBK declared as gb2312, pagination written by a script, some stories on two pages."""

    language, zone, seed_path = "zh", timezone(timedelta(hours=8)), "/gn/"

    def publish(self, when: datetime | None = None) -> Story:
        story = super().publish(when)
        if story.number % 7 == 0:
            story.title += "王镕堃"  # in GBK, outside GB2312
        return story

    def path_of(self, story: Story) -> str:
        day = story.published_at
        return f"/gn/{day:%Y%m}/t{day:%Y%m%d}_1500{story.number}.htm"

    def frame(self, title: str, main: str) -> Reply:
        today = clock.now(self.zone) + timedelta(days=1)
        page = f"""<html><head><meta http-equiv="Content-Type" content="text/html; charset=gb2312">
            <title>{title}_新闻频道_示例青年网</title></head><body>
            <div class="top">{today:%Y年%m月%d日} <a href="/">首页</a> <a href="/gn/">国内</a>
            <a href="/gj/">国际</a> <a href="/about.htm">关于我们</a>
            <img src="/media/logo.png"></div>{main}
            <div class="foot">本网站所刊载信息不代表本网观点，
            未经书面授权禁止转载、摘编、复制及建立镜像，
            违者将依法追究法律责任。Copyright 2000-{today:%Y}</div></body></html>"""
        return Reply(page.encode("gbk"), "text/html")

    def article(self, story: Story, part: int = 0) -> Reply:
        texts, pager = story.paragraphs, ""
        if story.number % 5 == 0:
            texts = texts[2:] if part else texts[:2]
            first = story.path.rsplit("/", 1)[1]
            second = first.replace(".htm", "_1.htm")
            pager = f'<a href="{first}">上一页</a> <a href="{first}">1</a> <span>2</span>'
            if not part:
                pager = f'<span>1</span> <a href="{second}">2</a> <a href="{second}">下一页</a>'
        picture = f'<p><img src="../..{story.image}"></p>' if story.image and not part else ""
        return self.frame(
            story.title,
            f"""<div class="page_bt"><p class="pbt">{story.title}</p>
            <p class="pwz">发稿时间：{story.published_at:%Y-%m-%d %H:%M:%S} 来源：示例日报</p></div>
            <div class="TRS_Editor">{picture}{paragraphs(texts)}</div>
            <div class="pages">{pager}</div><div class="editor">责任编辑：值班编辑</div>""",
        )

    def other(self, path: str) -> Reply | None:
        if (story := self.by_path.get(path.replace("_1.htm", ".htm"))) and story.number % 5 == 0:
            return self.article(story, part=1)
        if path in ("/", "/gj/", "/about.htm"):
            return self.frame("关于我们", "<div>示例青年网是一个用于测试的网站。</div>")
        if not (found := re.fullmatch(r"/gn/(?:index(?:_(\d+))?\.htm)?", path)):
            return None
        index = int(found[1] or 0)
        stories, pages = self.page_of(index)
        rows = "".join(
            f"<li><font>{s.published_at:%Y-%m-%d %H:%M:%S}</font>"
            f'<a href=".{s.path[3:]}">{s.title}</a></li>'
            for s in stories
        )
        script = f'<script>createPageHTML({pages}, {index}, "index", "htm");</script>'
        main = f'<div class="main_l"><ul class="tj3_1">{rows}</ul>{script}</div>'
        return self.frame("国内新闻", main) if stories else None


class Bulletin(NewsSite):
    """Big5 in the header against a wrong meta tag, ids in the query, a 下一頁 link."""

    language, zone = "zh-hant", timezone(timedelta(hours=8))
    seed_path = "/list.php?cat=3"

    def path_of(self, story: Story) -> str:
        return f"/show.php?id={story.number}"

    def frame(self, title: str, main: str) -> Reply:
        page = f"""<html><head><meta charset="utf-8"><title>示例日報 - {title}</title></head><body>
            <table><tr><td><a href="/list.php?cat=3">地方</a><br><a href="/login.php">登入</a></td>
            <td>{main}</td></tr></table></body></html>"""
        return Reply(page.encode("big5"), "text/html; charset=big5")

    def article(self, story: Story) -> Reply:
        picture = f'<img src="{story.image}"><br>' if story.image else ""
        return self.frame(
            story.title,
            f"""<h2>{story.title}</h2><span>{story.published_at:%Y年%m月%d日 %H:%M}</span>
            <div id="zoom">{picture}{"<br><br>".join(story.paragraphs)}</div>""",
        )

    def other(self, path: str) -> Reply | None:
        if not (found := re.fullmatch(r"/list\.php\?cat=3(?:&page=(\d+))?", path)):
            return None
        # Past the end the last page is repeated, and it always offers a next page.
        number = int(found[1] or 1)
        stories, _ = self.page_of(min(number, self.page_of(0)[1]) - 1)
        rows = "".join(
            f'<tr><td><a href="{s.path[1:]}" title="{s.title}">{s.title[:10]}...</a></td>'
            f"<td>[{s.published_at:%m-%d}]</td></tr>"
            for s in stories
        )
        pager = f'<a href="list.php?cat=3&amp;page={number + 1}">下一頁</a>'
        return self.frame("地方", f"<table>{rows}</table>{pager}")


class Blog(NewsSite):
    """JSON-LD, lazy images, tracking parameters, tag pages and an endless calendar."""

    seed_path = "/category/city/"

    def path_of(self, story: Story) -> str:
        slug = "-".join(story.title.lower().split()[:5])
        return f"/{story.published_at:%Y/%m}/{slug}-{story.number}/"

    def frame(self, title: str, main: str, head: str = "") -> Reply:
        popular = "".join(
            f'<li><a href="{s.path}?utm_source=sidebar">{s.title}</a></li>'
            for s in self.stories[:3]
        )
        page = f"""<!doctype html><html lang="en"><head><meta charset="utf-8">
            <title>{title} | Example Courier</title>{head}</head><body>
            <header><h1 class="logo"><a href="/">Example Courier</a></h1><nav>
            <a href="/category/city/">City</a> <a href="/tag/transport/">Transport</a>
            <a href="/calendar/1/">Calendar</a> <a href="/private/drafts/">Staff</a></nav></header>
            <main>{main}</main><aside><h3>Most read</h3><ul>{popular}</ul></aside>
            <footer>We use cookies to improve your experience of this site.</footer>
            </body></html>"""
        return Reply(page.encode())

    def article(self, story: Story) -> Reply:
        facts = {
            "@type": "NewsArticle",
            "headline": story.title,
            "datePublished": story.published_at.isoformat(),
            "dateModified": (story.published_at + timedelta(minutes=5)).isoformat(),
            "author": {"@type": "Organization", "name": "City Desk"},
        }
        head = f"""<link rel="canonical" href="{self.origin}{story.path}">
            <meta property="og:type" content="article">
            <script type="application/ld+json">{json.dumps(facts)}</script>"""
        picture = f'<img src="/media/blank.png" data-src="{story.image}">' if story.image else ""
        main = f"""<article><h1>{story.title}</h1><div class="entry-content">{picture}
            {paragraphs(story.paragraphs)}<div class="share">Share this: <a href="#">Email</a></div>
            </div></article>"""
        return self.frame(story.title, main, head)

    def other(self, path: str) -> Reply | None:
        if found := re.fullmatch(r"/calendar/(\d+)/", path):
            return self.frame("Calendar", f'<a href="/calendar/{int(found[1]) + 1}/">Next</a>')
        if not (found := re.fullmatch(r"/(?:category/city/|tag/\w+/|)(?:page/(\d+)/)?", path)):
            return None
        number = int(found[1] or 1)
        stories, pages = self.page_of(number - 1)
        main = "".join(
            f'<article><h2><a href="{s.path}">{s.title}</a></h2><p>{s.paragraphs[0][:120]}…</p>'
            f'<a href="/tag/transport/">transport</a> <a href="{s.path}#comments">2 comments</a>'
            "</article>"
            for s in stories
        )
        if number < pages:
            main += f'<a class="next" href="/category/city/page/{number + 1}/">Older posts</a>'
        return self.frame("City", main) if stories else None


class Wire(Blog):
    """The seed is an RSS feed."""

    seed_path = "/feed/"

    def other(self, path: str) -> Reply | None:
        if path != self.seed_path:
            return None
        items = "".join(
            f"<item><title>{s.title}</title><link>{self.origin}{s.path}?utm_medium=rss</link>"
            f"<pubDate>{format_datetime(s.published_at)}</pubDate></item>"
            for s in self.stories[::-1]
        )
        feed = f'<rss version="2.0"><channel><title>Wire</title>{items}</channel></rss>'
        return Reply(feed.encode(), "application/rss+xml")


class Shell(Blog):
    """The home page is an empty script shell; robots.txt names an index of gzipped sitemaps."""

    seed_path = "/"

    def __init__(self, count: int, salt: str = "") -> None:
        super().__init__(count, salt)
        self.robots += f"Sitemap: {self.origin}/sitemap-index.xml\n"

    def other(self, path: str) -> Reply | None:
        if path == "/":
            return Reply(b'<html><title>Shell</title><div id="app"></div><script></script></html>')
        if path == "/sitemap-index.xml":
            child = f"<sitemap><loc>{self.origin}/news.xml.gz</loc></sitemap>"
            index = f'<sitemapindex xmlns="{SITEMAP_NS}">{child}</sitemapindex>'
            return Reply(index.encode(), "application/xml")
        if path != "/news.xml.gz":
            return None
        urls = "".join(
            f"<url><loc>{self.origin}{s.path}</loc>"
            f"<lastmod>{s.published_at.astimezone(UTC).isoformat()}</lastmod></url>"
            for s in self.stories
        )
        sitemap = f'<urlset xmlns="{SITEMAP_NS}">{urls}</urlset>'
        return Reply(gzip.compress(sitemap.encode(), mtime=0), "application/x-gzip")


class Flaky(Blog):
    """Dead links, passing 503s, broken images, and one 429 that asks for a pause."""

    pause = 3

    def __init__(self, count: int, salt: str = "") -> None:
        super().__init__(count, salt)
        self.dead = {story.path for story in self.stories[4::15]}
        self.fail_once = {story.path for story in self.stories[5::9]}
        self.limit_on = self.stories[-7].path
        self.limited_at: float | None = None
        self.broken_images = {story.image for story in self.stories[3::6]}

    def get(self, path: str) -> Reply:
        if path == self.limit_on and self.limited_at is None:
            self.limited_at = time.monotonic()
            return Reply(b"Slow down", status=429, headers={"Retry-After": str(self.pause)})
        if path in self.fail_once:
            self.fail_once.discard(path)
            return Reply(b"Try again", status=503)
        if path in self.broken_images:
            return Reply(b"not a picture", "image/png")
        return super().get(path)


def story_page(
    title: str, head: str = "", extra: str = "", texts: list[str] | None = None
) -> Reply:
    """A plain article whose text follows from its title."""
    rng = Random(title)
    texts = texts or [prose.paragraph(rng, "en") for _ in range(4)]
    return Reply(
        f"""<!doctype html><html lang="en"><head><title>{title}</title>{head}</head><body>
        <article><h1>{title}</h1>{extra}{paragraphs(texts)}</article></body></html>""".encode()
    )


class Desk(Site):
    """An RSS feed of whatever a test puts up."""

    seed_path = "/feed.xml"

    def __init__(self, **options) -> None:
        super().__init__(**options)
        self.items: list[str] = []

    def add(self, link: str, reply=None, details: str = "") -> str:
        """List a path or a URL. A path serves `reply`, or else a story named after it."""
        if link.startswith("/"):
            self.routes[link] = reply or story_page(f"The story at {link.strip('/')[:60]}")
            link = self.origin + link
        self.items.append(f"<item><link>{escape(link)}</link>{details}</item>")
        return link

    def get(self, path: str) -> Reply:
        if not path.endswith(self.seed_path):
            return NOT_FOUND
        feed = (
            f'<rss version="2.0"><channel><title>Desk</title>{"".join(self.items)}</channel></rss>'
        )
        return Reply(feed.encode(), "application/rss+xml")
