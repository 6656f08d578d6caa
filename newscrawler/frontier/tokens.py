"""Learn which parts of a site's links mean nothing, such as a session's token.

A part means nothing once the same rows have come back with another value in it. A link is still
fetched as it was written, since the site may insist on its token, but it is known without it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from newscrawler.core.entries import DAY, Entry, ListPage
from newscrawler.core.parameters import parameters_of, without
from newscrawler.core.urls import url_id
from newscrawler.frontier.visit import Visit
from newscrawler.storage import links, memories
from newscrawler.storage.memories import Sample, SeedMemory

_SAMPLES = 20
_ROWS_TO_AGREE = 3
# Too long for a story's number, or with letters among its digits, but no date.
_TOKEN = re.compile(r"(?!(?:19|20)\d\d[-/.]?[01]\d)(?:[\d.]{10,}|(?=.*[A-Za-z])\S{6,})")


async def see_through(visit: Visit, page: ListPage) -> dict[str, str]:
    """Give the page's entries the ids that they have without their tokens.

    If it has taught a new one, returns the new ids of the links seen before, by their old ones.
    """
    memory, renamed = visit.memory, {}
    # One that tells two stories apart has a meaning after all.
    memory.tokens = [name for name in memory.tokens if not _merges(page.entries, [name])]
    if learnt := _learn(memory, page.entries[: 10 * _SAMPLES]):
        tokens = [*memory.tokens, *learnt]
        renamed = await visit.services.store.run(_adopt, visit, tokens)
    if not memory.samples:
        keep_samples(memory, page)
    if memory.tokens:
        by_id: dict[str, Entry] = {}
        for entry in page.entries:
            key = _id_without(memory.tokens, entry.link.url)
            by_id.setdefault(key, replace(entry, url_id=key))
        page.entries = list(by_id.values())
    return renamed


def keep_samples(memory: SeedMemory, page: ListPage) -> None:
    rows = (entry for entry in page.entries[:_SAMPLES] if parameters_of(entry.link.url))
    memory.samples = [Sample(entry.link.url, entry.link.title, entry.time) for entry in rows]


def _id_without(tokens: Collection[str], url: str) -> str:
    return url_id(without(url, tokens))


def _adopt(connection: Connection, visit: Visit, tokens: list[str]) -> dict[str, str]:
    """Let the links that were seen before go by their new ids too."""
    memory, seed = visit.memory, visit.seed
    renamed = links.rename(connection, seed.id, partial(_id_without, tokens))
    marks = [memory.top, memory.floor.last_ids if memory.floor else []]
    for ids in (*marks, memory.end.backfill.end_ids if memory.end else []):
        ids[:] = [renamed.get(each, each) for each in ids]
    memory.tokens = tokens
    memories.save_seed(connection, memories.seed_row(seed.id, seed.url, memory))
    return renamed


def _learn(memory: SeedMemory, entries: Sequence[Entry]) -> list[str]:
    by_title = defaultdict(list)
    for sample in memory.samples:
        by_title[sample.title].append(sample)
    votes = Counter(
        names
        for entry in entries
        for names in {
            _changed(it, entry, memory.tokens) for it in by_title.get(entry.link.title, ())
        }
        if names
    )
    for names, count in votes.most_common():
        rest = {_id_without([*memory.tokens, *names], entry.link.url) for entry in entries}
        is_agreed = count >= max(2, min(_ROWS_TO_AGREE, len(memory.samples)))
        if is_agreed and len(rest) >= max(count, len(entries) / 2) and not _merges(entries, names):
            return list(names)
    return []


def _changed(sample: Sample, entry: Entry, known: list[str]) -> tuple[str, ...]:
    """The parts in which a row's link differs from what it was, if it is that same row."""
    before, now = parameters_of(sample.url), parameters_of(entry.link.url)
    names = sorted(n for n in before.keys() | now.keys() if before.get(n) != now.get(n))
    names = [name for name in names if name not in known]
    ignored = [*known, *names]
    if not names or _id_without(ignored, sample.url) != _id_without(ignored, entry.link.url):
        return ()
    # A column may come back each day under the same title, with another number.
    if sample.time and entry.time and abs(sample.time - entry.time) > DAY / 2:
        return ()
    is_same_minute = (
        entry.link.title and entry.time and sample.time == entry.time and entry.time % DAY
    )
    are_tokens = all(_TOKEN.fullmatch(now.get(name) or before.get(name, "")) for name in names)
    return tuple(names) if is_same_minute or are_tokens else ()


def _merges(entries: Sequence[Entry], names: Collection[str]) -> bool:
    """Whether rows that are not alike would have one id without these parts."""
    rows: dict[str, tuple[str | None, float | None]] = {}
    for entry in entries:
        row = entry.link.title or entry.url_id, entry.time
        if rows.setdefault(_id_without(names, entry.link.url), row) != row:
            return True
    return False
