"""All that is remembered in order to judge a seed, and the judgement."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from newscrawler.monitor.health.habit import DAY, Habit
from newscrawler.monitor.health.observations import (
    Call,
    Observation,
    Problem,
    RunTotals,
    Shape,
    Story,
)
from newscrawler.monitor.health.symptoms import LONGEST_PAST, Symptom
from newscrawler.monitor.health.verdicts import Verdict
from newscrawler.storage.seed_counts import Ended

FAILED_VISITS_IN_A_WATCH = 3
# In a watch, a link that may only have met a hiccup counts against its seed at this attempt.
HEALTH_ATTEMPT = 3
LOST_WITH_NONE_GOOD = 3
LINKS_WEIGHED = 100
# Fewer are a few dead links, even on a short list.
LEAST_MISSING = 4
# A dead link is tried for so long. After that, newer stories stop it from counting.
MISSED_DAYS = 14
MOST_MISSES = 5
COLLAPSED_SHARE = 0.25
# The fewest flawed stories that raise each, in the order in which they are reported.
SYMPTOMS = {
    "stories_failing": 5,
    "stories_refused": 5,
    "bodies_collapsed": 5,
    "titles_missing": 3,
    "same_title": 4,
    "times_missing": 4,
}
_KEY_LENGTH = 6
_LOSSES = ("stories_failing", "stories_refused")


def _misses_to_tell(key: str) -> int:
    """One odd page is no redesign, and many stories have no author, picture or tags."""
    if key.startswith("list."):
        return 1
    return 2 if key in ("article.title", "article.published_at", "article.body") else MOST_MISSES


@dataclass
class Evidence:
    was_read: bool = False
    # Of the visits that have failed in a row: how many, the last cause and its words.
    failed_visits: int = 0
    cause: str = ""
    detail: str = ""
    is_failing: bool = False
    has_yielded: bool = False
    # Links that gave nothing while none has yet given anything.
    lost: int = 0
    # By symptom, why the last link was lost.
    losses: dict[str, str] = field(default_factory=dict)
    halted_by: str | None = None
    is_empty: bool = False
    # A fading geometric mean, which holds still on a site that mixes briefs with long reads.
    usual_length: float = 0
    measured: int = 0
    title_hash: int | None = None
    # By a rule's key: on how many pages in a row it has found nothing.
    missed: dict[str, int] = field(default_factory=dict)
    symptoms: dict[str, Symptom] = field(default_factory=dict)
    habit: Habit = field(default_factory=Habit)
    # The latest links, by the start of their id: the day on which each was lost, or 0 if stored.
    latest: dict[str, int] = field(default_factory=dict)
    # The cause and the words of the last loss of any kind.
    last_loss: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, text: str | None) -> Self:
        if not text:
            return cls()
        kept = json.loads(text)
        symptoms = {name: Symptom(*values) for name, values in kept["symptoms"].items()}
        return cls(**kept | {"symptoms": symptoms, "habit": Habit(**kept["habit"])})

    def dump(self) -> str:
        symptoms = {name: list(vars(each).values()) for name, each in self.symptoms.items()}
        kept = vars(self) | {"symptoms": symptoms, "habit": vars(self.habit)}
        return json.dumps(kept, separators=(",", ":"))

    def note(self, seen: Observation) -> None:
        for call in seen.calls:
            self._note_call(call)
        # In no order: that of arrival puts all the 404s first and all the time-outs last.
        for story in sorted(seen.stories, key=lambda story: story.url_id):
            self._note_story(story)
            self._note_outcome(story, int(seen.at // DAY))
        shapes = (story.shape for story in seen.stories if story.shape)
        for day in {shape.day for shape in shapes if shape.day and shape.day <= seen.at // DAY}:
            self.habit.note_day(day)
        if seen.totals:
            self._note_totals(seen.totals)
        for part, keys in seen.missed:
            self._note_misses(part, keys)

    def _note_misses(self, part: str, keys: Sequence[str]) -> None:
        others = {key: count for key, count in self.missed.items() if not key.startswith(part)}
        self.missed = others | {key: self.missed.get(key, 0) + 1 for key in keys}

    def start_afresh(self, latest: Sequence[Shape], missed: Sequence[Sequence[str]]) -> None:
        """Let these articles, oldest first, replace what has been held against the seed."""
        for keys in ((), *missed):
            self._note_misses("article", keys)
        self.title_hash = None
        if self.last_loss[:1] == ["unusable"]:
            self.latest = {key: day for key, day in self.latest.items() if not day}
        self.has_yielded |= bool(latest)
        for name, symptom in self.symptoms.items():
            if name != "stories_failing":
                symptom.clear()
        for shape in latest:
            self._note_shape(shape)

    def _note_call(self, call: Call) -> None:
        if call.problem is None:
            self.was_read, self.failed_visits, self.is_failing = True, 0, False
            self.habit.note_visit(call.at, call.new_links > 0)
            return
        self.failed_visits += 1
        self.cause, self.detail = call.problem
        # A run that ends after this visit gets no second look.
        self.is_failing |= call.due_at is None or self.failed_visits >= FAILED_VISITS_IN_A_WATCH

    def _note_story(self, story: Story) -> None:
        is_refused = story.problem is not None and story.problem.cause == "unusable"
        if story.problem:
            self.losses[_LOSSES[is_refused]] = story.problem.detail
            self.lost += not self.has_yielded
        else:
            self.has_yielded, self.lost = True, 0
        self._note_flaw("stories_failing", story.problem is not None and not is_refused)
        if is_refused or story.shape:
            self._note_flaw("stories_refused", is_refused)
        if story.shape:
            self._note_shape(story.shape)

    def _note_outcome(self, story: Story, today: int) -> None:
        key = story.url_id[:_KEY_LENGTH]
        self.latest.pop(key, None)
        self.latest[key] = today if story.problem else 0
        if story.problem:
            self.last_loss = list(story.problem)
        elif any(self.latest.values()):
            fresh = today - MISSED_DAYS
            self.latest = {k: day for k, day in self.latest.items() if not 0 < day < fresh}
        if len(self.latest) > LINKS_WEIGHED:
            del self.latest[next(iter(self.latest))]

    @property
    def has_room(self) -> bool:
        return len(self.latest) < LINKS_WEIGHED

    def recall(self, endings: Sequence[Ended], today: int) -> None:
        """Take from the archive what a killed run, or an earlier release, has not noted here."""
        for url_id, failed_at, failure in endings:
            key, day = url_id[:_KEY_LENGTH], int((failed_at or 0) // DAY)
            if key in self.latest:
                self.latest[key] *= bool(failure)
            elif self.has_room and not (failure and day < today - MISSED_DAYS):
                self.latest = {key: day} | self.latest
                if failure and not self.last_loss:
                    self.last_loss = list(Problem.of(failure))

    def keep_losses(self, most: int) -> None:
        """The latest. A link that has since lost its token was stored under another id."""
        lost = [key for key, day in self.latest.items() if day]
        for key in lost[: max(0, len(lost) - most)]:
            del self.latest[key]

    def _note_shape(self, shape: Shape) -> None:
        self._note_flaw("times_missing", not shape.is_dated)
        self._note_flaw("titles_missing", shape.title_hash is None)
        if shape.title_hash is not None:
            self._note_flaw("same_title", shape.title_hash == self.title_hash)
            self.title_hash = shape.title_hash
        self._note_length(shape.length)

    def _note_length(self, length: int) -> None:
        is_short = length <= COLLAPSED_SHARE * self.usual_length
        self._note_flaw("bodies_collapsed", is_short)
        # Short bodies stop moving the measure as soon as they begin to pile up.
        if length and not (is_short and self.symptoms["bodies_collapsed"].recent_flawed > 1):
            self.measured = min(self.measured + 1, LONGEST_PAST)
            usual = self.usual_length or length
            self.usual_length = round(usual * (length / usual) ** (1 / self.measured), 1)

    def _note_flaw(self, name: str, is_flawed: bool) -> None:
        self.symptoms.setdefault(name, Symptom()).note(is_flawed, SYMPTOMS[name])

    def _note_totals(self, totals: RunTotals) -> None:
        self.halted_by = totals.halted_by
        self.lost = 0 if totals.records else totals.failed
        self.losses = {"stories_failing": totals.commonest_failure}
        self.is_empty = self.has_yielded and not totals.records
        self.has_yielded |= totals.records > 0

    def verdict(self) -> Verdict:
        if trouble := self._list_trouble() or self._story_trouble() or self.habit.verdict():
            return trouble
        state = "healthy" if self.was_read else "waiting"
        if self.failed_visits:
            return Verdict(state, "hiccup", {"detail": self.detail})
        if self.was_read and (missing := self._missing()):
            return Verdict(state, "stories_missing", missing)
        return Verdict(state, "ok" if self.was_read else "not_visited")

    def _list_trouble(self) -> Verdict | None:
        if self.is_failing and self.cause == "no_links" and self.was_read:
            return Verdict("changed", "links_gone")
        if self.is_failing:
            return Verdict("failing", self.cause, {"detail": self.detail})
        if self.halted_by:
            return Verdict("failing", "halted", {"detail": self.halted_by})
        return None

    def _story_trouble(self) -> Verdict | None:
        trouble = self._sudden_trouble() or self._shortfall()
        if trouble and trouble.state != "changed" and self.last_loss[:1] == ["doubted"]:
            count = trouble.values["count"]
            values = {"count": count, "of": trouble.values.get("of", count)}
            return Verdict("incomplete", "stories_waiting", values | {"detail": self.last_loss[1]})
        return trouble

    def _shortfall(self) -> Verdict | None:
        """Needs no past, so it holds on a first visit, and for a seed that has always been so."""
        missing = self._missing()
        if not missing or missing["count"] < max(LEAST_MISSING, len(self.latest) / 3):
            return None
        is_most = 2 * missing["count"] > len(self.latest)
        return Verdict("failing" if is_most else "incomplete", "stories_missing", missing)

    def _missing(self) -> dict[str, Any] | None:
        if not (count := sum(map(bool, self.latest.values()))):
            return None
        return {"count": count, "of": len(self.latest), "detail": self.last_loss[1]}

    def _sudden_trouble(self) -> Verdict | None:
        if self.lost >= LOST_WITH_NONE_GOOD:
            detail = self.losses.get(_LOSSES[0]) or self.losses.get(_LOSSES[1])
            return Verdict("failing", "nothing_collected", {"count": self.lost, "detail": detail})
        if self.is_empty:
            return Verdict("changed", "nothing_found")
        raised = (n for n in SYMPTOMS if n in self.symptoms and self.symptoms[n].is_raised)
        name = next(raised, None)
        # A rule's keys say more exactly what to mend than the flaws that follow from them.
        keys = sorted(key for key, count in self.missed.items() if count >= _misses_to_tell(key))
        if keys and name != "stories_failing":
            return Verdict("changed", "rule_missed", {"keys": keys})
        if name is None:
            return None
        symptom = self.symptoms[name]
        values: dict[str, object] = {"count": symptom.recent_flawed, "of": symptom.recent}
        if name in _LOSSES:
            values["detail"] = self.losses[name]
        return Verdict("failing" if name == "stories_failing" else "changed", name, values)
