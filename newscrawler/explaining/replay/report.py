"""What a replay tells the user."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from newscrawler.errors import printable
from newscrawler.explaining.replay.mending import Outcome, Verdict

_WIDTH = 100
_PARAGRAPHS = 3


def describe(outcome: Outcome) -> Iterator[str]:
    """The lines for one story, if there is anything to say."""
    if not (outcome.differences or outcome.note):
        return
    yield printable(outcome.url)
    for name, (old, new) in outcome.differences.items():
        if name == "body":
            yield from _body_lines(str(old or ""), str(new))
        elif name == "extra":
            yield from (
                f"  extra.{printable(key)}: {_short(old.get(key))} -> {_short(value)}"
                for key, value in new.items()
                if value != old.get(key)
            )
        elif name == "body_html":
            yield from ["  body_html: other markup"] if "body" not in outcome.differences else []
        elif name != "published_text":
            yield f"  {name}: {_short(old)} -> {_short(new)}"
    if outcome.note:
        yield f"  note: {printable(outcome.note)}"


def _body_lines(old: str, new: str) -> Iterator[str]:
    yield f"  body: {len(old):,} -> {len(new):,} characters"
    for sign, text, other in (("-", old, new), ("+", new, old)):
        shared = {"", *other.split("\n")}
        own = [line for line in text.split("\n") if line not in shared]
        yield from (f"    {sign} {_short(line)}" for line in own[:_PARAGRAPHS])
        if len(own) > _PARAGRAPHS:
            yield f"    {sign} and {len(own) - _PARAGRAPHS:,} more"


def _short(value: object) -> str:
    text = "(none)" if value in (None, [], {}) else printable(str(value))
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 1]}…"


@dataclass
class Totals:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)
    missed: Counter[str] = field(default_factory=Counter)

    def add(self, outcome: Outcome) -> None:
        self.verdicts[outcome.verdict] += 1
        self.missed.update(outcome.missed)
        if outcome.verdict is Verdict.CHANGED:
            self.fields.update(outcome.differences.keys() - {"published_text", "body_html"})

    def lines(self) -> Iterator[str]:
        for verdict in Verdict:
            if self.verdicts[verdict] or verdict is Verdict.CHANGED:
                fields = self.fields if verdict is Verdict.CHANGED else {}
                detail = ", ".join(f"{name} {count:,}" for name, count in sorted(fields.items()))
                yield f"{self.verdicts[verdict]:>7,} {verdict.value}{detail and f' ({detail})'}"
        if self.missed:
            keys = ", ".join(f"{key} {count:,}" for key, count in sorted(self.missed.items()))
            yield f"{'':7} (left as stored where the rule found nothing: {printable(keys)})"
