"""How long a seed may go without news, by the days on which it has had some."""

import math
from dataclasses import dataclass, field
from itertools import pairwise

from newscrawler.monitor.health.verdicts import Verdict

HOUR, DAY = 3600, 86400
DAYS_KEPT = 30
LEAST_DAYS = 3
TIMES_THE_HABIT = 3
# A long weekend, which a seed is allowed until it has shown that it takes none.
WEEKEND = 5 * DAY
DAYS_WITHOUT_A_BREAK = 14
BUSY_HOURS = 12


@dataclass
class Habit:
    # The latest days with news, counted from 1970, each with a bit for every hour that had some.
    days: list[list[int]] = field(default_factory=list)
    news_at: float | None = None
    # Only a visit proves a silence, so none builds up while the crawler is off.
    silence: float = 0

    def note_visit(self, at: float, has_news: bool) -> None:
        if has_news:
            self.note_day(int(at // DAY), 1 << int(at % DAY // HOUR))
        if has_news or self.news_at is None:
            self.news_at = at
        self.silence = at - self.news_at

    def note_day(self, day: int, hours: int = 0) -> None:
        days = {pair[0]: pair[1] for pair in self.days}
        days[day] = days.get(day, 0) | hours
        self.days = [list(pair) for pair in sorted(days.items())[-DAYS_KEPT:]]

    def verdict(self) -> Verdict | None:
        if self.silence <= DAY or len(self.days) < LEAST_DAYS:
            return None
        usual, limit = self._pauses()
        if self.silence <= limit:
            return None
        return Verdict("quiet", "quiet", {"silence": round(self.silence), "usual": usual})

    def _pauses(self) -> tuple[int, int]:
        """The longest that is usual, and the longest that is allowed."""
        gaps = [later[0] - earlier[0] for earlier, later in pairwise(self.days)]
        # Not the very longest: that is a holiday, a pinned story or a crawler that was off.
        usual = sorted(gaps)[math.ceil(0.9 * len(gaps)) - 1] * DAY
        if usual > DAY or gaps[-DAYS_WITHOUT_A_BREAK:] != [1] * DAYS_WITHOUT_A_BREAK:
            return usual, max(TIMES_THE_HABIT * usual, WEEKEND)
        whole_days = self.days[-DAYS_WITHOUT_A_BREAK:-1]
        if (fewest := min(hours.bit_count() for _, hours in whole_days)) >= BUSY_HOURS:
            return (25 - fewest) * HOUR, DAY
        return usual, TIMES_THE_HABIT * usual
