"""The day that a story's URL spells out."""

import re
from datetime import date, timedelta

from newscrawler.core.dates.days import valid_day
from newscrawler.core.dates.months import month_number

_YEAR = r"(?P<year>199\d|20\d\d)"
_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"/{_YEAR}[/_-](?P<month>\d\d?|[a-z]{{3}})[/_-](?P<day>\d\d?)(?=/|$|\.[a-z])",
        rf"[/_-]{_YEAR}(?P<mark>[_-])(?P<month>\d\d)(?P=mark)(?P<day>\d\d)(?![a-z\d])",
        rf"/{_YEAR}(?:/|(?=\d\d/))(?P<month>\d\d)/?(?P<day>\d\d)/",
        rf"/{_YEAR}/[a-z_-]{{3,20}}/(?P<month>\d\d)/(?P<day>\d\d)/",
        # Eight digits are a day as a folder, or before an id. As the file's name they are the id.
        rf"/t?{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=/.|[_-]\w{{3}}|[a-z]\w{{4}})",
    )
]
_ANY_YEAR = re.compile(r"[/_tT-](?:199\d|20\d\d)")
_DIGIT_RUN = re.compile(rf"(?<!\d){_YEAR}(\d\d)(\d\d)")
_PATH = re.compile(r"(?:\w+://[^/?#]*)?([^?#]*)")


def date_in_url(url: str) -> date | None:
    """The day in a URL's path. Digits that may as well be an id are not one."""
    if not _ANY_YEAR.search(url):
        return None
    path = _PATH.findall(url.lower())[0]
    for form in _FORMS:
        for found in form.finditer(path):
            written = found["month"]
            month = int(written) if written.isdecimal() else month_number(written, "en")
            day = valid_day(int(found["year"]), month or 0, int(found["day"]))
            if day and day <= date.today() + timedelta(days=2):
                return day
    return None


def possible_days(url: str) -> list[date]:
    """The days that any of a URL's digits may spell: too weak to use, but for settling a doubt."""
    days = (valid_day(*map(int, parts)) for parts in _DIGIT_RUN.findall(url))
    return [day for day in days if day]
