"""Settings from the user: `-s` first, then the environment, then ./newscrawler.toml."""

import logging
import math
import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object
from w3lib.encoding import html_to_unicode

from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal

if TYPE_CHECKING:
    from newscrawler.storage.connection import MySQL, SQLite

CONFIG_FILE = Path("newscrawler.toml")

# Only these: Scrapy's other names, such as EDITOR or MAIL_HOST, mean other things in a shell.
FROM_ENVIRONMENT = (
    *("DATA_DIR", "IMAGES_STORE", "WORKERS"),
    *("MYSQL_HOST", "MYSQL_PORT", "MYSQL_DBNAME", "MYSQL_USER", "MYSQL_PASSWORD"),
    *("WEBHOOK_URL", "WEBHOOK_FORMAT", "WEBHOOK_LANGUAGE", "KEEP_PAGES_DAYS"),
    *("MONITOR_HOST", "MONITOR_PORT", "MONITOR_PASSWORD", "MONITOR_ALLOWED_HOSTS"),
    *("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "AUTOTHROTTLE_ENABLED"),
    *("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"),
)

_FRACTIONAL = ("DELAY", "TIMEOUT", "INTERVAL")
_AT_LEAST_ONE = ("CONCURRENT_REQUESTS_PER_DOMAIN", "DATABASE_BATCH_SIZE", "WORKER_TIMEOUT")
_TEXTS = (
    *("DATA_DIR", "IMAGES_STORE", "LOG_FILE", "USER_AGENT", "ROBOTSTXT_USER_AGENT"),
    *("MYSQL_HOST", "MYSQL_DBNAME", "MYSQL_USER", "MYSQL_PASSWORD"),
    *("MONITOR_HOST", "MONITOR_PASSWORD"),
)
_COMPONENTS = ("ITEM_PIPELINES", "EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES")


def user_settings(project: Mapping[str, Any]) -> dict[str, Any]:
    """What the file and the environment set, given the project's own settings."""
    known = {name for name in (*vars(default_settings), *project) if name.isupper()}
    from_environment = {name: os.environ[name] for name in FROM_ENVIRONMENT if os.environ.get(name)}
    return _read_file(known) | from_environment


def _read_file(known: set[str]) -> dict[str, Any]:
    try:
        table = tomllib.loads(html_to_unicode(None, CONFIG_FILE.read_bytes())[1])
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise Fatal(f"Cannot read {CONFIG_FILE}: {error.strerror}.") from error
    except tomllib.TOMLDecodeError as error:
        raise Fatal(
            f"{CONFIG_FILE} is not valid TOML: {error}; write NAME = 'text' or NAME = 1.5."
        ) from error
    settings = {}
    for written, value in table.items():
        name = written.upper().replace("-", "_")
        if name not in known:
            near = get_close_matches(name, known, 1, 0.75)
            hint = f"did you mean {near[0]}?" if near else "see docs/settings.md."
            raise Fatal(f"{CONFIG_FILE} has an unknown setting or table, {written}; {hint}")
        settings[name] = value
    return settings


def check_settings(settings: BaseSettings, project: Mapping[str, Any]) -> None:
    """Refuse a value of the wrong kind before Scrapy trips over it."""
    known = {n: v for n, v in (vars(default_settings) | dict(project)).items() if n.isupper()}
    for name in settings.attributes.keys() - known.keys():
        # Other names are allowed: the user's own components may read them.
        if near := get_close_matches(name.upper(), known, 1, 0.88):
            raise Fatal(f"There is no setting {name}; did you mean {near[0]}?")
    changed = {name: default for name, default in known.items() if settings[name] != default}
    for name, default in changed.items():
        if isinstance(default, int | float):
            _check_scalar(settings, name, default)
        elif name in _COMPONENTS:
            _add_components(settings, name, default)
        elif isinstance(default, dict):
            _check_table(settings, name)
    _check_texts(settings)
    _check_logging(settings)


def _check_table(settings: BaseSettings, name: str) -> None:
    try:
        settings.getdict(name)
    except (TypeError, ValueError):
        raise Fatal(f"The setting {name} must be a table: in TOML, write [{name}].") from None


def _add_components(settings: BaseSettings, name: str, own: Mapping[str, Any]) -> None:
    try:
        given = settings.getdict(name)
        for path in given.keys() - own.keys():
            load_object(path)
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise Fatal(f"The setting {name} names something that cannot be loaded: {error}.") from None
    # The user's join the project's: without those, links would count as done and not be stored.
    priority, joined = settings.getpriority(name) or 0, BaseSettings(own, "project")
    joined.update({k: v for k, v in given.items() if k not in own or own[k] != v}, priority)
    settings.set(name, joined, priority)


def _check_texts(settings: BaseSettings) -> None:
    for name in _TEXTS:
        value = settings[name]
        if isinstance(value, int) and not isinstance(value, bool):
            settings.set(name, str(value), settings.getpriority(name) or 0)
        elif value is not None and not isinstance(value, str | os.PathLike):
            raise Fatal(f"The setting {name} must be text.")
    for name in ("DATA_DIR", "IMAGES_STORE"):
        folder = str(settings[name] or "")
        if not folder or not folder.isprintable():
            raise Fatal(f"The setting {name} must name a folder; in TOML, write 'C:\\news'.")
        settings.set(
            name,
            str(user_path(folder)) if folder[0] == "~" else folder,
            settings.getpriority(name) or 0,
        )


def _check_logging(settings: BaseSettings) -> None:
    if file := settings["LOG_FILE"]:
        try:
            Path(file).open("ab").close()
        except OSError as error:
            raise Fatal.cannot_write(file, error) from error
    level = str(settings["LOG_LEVEL"]).upper()
    if level not in logging.getLevelNamesMapping():
        raise Fatal("The setting LOG_LEVEL must be DEBUG, INFO, WARNING, ERROR or CRITICAL.")
    settings.set("LOG_LEVEL", level, settings.getpriority("LOG_LEVEL") or 0)


def _check_scalar(settings: BaseSettings, name: str, default: float) -> None:
    value = settings[name]
    if isinstance(default, bool) or name.endswith("_ENABLED"):
        if str(value).lower() not in ("true", "false", "1", "0"):
            raise Fatal(f'The setting {name} must be true or false, not "{value}".')
        settings.set(name, str(value).lower() in ("true", "1"), settings.getpriority(name) or 0)
        return
    fractional = isinstance(default, float) or any(word in name for word in _FRACTIONAL)
    least = -math.inf if "PRIORITY" in name else int(name in _AT_LEAST_ONE)
    try:
        fits = least <= (float if fractional else int)(str(value)) < math.inf
    except ValueError:
        fits = False
    if not fits:
        kind = "a number" if fractional else "a whole number"
        bound = f", {least} or more" if least >= 0 else ""
        raise Fatal(f'The setting {name} must be {kind}{bound}, not "{value}".')


def data_dir(settings: BaseSettings) -> Path:
    return Path(settings["DATA_DIR"]).absolute()


def records_file(settings: BaseSettings, table: str) -> Path:
    return data_dir(settings) / f"{table}.jsonl"


def images_store(settings: BaseSettings) -> Path | str:
    store = str(settings["IMAGES_STORE"])
    # Scrapy puts a file's path right after the URL, with no slash of its own.
    return store.removesuffix("/") + "/" if "://" in store else Path(store).absolute()


def database_place(settings: BaseSettings) -> "SQLite | MySQL":
    from newscrawler.storage.connection import MySQL, SQLite

    if not settings["MYSQL_HOST"]:
        return SQLite(data_dir(settings) / "newscrawler.sqlite3")
    port = str(settings["MYSQL_PORT"] or "")
    if port and not (port.isdecimal() and 0 < int(port) < 2**16):
        raise Fatal(f'The setting MYSQL_PORT must be a port number, not "{port}".')
    if not settings["MYSQL_DBNAME"]:
        raise Fatal("MYSQL_HOST is set, so MYSQL_DBNAME must name the database.")
    return MySQL(
        host=settings["MYSQL_HOST"],
        port=int(port) if port else None,
        name=settings["MYSQL_DBNAME"],
        user=settings["MYSQL_USER"],
        password=settings["MYSQL_PASSWORD"],
    )
