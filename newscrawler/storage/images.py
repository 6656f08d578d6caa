"""What is known of pictures: those saved, and the spacers."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, literal, null, select, union_all

from newscrawler.storage.connection import batches
from newscrawler.storage.links import skip
from newscrawler.storage.schema import failures, images, links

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
