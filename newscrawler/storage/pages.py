"""The fetched bytes of stories' pages, kept so that they can be read again without a request."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, func, or_, select

from newscrawler.core.entries import DAY
from newscrawler.core.kept import Dictionary, KeptPage
from newscrawler.core.seeds import Seed, parse_timezone
from newscrawler.core.utils import md5
from newscrawler.rules.book import site_of
from newscrawler.storage.connection import Row, upsert
from newscrawler.storage.links import QueuedLink, queued_from_text, queued_text
from newscrawler.storage.records import largest_statement
from newscrawler.storage.schema import articles, page_dictionaries, pages

_PRUNED_AT_ONCE = 200
# After this long a dictionary takes no more pages, since a site's frame changes.
DICTIONARY_SECONDS = 14 * DAY


@dataclass(frozen=True)
class KeptStory:
    # The article's `url_id`, or the failure's if the first page was refused.
    owner_id: str
    seed: Seed
    queued: QueuedLink
    pages: Sequence[KeptPage]
    # For pages from a WARC file, which are kept for as long as if they had been fetched then.
    ingested_at: float | None = None


def keep(connection: Connection, stories: Sequence[KeptStory]) -> None:
    rows = [row for story in stories for row in _rows(story)]
    # At worst every byte is escaped.
    size = 2 * max(len(row["content"]) for row in rows)
    if connection.dialect.name == "mysql" and size > largest_statement(connection):
        raise ValueError("larger than the server's max_allowed_packet")
    replaced = ["site", "url", "fetched_at", "headers", "context", "content", "dictionary_id"]
    upsert(connection, pages, rows, ["owner_id", "number"], [*replaced, "captured_at"])


def replace(connection: Connection, stories: Sequence[KeptStory]) -> None:
    """As `keep`, where a story may have had more pages before."""
    connection.execute(pages.delete().where(pages.c.owner_id.in_([s.owner_id for s in stories])))
    keep(connection, stories)


def whole_captures(connection: Connection, url_ids: Sequence[str]) -> dict[str, float]:
    """When those of these articles were captured that are whole, and have one ingested page."""
    query = (
        select(pages.c.owner_id, func.max(pages.c.captured_at))
        .join(articles, articles.c.url_id == pages.c.owner_id)
        .where(pages.c.owner_id.in_(url_ids), articles.c.partial.is_(None))
        .group_by(pages.c.owner_id)
        .having(func.count() == 1)
    )
    return {owner_id: at for owner_id, at in connection.execute(query) if at}


def _rows(story: KeptStory) -> list[Row]:
    seed = story.seed
    zone = str(seed.timezone) if seed.timezone else None
    context = {
        "seed": [seed.url, seed.title, zone],
        "lead": queued_text(story.queued.without_text()),
    }
    return [
        {
            "owner_id": story.owner_id,
            "number": number,
            "site": site_key(urlsplit(story.pages[0].url).hostname or ""),
            "url": page.url,
            "fetched_at": story.ingested_at or page.fetched_at.timestamp(),
            "captured_at": page.fetched_at.timestamp() if story.ingested_at else None,
            "headers": json.dumps(page.headers),
            "context": json.dumps(context),
            "content": page.packed,
            "dictionary_id": page.dictionary and page.dictionary.id,
        }
        for number, page in enumerate(story.pages, 1)
    ]


def add_dictionary(connection: Connection, site: str, dictionary: Dictionary) -> None:
    row = {"id": dictionary.id, "made_at": dictionary.made_at, "content": dictionary.packed}
    upsert(connection, page_dictionaries, [row | {"site": site}], ["id"])


def current_dictionary(connection: Connection, site: str) -> Dictionary | None:
    is_young = page_dictionaries.c.made_at > time.time() - DICTIONARY_SECONDS
    return _dictionary(connection, (page_dictionaries.c.site == site) & is_young)


def _dictionary(connection: Connection, condition: ColumnElement[bool]) -> Dictionary | None:
    row = connection.execute(select(page_dictionaries).where(condition).limit(1)).first()
    return Dictionary(row.id, row.made_at, row.content) if row else None


def site_key(host: str) -> str:
    return md5(site_of(host))


def load(connection: Connection, owner_id: str) -> KeptStory | None:
    query = select(pages).where(pages.c.owner_id == owner_id).order_by(pages.c.number)
    rows = connection.execute(query).all()
    if not rows or rows[0].number != 1:
        return None
    context = json.loads(rows[0].context)
    seed_url, title, zone = context["seed"]
    seed = Seed(seed_url, title, timezone=parse_timezone(zone) if zone else None)
    kept = [
        KeptPage(
            row.url,
            json.loads(row.headers),
            datetime.fromtimestamp(row.captured_at or row.fetched_at, UTC),
            row.content,
            row.dictionary_id
            and _dictionary(connection, page_dictionaries.c.id == row.dictionary_id),
        )
        for row in rows
    ]
    return KeptStory(owner_id, seed, queued_from_text(seed.id, context["lead"]), kept)


def of_site(
    connection: Connection, host: str, after: int, count: int
) -> list[tuple[int, str, str]]:
    """The row id, the owner and the URL of first pages, in the order kept."""
    query = select(pages.c.id, pages.c.owner_id, pages.c.url).order_by(pages.c.id).limit(count)
    query = query.where(pages.c.site == site_key(host), pages.c.id > after, pages.c.number == 1)
    return [(row.id, row.owner_id, row.url) for row in connection.execute(query)]


def urls_without_pages(connection: Connection, host: str) -> Sequence[str]:
    """Of articles whose URL names this host, or one that only looks like it."""
    has_pages = select(pages.c.id).where(pages.c.owner_id == articles.c.url_id).exists()
    spellings = {host}
    with suppress(UnicodeError):  # a name that only looks like punycode has no other spelling
        spellings.add(host.encode().decode("idna"))
    named = (articles.c.url.icontains(spelling, autoescape=True) for spelling in spellings)
    return connection.scalars(select(articles.c.url).where(or_(*named), ~has_pages)).all()


def hand_over(connection: Connection, owner_id: str, article_id: str) -> None:
    """The pages of a refused link now belong to an article."""
    if owner_id != article_id:
        forget(connection, article_id)
        owned = pages.update().where(pages.c.owner_id == owner_id)
        connection.execute(owned.values(owner_id=article_id))


def forget(connection: Connection, owner_id: str) -> None:
    connection.execute(pages.delete().where(pages.c.owner_id == owner_id))


def forget_later(connection: Connection, owner_id: str, pages_kept: int) -> None:
    later = pages.c.owner_id == owner_id, pages.c.number > pages_kept
    connection.execute(pages.delete().where(*later))


def prune(connection: Connection, before: float) -> bool:
    """Remove some of the stories whose pages are older. False when there is none left."""
    old = select(pages.c.owner_id).where(pages.c.fetched_at < before).limit(_PRUNED_AT_ONCE)
    if owners := connection.scalars(old).all():
        connection.execute(pages.delete().where(pages.c.owner_id.in_(owners)))
        return True
    # Only those that no run can still be using.
    is_needed = select(pages.c.id).where(pages.c.dictionary_id == page_dictionaries.c.id).exists()
    is_retired = page_dictionaries.c.made_at < before - DICTIONARY_SECONDS - DAY
    connection.execute(page_dictionaries.delete().where(is_retired, ~is_needed))
    return False
