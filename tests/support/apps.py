"""Sites that scripts draw: every address gives one empty shell, and the stories come as JSON."""

import filecmp
import hashlib
import itertools
import json
import re
import shutil
import subprocess
from datetime import datetime, timedelta, timezone
from functools import cache

from filelock import FileLock

from newscrawler.downloads.browser import installed

from .runner import PATIENCE, ROOT, story_urls
from .server import NOT_FOUND, Reply
from .sites import NewsSite, paragraphs

SOURCES = ROOT / "tests/browser/apps"
BUILDS = ROOT / "build/apps"


def whats_missing():
    if not installed.is_at_hand():
        return "Playwright and Chromium are not installed"
    return None if shutil.which("npm") else "npm is not installed"


@cache
def built():
    """The folder with production builds of the apps. npm fetches their libraries once."""
    digest = hashlib.sha1(b"".join(file.read_bytes() for file in sorted(SOURCES.iterdir())))
    output = BUILDS / digest.hexdigest()
    BUILDS.mkdir(parents=True, exist_ok=True)
    with FileLock(BUILDS / "lock"):
        if not output.exists():
            is_installed = (BUILDS / "node_modules/.bin/esbuild").exists() and filecmp.cmp(
                SOURCES / "package.json", BUILDS / "package.json", shallow=False
            )
            shutil.copytree(SOURCES, BUILDS, dirs_exist_ok=True)
            install = "npm install --ignore-scripts --no-audit --no-fund --silent"
            build = f"""node_modules/.bin/esbuild vue.js vue-cards.js react.jsx --bundle --minify
                --splitting --format=esm --jsx=automatic --log-level=error --outdir={output.name}
                --alias:vue=vue/dist/vue.esm-bundler.js"""
            for command in [build] if is_installed else [install, build]:
                subprocess.run(command.split(), cwd=BUILDS, check=True, timeout=PATIENCE)
    return output


def as_json(value):
    return Reply(json.dumps(value).encode(), "application/json")


class App(NewsSite):
    """Drawn by `script`. `extra` runs after it."""

    per_page = 3
    body = '<div id="app"></div>'
    head = extra = ""
    script = (SOURCES / "plain-app.js").read_text("utf-8")
    _request_ids = itertools.count()

    def path_of(self, story):
        return f"/story/{story.number}"

    def facts(self, story):
        return {"id": story.number, "title": story.title, "at": story.published_at.isoformat()}

    def rows(self, page):
        end = page * self.per_page
        rows = [self.facts(story) for story in self.stories[::-1][end - self.per_page : end]]
        return {"rows": rows, "more": end < len(self.stories), "trace": next(self._request_ids)}

    def story(self, number):
        story = self.stories[number - 1000]
        return self.facts(story) | {"html": paragraphs(story.paragraphs)}

    def shell(self, script='<script src="/app.js"></script>'):
        page = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>Courier</title>
            {self.head}<noscript>Please turn JavaScript on.</noscript>{self.body}{script}</html>"""
        return Reply(page.encode())

    def get(self, path):
        if path == "/app.js":
            return Reply(f"{self.script}\n{self.extra}".encode(), "text/javascript")
        if found := re.fullmatch(r"/api/list\?page=(\d+).*", path):
            return as_json(self.rows(int(found[1])))
        if found := re.fullmatch(r"/api/story/(\d+)", path):
            return as_json(self.story(int(found[1])))
        return self.shell() if path == "/" or path.startswith("/story/") else NOT_FOUND

    def count(self, prefix):
        return sum(path.startswith(prefix) for path in self.paths())


class BuiltApp(App):
    """One of tests/browser/apps."""

    def __init__(self, count, name):
        self.name, self._folder = name, built()
        super().__init__(count)

    def path_of(self, story):
        return "/#" * (self.name == "vue-cards") + super().path_of(story)

    def shell(self):
        return super().shell(f'<script type="module" src="/assets/{self.name}.js"></script>')

    def get(self, path):
        if path.startswith("/assets/"):
            content = (self._folder / path.rpartition("/")[2]).read_bytes()
            return Reply(content, "text/javascript")
        return super().get(path)


class PostingApp(App):
    """Chinese, though its shell says English. It routes by fragment, posts its queries with a
    token from a cookie, and writes times by the reader's clock."""

    language, zone, seed_path = "zh", timezone(timedelta(hours=8)), "/#/list"
    script = (SOURCES / "posting-app.js").read_text("utf-8")

    def path_of(self, story):
        return f"/#/story/{story.number}"

    def shell(self):
        reply = super().shell()
        reply.headers["Set-Cookie"] = "token=abc123; Path=/"
        return reply

    def answer(self, path, headers):
        reply = super().answer(path, headers)
        if path != "/gateway":
            return reply
        if headers["X-Token"] != "abc123":
            return Reply(status=403)
        query = json.loads(headers.get_payload(decode=True))
        return as_json(self.story(query["id"]) if "id" in query else self.rows(query["page"]))


def assert_collected(crawler, *sites):
    rows = {row["url"]: row for row in crawler.lines()}
    assert sorted(rows) == sorted(story_urls(*sites)), crawler.reasons()
    for site in sites:
        for story in site.stories:
            row = rows[site.origin + story.path]
            assert row["title"] == story.title
            assert row["body"].split() == " ".join(story.paragraphs).split()
            assert datetime.fromisoformat(row["published_at"]) == story.published_at
    assert not crawler.reasons()
