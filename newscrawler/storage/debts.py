"""The front images and the files that stored articles are still owed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from newscrawler.core.utils import md5
from newscrawler.storage.connection import upsert
from newscrawler.storage.links import State
from newscrawler.storage.schema import articles, links

FRONT_IMAGES, FILES = "front images", "files"


@dataclass(frozen=True)
class Owed:
    """What could not be had for an article, for a reason that may pass."""

    queue: str
    seed_id: str
    article_id: str
    article_url: str
    urls: list[str]
    # 0 for one that has not failed, but was late.
    attempts: int
    due_at: float


def _queue_id(queue: str, seed_id: str) -> str:
    """Debts wait among the links, in queues apart from their seed's articles."""
    return md5(f"{queue} {seed_id}")


def owe(connection: Connection, debts: Sequence[Owed]) -> None:
    rows = [
        {
            "seed_id": _queue_id(owed.queue, owed.seed_id),
            "url_id": owed.article_id,
            "state": int(State.RETRY),
            "settled": True,
            "attempts": owed.attempts,
            "due_at": owed.due_at,
            "lead": json.dumps(owed.urls),
        }
        for owed in debts
    ]
    upsert(connection, links, rows, ["seed_id", "url_id"], ["attempts", "due_at", "lead"])


def due(
    connection: Connection,
    queue: str,
    seed_id: str,
    before: float,
    count: int,
    only_late: bool = False,
) -> list[Owed]:
    """Only of articles that are stored, and do not have one of these pictures by now."""
    query = (
        select(links.c.url_id, articles.c.url, links.c.lead, links.c.attempts, links.c.due_at)
        .join_from(links, articles, links.c.url_id == articles.c.url_id)
        .where(links.c.seed_id == _queue_id(queue, seed_id), links.c.due_at < before)
        .limit(count)
    )
    if queue == FRONT_IMAGES:
        has_one = func.instr(links.c.lead, '"' + articles.c.front_image_url + '"')
        query = query.where(articles.c.front_image_path.is_(None) | (has_one == 0))
    if only_late:
        query = query.where(links.c.attempts == 0)
    return [
        Owed(queue, seed_id, article_id, url, json.loads(urls), attempts, due_at)
        for article_id, url, urls, attempts, due_at in connection.execute(query)
    ]


def owed_urls(connection: Connection, queue: str, seed_id: str, article_id: str) -> list[str]:
    debt = links.c.seed_id == _queue_id(queue, seed_id), links.c.url_id == article_id
    urls: list[str] = json.loads(connection.scalar(select(links.c.lead).where(*debt)) or "[]")
    return urls


def settle(connection: Connection, owed: Owed) -> None:
    """End a debt, which is paid or given up."""
    debt = links.c.seed_id == _queue_id(owed.queue, owed.seed_id), links.c.url_id == owed.article_id
    connection.execute(links.delete().where(*debt))


def hand_over(connection: Connection, seed_ids: Sequence[str], old_id: str, new_id: str) -> None:
    """An article has got another `url_id`."""
    queues = [_queue_id(queue, seed) for queue in (FRONT_IMAGES, FILES) for seed in seed_ids]
    owed = links.c.seed_id.in_(queues)
    connection.execute(links.delete().where(owed, links.c.url_id == new_id))
    connection.execute(links.update().where(owed, links.c.url_id == old_id).values(url_id=new_id))
