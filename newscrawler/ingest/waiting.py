"""Pages that may be part of a longer story. They wait on disk until all files have been read."""

import pickle
import re
import sqlite3
from collections.abc import Iterator
from datetime import datetime

from newscrawler.core.models import Article
from newscrawler.core.urls import url_id
from newscrawler.workers.capture_jobs import Page

# As in /story_2.html, /story/2/ and ?page=2. A page that only looks so is stored a little later.
_NUMBERED = re.compile(
    r"(?:[-_/,.~]|\bp|page|seite)\d{1,3}(?:\.[a-z]+|/)?(?:\?|$)|=\d{1,2}(?:&|$)", re.IGNORECASE
)
_TABLES = """
    CREATE TABLE pages (url_id TEXT, at REAL, length INTEGER, page BLOB);
    CREATE INDEX by_url ON pages (url_id, at);
    CREATE TABLE linked (url_id TEXT PRIMARY KEY);
    CREATE TABLE joined (url_id TEXT PRIMARY KEY);
"""


class Waiting:
    def __init__(self) -> None:
        # With no name it is a temporary file, which goes even if the process is killed.
        self._database = sqlite3.connect("")
        self._database.executescript(_TABLES)

    def close(self) -> None:
        self._database.close()

    def note_link(self, page: Page) -> None:
        if onward := _onward(page):
            self._put("linked", onward)

    def take(self, page: Page) -> bool:
        """False for a page that stands by itself."""
        url = page.kept.url
        if not (_onward(page) or _NUMBERED.search(url) or self._has("linked", url)):
            return False
        row = url_id(url), page.kept.fetched_at.timestamp(), len(url), pickle.dumps(page)
        self._database.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", row)
        return True

    def pages(self, *, linked: bool) -> Iterator[Page]:
        """Those that are some page's next page, or the others. A first page's URL is shorter."""
        query = "SELECT rowid FROM pages WHERE (url_id IN linked) = ? ORDER BY length, url_id, at"
        for (key,) in self._database.execute(query, [linked]):
            row = self._database.execute("SELECT page FROM pages WHERE rowid = ?", [key]).fetchone()
            yield pickle.loads(row[0])

    def nearest(self, url: str, at: datetime) -> Page | None:
        """The capture of this URL that is closest in time."""
        query = "SELECT rowid FROM pages WHERE url_id = ? ORDER BY abs(at - ?), at DESC LIMIT 1"
        query = f"SELECT page FROM pages WHERE rowid = ({query})"
        row = self._database.execute(query, [url_id(url), at.timestamp()]).fetchone()
        return pickle.loads(row[0]) if row else None

    def note_joined(self, url: str) -> None:
        self._put("joined", url)

    def is_joined(self, url: str) -> bool:
        return self._has("joined", url)

    def _put(self, table: str, url: str) -> None:
        self._database.execute(f"INSERT OR IGNORE INTO {table} VALUES (?)", [url_id(url)])

    def _has(self, table: str, url: str) -> bool:
        query = f"SELECT 1 FROM {table} WHERE url_id = ?"
        return bool(self._database.execute(query, [url_id(url)]).fetchone())


def _onward(page: Page) -> str | None:
    return page.result.next_page if isinstance(page.result, Article) else None
