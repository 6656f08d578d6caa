"""Where a setting comes from, and what a bad one is told."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from scrapy import Spider
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.settings import Settings

from newscrawler import settings as project
from newscrawler.extensions.config import FROM_ENVIRONMENT
from newscrawler.pipelines.jsonlines import JsonLinesPipeline

ROOT = str(Path(project.__file__).parents[1])
JSON_LINES = "newscrawler.pipelines.jsonlines.JsonLinesPipeline"
# Any importable name will do for a component that is never built.
A, B, C = "json.JSONDecoder", "json.JSONEncoder", "string.Template"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in FROM_ENVIRONMENT:
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def resolve(folder):
    def resolve(file="", spider=None, script=None, **flags):
        """A crawler's settings, made as Scrapy's commands make them."""
        (folder / "newscrawler.toml").write_text(file)
        settings = Settings()
        settings.setmodule(project)
        settings.setdict({"SPIDER_MODULES": []} | (script or {}))
        settings.setdict(flags, "cmdline")
        spidercls = type("Own", (Spider,), {"name": "own", "custom_settings": spider})
        crawler = AsyncCrawlerRunner(settings).create_crawler(spidercls)
        crawler.addons.load_settings(crawler.settings)
        return crawler.settings

    return resolve


def scrapy(*words):
    environment = os.environ | {"SCRAPY_SETTINGS_MODULE": project.__name__, "PYTHONPATH": ROOT}
    command = [sys.executable, "-m", "scrapy", *words]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def test_flags_then_the_spider_then_the_environment_then_the_file(resolve, monkeypatch):
    file, spider = "download-delay = 1", {"DOWNLOAD_DELAY": 3}
    assert resolve()["DOWNLOAD_DELAY"] == project.DOWNLOAD_DELAY
    assert resolve(file)["DOWNLOAD_DELAY"] == 1
    monkeypatch.setenv("DOWNLOAD_DELAY", "2")
    assert resolve(file)["DOWNLOAD_DELAY"] == 2
    assert resolve(file, script={"DOWNLOAD_DELAY": 9})["DOWNLOAD_DELAY"] == 9
    assert resolve(file, spider)["DOWNLOAD_DELAY"] == 3
    assert resolve(file, spider, DOWNLOAD_DELAY="4")["DOWNLOAD_DELAY"] == 4


def test_a_crawler_made_without_a_runner_has_the_users_settings(monkeypatch):
    monkeypatch.setenv("DATA_DIR", "mine")
    settings = Settings()
    settings.setmodule(project)
    crawler = Crawler(Spider, settings)
    crawler.addons.load_settings(crawler.settings)
    assert crawler.settings["DATA_DIR"] == "mine"


@pytest.mark.parametrize(
    "name", ["ITEM_PIPELINES", "EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES"]
)
def test_components_from_everywhere_join_the_projects(resolve, name):
    flag = json.dumps({C: 5})
    settings = resolve(f"[{name}]\n{A} = 1\n'{B}' = 2", {name: {B: 3, C: 4}}, **{name: flag})
    assert settings.getdict(name) == getattr(project, name, {}) | {A: 1, B: 3, C: 5}


@pytest.mark.parametrize(
    "given",
    [
        {"file": f"ITEM_PIPELINES = {{ '{JSON_LINES}' = false }}"},
        {"ITEM_PIPELINES": json.dumps({JSON_LINES: None})},
        {"script": {"ITEM_PIPELINES": {JSON_LINES: None}}},
        {"spider": {"ITEM_PIPELINES": {JsonLinesPipeline: None}}},
        {"spider": {"ITEM_PIPELINES": {JSON_LINES: None}, "ADDONS": {}}, "ITEM_PIPELINES": "{}"},
    ],
)
def test_a_component_is_switched_off(resolve, given):
    assert resolve(**given).getdict("ITEM_PIPELINES") == project.ITEM_PIPELINES | {JSON_LINES: None}


def test_an_addon_from_the_file_runs_and_edits_the_components(resolve, folder, monkeypatch):
    (folder / "own_addon.py").write_text(f"""
from {JsonLinesPipeline.__module__} import JsonLinesPipeline
class Addon:
    @classmethod
    def update_pre_crawler_settings(cls, settings):
        settings.set("EARLY", True, "addon")
    def update_settings(self, settings):
        settings.replace_in_component_priority_dict("ITEM_PIPELINES", JsonLinesPipeline, dict)
""")
    monkeypatch.syspath_prepend(folder)
    settings = resolve("[ADDONS]\nown_addon.Addon = 1")
    assert settings["EARLY"]
    assert JSON_LINES not in settings["ITEM_PIPELINES"]
    assert settings["ITEM_PIPELINES"][dict] == project.ITEM_PIPELINES[JSON_LINES]


def test_other_components_settings_are_taken(resolve):
    names = """PLAYWRIGHT_BROWSER_TYPE SPIDERMON_ENABLED REDIS_URL REDIS_HOST REDIS_PORT
    DELTAFETCH_ENABLED DELTAFETCH_DIR ZYTE_SMARTPROXY_ENABLED SCHEDULER_PERSIST
    ZYTE_API_KEY SCHEDULER_QUEUE_CLASS
    SCHEDULER_QUEUE_KEY DUPEFILTER_KEY SPLASH_URL SPLASH_COOKIES_DEBUG CONCURRENT_REQUESTS_PER_IP
    IMAGES_EXPIRES IMAGES_THUMBS FILES_EXPIRES MONGO_PASSWORD MONGODB_HOST MONGO_PORT MSSQL_HOST
    PGSQL_HOST MYSQL_URL MYSQL_TABLE USER_AGENTS USER_AGENT_LIST PROXY_ENABLED PROXY_POOL_ENABLED
    SENTRY_ENABLED RAVEN_ENABLED ROTATING_PROXY_LIST HTTPCACHE_MONGO_URI DOTSCRAPY_ENABLED LOG_DIR
    ELASTICSEARCH_SERVERS KAFKA_PRODUCER_TOPIC MAGIC_FIELDS AUTOUNIT_ENABLED""".split()
    file = "".join(f"{name} = 'x'\n" for name in names)
    settings = resolve(f"{file}[PLAYWRIGHT_LAUNCH_OPTIONS]\nheadless = false")
    assert {settings[name] for name in names} == {"x"}
    assert settings["PLAYWRIGHT_LAUNCH_OPTIONS"] == {"headless": False}
    assert resolve(**dict.fromkeys(names, "y"))["REDIS_URL"] == "y"


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("download_dalay = 2", "did you mean DOWNLOAD_DELAY?"),
        ("DOWNLOADER_DELAY = 2", "did you mean DOWNLOAD_DELAY?"),
        ("DATADIR = 'x'", "did you mean DATA_DIR?"),
        ("WROKERS = 2", "did you mean WORKERS?"),
        ("MYSQL_PASSWD = 'hunter2'", "did you mean MYSQL_PASSWORD?"),
        ("[ITEM_PIPELINE]", "did you mean ITEM_PIPELINES?"),
        ("[mysql]\nhost = 'db'", "did you mean MYSQL_HOST?"),
        ("[DEFAULT_REQUEST_HEADERS]\nMYSQL_PASSWORD = 'hunter2'", "above the first table"),
        ("DOWNLOAD_DELAY = nan", 'DOWNLOAD_DELAY must be a number, 0 or more, not "nan"'),
        ("WORKERS = 1.5", "WORKERS must be a whole number"),
        ("WORKERS = true", "WORKERS must be a whole number"),
        ("DATABASE_BATCH_SIZE = 0", "1 or more"),
        ("ROBOTSTXT_OBEY = 'maybe'", "must be true or false"),
        ("MYSQL_PASSWORD = ['hunter2']", "MYSQL_PASSWORD must be text"),
        ("MYSQL_PASSWORD = 1.10", "MYSQL_PASSWORD must be text"),
        ("DATA_DIR =\u00a0'x'", "line 1: not valid TOML: it has the character U+00A0"),
        ("DATA_DIR = ''", "DATA_DIR must name a folder"),
        ("LOG_LEVEL = 'loud'", "LOG_LEVEL must be DEBUG"),
        ("FEEDS = 'out.csv'", "write [FEEDS]"),
        ("EXTENSIONS = ['a.B']", "write [EXTENSIONS]"),
        (f"EXTENSIONS = {{ '{A}' = 'first' }}", "give each component a number"),
        ("DOWNLOAD_HANDLERS.http = 'mine.Handler'", "No module named 'mine'"),
    ],
)
def test_a_bad_setting_gets_one_sentence(resolve, file, words):
    with pytest.raises(SystemExit) as caught:
        resolve(file)
    assert words in caught.value.code
    assert caught.value.code.isprintable() and "hunter2" not in caught.value.code


def test_values_get_their_types(resolve):
    settings = resolve("MYSQL_PASSWORD = 1234\nlog_level = 'info'", ROBOTSTXT_OBEY="FALSE")
    assert (settings["MYSQL_PASSWORD"], settings["LOG_LEVEL"]) == ("1234", "INFO")
    assert settings["ROBOTSTXT_OBEY"] is False


def test_commands_that_do_not_crawl_have_the_users_settings(folder):
    (folder / "newscrawler.toml").write_text("DATA_DIR = 'mine'")
    assert scrapy("settings", "--get", "DATA_DIR").stdout == "mine\n"


@pytest.mark.parametrize("words", [["shell", "-c", "1"], ["list"], ["status"]])
@pytest.mark.slow
def test_every_kind_of_command_refuses_a_bad_setting_in_one_sentence(words):
    result = scrapy(*words, "-s", "WORKERS=many")
    assert result.returncode == 1
    assert result.stderr == 'The setting WORKERS must be a whole number, 0 or more, not "many".\n'


def test_the_file_is_read_even_when_a_flag_names_other_addons(folder):
    (folder / "newscrawler.toml").write_text("WORKERS = 'many'")
    assert "WORKERS must be" in scrapy("shell", "-c", "1", "-s", "ADDONS={}").stderr


def test_a_table_given_with_a_flag_must_be_json():
    assert scrapy("list", "-s", "EXTENSIONS=5").stderr == (
        """The setting EXTENSIONS must be a JSON object with -s, as in '{"name": 1}'.\n"""
    )


def test_a_file_saved_as_rich_text_is_refused_by_name(resolve):
    with pytest.raises(SystemExit, match=r"newscrawler\.toml is not plain text"):
        resolve(r"{\rtf1\ansi WORKERS = 2}")
