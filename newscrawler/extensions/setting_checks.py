"""Refuses a bad setting with one sentence, before Scrapy trips over it."""

import logging
import os
from collections.abc import Mapping
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any

# pydantic's validators without its models, which would slow every command's start.
from pydantic_core import CoreSchema, SchemaValidator, ValidationError
from pydantic_core import core_schema as schema
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal, printable
from newscrawler.extensions.config import COMPONENTS, DEFAULTS

_FRACTIONAL = ("DELAY", "TIMEOUT", "INTERVAL")
_AT_LEAST_ONE = (
    "CONCURRENT_REQUESTS_PER_DOMAIN",
    "DATABASE_BATCH_SIZE",
    "WORKER_TIMEOUT",
    "BROWSER_PAGES",
    "BROWSER_TIMEOUT",
)
_FOLDERS = ("DATA_DIR", "IMAGES_STORE")
_TEXTS = (
    *("LOG_FILE", "USER_AGENT", "ROBOTSTXT_USER_AGENT", "MONITOR_HOST", "MONITOR_PASSWORD"),
    *("MYSQL_HOST", "MYSQL_DBNAME", "MYSQL_USER", "MYSQL_PASSWORD", "BROWSER_PATH"),
)
# Other components' settings that are one letter away from a known one.
_LOOKALIKES = ("MSSQL_", "USER_AGENTS")


def check_settings(settings: BaseSettings) -> None:
    """Also gives each changed value its proper type."""
    for name, value in list(settings.items()):
        if name not in DEFAULTS:
            _check_spelling(name)
        elif value == DEFAULTS[name]:
            continue
        elif name in COMPONENTS:
            _check_components(name, value)
        elif kind := _kind(name):
            settings.set(name, _validated(name, value, *kind), settings.getpriority(name) or 0)
    if file := settings["LOG_FILE"]:
        try:
            Path(file).open("ab").close()
        except OSError as error:
            raise Fatal.cannot_write(file, error) from error


def check_table_flags(flags: list[str]) -> None:
    """Scrapy reads these as soon as they are set, and blames the `-s` or crashes."""
    for name, _, value in (flag.partition("=") for flag in flags):
        if value and isinstance(DEFAULTS.get(name), dict):
            demand = "must be a JSON object with -s, as in '{{\"name\": 1}}'"
            _validated(name, value, schema.json_schema(schema.dict_schema()), demand)


def _check_spelling(name: str) -> None:
    """Any name may be another component's, unless it is a known one with a slip of the finger."""
    if name.startswith(_LOOKALIKES):
        return
    letters = name.upper().replace("_", "").replace("-", "").strip()
    known = {other.replace("_", ""): other for other in DEFAULTS if other[0] == letters[:1]}
    for near in get_close_matches(letters, known, 1, 0.8):
        matcher = SequenceMatcher(None, letters, near)
        slips = max(len(letters), len(near)) - sum(it.size for it in matcher.get_matching_blocks())
        if slips <= 1 or (slips == 2 and matcher.ratio() > 0.9):
            raise Fatal(printable(f"There is no setting {name}; did you mean {known[near]}?"))


def _kind(name: str) -> tuple[CoreSchema, str] | None:
    """What a setting takes, and how to say so. `{}` stands for the value, where it is no secret."""
    default = DEFAULTS[name]
    text: CoreSchema = schema.str_schema(coerce_numbers_to_str=True)
    # 1.10 would become "1.1".
    text = schema.no_info_before_validator_function(_no_fraction, text)
    text_or_path = schema.union_schema([schema.is_instance_schema(os.PathLike), text])
    if name in _FOLDERS:
        folder = schema.no_info_after_validator_function(_folder, text_or_path)
        return folder, "must name a folder; in TOML, write 'C:\\news'"
    if name in _TEXTS:
        return schema.nullable_schema(text_or_path), "must be text"
    if name == "LOG_LEVEL":
        levels = logging.getLevelNamesMapping()
        names = schema.literal_schema([*levels, *levels.values()])
        level = schema.chain_schema([schema.str_schema(to_upper=True), names])
        return schema.union_schema(
            [names, level]
        ), "must be DEBUG, INFO, WARNING, ERROR or CRITICAL"
    if isinstance(default, bool):
        return schema.bool_schema(), 'must be true or false, not "{}"'
    if isinstance(default, int | float):
        return _number(name)
    return None


def _number(name: str) -> tuple[CoreSchema, str]:
    least = None if "PRIORITY" in name else int(name in _AT_LEAST_ONE)
    number: CoreSchema = schema.int_schema(ge=least)
    words = "a whole number"
    if isinstance(DEFAULTS[name], float) or any(word in name for word in _FRACTIONAL):
        number, words = schema.float_schema(ge=least, allow_inf_nan=False), "a number"
    bound = "" if least is None else f", {least} or more"
    # As text, or `true` would pass for 1.
    number = schema.no_info_before_validator_function(str, number)
    return number, f'must be {words}{bound}, not "{{}}"'


def _validated(name: str, value: Any, kind: CoreSchema, demand: str) -> Any:
    try:
        return SchemaValidator(kind).validate_python(value)
    except ValidationError:
        raise Fatal(printable(f"The setting {name} {demand.format(value)}.")) from None


def _no_fraction(value: object) -> object:
    return () if isinstance(value, float) else value


def _folder(value: object) -> str:
    folder = str(value)
    if not folder or not folder.isprintable():
        raise ValueError(folder)
    return str(user_path(folder)) if folder[0] == "~" else folder


def _check_components(name: str, given: Mapping[Any, Any]) -> None:
    # Download handlers are listed by scheme, the others by path with their order.
    by_scheme = name == "DOWNLOAD_HANDLERS"
    for key, value in given.items():
        if key in DEFAULTS[name] and value == DEFAULTS[name][key]:
            continue
        if not by_scheme:
            order = schema.nullable_schema(schema.float_schema(strict=True))
            demand = "must give each component a number, or null (in TOML, false) to switch it off"
            _validated(name, value, order, demand)
        try:
            if path := value if by_scheme else key:
                load_object(path)
        except (ImportError, NameError, SyntaxError, TypeError, ValueError) as error:
            message = f"The setting {name} names something that cannot be loaded: {error}."
            raise Fatal(printable(message)) from None
