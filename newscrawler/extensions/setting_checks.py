"""Refuses a bad setting with one sentence."""

import logging
import math
import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal
from newscrawler.extensions.config import COMPONENTS, DEFAULTS

_FRACTIONAL = ("DELAY", "TIMEOUT", "INTERVAL")
_AT_LEAST_ONE = ("CONCURRENT_REQUESTS_PER_DOMAIN", "DATABASE_BATCH_SIZE", "WORKER_TIMEOUT")
_TEXTS = (
    *("DATA_DIR", "IMAGES_STORE", "LOG_FILE", "USER_AGENT", "ROBOTSTXT_USER_AGENT"),
    *("MYSQL_HOST", "MYSQL_DBNAME", "MYSQL_USER", "MYSQL_PASSWORD"),
    *("MONITOR_HOST", "MONITOR_PASSWORD"),
)


def check_settings(settings: BaseSettings) -> None:
    """Refuse a value of the wrong kind before Scrapy trips over it."""
    known = DEFAULTS
    for name in settings.attributes.keys() - known.keys():
        # Other names are allowed: the user's own components may read them.
        if near := get_close_matches(name.upper(), known, 1, 0.88):
            raise Fatal(f"There is no setting {name}; did you mean {near[0]}?")
    changed = {name: default for name, default in known.items() if settings[name] != default}
    for name, default in changed.items():
        if isinstance(default, int | float):
            _check_scalar(settings, name, default)
        elif name in COMPONENTS:
            _check_components(settings, name, default)
        elif isinstance(default, dict):
            _check_table(settings, name)
    _check_texts(settings)
    _check_logging(settings)


def _check_table(settings: BaseSettings, name: str) -> None:
    try:
        settings.getdict(name)
    except (TypeError, ValueError):
        raise Fatal(f"The setting {name} must be a table: in TOML, write [{name}].") from None


def _check_components(settings: BaseSettings, name: str, own: Mapping[str, Any]) -> None:
    try:
        given = settings.getdict(name)
        for path in given.keys() - own.keys() if name != "DOWNLOAD_HANDLERS" else ():
            load_object(path)
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise Fatal(f"The setting {name} names something that cannot be loaded: {error}.") from None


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
