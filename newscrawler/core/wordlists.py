"""Long lists of words and wordings, written compactly."""

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def joined(source: str) -> str:
    """A pattern's source as one line. Its line breaks and indents mean nothing; spaces do."""
    return "".join(line.lstrip() for line in source.splitlines())


def wording(source: str) -> re.Pattern[str]:
    """A pattern for text in lower case, which may be written over several lines."""
    return re.compile(joined(source))


def phrases(alternatives: str) -> re.Pattern[str]:
    """A pattern from alternatives parted by "|" or a line break, in which a space is a space."""
    lines = (line.strip() for line in alternatives.strip().splitlines())
    return re.compile("|".join(lines), re.IGNORECASE)
