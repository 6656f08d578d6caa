"""Today's tables. A change here needs a step in migrations.py."""

from typing import Any

from sqlalchemy import (
    CHAR,
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    MetaData,
    SmallInteger,
    String,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.dialects import mysql

metadata = MetaData()

# SQLite counts up only a column declared as plain INTEGER; MySQL's TEXT ends at 64 KB.
_SERIAL = BigInteger().with_variant(Integer, "sqlite")
_TEXT = Text().with_variant(mysql.LONGTEXT(), "mysql")
_MD5 = CHAR(32).with_variant(mysql.CHAR(32, charset="ascii", collation="ascii_bin"), "mysql")
_ISO_TIME = String(40)


def _table(name: str, *parts: Any) -> Table:
    # Named on every table, so that a server whose default is latin1 still keeps all text.
    return Table(name, metadata, *parts, mysql_engine="InnoDB", mysql_charset="utf8mb4")


schema_version = _table("schema_version", Column("version", Integer, nullable=False))

articles = _table(
    "articles",
    Column("id", _SERIAL, primary_key=True),
    Column("url", _TEXT, nullable=False),
    Column("url_id", _MD5, nullable=False, unique=True),
    Column("title", _TEXT),
    Column("published_at", _ISO_TIME),
    Column("published_text", _TEXT),
    Column("published_utc", DateTime, index=True),
    Column("authors", JSON, nullable=False),
    Column("source", _TEXT),
    Column("tags", JSON, nullable=False),
    Column("language", _TEXT),
    Column("body", _TEXT, nullable=False),
    Column("body_html", _TEXT),
    Column("front_image_url", _TEXT),
    Column("front_image_path", _TEXT),
    Column("seed_title", _TEXT),
    Column("seed_url", _TEXT),
    Column("stored_at", _ISO_TIME, nullable=False),
    Column("extra", JSON, nullable=False),
)

# Other addresses of a stored article: before a redirect, not canonical, or its later pages.
aliases = _table(
    "aliases",
    Column("url_id", _MD5, primary_key=True),
    Column("article_url_id", _MD5, nullable=False),
)

jars = _table(
    "jars",
    Column("id", _SERIAL, primary_key=True),
    Column("url", _TEXT, nullable=False),
    Column("url_id", _MD5, nullable=False, unique=True),
    Column("group_id", _TEXT),
    Column("artifact_id", _TEXT),
    Column("version", _TEXT),
    Column("classifier", _TEXT),
    Column("purl", _TEXT),
    Column("size", BigInteger),
    Column("modified_at", _ISO_TIME),
    Column("checksum", _TEXT),
    Column("path", _TEXT),
    Column("seed_title", _TEXT),
    Column("seed_url", _TEXT),
    Column("stored_at", _ISO_TIME, nullable=False),
)

images = _table(
    "images",
    Column("id", _SERIAL, primary_key=True),
    Column("url", _TEXT, nullable=False),
    Column("url_id", _MD5, nullable=False, unique=True),
    Column("path", _TEXT, nullable=False),
    Column("page_url", _TEXT),
    Column("alt", _TEXT),
    Column("width", Integer),
    Column("height", Integer),
    Column("size", BigInteger),
    Column("format", _TEXT),
    Column("checksum", _TEXT),
    Column("seed_title", _TEXT),
    Column("seed_url", _TEXT),
    Column("stored_at", _ISO_TIME, nullable=False),
)

failures = _table(
    "failures",
    Column("id", _SERIAL, primary_key=True),
    Column("url", _TEXT, nullable=False),
    Column("url_id", _MD5, nullable=False, unique=True),
    Column("status", SmallInteger),
    Column("reason", _TEXT, nullable=False),
    Column("referrer", _TEXT),
    Column("seed_url", _TEXT),
    Column("attempts", Integer, nullable=False),
    Column("first_seen", _ISO_TIME, nullable=False),
    Column("last_seen", _ISO_TIME, nullable=False),
)

# Every article link that a seed has shown. Those still to fetch are the crawl's queue.
links = _table(
    "links",
    Column("id", _SERIAL, primary_key=True),
    Column("seed_id", _MD5, nullable=False),
    Column("url_id", _MD5, nullable=False),
    Column("state", SmallInteger, nullable=False),
    Column("settled", Boolean, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("due_at", Double),
    Column("lead", _TEXT),
    UniqueConstraint("seed_id", "url_id"),
    Index("ix_links_queue", "seed_id", "state", "id"),
)

seeds = _table(
    "seeds",
    Column("seed_id", _MD5, primary_key=True),
    Column("url", _TEXT, nullable=False),
    Column("memory", _TEXT, nullable=False),
)

# A seed's own page, and the feeds and sitemaps that it led to.
sources = _table(
    "sources",
    Column("seed_id", _MD5, primary_key=True),
    Column("url_id", _MD5, primary_key=True),
    Column("memory", _TEXT, nullable=False),
)

# How far each JSON-lines file is known to be in the database.
checkpoints = _table(
    "checkpoints",
    Column("file_id", _MD5, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("digest", _MD5, nullable=False),
)
