"""Times as pages, lists and feeds write them."""

from newscrawler.core.dates.addresses import date_in_url
from newscrawler.core.dates.parsing import FoundTime, day_of, find_moment, find_moments, read_stamp

__all__ = ["FoundTime", "date_in_url", "day_of", "find_moment", "find_moments", "read_stamp"]
