"""`changes.jsonl`: what happened to articles after they arrived, and to site rules.

A change goes into the file first. The database notes the id of each that it has applied, so a run
can go over the file again, and a database that is rebuilt gets them all, in their order.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from filelock import FileLock
from sqlalchemy import Connection, select

from newscrawler.core.attached import have_changed, stored_files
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
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import applied_changes, articles, revisions

FILE = "changes.jsonl"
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


def make(connection: Connection, folder: Path | None, *entries: Row) -> None:
    """Log and apply. The caller commits. With no folder, as in a dry run, nothing is logged."""
    if folder and entries:
        if not (folder / FILE).exists():
            begin_file(connection, folder)
        log(folder, *entries)
    apply(connection, entries)


def begin_file(connection: Connection, folder: Path) -> None:
    """With the rules that an earlier release stored, or that a file moved away had."""
    for row in rules.stored(connection):
        entry = rule_change(row["name"], row["source"]) | {"at": row["added_at"]}
        log(folder, entry)
        apply(connection, [entry])


def apply(connection: Connection, entries: Sequence[Row]) -> None:
    for entry in entries:
        apply_once(connection, entry, carry_out)


def apply_once(connection: Connection, entry: Row, how: Callable[[Connection, Row], bool]) -> bool:
    if connection.scalar(select(applied_changes.c.id).where(applied_changes.c.id == entry["id"])):
        return True
    if is_applied := how(connection, entry):
        connection.execute(applied_changes.insert().values(id=entry["id"]))
    return is_applied


def carry_out(connection: Connection, entry: Row) -> bool:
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
