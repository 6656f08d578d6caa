"""A request that a page's script makes, in a form that can be kept and sent again."""

import re
import time
from dataclasses import dataclass, field, replace
from typing import Any

_EPOCH = re.compile(r"(?<![\d.])\d{10}(?:\d{3})?(?!\d)")
_RANDOM = re.compile(r"(?<==)0\.\d{8,}")
_NEAR_SECONDS = 300

# Over a WebSocket.
Message = str | bytes


@dataclass(frozen=True)
class Call:
    url: str
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict)
    # Bytes as Latin-1, which JSON can hold.
    body: str = ""

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same for two calls that differ only in what is added to get past caches."""
        timeless = self.moved(time.time(), 0)
        return self.method, _RANDOM.sub("", timeless.url), timeless.body

    @property
    def is_for_events(self) -> bool:
        """Whether it asks for a stream that may never end."""
        accepted = (value for name, value in self.headers.items() if name.lower() == "accept")
        return next(accepted, "").startswith("text/event-stream")

    def moved(self, made_at: float, now: float) -> "Call":
        """As it would be made at another time: many lists ask for what came `?before=` now."""

        def moved(number: re.Match[str]) -> str:
            scale = 10 ** (len(number[0]) - 10)
            is_then = abs(int(number[0]) / scale - made_at) < _NEAR_SECONDS
            return str(round(now * scale)) if is_then else number[0]

        return replace(self, url=_EPOCH.sub(moved, self.url), body=_EPOCH.sub(moved, self.body))


@dataclass(frozen=True)
class Answer:
    status: int
    headers: list[tuple[str, str]]
    body: bytes

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name), None)


@dataclass(frozen=True)
class Probe:
    """A call whose answer held a list's titles, under `key` if it is JSON, and their digest."""

    call: Call
    key: str
    gist: str
    etag: str | None = None


@dataclass(frozen=True)
class Drawing:
    """When a list was last rendered, and from what."""

    at: float
    probes: list[Probe]

    @classmethod
    def from_json(cls, kept: dict[str, Any]) -> "Drawing":
        probes = [Probe(**each | {"call": Call(**each["call"])}) for each in kept["probes"]]
        return cls(kept["at"], probes)
