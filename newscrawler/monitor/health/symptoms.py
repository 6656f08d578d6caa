"""Notice when a flaw that was rare among a seed's stories has become the rule."""

import math
from dataclasses import dataclass

# The share of flawed stories after a redesign, and how much likelier than chance it has to be.
BROKEN_SHARE = 0.9
ODDS = 10**7
LEAST_PAST = 5
LONGEST_PAST = 200
# A flaw this common is the seed's way, such as a site that never gives a time.
HABITUAL_SHARE = 0.6
GOOD_TO_RECOVER = 3


@dataclass
class Symptom:
    """Page's cumulative sum test. The past learns nothing while the sum is above zero."""

    past: float = 0
    past_flawed: float = 0
    score: float = 0
    # The stories since the score left zero.
    recent: int = 0
    recent_flawed: int = 0
    good_in_a_row: int = 0
    is_raised: bool = False

    def note(self, is_flawed: bool, least: int) -> None:
        """It takes at least `least` flawed stories to raise it."""
        self.recent += 1
        self.recent_flawed += is_flawed
        self.good_in_a_row = 0 if is_flawed else self.good_in_a_row + 1
        if self.is_raised:
            if self.good_in_a_row >= GOOD_TO_RECOVER:
                self.clear()
            return
        share = (self.past_flawed + 0.5) / (self.past + 1)
        if self.past >= LEAST_PAST and share < HABITUAL_SHARE:
            odds = BROKEN_SHARE / share if is_flawed else (1 - BROKEN_SHARE) / (1 - share)
            # Capped, or a few flaws scattered over a spotless past would add up to an alarm.
            self.score += min(math.log(odds), math.log(ODDS) / (least - 0.5))
        if self.score <= 0:
            self._learn()
        self.is_raised = self.score >= math.log(ODDS)

    def clear(self) -> None:
        self.score, self.recent, self.recent_flawed, self.is_raised = 0, 0, 0, False

    def _learn(self) -> None:
        past, flawed = self.past + self.recent, self.past_flawed + self.recent_flawed
        fading = min(1, LONGEST_PAST / past)
        self.past, self.past_flawed = round(past * fading, 3), round(flawed * fading, 3)
        self.clear()
