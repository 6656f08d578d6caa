"""Serve the site, crawl it in a temporary folder, show what was stored, and open the monitor."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from demo import alert, drawn, site
from newscrawler.downloads.browser import installed
from newscrawler.errors import Fatal
from newscrawler.extensions.config import FROM_ENVIRONMENT
from newscrawler.monitor import server
from newscrawler.monitor.archive import Archive
from newscrawler.search import queries
from newscrawler.storage.connection import SQLite
from newscrawler.storage.filters import Filters
from newscrawler.storage.reading import open_archive

# The site is our own, so it needs no pauses between requests and no proxy.
SETTINGS = ["DOWNLOAD_DELAY=0", "AUTOTHROTTLE_ENABLED=false", "HTTPPROXY_ENABLED=false"]
# And it is so small that a second worker would take longer to start than it saves.
SETTINGS += ["WORKERS=1"]
SHOWN_OF_A_SEED = 5


@contextmanager
def serving(files: site.Files, alerts: list[str]) -> Iterator[str]:
    """Yields the site's origin. It is also the webhook, and keeps the text of each alert."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not (found := files.get(self.path.partition("?")[0])):
                self.send_error(403 if self.path == site.CLOSED_SECTION else 404)
                return
            kind, content = found
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def do_POST(self) -> None:
            alerts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(204)
            self.end_headers()

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        origin = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield origin
        finally:
            server.shutdown()


def scrapy(console: Console, folder: Path, *words: str) -> None:
    """None of the user's settings reach the command. The demo ends if it fails."""
    console.out(f"\n$ scrapy {shlex.join(words)}")
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in FROM_ENVIRONMENT and not name.lower().endswith("_proxy")
    }
    environment["SCRAPY_SETTINGS_MODULE"] = "newscrawler.settings"
    command = [sys.executable, "-m", "scrapy", *words, *(f"-s{s}" for s in SETTINGS)]
    if status := subprocess.run(command, cwd=folder, env=environment).returncode:
        sys.exit(status)


def table_of(articles: list[dict[str, Any]]) -> Table:
    table = Table(
        Column("Published", no_wrap=True),
        Column("Title", overflow="fold"),
        Column("Authors", no_wrap=True),
        Column("Picture", no_wrap=True),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
    )
    for article in articles:
        time = article["published_at"]
        table.add_row(
            f"{datetime.fromisoformat(time):%Y-%m-%d %H:%M %z}" if time else "-",
            article["title"],
            ", ".join(article["authors"]) or "-",
            "saved" if article["front_image_path"] else "-",
        )
    return table


def show(console: Console, folder: Path) -> None:
    with (folder / "data/articles.jsonl").open("rb") as lines:
        articles = [json.loads(line) for line in lines]
    articles.sort(key=lambda article: article["published_at"] or "", reverse=True)
    articles.sort(key=lambda article: article["seed_url"])
    seeds = groupby(articles, lambda article: article["seed_url"])
    console.out(f"\nOf {len(articles)} articles, each seed's latest:")
    console.print(table_of([each for _, own in seeds for each in islice(own, SHOWN_OF_A_SEED)]))
    console.out("One whole record:")
    console.print_json(data=articles[0], highlight=console.is_terminal)
    show_reprints(console, folder)


def show_reprints(console: Console, folder: Path) -> None:
    with open_archive(SQLite(folder / "data/newscrawler.sqlite3")) as connection:
        stories = queries.newest(connection, Filters(), queries.MAX_RESULTS).articles
    titles = {story["url"]: story["title"] for story in stories}
    for story in stories:
        if original := story["original_url"]:
            console.out(f"\nA reprint: “{story['title']}”\nran first as “{titles[original]}”.")


def monitor(folder: Path, options: server.Options) -> None:
    data = folder / "data"
    archive = Archive(SQLite(data / "newscrawler.sqlite3"), folder / "images", data)
    try:
        server.serve(archive, options)
    except server.PortInUse:
        if os.environ.get("MONITOR_PORT"):
            raise
        server.serve(archive, replace(options, port=0))


def main() -> None:
    options = server.Options.of(os.environ)
    console = Console(markup=False, highlight=False)
    folder = Path(tempfile.mkdtemp(prefix="newscrawler-demo-"))
    files: site.Files = {}
    alerts: list[str] = []
    with serving(files, alerts) as origin:
        began = datetime.now(UTC)
        files |= site.build(origin, began)
        listed = site.SEEDS | (drawn.SEED if installed.is_at_hand() else {})
        seeds = "".join(f"{title}    {origin}{path}\n" for title, path in listed.items())
        seeds += f"\n[images]\nHarbour pictures    {origin}/harbour/\n"
        (folder / "seeds.txt").write_text(seeds, "utf-8")
        console.out("A fictional site is up on this machine, with one dead link and one section")
        console.out(f"that turns crawlers away. seeds.txt:\n\n{seeds}", end="")
        for spider in ("images", "news"):
            scrapy(console, folder, "crawl", spider)
        show(console, folder)
        scrapy(
            console, folder, "alerts", "add", alert.NAME, alert.QUERY, "--to", origin + alert.HOOK
        )
        console.out("\nMeanwhile, the site publishes a story.")
        files |= site.build(origin, began, alert.breaking(datetime.now(UTC)))
        scrapy(console, folder, "crawl", "news")
        console.out("\nThe webhook has received:\n", *alerts, sep="\n")
        console.out(f"\nThe seed file, articles, database and pictures are in {folder}")
        # The site stays up meanwhile, for the links to the originals.
        if sys.stdin.isatty() and sys.stdout.isatty():
            console.out("\n$ scrapy monitor")
            monitor(folder, options)


if __name__ == "__main__":
    try:
        main()
    except Fatal as error:
        sys.exit(str(error))
