"""A fictional site: an English section, a feed, a sitemap, and a Chinese section in GBK."""

import json
import tomllib
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime
from pathlib import Path
from typing import Any

from demo import documents, drawn, pictures
from demo.notices import notices

# Each path's content type and content.
Files = dict[str, tuple[str, bytes]]

CLOSED_SECTION = "/members/"
SEEDS = {
    "Harbour news": "/harbour/",
    "Weather feed": "/weather/feed.xml",
    "Shipping notices": "/shipping/sitemap.xml",
    "乌有镇新闻": "/xinwen/",
    "Yacht club": CLOSED_SECTION,
}
DEAD_LINK = "/harbour/{time:%Y/%m}/pier-repairs.html"
NAME = "The Makebelieve Bay Gazette"
ROWS_PER_PAGE = 3
PAGER_SCRIPT = """function createPageHTML(count, current, name, ext) {
  for (var i = 0; i < count; i++) {
    var href = name + (i ? "_" + i : "") + "." + ext;
    document.write(i == current ? i + 1 + " " : '<a href="' + href + '">' + (i + 1) + "</a> ");
  }
}"""


@dataclass(frozen=True)
class Story:
    section: str
    slug: str
    title: str
    desk: str
    time: datetime
    text: str
    scene: str | None = None
    pages: int = 1
    file: str | None = None

    @property
    def path(self) -> str:
        return f"/{self.section}/{self.time:%Y/%m}/{self.slug}.html"

    @property
    def picture(self) -> str:
        return f"/pictures/{self.slug}.png"

    @property
    def paragraphs(self) -> list[str]:
        return self.text.strip().split("\n\n")

    def html(self, page: int = 0) -> str:
        size = -(-len(self.paragraphs) // self.pages)
        picture = f'<img src="{self.picture}" alt="">' if self.scene and not page else ""
        texts = self.paragraphs[page * size : (page + 1) * size]
        return picture + "".join(f"<p>{text}</p>" for text in texts)


def stories(now: datetime) -> list[Story]:
    sections = tomllib.loads(Path(__file__).with_name("stories.toml").read_text("utf-8"))
    sections["shipping"] = [*notices(), _reprint(sections["harbour"][1])]
    return [_story(section, now, **row) for section, rows in sections.items() for row in rows]


def _reprint(row: dict[str, Any]) -> dict[str, Any]:
    """The same story two hours later, cut and under a new headline."""
    kept = row["text"].strip().rpartition(". ")[0]
    return {
        "slug": "pretend-point",
        "title": "Pilots win the day at Pretend Point",
        "desk": "Shipping Desk",
        "minutes_ago": row["minutes_ago"] - 120,
        "text": f"{kept}.\n\nMariners need not change their charts.",
    }


def _story(section: str, now: datetime, minutes_ago: int, **fields: Any) -> Story:
    zone = timezone(timedelta(hours=8 if section == "xinwen" else 1))
    time = now.astimezone(zone).replace(second=0, microsecond=0) - timedelta(minutes=minutes_ago)
    return Story(section, time=time, **fields)


def build(origin: str, now: datetime, *latest: Story) -> Files:
    everything = [*latest, *stories(now)]
    harbour, weather, shipping, chinese = (
        [story for story in everything if story.section == section]
        for section in ("harbour", "weather", "shipping", "xinwen")
    )
    files: Files = {
        "/robots.txt": ("text/plain", b"User-agent: *\nAllow: /\n"),
        "/pager.js": ("text/javascript", PAGER_SCRIPT.encode()),
        "/harbour/": _english_list(harbour),
        "/weather/feed.xml": _feed(weather, origin),
        "/shipping/sitemap.xml": _sitemap(shipping, origin),
    }
    files |= {story.path: _english_story(story) for story in harbour + weather + shipping}
    files |= drawn.build([story for story in everything if story.section == "night"])
    timetable = "application/pdf", documents.pdf(*documents.TIMETABLE)
    files |= {f"/files/{story.file}": timetable for story in shipping if story.file}
    files |= _chinese_lists(chinese)
    for story in chinese:
        files |= _chinese_story(story)
    painted = {s.picture: pictures.draw(s.scene, s.slug) for s in everything if s.scene}
    return files | {path: ("image/png", content) for path, content in painted.items()}


def _english_page(title: str, main: str, head: str = "") -> tuple[str, bytes]:
    page = f"""<!doctype html><html lang="en"><head><title>{title} | {NAME}</title>{head}</head>
        <body><header><a href="/harbour/">{NAME}</a><nav><a href="/harbour/">Harbour</a>
        <a href="/weather/feed.xml">Weather feed</a> <a href="/xinwen/">中文</a></nav></header>
        <main>{main}</main><footer>A fictional paper. None of this happened.</footer>
        </body></html>"""
    return "text/html; charset=utf-8", page.encode()


def _english_list(section: list[Story]) -> tuple[str, bytes]:
    teasers = [(story.path, story.title, story.paragraphs[0]) for story in section]
    dead = DEAD_LINK.format(time=section[-1].time)
    teasers.append((dead, "Pier repairs are put off again", "The planks have floated away."))
    rows = "".join(
        f'<article><h2><a href="{path}">{title}</a></h2><p>{summary}</p></article>'
        for path, title, summary in teasers
    )
    return _english_page("Harbour news", f"<h1>Harbour news</h1>{rows}")


def _english_story(story: Story) -> tuple[str, bytes]:
    facts = {
        "@context": "https://schema.org",
        "@type": "NewsArticle",
        "headline": story.title,
        "datePublished": story.time.isoformat(),
    }
    main = f"""<article><h1>{story.title}</h1><p class="byline">By {story.desk}</p>
        <time>{story.time:%d %B %Y, %H:%M}</time><div>{story.html()}</div></article>"""
    if story.file:
        main += f'<p>Attachment: <a href="/files/{story.file}">{story.file}</a></p>'
    head = f'<script type="application/ld+json">{json.dumps(facts)}</script>'
    return _english_page(story.title, main, head)


def _feed(section: list[Story], origin: str) -> tuple[str, bytes]:
    items = "".join(
        f"<item><title>{story.title}</title><link>{origin}{story.path}?utm_source=rss</link>"
        f"<pubDate>{format_datetime(story.time)}</pubDate></item>"
        for story in section
    )
    feed = f'<rss version="2.0"><channel><title>{NAME}</title>{items}</channel></rss>'
    return "application/rss+xml", feed.encode()


def _sitemap(section: list[Story], origin: str) -> tuple[str, bytes]:
    entries = "".join(
        f"<url><loc>{origin}{story.path}</loc><lastmod>{story.time.isoformat()}</lastmod></url>"
        for story in section
    )
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    return "application/xml", sitemap.encode()


def _chinese_page(title: str, main: str) -> tuple[str, bytes]:
    page = f"""<html><head><meta http-equiv="Content-Type" content="text/html; charset=gbk">
        <title>{title}_乌有镇新闻网</title><script src="/pager.js"></script></head><body>
        <div class="top"><a href="/xinwen/">本镇新闻</a> <a href="/harbour/">English</a></div>
        {main}<div class="foot">本站及所有报道纯属虚构。</div></body></html>"""
    return "text/html", page.encode("gbk")


def _chinese_lists(section: list[Story]) -> Files:
    files = {}
    starts = range(0, len(section), ROWS_PER_PAGE)
    for page, start in enumerate(starts):
        rows = "".join(
            f'<li><a href="{story.path}">{story.title}</a><span>{story.time:%Y-%m-%d}</span></li>'
            for story in section[start : start + ROWS_PER_PAGE]
        )
        pager = f'<script>createPageHTML({len(starts)}, {page}, "index", "html");</script>'
        path = f"/xinwen/index_{page}.html" if page else "/xinwen/index.html"
        files[path] = _chinese_page("本镇新闻", f'<ul class="list">{rows}</ul><div>{pager}</div>')
    return files | {"/xinwen/": files["/xinwen/index.html"]}


def _chinese_story(story: Story) -> Files:
    later = [story.path.replace(".html", f"_{page}.html") for page in range(1, story.pages)]
    paths = [story.path, *later]
    files = {}
    for page, path in enumerate(paths):
        pager = f'<a href="{paths[page - 1]}">上一页</a>' if page else ""
        if page + 1 < story.pages:
            pager += f'<a href="{paths[page + 1]}">下一页</a>'
        main = f"""<h1>{story.title}</h1>
            <div class="info">{story.time:%Y-%m-%d %H:%M} 来源：乌有镇日报 作者：{story.desk}</div>
            <div class="content">{story.html(page)}</div><div class="pages">{pager}</div>"""
        files[path] = _chinese_page(story.title, main)
    return files
