from concurrent.futures import ThreadPoolExecutor

import pytest
from scrapy.settings import BaseSettings
from sqlalchemy import inspect, select

from newscrawler.errors import Fatal
from newscrawler.extensions.config import database_place
from newscrawler.storage import migrations, records, schema
from newscrawler.storage.connection import open_engine

FAILURE = {"url": "http://a.example/😀", "url_id": "0" * 32, "reason": "𠮷"}
FAILURE |= dict.fromkeys(("status", "referrer", "seed_url"))


@pytest.fixture
def engine(any_crawler):
    return open_engine(
        database_place(BaseSettings(any_crawler.environment | {"DATA_DIR": any_crawler.folder}))
    )


def migrate(engine):
    with engine.connect() as connection:
        migrations.migrate(connection)
        return migrations.stored_version(connection)


def test_runs_that_start_together_create_the_tables_once(engine):
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(migrate, [engine] * 4)) == {migrations.current_version()}
    with engine.connect() as connection:
        assert len(connection.execute(select(schema.schema_version)).all()) == 1


def test_a_creation_that_was_cut_short_is_finished(engine):
    with engine.begin() as connection:
        schema.schema_version.create(connection)
        schema.links.create(connection)
        next(iter(schema.links.indexes)).drop(connection)
    migrate(engine)
    made = {name for name in inspect(engine).get_table_names() if "search_terms" not in name}
    assert made == set(schema.metadata.tables)
    assert "ix_links_queue" in {index["name"] for index in inspect(engine).get_indexes("links")}


def test_an_older_archive_is_upgraded_and_a_newer_one_refused(engine, monkeypatch):
    version = migrate(engine)
    with engine.begin() as connection:
        records.add_failures(connection, [FAILURE])

    def upgrade(connection):
        connection.exec_driver_sql("ALTER TABLE failures ADD COLUMN note TEXT")

    with monkeypatch.context() as newer:
        newer.setattr(migrations, "UPGRADES", [*migrations.UPGRADES, upgrade])
        assert migrate(engine) == migrate(engine) == version + 1
    with engine.connect() as connection:
        rows = connection.exec_driver_sql("SELECT url, reason, note FROM failures").all()
    assert rows == [(FAILURE["url"], FAILURE["reason"], None)]
    with pytest.raises(Fatal, match="from a newer newscrawler"):
        migrate(engine)


def test_another_programs_table_is_left_alone(engine):
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE articles (headline TEXT)")
    with pytest.raises(Fatal, match="a table named articles that newscrawler did not make"):
        migrate(engine)
    assert inspect(engine).get_table_names() == ["articles"]
