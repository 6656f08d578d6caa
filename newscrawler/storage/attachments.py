"""Where attached files are and came from, and which of them are yet to be read for search."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from newscrawler.core.documents import READABLE
from newscrawler.storage.connection import Row, upsert
from newscrawler.storage.schema import articles, attachment_texts, file_downloads, unread_files

FOLDER = "attachments"
# Relative to DATA_DIR.
PATH = re.compile(rf"{FOLDER}/[\da-f]{{2}}/(?P<sha256>[\da-f]{{64}})\.(?P<ending>[a-z\d]{{2,4}})")


class Readable(NamedTuple):
    """A file with text in it, and the article that has it."""

    url_id: str
    sha256: str
    path: str


class Download(NamedTuple):
    """What a file's address last gave."""

    url_id: str
    path: str
    name: str | None
    etag: str | None
    last_modified: str | None


def last_download(connection: Connection, url_id: str) -> Download | None:
    query = select(file_downloads).where(file_downloads.c.url_id == url_id)
    return Download(*row) if (row := connection.execute(query).first()) else None


def note_downloads(connection: Connection, downloads: Sequence[Download]) -> None:
    rows = [download._asdict() for download in downloads]
    upsert(connection, file_downloads, rows, ["url_id"], Download._fields[1:])


def path_for(sha256: str, ending: str) -> str:
    return f"{FOLDER}/{sha256[:2]}/{sha256}.{ending}"


def readable(url_id: str, attachments: Sequence[Row]) -> list[Readable]:
    paths = (file.get("path") for file in attachments if isinstance(file, dict))
    found = (PATH.fullmatch(path) for path in dict.fromkeys(map(str, paths)))
    return [
        Readable(url_id, it["sha256"], it[0]) for it in found if it and it["ending"] in READABLE
    ]


def without_text(connection: Connection, files: Sequence[Readable]) -> list[Readable]:
    texts = attachment_texts.c
    query = select(texts.url_id, texts.sha256).where(texts.url_id.in_({f.url_id for f in files}))
    read = {tuple(row) for row in connection.execute(query.where(texts.part == 0))}
    return [file for file in files if file[:2] not in read]


def note_new(connection: Connection, articles: Sequence[Row]) -> None:
    """A crawl reads a file before it stores the article. A database that is rebuilt has to ask."""
    files = [
        file
        for article in articles
        if article["attachments"]
        for file in readable(article["url_id"], article["attachments"])
    ]
    if files and (unread := without_text(connection, files)):
        upsert(connection, unread_files, [file._asdict() for file in unread], ["url_id", "sha256"])


def note_changed(connection: Connection, url_id: str, attachments: Sequence[Row]) -> None:
    kept = [file.sha256 for file in readable(url_id, attachments)]
    for table in (attachment_texts, unread_files):
        connection.execute(
            table.delete().where(table.c.url_id == url_id, table.c.sha256.not_in(kept))
        )
    note_new(connection, [{"url_id": url_id, "attachments": attachments}])


def with_unread(connection: Connection, after: str, count: int) -> list[Row]:
    """The next few articles with such files whose `url_id` comes after this one."""
    column = unread_files.c.url_id
    has_article = exists().where(articles.c.url_id == column)
    ids = select(column).where(column > after, has_article).distinct().order_by(column).limit(count)
    return owners(connection, connection.scalars(ids).all())


def owners(connection: Connection, url_ids: Sequence[str]) -> list[Row]:
    """These articles, with as much as is needed to record a failure of one of their files."""
    query = select(*articles.c["url", "url_id", "seed_url", "seed_title", "attachments"])
    query = query.where(articles.c.url_id.in_(url_ids)).order_by(articles.c.url_id)
    return list(map(dict, connection.execute(query).mappings()))


def save_text(connection: Connection, file: Readable, text: str, part: int = 0) -> None:
    """Part 0 comes last, so that a file whose saving was cut short is read again."""
    row = {"url_id": file.url_id, "sha256": file.sha256, "part": part, "text": text}
    upsert(connection, attachment_texts, [row], ["url_id", "sha256", "part"])
    if not part:
        this = unread_files.c.url_id == file.url_id, unread_files.c.sha256 == file.sha256
        connection.execute(unread_files.delete().where(*this))
