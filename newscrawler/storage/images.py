"""What is known of pictures: those saved, the spacers, and the front images still owed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, func, literal, null, select, union_all

from newscrawler.core.utils import md5
from newscrawler.storage.connection import batches, upsert
from newscrawler.storage.links import State, skip
from newscrawler.storage.schema import articles, failures, images, links

_IDS = bindparam("ids", expanding=True)  # type: ignore[var-annotated]
_HISTORY = union_all(
    select(images.c.url_id, images.c.path, literal(False)).where(images.c.url_id.in_(_IDS)),
    select(links.c.url_id, null(), literal(False)).where(
        links.c.seed_id == bindparam("seed"), links.c.url_id.in_(_IDS)
    ),
    select(failures.c.url_id, null(), literal(True)).where(failures.c.url_id.in_(_IDS)),
)


def history(
    connection: Connection, seed_id: str, url_ids: Sequence[str]
) -> tuple[dict[str, str | None], set[str]]:
    """The paths of the known pictures, with None for a spacer, and the ids that have failed."""
    paths: dict[str, str | None] = {}
    failed = set()
    for batch in batches(url_ids):
        for url_id, path, is_failure in connection.execute(
            _HISTORY, {"seed": seed_id, "ids": list(batch)}
        ):
            if is_failure:
                failed.add(url_id)
            else:
                paths[url_id] = path or paths.get(url_id)
    return paths, failed


def add_spacers(connection: Connection, spacers: Sequence[tuple[str, str]]) -> None:
    """Each is a seed's id and a `url_id`. They count as links that the seed has skipped."""
    for seed_id, url_id in spacers:
        skip(connection, seed_id, [url_id])


@dataclass(frozen=True)
class Owed:
    """An article's front image, which could not be had for a reason that may pass."""

    seed_id: str
    article_id: str
    article_url: str
    urls: list[str]
    # 0 for one that has not failed, but was late.
    attempts: int
    due_at: float


def _queue_id(seed_id: str) -> str:
    """Owed pictures wait among the links, in a queue apart from their seed's articles."""
    return md5(f"front images {seed_id}")


def owe(connection: Connection, debts: Sequence[Owed]) -> None:
    rows = [
        {
            "seed_id": _queue_id(owed.seed_id),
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


def due_front_images(
    connection: Connection, seed_id: str, before: float, count: int, only_late: bool = False
) -> list[Owed]:
    """Only of articles that are stored, and do not have one of these pictures by now."""
    has_one = func.instr(links.c.lead, '"' + articles.c.front_image_url + '"')
    query = (
        select(links.c.url_id, articles.c.url, links.c.lead, links.c.attempts, links.c.due_at)
        .join_from(links, articles, links.c.url_id == articles.c.url_id)
        .where(links.c.seed_id == _queue_id(seed_id), links.c.due_at < before)
        .where(articles.c.front_image_path.is_(None) | (has_one == 0))
        .limit(count)
    )
    if only_late:
        query = query.where(links.c.attempts == 0)
    return [
        Owed(seed_id, article_id, url, json.loads(urls), attempts, due_at)
        for article_id, url, urls, attempts, due_at in connection.execute(query)
    ]


def owed_urls(connection: Connection, seed_id: str, article_id: str) -> list[str]:
    debt = links.c.seed_id == _queue_id(seed_id), links.c.url_id == article_id
    urls: list[str] = json.loads(connection.scalar(select(links.c.lead).where(*debt)) or "[]")
    return urls


def settle_front_image(connection: Connection, owed: Owed) -> None:
    """End a debt, which is paid or given up."""
    debt = links.c.seed_id == _queue_id(owed.seed_id), links.c.url_id == owed.article_id
    connection.execute(links.delete().where(*debt))
