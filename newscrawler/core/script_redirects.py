"""Where a script sends every visitor, told without running it.

A redirect under any condition, such as the one for phones, or in a function that only a click
calls, is not one. A countdown is no condition.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

_LONGEST = 20_000
_STRING_OR_COMMENT = re.compile(
    r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`$]*+`)"""
    r"|/\*.*?(?:\*/|\Z)|(?://|<!--|-->)[^\n]*",
    re.DOTALL,
)
# In `_Script.code`, a string is its number in quotes.
_VALUE = r"""(?:"(?P<string>\d+)"|(?P<name>[\w$]+))"""
_OWN = r"(?:window\.|document\.)?location\."
_REDIRECT = re.compile(
    rf"""(?<![\w$.])(?<!var[ ])(?<!let[ ])(?<!const[ ])(?:(?:window|document|self|top|parent)\.)*
    location(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\()\s*{_VALUE}
    (?P<query>\s*\+\s*{_OWN}search\b)?(?:\s*\+\s*{_OWN}hash\b)?
    (?=\s*(?:[;)}},]|\Z)|[ ]*\n\s*\w)""",
    re.VERBOSE,
)
_OPEN = re.compile(
    rf'(?<![\w$.])(?:(?:window|self|top|parent)\.)*open\s*\(\s*{_VALUE}\s*,\s*"(?P<frame>\d+)"'
)
_OWN_FRAMES = ("_self", "_top", "_parent")
# Far quicker than reading a script, and true of every one that redirects.
MAY_LEAVE = re.compile(
    r"location(?:(?:\.href)?\s*=[^=]|\.(?:replace|assign)\s*\()"
    r"""|open\s*\(\s*(?:"[^"\n]*+"|'[^'\n]*+'|`[^`\n]*+`|[\w$]++)\s*,\s*["'`]_(?:self|top|parent)"""
)
_TIMED_CODE = re.compile(r'(?<![\w$])(?:window\.)?set(?:Timeout|Interval)\s*\(\s*"(\d+)"')
_CONDITION = re.compile(r"\b(?:if|else|switch|case|catch|while|for)\b|\?|&&|\|\|")
_COMPARED = re.compile(r"\bif\s*\(\s*(?:--)?([\w$]+)(?:--)?\s*[<>=!]{1,3}\s*-?[01]\s*\)")
_IS_SET = re.compile(r'\bif\s*\(\s*([\w$]+)\s*(?:!==?\s*"(\d+)"\s*)?\)')
_EARLY_RETURN = re.compile(r"\b(?:return|throw)\b")
_RUNS_BY_ITSELF = re.compile(
    r"set(?:Timeout|Interval)|onload|\.ready\s*\(|(?:\$|jQuery)\s*\(\s*(?:function|\(\))"
    r"|(?:^|\n)\s*(?:try\s*$|[(!]\s*function|\(\s*\(\s*\))"
)
_LISTENER = re.compile(r'addEventListener\s*\(\s*"(\d+)"')
_DECLARED = re.compile(r"function\s+([\w$]+)|([\w$]+)\s*=\s*(?:function|\(\s*\))")
_MOST_CALLS = 10


def script_target(source: str, page_start: str = "", query: str = "") -> str | None:
    """The link as written. `page_start` is code that runs once the page has loaded.

    `query` is that of the page's own address, which a script may hand on.
    """
    if len(source) > _LONGEST or not MAY_LEAVE.search(source + page_start):
        return None
    return next(_Script(f"{source}\n;{page_start}").targets(query), None)


class _Script:
    def __init__(self, source: str) -> None:
        self._strings: list[str] = []
        self.code = _STRING_OR_COMMENT.sub(self._set_aside, source)
        if "location" in self.code or "open" in self.code:
            self._settle_conditions()

    def _settle_conditions(self) -> None:
        """A branch that is sure to be taken becomes a `try`, which is always entered."""
        self.code = _IS_SET.sub(self._if_set, self.code, _MOST_CALLS)
        names = _COMPARED.findall(self.code)
        is_all = len(names) == len(re.findall(r"\bif\b", self.code))
        if is_all and len(set(names)) == 1:
            name = re.escape(names[0])
            if re.search(rf"--{name}\b|(?<![\w$]){name}\s*(?:--|-=|=\s*{name}\s*-)", self.code):
                self.code = re.sub(r"\belse\b", "try ", _COMPARED.sub("try ", self.code))

    def _if_set(self, found: re.Match[str]) -> str:
        is_set = self._constant(found[1]) and not (found[2] and self._string(found[2]))
        return "try " if is_set else found[0]

    def _set_aside(self, found: re.Match[str]) -> str:
        if not found[1]:
            return " "
        text = found[1][1:-1].replace("\\'", "'")
        with suppress(ValueError):
            text = json.loads('"' + text.replace("\\x", "\\u00") + '"')
        self._strings.append(text)
        return f'"{len(self._strings) - 1}"'

    def _string(self, number: str) -> str:
        return self._strings[int(number)] if int(number) < len(self._strings) else ""

    def targets(self, query: str) -> Iterator[str]:
        redirects = list(_REDIRECT.finditer(self.code))[:_MOST_CALLS]
        for found in redirects:
            if self._always_runs(found.start()) and (target := self._value(found)):
                yield f"{target}?{query}" if query and found["query"] else target
        for found in list(_OPEN.finditer(self.code))[:_MOST_CALLS]:
            is_in_place = self._string(found["frame"]) in _OWN_FRAMES
            if is_in_place and self._always_runs(found.start()) and (target := self._value(found)):
                yield target
        for found in list(_TIMED_CODE.finditer(self.code))[:_MOST_CALLS]:
            if self._always_runs(found.start()):
                yield from _Script(self._string(found[1])).targets(query)

    def _value(self, found: re.Match[str]) -> str | None:
        return self._string(found["string"]) if found["string"] else self._constant(found["name"])

    def _constant(self, name: str) -> str | None:
        assigned = rf'(?<![\w$.]){re.escape(name)}\s*\+?=(?!=)\s*(?:"(\d+)"(?!\s*[+.]))?'
        values = re.findall(assigned, self.code)
        return self._string(values[0]) if len(values) == 1 and values[0] else None

    def _always_runs(self, position: int, depth: int = 0) -> bool:
        *blocks, statement = self._way_to(position)
        if _CONDITION.search("\n".join((*blocks, statement))):
            return False
        if "=>" in statement:
            blocks.append(statement)
        return all(self._is_entered(opening, depth) for opening in blocks)

    def _way_to(self, position: int) -> list[str]:
        """What opens each block that the position is in, and then the start of its statement."""
        way: list[tuple[str, int]] = []
        start = 0
        for mark in re.finditer(r"[{};]", self.code[:position]):
            if mark[0] == "{":
                way.append((self.code[start : mark.start()], mark.end()))
            elif mark[0] == "}" and way:
                way.pop()
            start = mark.end()
        if way and _EARLY_RETURN.search(self.code, way[0][1], position):
            return ["if"]
        return [*(opening for opening, _ in way), self.code[start:position]]

    def _is_entered(self, opening: str, depth: int) -> bool:
        if listener := _LISTENER.search(opening):
            return self._string(listener[1]) in ("load", "DOMContentLoaded")
        if _RUNS_BY_ITSELF.search(opening):
            return True
        if depth or not (declared := _DECLARED.search(opening)):
            return False
        name = re.escape(declared[1] or declared[2])
        call = rf"(?<![\w$.])(?<!function ){name}\s*\("
        call += rf"|(?:set(?:Timeout|Interval)\s*\(|onload\s*=)\s*{name}\b"
        starts = [found.start() for found in re.finditer(call, self.code)]
        for timed in _TIMED_CODE.finditer(self.code):
            if re.match(call, self._string(timed[1])):
                starts.append(timed.start())
        return any(self._always_runs(start, depth + 1) for start in starts[:_MOST_CALLS])
