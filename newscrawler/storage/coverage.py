"""The stretches of each seed's lists that have not been read."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from newscrawler.storage import memories
from newscrawler.storage.connection import batches
from newscrawler.storage.memories import Gap
from newscrawler.storage.schema import seeds


def open_gaps(connection: Connection, seed_ids: Iterable[str]) -> dict[str, list[Gap]]:
    """By seed, the oldest first. A seed with no gap is left out."""
    # A memory is costly to parse, and few have a gap.
    has_gaps = seeds.c.memory.contains('"gaps": [{')
    having = [
        seed_id
        for batch in batches(list(seed_ids))
        for seed_id in connection.scalars(
            select(seeds.c.seed_id).where(seeds.c.seed_id.in_(batch), has_gaps)
        )
    ]
    return {
        seed_id: sorted(memory.gaps, key=lambda gap: gap.since)
        for seed_id, memory in memories.load_seeds(connection, having).items()
        if memory.gaps
    }
