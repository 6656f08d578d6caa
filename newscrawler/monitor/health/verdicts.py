"""A seed's state, with a reason that can be worded in any language."""

from dataclasses import dataclass, field
from typing import Any

# The worst first.
STATES = ("failing", "changed", "overdue", "quiet", "healthy", "waiting", "retired")
TROUBLE = STATES[:4]


@dataclass(frozen=True)
class Verdict:
    state: str
    # A key of `wording.REASONS`, and what its sentence needs.
    code: str
    values: dict[str, Any] = field(default_factory=dict)

    @property
    def needs_attention(self) -> bool:
        return self.state in TROUBLE
