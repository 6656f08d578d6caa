"""TOML as people type it, for rules and for the settings file."""

import re
import tomllib
import unicodedata
from typing import Any

from newscrawler.errors import Fatal, printable

QUOTED = re.compile(r""""[^"]*"|'[^']*'|`[^`]*`""")


def parse_toml(source: str, name: str) -> dict[str, Any]:
    source = re.sub(r"\r*\n|\r", "\n", source).lstrip("\ufeff").removesuffix("\x1a")
    try:
        return tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise Fatal(printable(f"{name}{_toml_fault(source, error)}.")) from None


def stray_character(text: str) -> str | None:
    """Names the first curly quote, full-width sign or invisible character outside quotes."""
    for char in QUOTED.sub("", text):
        is_wide = "\uff01" <= char <= "\uff5e"
        if is_wide or not (char.isascii() or unicodedata.category(char)[0] in "LMN"):
            name = unicodedata.name(char, "character").lower()
            kind = "curly quote" if char in "“”‘’„" else name
            return f"the character U+{ord(char):04X} ({kind}) where only plain ASCII will do"
    return None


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
        cause = "leave out the ``` lines around it"
    elif "\\" in line:
        cause += "; text with a backslash goes in single quotes"
    elif cause == "invalid value":
        cause = 'text goes in quotes, as in key = "text"'
    elif cause.startswith("cannot overwrite"):
        cause = "a key is given twice (a rule file holds one rule)"
    elif line.count('"') > 2 and "{" not in line:
        cause += "; text with double quotes in it goes in single quotes"
    return f", line {place}: not valid TOML: {cause}"
