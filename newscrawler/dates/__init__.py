"""Times as pages, lists and feeds write them."""

import re
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from email.utils import parsedate_to_datetime

from newscrawler.models import Moment

_NUMERIC = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:\s*(\d\d?):(\d\d)(?::(\d\d))?)?")


@dataclass(frozen=True, slots=True)
class FoundTime:
    moment: Moment
    text: str


def find_moment(
    text: str,
    *,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    language: str | None = None,
) -> FoundTime | None:
    """The first time in a short text."""
    for parse in (date.fromisoformat, datetime.fromisoformat, parsedate_to_datetime):
        try:
            return FoundTime(parse(text), text)
        except ValueError:
            continue
    if not (found := _NUMERIC.search(text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
    try:
        moment = datetime(year, month, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        return None
    return FoundTime(moment if found[4] else moment.date(), found[0])


def date_in_url(url: str) -> date | None:
    """The day that a URL's path spells out."""
    found = find_moment(url)
    return found.moment if found else None
