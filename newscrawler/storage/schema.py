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
    LargeBinary,
    MetaData,
    SmallInteger,
    String,
    Table,
    Text,
    UniqueConstraint,
    text,
)
from sqlalchemy.dialects import mysql

metadata = MetaData()

# SQLite counts up only a column declared as plain INTEGER; MySQL's TEXT ends at 64 KB.
_SERIAL = BigInteger().with_variant(Integer, "sqlite")
_TEXT = Text().with_variant(mysql.LONGTEXT(), "mysql")
_MD5 = CHAR(32).with_variant(mysql.CHAR(32, charset="ascii", collation="ascii_bin"), "mysql")
_BYTES = LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")
_ISO_TIME = String(40)
_TERMS = Text().with_variant(mysql.LONGTEXT(charset="ascii", collation="ascii_bin"), "mysql")


def _table(name: str, *parts: Any, **options: Any) -> Table:
    # Named on every table, so that a server whose default is latin1 still keeps all text.
    return Table(name, metadata, *parts, mysql_engine="InnoDB", mysql_charset="utf8mb4", **options)


def _added_json(name: str, empty: str) -> Column[Any]:
    """With a value for the rows that were there before the column."""
    return Column(
        name, JSON, nullable=False, server_default=text(f"('{empty}')"), info={"empty": empty}
    )


def _provenance() -> list[Column[Any]]:
    """Of a text. Only the first release wrote rows and lines that do not name their release."""
    first = "0.1.0"
    return [
        Column("crawler_version", String(40), server_default=first, info={"empty": f'"{first}"'}),
        Column("captured_at", _ISO_TIME),
    ]


schema_version = _table(
    "schema_version", Column("version", Integer, primary_key=True, autoincrement=False)
)

articles = _table(
    "articles",
    # The order of arrival: ids become visible in rising order, and none is used twice.
    Column("id", _SERIAL, primary_key=True),
    # See ordering.py. These come first, where SQLite reads them without passing the long texts.
    Column("sort_time", BigInteger, nullable=False),
    Column("local_time", BigInteger, nullable=False),
    Column("seed_key", _MD5),
    Column("url", _TEXT, nullable=False),
    Column("url_id", _MD5, nullable=False, unique=True),
    Column("title", _TEXT),
    Column("published_at", _ISO_TIME),
    Column("published_text", _TEXT),
    Column("published_utc", DateTime),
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
    Column("revision", Integer, nullable=False, server_default=text("1"), info={"empty": "1"}),
    Column("updated_at", _ISO_TIME),
    Column("removed_at", _ISO_TIME),
    Column("partial", String(200)),
    _added_json("attachments", "[]"),
    Column("original_url", _TEXT),
    *_provenance(),
    Index("ix_articles_edited", "revision"),
    Index("ix_articles_removed", "removed_at"),
    Index("ix_articles_partial", "partial", mysql_length=20),
    Index("ix_articles_language", "language", mysql_length=20),
    Index("ix_articles_newest", "sort_time"),
    Index("ix_articles_seed_newest", "seed_key", "sort_time"),
    Index("ix_articles_seed_arrival", "seed_key"),
    sqlite_autoincrement=True,
)

# The earlier versions of edited articles.
revisions = _table(
    "revisions",
    Column("id", _SERIAL, primary_key=True),
    Column("url", _TEXT, nullable=False),
    Column("url_id", _MD5, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("title", _TEXT),
    Column("published_at", _ISO_TIME),
    Column("updated_at", _ISO_TIME),
    Column("authors", JSON, nullable=False),
    Column("body", _TEXT, nullable=False),
    Column("body_html", _TEXT),
    _added_json("attachments", "[]"),
    Column("seed_title", _TEXT),
    Column("seed_url", _TEXT),
    # When this version was first seen, and when the next one was.
    Column("stored_at", _ISO_TIME, nullable=False),
    Column("replaced_at", _ISO_TIME, nullable=False),
    *_provenance(),
    UniqueConstraint("url_id", "revision"),
)

# Each seed that lists an article. Ids become visible in rising order, as those of articles do.
listings = _table(
    "listings",
    Column("id", _SERIAL, primary_key=True),
    Column("seed_id", _MD5, nullable=False),
    Column("article_id", BigInteger, nullable=False),
    UniqueConstraint("article_id", "seed_id"),
    Index("ix_listings_arrival", "seed_id", "id", "article_id"),
    sqlite_autoincrement=True,
)

# See counts.py. Days and quarters of an hour are counted from 1970, in UTC.
stored_counts = _table(
    "stored_counts",
    Column("day", Integer, primary_key=True, autoincrement=False),
    Column("seed_id", _MD5, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("latest", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

published_counts = _table(
    "published_counts",
    Column("seed_id", _MD5, primary_key=True),
    Column("quarter", BigInteger, primary_key=True, autoincrement=False),
    Column("number", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

LANGUAGE_LENGTH = 40

# By the day on the publisher's own clock, as the filters read a day.
day_counts = _table(
    "day_counts",
    Column("seed_id", _MD5, primary_key=True),
    Column("day", BigInteger, primary_key=True, autoincrement=False),
    # Empty where it is unknown.
    Column("language", String(LANGUAGE_LENGTH), primary_key=True),
    Column("number", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

# One row, on which the writers of articles take turns in MySQL.
arrivals = _table(
    "arrivals",
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("turns", BigInteger, nullable=False, default=0),
)

# One row. The full-text index holds every article up to this id, except those in search_queue.
search_progress = _table(
    "search_progress",
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("indexed_up_to", BigInteger, nullable=False, default=0),
    Column("revision", BigInteger, nullable=False, default=0),
    # The languages whose stems it has, with spaces between.
    Column("languages", _TEXT),
    # In MySQL: the document that it got last, and when, by the server's clock.
    Column("last_written", BigInteger),
    Column("written_at", BigInteger),
)

# Articles whose text has changed, and those too long to be one document of the index.
search_queue = _table(
    "search_queue",
    Column("id", _SERIAL, primary_key=True),
    Column("article_id", BigInteger, nullable=False, index=True),
    Column("too_long", Boolean, nullable=False, default=False),
    sqlite_autoincrement=True,
)

# The text of an article's attached files, in parts that overlap. A file is whole once it has its
# part 0. Whoever changes it calls `records.reindex`.
attachment_texts = _table(
    "attachment_texts",
    Column("id", _SERIAL, primary_key=True),
    # The article's, and the file's.
    Column("url_id", _MD5, nullable=False),
    Column("sha256", CHAR(64), nullable=False),
    Column("part", Integer, nullable=False, default=0),
    Column("length", Integer, default=lambda row: len(row.get_current_parameters()["text"])),
    Column("text", _TEXT, nullable=False),
    UniqueConstraint("url_id", "sha256", "part"),
    sqlite_autoincrement=True,
)

# The rows of attachment_texts that are indexed by themselves, each as if it were an article with
# this much more for an id. See search/parts.py.
FIRST_PART = 2**35
search_parts = _table(
    "search_parts",
    Column("id", _SERIAL, primary_key=True, autoincrement=False),
    Column("article_id", BigInteger, nullable=False, index=True),
    # Null while it waits, and false if the index cannot take it.
    Column("is_indexed", Boolean, index=True),
    Column("language", _TEXT),
)

# Saved files whose text the database lacks, as after it was rebuilt.
unread_files = _table(
    "unread_files",
    Column("url_id", _MD5, primary_key=True),
    Column("sha256", CHAR(64), primary_key=True),
    Column("path", _TEXT, nullable=False),
)

# What the address of an attached file last gave, for asking whether it has been replaced.
file_downloads = _table(
    "file_downloads",
    Column("url_id", _MD5, primary_key=True),
    Column("path", _TEXT, nullable=False),
    Column("name", _TEXT),
    Column("etag", _TEXT),
    Column("last_modified", _TEXT),
)

# A document's id is its article's times this, plus the number of times that it was indexed before.
VERSIONS = 4096
_SEARCHED = ("title", "author", "source", "tag", "marks", "body")

# The indexed articles. MySQL keeps their terms here; SQLite keeps them in SQLITE_TERMS, by this id.
search_documents = _table(
    "search_documents",
    Column("id", _SERIAL, primary_key=True, autoincrement=False),
    Column("article_id", BigInteger, nullable=False, unique=True),
    *(Column(name, LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")) for name in _SEARCHED),
    Column("lookup", _TERMS),
    Index("ix_search_terms", "lookup", mysql_prefix="FULLTEXT").ddl_if(dialect="mysql"),
)

# It keeps no copy of the text. The ascii tokenizer only splits terms that are ready-made.
SQLITE_TERMS = (
    f"CREATE VIRTUAL TABLE IF NOT EXISTS search_terms USING fts5({', '.join(_SEARCHED)},"
    """ content='', tokenize="ascii tokenchars ':&+#.,_'")""",
    # Merging 16 segments at once, and not 4, takes a fifth off the writing.
    "INSERT INTO search_terms(search_terms, rank) VALUES ('automerge', 16), ('crisismerge', 32)",
)

# One row. Every article up to this id is grouped with its reprints, except those in reprint_queue
# and those of the backlog, whose ids are above `backlog_after` and up to `backlog_up_to`.
reprint_progress = _table(
    "reprint_progress",
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("grouped_up_to", BigInteger, nullable=False, default=0),
    Column("backlog_after", BigInteger, nullable=False, default=0),
    Column("backlog_up_to", BigInteger, nullable=False, default=0),
    Column("revision", BigInteger, nullable=False, default=0),
)

# Articles that are gone, or whose text or time has changed.
reprint_queue = _table(
    "reprint_queue",
    Column("id", _SERIAL, primary_key=True),
    Column("article_id", BigInteger, nullable=False),
    sqlite_autoincrement=True,
)

# The grouped articles, except the very short. See search/likeness.py.
sketches = _table(
    "sketches",
    Column("article_id", _SERIAL, primary_key=True, autoincrement=False),
    # The earliest-published of its group, which may be itself.
    Column("original_id", BigInteger, nullable=False),
    Column("site", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("is_timed", Boolean, nullable=False),
    Column("sketch", LargeBinary, nullable=False),
    Index("ix_sketches_group", "original_id", "article_id", "time"),
)

# Hashes of a few passages of each text, by which its reprints find it.
sketch_keys = _table(
    "sketch_keys",
    Column("passage", BigInteger, primary_key=True, autoincrement=False),
    Column("article_id", BigInteger, primary_key=True, autoincrement=False),
    sqlite_with_rowid=False,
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
    _added_json("extra", "{}"),
    Index("ix_jars_artifact", "group_id", "artifact_id", mysql_length=80),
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
    _added_json("extra", "{}"),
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
    Column("is_transient", Boolean),
)

# Every seed and page that has led to a failure.
failure_sources = _table(
    "failure_sources",
    Column("url_id", _MD5, primary_key=True),
    Column("seed_id", _MD5, primary_key=True, index=True),
    Column("referrer_id", _MD5, primary_key=True),
    Column("referrer", _TEXT),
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
    # Its URL, if that has parameters: one of them may turn out to mean nothing.
    Column("address", _TEXT),
    Column("first_failed_at", Double),
    # When it appeared on its list. Null if it was there before a first visit or a backfill.
    Column("appeared_at", Double),
    # What its row last showed: checksums of the title and a feed's text, and the time.
    Column("row_title", BigInteger),
    Column("row_time", Double),
    UniqueConstraint("seed_id", "url_id"),
    Index("ix_links_queue", "seed_id", "state", "id"),
)

seeds = _table(
    "seeds",
    Column("seed_id", _MD5, primary_key=True),
    Column("url", _TEXT, nullable=False),
    Column("memory", _TEXT, nullable=False),
)

# What a site's stories are like, and which of its pages are in doubt.
sites = _table(
    "sites", Column("id", _MD5, primary_key=True), Column("memory", _TEXT, nullable=False)
)

# For each article: when to look at it again, and the keys by which its copies are known.
rechecks = _table(
    "rechecks",
    Column("url_id", _MD5, primary_key=True),
    Column("seed_id", _MD5, nullable=False),
    Column("due_at", Double),
    Column("text_key", _MD5, index=True),
    Column("title_key", _MD5, index=True),
    Column("memory", _TEXT, nullable=False),
    Index("ix_rechecks_due", "seed_id", "due_at"),
)

# The lines of changes.jsonl that the database has.
applied_changes = _table("applied_changes", Column("id", _MD5, primary_key=True))

# Lines of a node's changes.jsonl that wait for what another node's files have.
waiting_changes = _table(
    "waiting_changes",
    Column("id", _SERIAL, primary_key=True),
    Column("url_id", _MD5, nullable=False),
    Column("line", _TEXT, nullable=False),
)

# A seed's own page, and the feeds and sitemaps that it led to.
sources = _table(
    "sources",
    Column("seed_id", _MD5, primary_key=True),
    Column("url_id", _MD5, primary_key=True),
    Column("memory", _TEXT, nullable=False),
)

# The fetched bytes of stories' pages, compressed with zstd, for replay.
pages = _table(
    "pages",
    Column("id", _SERIAL, primary_key=True),
    # The `url_id` of the article, or of the failure if the page was refused.
    Column("owner_id", _MD5, nullable=False),
    Column("number", SmallInteger, nullable=False),
    Column("site", _MD5, nullable=False, index=True),
    Column("fetched_at", Double, nullable=False, index=True),
    Column("url", _TEXT, nullable=False),
    Column("headers", _TEXT, nullable=False),
    # The seed, and what its list showed of the story.
    Column("context", _TEXT, nullable=False),
    Column("content", _BYTES, nullable=False),
    Column("dictionary_id", _MD5, index=True),
    # Of a page from a WARC file. Its `fetched_at` is when it was ingested: it is pruned by that.
    Column("captured_at", Double),
    UniqueConstraint("owner_id", "number"),
)

# Pages with which a site's other pages are compressed. Each stays for as long as any needs it.
page_dictionaries = _table(
    "page_dictionaries",
    Column("id", _MD5, primary_key=True),
    Column("site", _MD5, nullable=False, index=True),
    Column("made_at", Double, nullable=False),
    Column("content", _BYTES, nullable=False),
)

rules = _table(
    "rules",
    Column("id", _MD5, primary_key=True),
    Column("checksum", BigInteger, nullable=False),
    Column("name", _TEXT, nullable=False),
    Column("added_at", _ISO_TIME, nullable=False),
    # TOML, as `rules show` prints it.
    Column("source", _TEXT, nullable=False),
)

# The runs that are sharing a MySQL database at this moment. Times are by the server's clock.
nodes = _table(
    "nodes",
    Column("id", _MD5, primary_key=True),
    Column("name", _MD5, nullable=False),
    Column("job", _MD5, nullable=False),
    Column("holding", Integer, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)

# A node's right to follow a host's seeds, or to send requests to a host.
leases = _table(
    "leases",
    Column("id", _MD5, primary_key=True),
    Column("plan", _MD5, nullable=False, index=True),
    Column("node_id", _MD5),
    Column("wanted", Boolean, nullable=False, default=False),
    Column("free_at", Double, nullable=False, default=0),
    Column("done_at", Double, nullable=False, default=0),
    Column("readable", Boolean, nullable=False, default=False),
    Index("ix_leases_held", "node_id", "wanted"),
)

# How far each JSON-lines file is known to be in the database.
checkpoints = _table(
    "checkpoints",
    Column("file_id", _MD5, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("digest", _MD5, nullable=False),
)

# See refused.py.
refused_records = _table(
    "refused_records",
    Column("file_id", _MD5, primary_key=True),
    Column("url_id", _MD5, primary_key=True),
    # The largest statement that the server then took.
    Column("room", BigInteger, nullable=False),
)

# For a machine's folder of files, where its file system was last seen to be mounted.
mounts = _table("mounts", Column("id", _MD5, primary_key=True), Column("point", _TEXT))

# The latest runs. Times here and below are seconds since 1970.
runs = _table(
    "runs",
    Column("id", _MD5, primary_key=True),
    # The host, data folder and spider, which only one run can have at a time.
    Column("place", _MD5, nullable=False),
    Column("spider", String(40), nullable=False),
    Column("host", _TEXT, nullable=False),
    Column("process_id", Integer, nullable=False),
    Column("arguments", JSON, nullable=False),
    Column("seed_file", _TEXT),
    Column("started_at", Double, nullable=False),
    Column("alive_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("state", String(20), nullable=False, default="running"),
    Column("error", _TEXT),
    *(
        Column(name, BigInteger, nullable=False, default=0)
        for name in ("stored", "known", "failed")
    ),
)

seed_health = _table(
    "seed_health",
    Column("seed_id", _MD5, primary_key=True),
    Column("spider", String(40), nullable=False),
    Column("url", _TEXT, nullable=False),
    Column("title", _TEXT),
    # The file that last listed it, and the host that has the file.
    Column("seed_file", _TEXT),
    Column("host", _TEXT, nullable=False),
    Column("retired_at", Double),
    Column("run_id", _MD5),
    Column("state", String(20), nullable=False),
    Column("reason", String(40), nullable=False),
    Column("reason_values", JSON, nullable=False),
    Column("since", Double, nullable=False),
    # Whether the webhook's last word on it was that it is in trouble.
    Column("is_announced", Boolean, nullable=False),
    Column("visited_at", Double),
    Column("due_at", Double, index=True),
    # Always empty. Format 1 requires a value, and an old SQLite cannot drop a column.
    Column("daily", JSON, nullable=False),
    Column("visit_count", BigInteger, nullable=False),
    Column("last_visit", JSON),
    Column("token", _MD5),
    Column("evidence", _TEXT),
)

# A seed's latest visits. Each takes the slot of the oldest, so nothing has to be pruned.
visits = _table(
    "visits",
    Column("seed_id", _MD5, primary_key=True),
    Column("slot", SmallInteger, primary_key=True, autoincrement=False),
    Column("run_id", _MD5, nullable=False),
    Column("at", Double, nullable=False),
    Column("problem", _TEXT),
    *(Column(name, BigInteger, nullable=False) for name in ("stored", "known", "failed")),
)

# What has yet to be sent: of seeds' health, and of saved searches.
alerts = _table(
    "alerts",
    Column("id", _SERIAL, primary_key=True),
    Column("event", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("due_at", Double, nullable=False, default=0),
    Column("attempts", Integer, nullable=False, default=0),
    # Null for WEBHOOK_URL, which is never stored.
    Column("receiver_id", _MD5, index=True),
    Column("search_id", BigInteger),
    Column("tried_at", Double),
    # Its receiver takes others, or may, so they do not wait for this one.
    Column("is_refused", Boolean),
    # Its receiver may have it already, since the answer to a try was lost.
    Column("is_in_doubt", Boolean),
    sqlite_autoincrement=True,
)

# Where alerts go. One run at a time sends to each, and none before `free_at`.
receivers = _table(
    "receivers",
    Column("id", _MD5, primary_key=True),
    Column("url", _TEXT),
    Column("format", String(20)),
    Column("language", String(10)),
    # How many bytes of text a message can have.
    Column("room", Integer),
    Column("sender", _MD5),
    # The alert that the sender has taken.
    Column("alert_id", BigInteger),
    Column("turn", BigInteger, nullable=False, default=0),
    Column("free_at", Double, nullable=False, default=0),
    Column("problem", _TEXT),
)

saved_searches = _table(
    "saved_searches",
    Column("id", _SERIAL, primary_key=True),
    Column("name_key", _MD5, nullable=False, unique=True),
    Column("name", _TEXT, nullable=False),
    # The arguments of `Filters.parse`.
    Column("filters", JSON, nullable=False),
    Column("receiver_id", _MD5, nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("changed_at", Double, nullable=False),
    # The last article that was stored before it.
    Column("after_id", BigInteger, nullable=False),
    # For a digest: the seconds between two, and when the next is due.
    Column("every", Integer),
    Column("digest_at", Double, index=True),
    Column("told", BigInteger, nullable=False, default=0),
    Column("reprints", BigInteger, nullable=False, default=0),
    # Those that no message has counted yet.
    Column("new_reprints", BigInteger, nullable=False, default=0),
    sqlite_autoincrement=True,
)

# See news.py.
unmatched_news = _table(
    "unmatched_news",
    Column("id", _SERIAL, primary_key=True),
    Column("article_id", BigInteger, nullable=False),
    Column("new_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

# Kept once it is told, so that a story that comes again under another seed is not told again.
search_matches = _table(
    "search_matches",
    Column("search_id", BigInteger, primary_key=True, autoincrement=False),
    Column("article_id", BigInteger, primary_key=True, autoincrement=False),
    # Null once it is in a message, or counted as a reprint.
    Column("waiting_since", Double),
    Index("ix_search_matches_waiting", "waiting_since", "search_id"),
    sqlite_with_rowid=False,
)
