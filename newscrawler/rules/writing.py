"""Writes a rule as TOML that reads back as the same rule."""

import re
from collections.abc import Iterator, Mapping

from newscrawler.errors import printable
from newscrawler.rules.model import Extra, Rule, Secret, Selector
from newscrawler.rules.parsing import HEADER_KEYS


def to_toml(rule: Rule, notes: Mapping[str, str] | None = None) -> str:
    """`notes` are comments, by keys such as `article.title`. Where the rule does not have the
    key, the comment stands in its place."""
    article, request = rule.article._asdict(), rule.request._asdict()
    extra, headers = dict(article.pop("extra")), dict(request.pop("headers"))
    named = {key: headers.pop(name, None) for key, name in HEADER_KEYS.items()}
    tables: dict[str, dict[str, object]] = {
        "": {"host": rule.host, "path": None if rule.path == "/" else rule.path},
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
    return f"{key if re.fullmatch('[A-Za-z0-9_-]+', key) else _string(key)} = {_value(value)}"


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
    if re.fullmatch(r"(?:[ A-Za-z0-9+/=-]+\n)+", text):
        return f'"""\n{text}"""'
    if re.search(r'["\\]', text) and "'" not in text and text.isprintable():
        return f"'{text}'"
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in escaped) + '"'
