"""A cleaned page, with gaps for pictures that are yet to be saved. It needs no HTML parser."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True, slots=True)
class Gap:
    """An attribute whose value is known only when the page's pictures are saved."""

    attribute: str
    # The first of these that was saved goes in.
    url_ids: tuple[str, ...]
    otherwise: str | None = None


@dataclass(frozen=True)
class Copy:
    parts: list[str | Gap]

    def filled(self, files: Mapping[str, str]) -> bytes:
        """`files` has the saved pictures' addresses, as seen from the page, by `url_id`."""
        texts = (part if isinstance(part, str) else _filling(part, files) for part in self.parts)
        return "".join(texts).encode(errors="replace")


def _filling(gap: Gap, files: Mapping[str, str]) -> str:
    value = next((files[url_id] for url_id in gap.url_ids if url_id in files), gap.otherwise)
    # An SVG file is inert as an image, but runs its scripts when a link opens it.
    if gap.attribute == "href" and value and value.endswith(".svg"):
        value = gap.otherwise
    return f' {gap.attribute}="{escape(value)}"' if value else ""
