"""Learn which parts of a site's links mean nothing, such as a session's token.

A part means nothing once the same rows have come back with another value in it, or the same
page of a pager has. A link is still
fetched as it was written, since the site may insist on its token, but it is known without it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import partial

from sqlalchemy import Connection

from newscrawler.core.entries import DAY, Entry, ListPage, epoch
from newscrawler.core.models import Link
from newscrawler.core.parameters import parameters_of, without
from newscrawler.core.urls import url_id
from newscrawler.frontier.visit import Visit
from newscrawler.storage import links, memories, records
from newscrawler.storage.memories import Sample, SeedMemory

_SAMPLES = 20
_ROWS_TO_AGREE = 3
# Too long for a story's number, or with letters among its digits, but no date.
_TOKEN = re.compile(r"(?!(?:19|20)\d\d[-/.]?[01]\d)(?:[\d.]{10,}|(?=.*[A-Za-z])\S{6,})")


async def see_through(visit: Visit, page: ListPage, *, is_top: bool = False) -> dict[str, str]:
    """Give the page's entries the ids that they have without their tokens.

    If it has taught a new one, returns the new ids of the links seen before, by their old ones.
    """
    memory, renamed = visit.memory, {}
    # One that tells two stories apart has a meaning after all.
    memory.tokens = [name for name in memory.tokens if not _merges(page.entries, [name])]
    learnt = _learn_from_pager(visit, page, is_top) + _learn(memory, page.entries[: 10 * _SAMPLES])
    if learnt:
        tokens = list(dict.fromkeys([*memory.tokens, *learnt]))
        renamed = await visit.services.store.run(_adopt, visit, tokens)
    if not _with_parameters(memory.samples):
        keep_samples(memory, page)
    if memory.tokens:
        by_id: dict[str, Entry] = {}
        for entry in page.entries:
            key = _id_without(memory.tokens, entry.link.url)
            by_id.setdefault(key, entry._replace(url_id=key))
        page.entries = list(by_id.values())
    return renamed


def keep_samples(memory: SeedMemory, page: ListPage) -> None:
    rows = [Sample(e.link.url, e.link.title, e.time) for e in page.entries[:_SAMPLES]]
    samples = _with_parameters(rows)
    # The pager may hand a token on to the rows of later pages, where these will move to.
    if not samples and any(map(_TOKEN.fullmatch, parameters_of(page.next_page or "").values())):
        samples = rows + _with_parameters(memory.samples)[:_SAMPLES]
    memory.samples = samples


def _with_parameters(samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample in samples if parameters_of(sample.url)]


def renewed(memory: SeedMemory, url: str) -> str:
    """A later page's URL from an earlier visit, with the tokens that the pager has now."""
    if not memory.pager:
        return url
    old, new, changed = parameters_of(url), parameters_of(memory.pager.url), url
    for name in memory.tokens:
        if name in new and _TOKEN.fullmatch(old.get(name, "")):
            changed = changed.replace(old[name], new[name])
    # If nothing else tells the pages apart, it was a cursor.
    return url if changed == memory.pager.url else changed


def current_link(memory: SeedMemory, url: str) -> str | None:
    """A story's link with the tokens of the latest visit. None if its own may have expired."""
    old = parameters_of(url)
    if not (names := [name for name in memory.tokens if _TOKEN.fullmatch(old.get(name, ""))]):
        return url
    key = _id_without(memory.tokens, url)
    for sample in memory.samples:
        if _id_without(memory.tokens, sample.url) == key:
            return sample.url
    listed = [parameters_of(sample.url) for sample in memory.samples]
    for name in names:
        # A session's token is the same in every row. A signature is not.
        values = [each[name] for each in listed if name in each]
        if len(values) < 2 or len(set(values)) > 1:
            return None
        url = url.replace(old[name], values[0])
    return url


def would_be_on_top(memory: SeedMemory, row: Link) -> bool:
    """Whether it is later than the last of the rows that head the list."""
    last = memory.samples[-1].time if memory.samples else None
    return bool(last and row.published_at and epoch(row.published_at) > last)


def _id_without(tokens: Collection[str], url: str) -> str:
    return url_id(without(url, tokens))


def _adopt(connection: Connection, visit: Visit, tokens: list[str]) -> dict[str, str]:
    """Let the links that were seen before go by their new ids too."""
    memory, seed = visit.memory, visit.seed
    renamed = links.rename(connection, seed.id, partial(_id_without, tokens))
    marks = [memory.top, memory.floor.last_ids if memory.floor else []]
    for ids in (*marks, memory.end.backfill.end_ids if memory.end else []):
        ids[:] = [renamed.get(each, each) for each in ids]
    # If they still fail, they are recorded without their tokens.
    records.clear_failures(connection, [url_id(gap.url) for gap in memory.gaps if gap.page])
    memory.tokens = tokens
    memories.save_seed(connection, memories.seed_row(seed.id, seed.url, memory))
    return renamed


def _learn_from_pager(visit: Visit, page: ListPage, is_top: bool) -> list[str]:
    """A cursor changes too, but only with the row that it stands for, and from page to page."""
    memory, is_proven = visit.memory, False
    if is_top and page.next_page and page.entries:
        last, now = page.entries[-1], parameters_of(page.next_page)
        before, memory.pager = (
            memory.pager,
            Sample(page.next_page, last.link.title or last.url_id, None),
        )
        was = parameters_of(before.url) if before else now
        visit.changed_in_pager = {
            name: value
            for name, value in now.items()
            if was.get(name, value) != value
            and _TOKEN.fullmatch(value)
            and name not in memory.tokens
        }
        is_proven = bool(before and before.title == memory.pager.title)
    if not (changed := visit.changed_in_pager):
        return []
    if not is_top:
        onward = [page.next_page or "", *(entry.link.url for entry in page.entries[:1])]
        is_proven = any(changed.items() <= parameters_of(url).items() for url in onward)
        visit.changed_in_pager = {}
    is_needed = _id_without(changed, page.url) == _id_without(changed, page.next_page or "")
    if not is_proven or is_needed or _merges(page.entries, changed):
        return []
    visit.changed_in_pager = {}
    return list(changed)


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
