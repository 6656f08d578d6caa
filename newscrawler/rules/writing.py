"""Writes a rule as TOML that reads back as the same rule."""

import re
from collections.abc import Iterator, Mapping

import tomlkit

from newscrawler.errors import printable
from newscrawler.rules.model import HEADER_KEYS, Extra, Rule, Secret, Selector


def to_toml(rule: Rule, notes: Mapping[str, str] | None = None) -> str:
    """`notes` are comments, by keys such as `article.title`. Where the rule does not have the
    key, the comment stands in its place."""
    article, request = rule.article._asdict(), rule.request._asdict()
    extra, headers = dict(article.pop("extra")), dict(request.pop("headers"))
    named = {key: headers.pop(name, None) for key, name in HEADER_KEYS.items()}
    tables: dict[str, dict[str, object]] = {
        "": {
            "host": rule.host,
            "path": None if rule.path == "/" else rule.path,
            "render": rule.render,
        },
        "list": rule.list._asdict(),
        "article": article,
        "article.extra": extra,
        "request": named | request,
        "request.headers": headers,
    }
    blocks = []
    for name, values in tables.items():
        if lines := list(_lines(name, values, notes or {})):
            blocks.append("\n".join([f"[{name}]", *lines] if name else lines))
    return "\n\n".join(blocks) + "\n"


def assignment(key: str, value: object) -> str:
    return f"{tomlkit.key(key).as_string()} = {_value(value)}"


def _lines(table: str, values: dict[str, object], notes: Mapping[str, str]) -> Iterator[str]:
    for key, value in values.items():
        parts = [] if value in (None, ()) else [assignment(key, value)]
        if note := notes.get(f"{table}.{key}".lstrip(".")):
            parts.append(f"# {printable(note)}")
        if parts:
            yield "  ".join(parts)


def _value(value: object) -> str:
    match value:
        case Secret(variable):
            return f"{{ env = {_string(variable)} }}"
        case Extra(selector, kind):
            language = "xpath" if selector.is_xpath else "css"
            return f"{{ {language} = {_value(selector)}, type = {_string(kind)} }}"
        case Selector() | str():
            return _string(str(value))
        case tuple():
            return f"[{', '.join(map(_value, value))}]"
    return str(value)


def _string(text: str) -> str:
    if text.isprintable():
        literal = bool(re.search(r'["\\]', text)) and "'" not in text
        return tomlkit.string(text, literal=literal).as_string()
    if re.fullmatch(r"(?:[ A-Za-z0-9+/=-]+\n)+", text):  # a certificate
        return tomlkit.string(f"\n{text}", multiline=True).as_string()
    # tomlkit would leave invisible characters, and some that steer a terminal, as they are.
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in escaped) + '"'
