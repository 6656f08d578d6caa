"""Servers as hosting companies set them up: TLS only, and no table without a primary key."""

import sqlite3

import pytest

from newscrawler.storage import mysql_tls
from tests.support import released
from tests.support.runner import PATIENCE, story_urls, wait_until
from tests.support.sites import Wire
from tests.support.tls import Certificate


def require_keys(server, on):
    name = "innodb_force_primary_key" if server.is_mariadb else "sql_require_primary_key"
    server.execute(f"SET GLOBAL {name} = {on:d}")


def restart(server, *options):
    server.stop()
    server.start(*options)
    mysql_tls._offers.clear()  # as for a new process


@pytest.fixture(scope="module")
def managed(mysql_server, tmp_path_factory):
    """The usual server, for a while with TLS. Gives the file of its authority."""
    folder, authority = tmp_path_factory.mktemp("tls"), Certificate()
    file = Certificate("127.0.0.1", authority).save(folder)
    options = f"--ssl-cert={file}", f"--ssl-key={file}", "--require-secure-transport=ON"
    restart(mysql_server, *options)
    require_keys(mysql_server, True)
    yield authority.save(folder), options
    restart(mysql_server)


def test_required_means_required(mysql_crawler, mysql_server):
    restart(mysql_server, "--skip-ssl" if mysql_server.is_mariadb else "--tls-version=")
    mysql_crawler.seeds(Wire(1)).crawl("images=false")
    result = mysql_crawler.attempt(MYSQL_SSL_MODE="required")
    assert result.status == 1
    assert "MYSQL_SSL_MODE" in result.output.splitlines()[-1]


def test_a_released_archive_gets_its_missing_key(mysql_crawler, mysql_server, needs):
    needs(released.whats_missing())
    site = Wire(2)
    released.runner_like(mysql_crawler).seeds(site).crawl("images=false")
    require_keys(mysql_server, True)
    try:
        mysql_crawler.assert_holds(story_urls(site))
    finally:
        require_keys(mysql_server, False)
    name = mysql_crawler.environment["MYSQL_DBNAME"]
    assert mysql_server.execute("SHOW KEYS FROM schema_version", name)


def test_a_crawl_needs_no_setting_and_outlasts_a_restart(managed, mysql_crawler, mysql_server):
    site = Wire(2)
    with mysql_crawler.seeds(site).watching("images=false") as watch:
        wait_until(lambda: len(mysql_crawler.lines()) == 2 or watch.poll() is not None)
        mysql_server.kill()
        site.publish()
        mysql_server.start(*managed[1])
        wait_until(lambda: len(mysql_crawler.lines()) == 3 or watch.poll() is not None)
        watch.terminate()
        assert watch.wait(PATIENCE) == 0, watch.log.read_text()
    mysql_crawler.assert_holds(story_urls(site))


def test_the_server_is_checked_against_the_authority_given(managed, mysql_crawler, tmp_path):
    mysql_crawler.seeds(Wire(1)).crawl("images=false", MYSQL_SSL_CA=managed[0])
    for settings, cause in (
        ({"MYSQL_SSL_CA": Certificate().save(tmp_path)}, "check MYSQL_SSL_MODE and MYSQL_SSL_CA"),
        ({"MYSQL_SSL_MODE": "VERIFY_IDENTITY"}, "check MYSQL_SSL_MODE and MYSQL_SSL_CA"),
        ({"MYSQL_SSL_CA": "gone.pem"}, "which is no file"),
        ({"MYSQL_SSL_MODE": "on"}, "must be one of"),
    ):
        result = mysql_crawler.attempt(**settings)
        assert result.status == 1
        assert cause in result.output.splitlines()[-1]


def test_an_old_sqlite_is_named_at_the_start(crawler, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    site = Wire(1)
    result = crawler.seeds(site).attempt()
    assert result.status == 1
    assert "the archive needs 3." in result.output.splitlines()[-1]
    assert not site.hits
