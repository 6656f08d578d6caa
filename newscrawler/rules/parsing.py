"""From a rule's TOML to a checked `Rule`. Whatever is wrong is a `Fatal` that names its place."""

import re
import tomllib
import unicodedata
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from w3lib.encoding import html_to_unicode

from newscrawler.core.urls import absolute_url
from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal, printable
from newscrawler.rules import requesting
from newscrawler.rules.book import DEEPEST_PATH, segments_of, site_of
from newscrawler.rules.expressions import parse_jmespath, parse_selector, stray_character
from newscrawler.rules.model import (
    ArticleRule,
    Extra,
    ListRule,
    RequestRule,
    Rule,
    Secret,
    Selector,
)
from newscrawler.rules.paging import PAGE
from newscrawler.rules.tables import BadKey, Reader, at, number, read_table, table, text
from newscrawler.rules.values import CONVERSIONS

MAX_BYTES = 60_000
# Of extra fields, of selectors to remove, and of headers.
MOST_ENTRIES = 50
HEADER_KEYS = {"user_agent": "User-Agent", "cookie": "Cookie"}

_HOST = re.compile(r"(?:[a-z\d_](?:[a-z\d_-]{0,61}[a-z\d_])?(?:\.|$))+|[\da-f]*:[\da-f:.]+")
_HOMES = {
    **dict.fromkeys(ListRule._fields, "under [list]"),
    **dict.fromkeys(ArticleRule._fields, "under [article]"),
    **dict.fromkeys((*RequestRule._fields, *HEADER_KEYS), "under [request]"),
    **dict.fromkeys(("host", "path"), "at the top, above the first table"),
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
    source = re.sub(r"\r*\n|\r", "\n", source).lstrip("\ufeff").removesuffix("\x1a")
    try:
        return _rule(tomllib.loads(source), folder)
    except BadKey as error:
        message = f"{name}: {error}"
    except (ValueError, RecursionError) as error:
        message = f"{name}{_toml_fault(source, error)}"
    raise Fatal(printable(message if message.endswith((".", "?")) else f"{message}."))


def rule_name(written: str) -> str:
    """The `Rule.name` that a user means by a host, a host and path, or a URL."""
    host, path = _place(written)
    try:
        return Rule(_host(host), _path(path)).name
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
    source = html_to_unicode(None, content)[1]
    if "\0" in source or source.startswith("{\\rtf"):
        raise ValueError("is not plain text: save it as text, in UTF-8")
    return source


def _toml_fault(source: str, error: Exception) -> str:
    """Never quotes the line, which may hold a secret."""
    found = re.fullmatch(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", str(error))
    if not found:
        return ": not valid TOML: a value is too long or nested too deeply"
    lines = source.rstrip("\n").split("\n")
    place = min(int(found[2] or len(lines)), len(lines))
    line, cause = lines[place - 1], found[1][0].lower() + found[1][1:80]
    if stray := stray_character(line.partition(" #")[0]):
        cause = f"it has {stray}"
    elif line.startswith("```"):
        cause = "leave out the ``` lines around the rule"
    elif "\\" in line:
        cause += "; text with a backslash goes in single quotes"
    elif cause == "invalid value":
        cause = 'text goes in quotes, as in title = "h1"'
    elif cause.startswith("cannot overwrite"):
        cause = "a key is given twice, and a file holds one rule"
    elif line.count('"') > 2 and "{" not in line:
        cause += "; text with double quotes in it goes in single quotes"
    return f", line {place}: not valid TOML: {cause}"


def _rule(document: dict[str, Any], folder: Path | None) -> Rule:
    readers: dict[str, Reader] = {"host": _host, "path": _path, "list": _list, "article": _article}
    values = read_table(document, readers | {"request": table}, _HOMES)
    if "host" not in values:
        raise BadKey('is missing: a rule starts with a line such as host = "example.org"', "host")
    with at("request"):
        values["request"] = _request(values.get("request", {}), values["host"], folder)
    return Rule(**values)


def _place(written: str) -> tuple[str, str]:
    plain = unicodedata.normalize("NFKC", written).replace("。", ".")
    plain = "".join(char for char in plain if unicodedata.category(char) != "Cf").strip()
    host, slash, path = re.sub(r"(?i)^(?:https?:)?//", "", plain).partition("/")
    return host, slash + path


def _host(value: Any) -> str:
    written, path = _place(text(value))
    if "@" in written:
        raise ValueError("must not hold a user name or password")
    if "*" in written:
        raise ValueError("cannot have a *: each host takes a rule of its own")
    url = absolute_url("", f"http://[{written}]/" if _is_ipv6(written) else f"http://{written}/")
    host = site_of(urlsplit(url).hostname or "") if url else ""
    if not _HOST.fullmatch(host) or len(host) > 253 or path.startswith("//"):
        raise ValueError("must be one host name, such as news.example.org")
    if path.strip("/"):
        raise ValueError(f'has a path: write host = "{host}", and path = "/…/" to narrow the rule')
    return host


def _is_ipv6(written: str) -> bool:
    return written.count(":") > 1 and "[" not in written


def _path(value: Any) -> str:
    written = text(value).strip()
    if stray := stray_character(written):
        raise ValueError(f"has {stray}")
    segments = segments_of(written)
    if re.search(r"[?#*\\]|://", written) or len(segments) > DEEPEST_PATH or len(written) > 300:
        raise ValueError("must be the start of a URL's path, such as /city/, with no query or *")
    path = "".join(f"/{re.sub(r'[^-~.,:=@+_0-9A-Za-z]', _escaped, it)}" for it in segments)
    return path if segments and "." in segments[-1] else f"{path}/"


def _escaped(found: re.Match[str]) -> str:
    return found[0] if found[0].isalpha() else quote(found[0], safe="")


def _selector(value: Any) -> Selector:
    if isinstance(value, list):
        raise ValueError('takes one selector: join several with a comma, as in "h1, .title"')
    if not isinstance(value, dict):
        return parse_selector(text(value))
    return _selector_in(read_table(value, _SELECTOR_KEYS))


def _selector_in(parts: dict[str, Any]) -> Selector:
    if ("css" in parts) == ("xpath" in parts):
        raise ValueError("needs either css or xpath")
    query = parts["css" if "css" in parts else "xpath"].strip()
    if query and "xpath" in parts and not Selector(query).is_xpath:
        query = f"({query})"
    return parse_selector(query, parts.get("attribute"))


def _removals(value: Any) -> tuple[Selector, ...]:
    selectors = tuple(map(_selector, _few(value if isinstance(value, list) else [value])))
    if any(selector.attribute for selector in selectors):
        raise ValueError("takes whole elements, not their attributes or text")
    return selectors


def _few(entries: Any) -> Any:
    if len(entries) > MOST_ENTRIES:
        raise ValueError(f"has more than {MOST_ENTRIES} entries")
    return entries


def _extras(value: Any) -> tuple[tuple[str, Extra], ...]:
    extras = []
    for name, written in _few(table(value)).items():
        with at(name):
            if not re.fullmatch(r"\w[\w-]{0,63}", name):
                raise ValueError("must be named with up to 64 letters, digits, _ and -")
            if isinstance(written, dict):
                parts = read_table(written, _SELECTOR_KEYS | {"type": _type})
                extras.append((name, Extra(_selector_in(parts), parts.get("type", "text"))))
            else:
                extras.append((name, Extra(_selector(written))))
    return tuple(extras)


def _type(value: Any) -> str:
    name = text(value).strip().lower()
    if name not in CONVERSIONS:
        near = get_close_matches(name[:20], CONVERSIONS, 1, 0.6)
        advice = f"; did you mean {near[0]}?" if near else ""
        raise ValueError(f"must be one of {', '.join(CONVERSIONS)}{advice}")
    return name


def _article(value: Any) -> ArticleRule:
    readers: dict[str, Reader] = dict.fromkeys(ArticleRule._fields, _selector)
    readers |= {"remove": _removals, "extra": _extras}
    return ArticleRule(**read_table(value, readers, _HOMES))


def _list(value: Any) -> ListRule:
    readers: dict[str, Reader] = dict.fromkeys(ListRule._fields, _jmespath)
    readers |= {"articles": _selector, "next": _selector, "page_url": _template}
    readers |= {"first_page": number(0, 10**8), "page_step": number(-1000, 1000)}
    values = read_table(value, readers, _HOMES)
    if values.get("page_step") == 0:
        raise BadKey("cannot be 0", "page_step")
    for key in ("items", "title", "time", "next_link"):
        if key in values and "link" not in values:
            raise BadKey("is JMESPath for a JSON reply, and needs link beside it", key)
    for key in ("first_page", "page_step"):
        if key in values and "page_url" not in values:
            raise BadKey("needs page_url beside it", key)
    return ListRule(**values)


def _jmespath(value: Any) -> str:
    return parse_jmespath(text(value))


def _template(value: Any) -> str:
    template = text(value).strip()
    if PAGE not in template.partition("#")[0]:
        raise ValueError(f"must have {PAGE} where the page's number goes")
    url = absolute_url("http://example.org/", template.replace(PAGE, "1"))
    if not url or not template.isprintable() or len(template) > 2000:
        raise ValueError("must be an http or https URL, or a path from the section's page")
    if re.match(r"(?:\w+:)?//[^/?]*(?:@|\{page\})", template):
        raise ValueError(f"cannot have a login or {PAGE} in its host")
    if re.search("[：／？＝＆]", template.partition("?")[0]):
        raise ValueError("has full-width punctuation, which must be typed in plain ASCII")
    return template


def _request(value: Any, host: str, folder: Path | None) -> RequestRule:
    readers: dict[str, Reader] = {
        **{key: partial(_header, host, name) for key, name in HEADER_KEYS.items()},
        "headers": partial(_headers, host),
        "proxy": lambda written: requesting.check_proxy(_text_or_secret(written)),
        "delay": number(0, 300, whole=False),
        "ca_certificate": partial(_certificates, folder),
    }
    values = read_table(value, readers, _HOMES)
    headers = [values.pop(key) for key in HEADER_KEYS if key in values] + values.pop("headers", [])
    if len({name.lower() for name, _ in headers}) < len(headers):
        raise BadKey("names a header that is already given", "headers")
    request = RequestRule(tuple(sorted(headers, key=lambda header: header[0])), **values)
    with at("proxy"):
        requesting.check_route(request)
    return request


def _headers(host: str, value: Any) -> list[tuple[str, str | Secret]]:
    usual = {name.lower(): name for name in HEADER_KEYS.values()}
    headers = []
    for name, written in _few(table(value)).items():
        if not requesting.is_header_name(name):
            raise ValueError("has a name that is not made of letters, digits and hyphens")
        with at(name):
            headers.append(_header(host, usual.get(name.lower(), name), written))
    return headers


def _header(host: str, name: str, value: Any) -> tuple[str, str | Secret]:
    return name, requesting.check_header(host, name, _text_or_secret(value))


def _text_or_secret(value: Any) -> str | Secret:
    if not isinstance(value, dict):
        return text(value)
    if value.keys() != {"env"}:
        raise ValueError('must be text, or { env = "NAME" } to read a variable')
    return Secret(text(value["env"]))


def _certificates(folder: Path | None, value: Any) -> str:
    pem = text(value)
    if folder is not None and "-----" not in pem:
        pem = _read_text(folder / user_path(pem))
    return requesting.check_certificates(pem)


_SELECTOR_KEYS: dict[str, Reader] = {"css": text, "xpath": text, "attribute": text}
