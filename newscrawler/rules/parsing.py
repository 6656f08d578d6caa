"""From a rule's TOML to a checked `Rule`. Whatever is wrong is a `Fatal` that names its place."""

import re
from pathlib import Path

from pydantic import ValidationError

from newscrawler.core.typed_files import typed_text
from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal, printable
from newscrawler.rules.addresses import parse_host, parse_path, split_place
from newscrawler.rules.model import Rule
from newscrawler.rules.tables import RULE
from newscrawler.rules.toml_files import parse_toml

MAX_BYTES = 60_000

# pydantic's kinds of error, in words that go on from the key's name.
_PROBLEMS = {
    "value_error": "{error}",
    "missing": 'is missing: a rule starts with a line such as host = "example.org"',
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "int_type": "must be a whole number, without quotes",
    "float_type": "must be a number, without quotes",
    "greater_than_equal": "must be a number, {ge:,.0f} or more",
    "less_than_equal": "must be a number, {le:,.0f} or less",
    "too_long": "has more than {max_length} entries",
}


def read_rule(file: Path) -> Rule:
    """Read a user's file. A certificate that it names, beside it, becomes part of the rule."""
    try:
        source = _read_text(file)
    except ValueError as error:
        raise Fatal(printable(f"The rule file {file} {error}.")) from None
    return parse_rule(source, str(file), folder=file.parent)


def parse_rule(source: str, name: str, *, folder: Path | None = None) -> Rule:
    """`name` is for messages. Without `folder`, as for a stored rule, no file is ever read."""
    read_beside = (lambda file: _read_text(folder / user_path(file))) if folder else None
    try:
        return RULE.validate_python(parse_toml(source, name), context=read_beside)
    except ValidationError as error:
        message = f"{name}: {_key_fault(error)}"
    raise Fatal(printable(message if message.endswith((".", "?")) else f"{message}."))


def rule_name(written: str) -> str:
    """The `Rule.name` that a user means by a host, a host and path, or a URL."""
    host, path = split_place(written)
    try:
        return Rule(parse_host(host), parse_path(path)).name
    except ValueError as error:
        raise Fatal(f"The name of a rule {error}.") from None


def _read_text(file: Path) -> str:
    try:
        with user_path(file).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"is larger than {MAX_BYTES // 1000} kB")
    return typed_text(content, str(file))


def _key_fault(error: ValidationError) -> str:
    first = error.errors()[0]
    details = first.get("ctx", {})
    keys = (*first["loc"], *getattr(details.get("error"), "keys", ()))
    # A line that was pasted as a key may be a secret.
    shown = (k if re.fullmatch(r"[\w -]{1,64}", k) else '"…"' for k in keys if isinstance(k, str))
    return f"{'.'.join(shown)} {_PROBLEMS.get(first['type'], 'is not valid').format_map(details)}"
