"""The parts of a URL in which a site may carry a session: in the query, and in the path."""

import re
from collections.abc import Collection

# `;sid=1`, ASP.NET's `/(S(1))/`, or a folder with a long random name.
_IN_PATH = re.compile(
    r""";([\w.-]+)=[^;/]* | /\((?:[A-Z]\([^()/]*\))+\)(?=/)
    | /(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16,}(?=/)""",
    re.VERBOSE,
)


def _name(found: re.Match[str]) -> str:
    return f";{found[1]}" if found[1] else f"/{found.string.count('/', 0, found.start())}"


def parameters_of(url: str) -> dict[str, str]:
    """By name. One in the path is named `;name`, or by its place."""
    path, _, query = url.partition("#")[0].partition("?")
    found = {_name(it): it[0].rpartition("=")[2].lstrip("/") for it in _IN_PATH.finditer(path)}
    return found | dict(pair.partition("=")[::2] for pair in query.split("&") if pair)


def without(url: str, names: Collection[str]) -> str:
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    path = _IN_PATH.sub(lambda found: "" if _name(found) in names else found[0], path)
    query = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] not in names)
    return f"{path}{'?' if query else ''}{query}{mark}{fragment}"
