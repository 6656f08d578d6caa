from datetime import date

import pytest

from newscrawler.errors import Fatal
from newscrawler.frontier.arguments import NewsArguments


@pytest.mark.parametrize("written", ["2024-05-03", "2024/5/3", "20240503", "２０２４年5月3日"])
def test_since_is_a_day_with_the_year_first(written):
    assert NewsArguments.parse({"since": written}).since == date(2024, 5, 3)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"since": "03/05/2024"}, "since must be a past date such as 2024-05-31"),
        ({"since": "2024-02-30"}, "since must be a past date"),
        ({"since": "2999-01-01"}, "since must be a past date"),
        ({"max_pages": "-1"}, "max_pages must be a whole number"),
        ({"watch": "maybe"}, 'watch must be true or false, not "maybe"'),
        ({"min_interval": "nan"}, "min_interval must be a number of seconds"),
        ({"min_interval": "9", "max_interval": "3"}, "must not be above max_interval"),
        ({"seeds": "a.txt", "url": "http://a.example/"}, "not both"),
    ],
)
def test_a_bad_argument_is_named(given, words):
    with pytest.raises(Fatal, match=words):
        NewsArguments.parse(given).intervals()


@pytest.mark.parametrize(
    ("given", "bounds"),
    [
        ({}, (60, 3600)),
        ({"max_interval": "10"}, (10, 10)),
        ({"min_interval": "7200"}, (7200, 7200)),
    ],
)
def test_a_default_interval_gives_way_to_the_one_that_is_set(given, bounds):
    assert NewsArguments.parse(given | {"_job": "1"}).intervals() == bounds
