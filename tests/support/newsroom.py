"""A news site that has bad hours, corrects its stories and takes some down."""

import re
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from html import escape
from random import Random

from . import clock, prose
from .server import NOT_FOUND, Reply, redirect
from .sites import SITEMAP_NS, NewsSite, paragraphs

PER_PAGE = 6
NOTICES = [
    ("Back shortly", "Our engineers are moving the site to new servers. Thank you for waiting."),
    ("Error 1040", "The pool has no free connection (request {id}). Try again in a moment."),
    (
        "网站升级公告",
        "本站正在迁移机房，期间部分栏目暂时无法打开。工作人员正在加紧处理，请您稍后再来。",
    ),
    ("Hinweis", "Dieser Inhalt steht vorübergehend nicht zur Verfügung. Wir arbeiten daran. " * 7),
]
PLACEHOLDER = "We are still writing this one. Do look in again a little later today."

FRESH_WORDS = ["quokka", "violin", "glacier", "lantern", "orchid", "pepper", "comet", "saddle"]


class Newsroom(NewsSite):
    """`trouble` is a function of a path that returns what is sent in place of its page, or None."""

    def __init__(self, count, seed_path="/latest/", language="en"):
        self.language, self.seed_path = language, seed_path
        self.trouble = lambda path: None
        # By path: markup that follows a story's text, inside its body.
        self.feet = {}
        self.sent_to = Counter()
        super().__init__(count)

    def publish(self, when=None):
        story = super().publish(when or clock.now(self.zone).replace(second=0, microsecond=0))
        story.image = None
        return story

    def path_of(self, story):
        return f"/a/{700_000 + story.number}.html"

    def url(self, story):
        return self.origin + story.path

    def get(self, path):
        reply = self.trouble(path) or self.page(path)
        self.sent_to[reply.headers.get("Location")] += 1
        return reply

    def own_requests(self, story):
        """Without those for other stories, which a redirect sent to it."""
        return self.paths().count(story.path) - self.sent_to[story.path]

    def second_page(self, story):
        return story.path.replace(".html", "_2.html")

    def page(self, path):
        return super().get(path)

    def frame(self, title, main):
        return Reply(
            f"""<!doctype html><html lang="{self.language}"><meta charset="utf-8">
            <title>{escape(title)} | Gazette</title><body><header><a href="/">Gazette</a></header>
            <div id="main">{main}</div><footer>Gazette</footer></body></html>""".encode()
        )

    def stamp(self, story):
        at = story.published_at
        return f'<time datetime="{at.isoformat()}">{at:%Y-%m-%d %H:%M}</time>'

    def article(self, story, part=0):
        texts, pager = story.paragraphs, ""
        if story.number % 6 == 0:
            texts = texts[3:] if part else texts[:3]
            second = self.second_page(story)
            pager = "" if part else f'<div class="pages"><b>1</b> <a href="{second}">2</a></div>'
        text = paragraphs(texts) + ("" if part else self.feet.get(story.path, ""))
        main = f'<h1>{story.title}</h1>{self.stamp(story)}<div class="text">{text}</div>{pager}'
        return self.frame(story.title, f"<article>{main}</article>")

    def other(self, path):
        listed = self.live()[::-1]
        if (story := self.by_path.get(path.replace("_2.html", ".html"))) and story in listed:
            return self.article(story, part=1)
        if path == "/map.xml":
            urls = "".join(f"<url><loc>{self.url(story)}</loc></url>" for story in listed)
            return Reply(f'<urlset xmlns="{SITEMAP_NS}">{urls}</urlset>'.encode(), "text/xml")
        if path == "/":
            return self.frame("Gazette", "<p>Welcome.</p>")
        if not (found := re.fullmatch(r"/latest/(?:\?page=(\d+))?", path)):
            return None
        end = int(found[1] or 1) * PER_PAGE
        rows = "".join(
            f'<li><h3><a href="{story.path}">{story.title}</a></h3>{self.stamp(story)}</li>'
            for story in listed[end - PER_PAGE : end]
        )
        more = f'<a rel="next" href="/latest/?page={end // PER_PAGE + 1}">Older</a>'
        return rows and self.frame("Latest", f"<ul>{rows}</ul>{more * (end < len(listed))}")

    def notice(self, number, style="bare", request=0):
        title, text = NOTICES[number]
        main = f"<h1>{title}</h1><p>{text.format(id=f'{request:08x}7')}</p>"
        if style == "bare":
            return Reply(f"<html><meta charset=utf-8><title>{title}</title>{main}</html>".encode())
        dated = f"<time>{clock.now():%Y-%m-%d}</time>" * (style == "dated")
        return self.frame(title, f"<article>{main}{dated}</article>")

    def placeholder(self, path):
        story = self.by_path.get(path)
        return story and self.article(replace(story, number=1, paragraphs=[PLACEHOLDER]))

    def cut_off(self, path):
        body = self.page(path).body
        return Reply(stream=lambda: [body[: len(body) * 2 // 3]])

    def correct(self, story):
        story.paragraphs[1] = f"{story.paragraphs[1]} {prose.headline(Random(1), self.language)}."

    def reuse(self, story):
        """Another story takes its address, and goes to the top of the list."""
        random = Random(f"{story.number} again")
        story.title = "".join(random.choices("甲乙丙丁戊己庚辛壬癸", k=12))
        if self.language == "en":
            story.title = " ".join(random.sample(FRESH_WORDS, 6)).capitalize()
        story.paragraphs = [prose.paragraph(random, self.language) for _ in range(5)]
        story.paragraphs[0] = f"{story.title}: {story.paragraphs[0]}"
        story.published_at = clock.now(self.zone).replace(second=0, microsecond=0)
        story.revision, story.era = 2, 1
        self.stories.append(self.stories.pop(self.stories.index(story)))

    def go_wrong(self, random):
        """One kind of trouble, on one part of the site, until `trouble` is set anew."""
        number, style = random.randrange(len(NOTICES)), random.choice(["bare", "framed", "dated"])
        status, other = random.choice([301, 302]), random.choice(self.live()).path
        kinds = [
            lambda path: self.notice(number, style, len(self.hits)),
            lambda path: self.notice(number, style, len(self.hits)),
            lambda path: redirect("/status/2027/update.html", status),
            lambda path: redirect("/", status),
            lambda path: None if path == other else redirect(other),
            lambda path: Reply(status=503),
            lambda path: Reply(status=403),
            lambda path: NOT_FOUND,
            self.cut_off,
            self.placeholder,
        ]
        kind, luck = random.choice(kinds), random.random()
        part = random.choice(
            [
                lambda path: True,
                lambda path: path.startswith("/a/"),
                lambda path: path.startswith("/a/") and Random(f"{luck}{path}").random() < 0.4,
                lambda path: "page=" in path or "_2" in path,
            ]
        )

        def trouble(path):
            if path.startswith("/status/"):
                return self.notice(number, style)
            return kind(path) if path != "/" and part(path) else None

        self.trouble = trouble


def faults(rows, sites):
    """How an archive differs from what the sites have published."""
    found = []
    stories = {site.url(story): (site, story) for site in sites for story in site.stories}
    found += [f"junk: {row['url']} {row['title']}" for row in rows if row["url"] not in stories]
    by_url = {row["url"]: row for row in rows}
    for url, (site, story) in stories.items():
        if not (row := by_url.get(url)):
            found += [f"missing: {url}"] * (story.path not in site.dead)
            continue
        wanted = {
            "title": story.title,
            "body": "\n".join(story.paragraphs),
            "published_at": story.published_at.isoformat(),
            "partial": None,
            "revision": getattr(story, "revision", 1),
        }
        found += [
            f"{name}: {url} {row[name]!r:.80}" for name in wanted if row[name] != wanted[name]
        ]
        if bool(row["removed_at"]) != (story.path in site.dead):
            found.append(f"removed_at: {url} {row['removed_at']}")
    return found


class Looks:
    """Counts each story's requests from the crawl that stored it.

    Those for a story that has taken over an address are its own first requests, and so are those
    for the second page of a version that the archive does not have yet.
    """

    def __init__(self, sites):
        self.sites, self.counts, self._before, self._held = sites, Counter(), {}, {}

    def note(self, rows, is_killed):
        """A killed run cannot note the looks that it had under way."""
        by_url = {row["url"]: row for row in rows}
        for site in self.sites:
            for story in site.stories:
                url, second = site.url(story), site.second_page(story)
                key = url, getattr(story, "era", 0)
                so_far = Counter(
                    own=site.own_requests(story),
                    second=site.paths().count(second),
                    sent=site.sent_to[story.path],
                )
                new, self._before[url] = so_far - self._before.get(url, Counter()), so_far
                if key in self._held and not is_killed:
                    self.counts[key] += new["own"]
                    if self._held[key] == (story.title, "\n".join(story.paragraphs)):
                        # Another story's link that is sent here reads on to the second page too.
                        self.counts[key] += max(0, new["second"] - new["sent"])
                row = by_url.get(url)
                if row and (not key[1] or row["title"] == story.title):
                    self._held[key] = row["title"], row["body"]


def live_through(crawler, seed, crawl, bad_days=7):
    """A bad week on several sites, and then calm days. `crawl` takes whether to kill the run.

    Returns the sites, and the most looks that a stored story has had.
    """
    random = Random(seed)
    sites = [Newsroom(9), Newsroom(9, language="zh"), Newsroom(8, "/map.xml")]
    looks = Looks(sites)
    crawler.seeds(*sites)

    def visit(is_killed=False):
        crawl(is_killed, sites)
        looks.note(rows := crawler.table() if crawler.lines() else [], is_killed)
        return rows

    for hours in [each for _ in range(bad_days) for each in random.sample([2, 8, 14], 3)]:
        for site in sites:
            for _ in range(random.choice([0, 0, 1, 2, 8]) if random.random() < 0.5 else 0):
                site.publish()
            if random.random() < 0.4:
                site.go_wrong(random)
            elif random.random() < 0.7:
                site.trouble = lambda path: None
        _edit_or_remove(random.choice(sites), visit(random.random() < 0.15), random)
        clock.jump(hours=hours)
    for site in sites:
        site.trouble = lambda path: None
    for days in (0.1, 1, 1, 2, 2, 2, 1, 1):
        rows = visit()
        if days == 2:
            _reuse_and_restore(random.choice(sites[:2]), rows)
        clock.jump(days=days)
    visit()
    return sites, max(looks.counts.values())


def _reuse_and_restore(site, rows):
    """Among the newest, where visits see their rows."""
    removed = {row["url"] for row in rows if row["removed_at"]}
    whole = {row["url"] for row in rows if not row["partial"] and PLACEHOLDER not in row["body"]}
    for story in site.stories[-3 * PER_PAGE :]:
        if site.url(story) in removed and story.path in site.dead:
            site.dead.remove(story.path)
            break
    plain = (it for it in site.live()[::-1] if it.number % 6 and not hasattr(it, "revision"))
    if story := next((it for it in plain if site.url(it) in whole), None):
        site.reuse(story)


def _edit_or_remove(site, rows, random):
    """A story that is stored as it stands, in its first days."""
    # The crawler cannot know of an edit to a text that it has never been given.
    texts = {row["url"]: row["body"] for row in rows if not row["partial"]}
    recent = clock.now() - timedelta(days=2)
    stories = [
        story
        for story in site.live()
        if texts.get(site.url(story)) == "\n".join(story.paragraphs)
        and story.published_at > recent
        and not hasattr(story, "revision")
    ]
    if not stories:
        return
    story, luck = random.choice(stories), random.random()
    story.revision = 1 + (luck < 0.8)
    if luck < 0.5:
        site.correct(story)
    elif luck < 0.8:
        story.title += " again" if site.language == "en" else "续报"
    else:
        site.dead.add(story.path)
