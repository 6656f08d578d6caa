"""A seed's state, with a reason that can be worded in any language."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newscrawler.storage.memories import Gap

# The worst first.
STATES = ("failing", "changed", "overdue", "incomplete", "quiet", "healthy", "waiting", "retired")
TROUBLE = STATES[:5]


@dataclass(frozen=True)
class Verdict:
    state: str
    # A key of `wording.REASONS`, and what its sentence needs.
    code: str
    values: dict[str, Any] = field(default_factory=dict)

    @property
    def needs_attention(self) -> bool:
        return self.state in TROUBLE


def of_gap(gap: "Gap") -> Verdict:
    return Verdict("incomplete", f"gap_{gap.kind}", {"url": gap.url})


def with_gaps(verdict: Verdict, gaps: Sequence["Gap"]) -> Verdict:
    """A seed is only as well as its list is covered."""
    if gaps and STATES.index(verdict.state) > STATES.index("incomplete"):
        return of_gap(gaps[0])
    return verdict


def with_waiting(verdict: Verdict, count: int, *, needs_attention: bool = False) -> Verdict:
    """A seed is healthy when what it listed was stored."""
    if not count or verdict.state != "healthy":
        return verdict
    return Verdict("incomplete" if needs_attention else "waiting", "some_waiting", {"count": count})
