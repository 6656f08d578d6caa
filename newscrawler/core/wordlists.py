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


def alternatives(source: str) -> str:
    """A pattern's source from alternatives parted by "|" or a line break. A space is a space."""
    return "|".join(line.strip() for line in source.strip().splitlines())


def phrases(source: str) -> re.Pattern[str]:
    """A pattern for any of the `alternatives`, in either case."""
    return re.compile(alternatives(source), re.IGNORECASE)
