"""What ./newscrawler.toml and the environment set, and the places that settings name."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import BaseSettings, default_settings

import newscrawler.settings
from newscrawler.core.typed_files import typed_text
from newscrawler.errors import Fatal
from newscrawler.rules.toml_files import parse_toml

if TYPE_CHECKING:
    from newscrawler.storage.connection import MySQL, SQLite

CONFIG_FILE = Path("newscrawler.toml")

_MYSQL_TLS = ("MYSQL_SSL_MODE", "MYSQL_SSL_CA", "MYSQL_SSL_CERT", "MYSQL_SSL_KEY")
# Only these: Scrapy's other names, such as EDITOR or MAIL_HOST, mean other things in a shell.
FROM_ENVIRONMENT = (
    *("DATA_DIR", "IMAGES_STORE", "WORKERS"),
    *("MYSQL_HOST", "MYSQL_PORT", "MYSQL_DBNAME", "MYSQL_USER", "MYSQL_PASSWORD"),
    *_MYSQL_TLS,
    *("WEBHOOK_URL", "WEBHOOK_FORMAT", "WEBHOOK_LANGUAGE", "KEEP_PAGES_DAYS"),
    *("MONITOR_HOST", "MONITOR_PORT", "MONITOR_PASSWORD", "MONITOR_ALLOWED_HOSTS"),
    *("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "AUTOTHROTTLE_ENABLED"),
    *("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"),
)

COMPONENTS = (
    *("ITEM_PIPELINES", "EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES"),
    *("ADDONS", "DOWNLOAD_HANDLERS"),
)
# Scrapy's settings and the project's, before the user has changed any.
DEFAULTS = {
    name: value
    for name, value in (vars(default_settings) | vars(newscrawler.settings)).items()
    if name.isupper()
}


def user_settings() -> dict[str, Any]:
    """What the file and the environment set."""
    from_environment = {name: os.environ[name] for name in FROM_ENVIRONMENT if os.environ.get(name)}
    return _read_file() | from_environment


def _read_file() -> dict[str, Any]:
    try:
        text = typed_text(CONFIG_FILE.read_bytes(), CONFIG_FILE.name)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise Fatal(f"Cannot read {CONFIG_FILE}: {error.strerror}.") from error
    except ValueError as error:
        raise Fatal(f"{CONFIG_FILE} {error}.") from None
    table = parse_toml(text, CONFIG_FILE.name)
    settings = {name.upper().replace("-", "_"): value for name, value in table.items()}
    for name, value in settings.items():
        if isinstance(value, dict):
            _refuse_buried_settings(name, value)
            if name in COMPONENTS:
                settings[name] = dict(_components(value))
        elif isinstance(DEFAULTS.get(name), dict):
            raise Fatal(f"The setting {name} must be a table: in TOML, write [{name}].")
    return settings


def _refuse_buried_settings(name: str, table: dict[str, Any]) -> None:
    """They would have no effect, or a password would be sent as a header."""
    for key in table:
        joined = f"{name}_{key.upper()}"
        if key in DEFAULTS:
            raise Fatal(f"{CONFIG_FILE} has {key} inside a table: move it above the first table.")
        if name not in DEFAULTS and joined in DEFAULTS:
            raise Fatal(f"{CONFIG_FILE} has {key} in a table [{name}]; did you mean {joined}?")


def _components(table: dict[str, Any], package: str = "") -> Iterator[tuple[str, Any]]:
    for name, order in table.items():
        if isinstance(order, dict):  # how TOML reads a dotted path with no quotes
            yield from _components(order, f"{package}{name}.")
        else:  # TOML has no None
            yield package + name, None if order is False else order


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
    from newscrawler.storage.mysql_tls import Tls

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
        tls=Tls.parse(*(settings[name] for name in _MYSQL_TLS)),
    )
