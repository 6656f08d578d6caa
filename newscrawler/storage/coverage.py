"""The stretches of each seed's lists that have not been read."""

from collections.abc import Iterable

from sqlalchemy import Connection

from newscrawler.storage import memories
from newscrawler.storage.memories import Gap


def open_gaps(connection: Connection, seed_ids: Iterable[str]) -> dict[str, list[Gap]]:
    """By seed, the oldest first. A seed with no gap is left out."""
    return {
        seed_id: sorted(memory.gaps, key=lambda gap: gap.since)
        for seed_id, memory in memories.load_seeds(connection, list(seed_ids)).items()
        if memory.gaps
    }
