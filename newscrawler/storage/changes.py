"""`changes.jsonl`: what happened to articles after they arrived, and to site rules.

A change goes into the file first. The database notes the id of each that it has applied, so a run
can go over the file again, and a database that is rebuilt gets them all, in their order.
"""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from filelock import FileLock
from sqlalchemy import Connection, select

from newscrawler.core.attached import have_changed, stored_files
from newscrawler.core.entries import DAY
from newscrawler.core.utils import md5
from newscrawler.errors import Fatal
from newscrawler.storage import (
    attachments,
    debts,
    journal,
    listings,
    records,
    rules,
    schema,
    versions,
)
from newscrawler.storage.connection import Row, batches, is_bad_row, upsert
from newscrawler.storage.ordering import take_turn
from newscrawler.storage.schema import applied_changes, articles, checkpoints, revisions, seeds

logger = logging.getLogger(__name__)

FILE = "changes.jsonl"
_LISTINGS_AT_ONCE = 20_000
# For every node to have run, once a database is rebuilt.
_WAITING_SECONDS = 7 * DAY
Kind = Literal[
    "revision",
    "withdrawal",
    "earlier",
    "seen",
    "correction",
    "removal",
    "return",
    "arrival",
    "move",
    "deletion",
    "rule",
    "listing",
]
# Where an article's `url_id` stands for it.
_OWNED: tuple[Any, ...] = (
    *(revisions.c.url_id, schema.rechecks.c.url_id),
    *(schema.aliases.c.article_url_id, schema.pages.c.owner_id),
)


def change(kind: Kind, url: str, url_id: str, fields: Row, key: str | None = None) -> Row:
    """For a rule, `url` is its name, and its field `source` is None once it is removed."""
    head = {"id": key or uuid4().hex, "change": kind, "at": records.now_text()}
    return head | {"url": url, "url_id": url_id, "fields": fields}


def rule_change(name: str, source: str | None) -> Row:
    return change("rule", name, "", {"source": source})


def log(folder: Path, *entries: Row) -> None:
    """Crawls and commands may write at the same time. Raises `Fatal`."""
    path = folder / FILE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            journal.mend(path)
            journal.append(path, *entries)
            journal.sync(path)
    except OSError as error:
        raise Fatal.cannot_write(path, error) from error


def make(connection: Connection, folder: Path | None, entry: Row) -> None:
    """Log and apply. The caller commits. With no folder, as in a dry run, nothing is logged."""
    if folder:
        if not (folder / FILE).exists():
            _begin_file(connection, folder)
        log(folder, entry)
    apply(connection, [entry])


def _begin_file(connection: Connection, folder: Path) -> None:
    """With the rules that an earlier release stored, or that a file moved away had."""
    for row in rules.stored(connection):
        entry = rule_change(row["name"], row["source"]) | {"at": row["added_at"]}
        log(folder, entry)
        apply(connection, [entry])


def apply(connection: Connection, entries: Sequence[Row]) -> None:
    for entry in entries:
        _apply_once(connection, entry, _apply)


def _apply_once(connection: Connection, entry: Row, how: Callable[[Connection, Row], bool]) -> bool:
    if connection.scalar(select(applied_changes.c.id).where(applied_changes.c.id == entry["id"])):
        return True
    if is_applied := how(connection, entry):
        connection.execute(applied_changes.insert().values(id=entry["id"]))
    return is_applied


def _apply_in_its_place(connection: Connection, entry: Row) -> bool:
    """Another node's file may have brought later versions of its story already."""
    values = entry["fields"]
    is_a_text = entry["change"] in ("revision", "correction") and "body" in values
    known = versions.load(connection, entry["url_id"]) if is_a_text else []
    at = values.get("captured_at") or entry["at"]
    if not (later := next((it for it in known[1:] if it["seen_at"] > at), None)):
        return _apply(connection, entry)
    names = records.fields(revisions)
    if entry["change"] == "correction":
        before = known[known.index(later) - 1]
        this = revisions.c.url_id == entry["url_id"], revisions.c.revision == before["revision"]
        corrected = {name: values[name] for name in names if name in values}
        connection.execute(revisions.update().where(*this).values(corrected))
        return True
    version = {name: (later | values).get(name) for name in names}
    version |= {"stored_at": at, "replaced_at": later["seen_at"]}
    version["captured_at"] = values.get("captured_at")
    versions.insert(connection, known[-1], version)
    return True


def _apply(connection: Connection, entry: Row) -> bool:
    """False where its article is not there, which another node's file may yet bring."""
    kind, values = entry["change"], entry["fields"]
    if kind == "rule" and values["source"] is None:
        rules.remove(connection, entry["url"])
    elif kind == "rule":
        rules.save(connection, entry["url"], values["source"], entry["at"])
    elif kind == "listing":
        listings.list_under(connection, values["seed_id"], values["url_ids"])
    elif kind == "arrival":
        records.adder(articles)(connection, [values])
    else:
        query = select(articles).where(articles.c.url_id == entry["url_id"]).with_for_update()
        if not (stored := connection.execute(query).mappings().first()):
            return False
        if kind == "deletion":
            _delete(connection, dict(stored))
        elif kind == "revision":
            _revise(connection, dict(stored), values, entry["at"])
        elif kind == "withdrawal":
            _withdraw(connection, dict(stored), values)
        elif kind == "move":
            _move(connection, dict(stored), values)
        elif kind == "earlier":
            versions.insert(connection, dict(stored), values)
        elif kind == "seen":
            versions.backdate(connection, dict(stored), values)
        else:
            records.update_article(connection, stored["id"], values)
    return True


def _revise(connection: Connection, stored: Row, values: Row, at: str) -> None:
    is_same_text = all(stored[name] == values.get(name, stored[name]) for name in ("title", "body"))
    if is_same_text and not have_changed(stored_files(values), stored_files(stored)):
        return  # a run was killed before it could note that it had taken this edit
    earlier = revisions.c.url_id == stored["url_id"], revisions.c.revision == stored["revision"] - 1
    seen_at = connection.scalar(select(revisions.c.replaced_at).where(*earlier))
    version = {name: stored.get(name) for name in records.fields(revisions)}
    version["stored_at"] = stored["captured_at"] or seen_at or stored["stored_at"]
    version["replaced_at"] = values.get("captured_at") or at
    connection.execute(revisions.insert().values(version))
    records.update_article(connection, stored["id"], values | {"revision": stored["revision"] + 1})


def _withdraw(connection: Connection, stored: Row, values: Row) -> None:
    """The last revision was no edit: the version before it is the article again."""
    if stored["revision"] == 1 or stored["body"] == values["body"]:
        return
    number = stored["revision"] - 1
    earlier = revisions.c.url_id == stored["url_id"], revisions.c.revision == number
    connection.execute(revisions.delete().where(*earlier))
    records.update_article(connection, stored["id"], values | {"revision": number})


def _move(connection: Connection, stored: Row, address: Row) -> None:
    """To another `url` and `url_id`. The old address still leads to it."""
    old, new = stored["url_id"], address["url_id"]
    if connection.scalar(select(articles.c.id).where(articles.c.url_id == new)):
        return
    records.remove_aliases(connection, [new])
    for column in (*_OWNED, schema.attachment_texts.c.url_id, schema.unread_files.c.url_id):
        # Such as a page that was refused at the new address.
        connection.execute(column.table.delete().where(column == new))
        connection.execute(column.table.update().where(column == old).values({column: new}))
    connection.execute(revisions.update().where(revisions.c.url_id == new).values(address))
    records.update_article(connection, stored["id"], address)
    debts.hand_over(connection, listings.seeds_of(connection, stored["id"]), old, new)
    records.add_aliases(connection, [{"url_id": old, "article_url_id": new}])


def _delete(connection: Connection, stored: Row) -> None:
    """For a page that was never a story."""
    key = stored["url_id"]
    for column in (articles.c.url_id, *_OWNED):
        connection.execute(column.table.delete().where(column == key))
    listings.forget(connection, stored)
    attachments.note_changed(connection, key, [])
    records.reindex(connection, [stored["id"]])
    records.regroup(connection, stored["id"])


def log_listings(connection: Connection, folder: Path) -> bool:
    """Log a stretch of the listings under further seeds. False once there is no more.

    These follow the database, so that closing a link waits for no file. Each node logs them all,
    and so has those of its own articles. Raises `Fatal`.
    """
    path, last = folder / FILE, listings.last_id(connection)
    if (after := _listed_up_to(connection, path)) >= last:
        return False
    up_to = min(last, after + _LISTINGS_AT_ONCE)
    entries = []
    for seed, url_ids in listings.further(connection, after, up_to).items():
        url = connection.scalar(select(seeds.c.url).where(seeds.c.seed_id == seed)) or ""
        for batch in batches(url_ids):
            entries.append(change("listing", url, "", {"seed_id": seed, "url_ids": list(batch)}))
    if entries:
        if not path.exists():
            _begin_file(connection, folder)
        log(folder, *entries)
        connection.execute(applied_changes.insert(), [{"id": entry["id"]} for entry in entries])
    _note_listed(connection, path, up_to)
    return up_to < last


def _listings_key(path: Path) -> str:
    """Of the checkpoint whose position is the last listing that this file has."""
    return md5(f"listings {journal.file_id(path)}")


def _listed_up_to(connection: Connection, path: Path) -> int:
    query = select(checkpoints.c.position).where(checkpoints.c.file_id == _listings_key(path))
    return connection.scalar(query) or 0


def _note_listed(connection: Connection, path: Path, position: int) -> None:
    key = _listings_key(path)
    row = {"file_id": key, "position": position, "digest": key}
    upsert(connection, checkpoints, [row], ["file_id"], ["position"])


def _has_all_listings(connection: Connection, path: Path) -> bool:
    take_turn(connection)
    after = _listed_up_to(connection, path)
    return not listings.further(connection, after, listings.last_id(connection))


def _waiting_key(path: Path) -> str:
    """Of the checkpoint whose position is when a change of this file first lacked its article."""
    return md5(f"waiting {journal.file_id(path)}")


def _note_waiting(connection: Connection, path: Path) -> None:
    key = _waiting_key(path)
    row = {"file_id": key, "position": int(time.time()), "digest": key}
    upsert(connection, checkpoints, [row], ["file_id"])


def go_back_for_waiting(connection: Connection, folder: Path) -> None:
    """Have `catch_up` read the file again, if other nodes may yet bring back its articles."""
    path = folder / FILE
    since = select(checkpoints.c.position).where(checkpoints.c.file_id == _waiting_key(path))
    if (connection.scalar(since) or 0) > time.time() - _WAITING_SECONDS:
        read = checkpoints.c.file_id == journal.file_id(path)
        connection.execute(checkpoints.delete().where(read))


def catch_up(connection: Connection, folder: Path) -> bool:
    """Apply and commit a stretch of what the database lacks. False once there is no more."""
    path = folder / FILE
    if not path.exists():
        _begin_file(connection, folder)
        return False
    position = journal.stored_up_to(connection, path)
    lines = [line for line in journal.read_lines(path, position) if line.endswith(b"\n")]
    # The listings that come out of the file are not to go into it again.
    is_level = any(b'"listing"' in line for line in lines) and _has_all_listings(connection, path)
    # Only MySQL has nodes, each with a file of its own.
    is_shared = connection.dialect.name == "mysql"
    how = _apply_in_its_place if is_shared else _apply
    for line in filter(bytes.strip, lines):
        try:
            if not _apply_once(connection, journal.parse_line(line) or {}, how) and is_shared:
                _note_waiting(connection, path)
        except Exception as error:
            if not (isinstance(error, KeyError) or is_bad_row(error)):
                raise
            logger.warning("Left out a line of %s, %r: it is not a change.", path, line[:80])
    if is_level:
        _note_listed(connection, path, listings.last_id(connection))
    if lines:
        journal.save_checkpoint(connection, path, position + sum(map(len, lines)))
    return bool(lines)
