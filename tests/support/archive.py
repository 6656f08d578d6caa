"""An archive that is filled directly, with no crawl."""

from contextlib import contextmanager
from itertools import count

from scrapy.settings import BaseSettings

from newscrawler.core.urls import url_id
from newscrawler.extensions.config import database_place
from newscrawler.storage import records, schema
from newscrawler.storage.connection import open_engine
from newscrawler.storage.migrations import migrate

SEED = "http://desk.example/news/"
_numbers = count(1)


def place_of(crawler):
    settings = crawler.environment | crawler.settings | {"DATA_DIR": crawler.data}
    return database_place(BaseSettings(settings))


@contextmanager
def connected(crawler):
    crawler.data.mkdir(exist_ok=True)
    with open_engine(place_of(crawler)).connect() as connection:
        migrate(connection)
        yield connection


def record(**fields):
    url = f"http://desk.example/{next(_numbers)}"
    shared = {"url": url, "url_id": url_id(url), "seed_url": SEED, "seed_title": "Desk"}
    return shared | {"stored_at": "2024-06-01T00:00:00+00:00"} | fields


def story(title=None, body="", **fields):
    return record(title=title, body=body, **{"authors": [], "tags": [], "extra": {}} | fields)


def store(connection, *stories, table=schema.articles):
    """Returns their URLs."""
    records.adder(table)(connection, stories)
    connection.commit()
    return [each["url"] for each in stories]
