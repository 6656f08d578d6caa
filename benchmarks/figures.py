"""What a benchmark reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: str
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        verdict = f"  {'ok' if self.met else 'MISSED'} ({self.target})" if self.target else ""
        return f"{self.name:<52}{self.value:>14}{verdict}"


def at_most(name: str, value: float, limit: float, form: str) -> Figure:
    return Figure(name, form.format(value), f"at most {form.format(limit)}", value <= limit)


def at_least(name: str, value: float, limit: float, form: str) -> Figure:
    return Figure(name, form.format(value), f"at least {form.format(limit)}", value >= limit)
