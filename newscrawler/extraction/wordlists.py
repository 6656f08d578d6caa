"""Long lists of words and wordings, written compactly."""

import re


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def wording(source: str) -> re.Pattern[str]:
    """A pattern for text in lower case. Its line breaks and indents mean nothing; spaces do."""
    return re.compile("".join(line.lstrip() for line in source.splitlines()))
