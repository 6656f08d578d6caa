"""When a page is a stored story that no look has read yet."""

from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from newscrawler.core.identity import comparable, is_unkeyed_copy
from newscrawler.core.models import Article
from tests.extraction.stories import TEXT, URL

DAY, MINUTE = date(2024, 5, 6), datetime(2024, 5, 6, 10, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("published", "more", "is_copy"),
    [
        (DAY, "", True),
        (DAY, "\nMill Lane is shut off too.", False),
        (MINUTE, "\nFollow the Gazette.", True),
        (MINUTE, " Mill Lane is shut off too.", False),
    ],
)
def test_under_the_same_headline(published, more, is_copy):
    first = Article(URL, "Water is shut off", body="\n".join(TEXT), published_at=published)
    stored = comparable(first) | {"text_key": None}
    assert is_unkeyed_copy(stored, replace(first, body=first.body + more)) == is_copy
