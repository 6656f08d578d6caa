"""Pages that release 0.1.0 stored in place of the stories that their fragments name."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection, select

from newscrawler.core.edits import SENTENCE_END
from newscrawler.core.plain_text import width
from newscrawler.core.urls import story_fragment, url_id
from newscrawler.storage import changes, listings, rechecks, stories, versions
from newscrawler.storage.connection import Row
from newscrawler.storage.ordering import seed_key
from newscrawler.storage.schema import articles, links

# A heading or a date between the stories is no wider.
_A_LABEL = 60


def page_id(url: str) -> str | None:
    """Of the page that has this story among others."""
    return url_id(url.partition("#")[0]) if story_fragment(url) else None


def take_out(connection: Connection, folder: Path, seed_url: str) -> None:
    """Those under audit whose every line has come to be stored with one of their stories."""
    own = articles.c.seed_key == seed_key(seed_url), articles.c.url.contains("#")
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for url, key in connection.execute(select(articles.c.url, articles.c.url_id).where(*own)):
        if page_key := page_id(url):
            parts[page_key].append(key)
    for key, watch in rechecks.load(connection, list(parts)).items():
        # One that has been edited would lose its earlier versions.
        if not watch.is_audited or len(every := versions.load(connection, key)) != 1:
            continue
        page, told = every[0], [it for part in parts[key] if (it := stories.find(connection, part))]
        rows = links.c.seed_id.in_(listings.seeds_of(connection, page["id"])), links.c.url_id == key
        # The release noted no rows, so one that is noted has named the page itself.
        is_named = connection.scalar(
            select(links.c.id).where(*rows, links.c.row_title.is_not(None))
        )
        if not is_named and _is_made_of(page, told):
            changes.make(connection, folder, changes.change("deletion", page["url"], key, {}))
            connection.execute(links.delete().where(*rows))


def _is_made_of(page: Row, parts: Sequence[Row]) -> bool:
    text = "\n".join(f"{part['title']}\n{part['body']}" for part in parts)
    left = [line for line in page["body"].split("\n") if line not in text]
    are_labels = all(width(line) < _A_LABEL and not SENTENCE_END.search(line) for line in left)
    return are_labels and 3 * sum(map(len, left)) < len(page["body"])
