"""A page as a reader sees it: lines of text and pictures, in nested boxes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from turbohtml import Element

from newscrawler.core.wordlists import words
from newscrawler.extraction.body.roles import Role

HEADINGS = words("h1 h2 h3 h4 h5 h6")


@dataclass(slots=True, eq=False)
class Style:
    """What inline markup does to a run of text."""

    href: str | None = None
    marks: tuple[str, ...] = ()
    role: Role | None = None


PLAIN = Style()


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. It holds the lines from `start` up to `end`."""

    element: Element
    tag: str
    classes: str
    role: Role | None
    parent: "Box | None"
    # Equal for boxes that are reached from the top through the same kinds of box.
    path: int
    start: int
    end: int = 0

    @property
    def is_heading(self) -> bool:
        return self.tag in HEADINGS

    def holds(self, index: int | None) -> bool:
        return index is not None and self.start <= index < self.end

    def lineage(self) -> Iterator["Box"]:
        """This box, then those around it."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Line:
    """A paragraph, heading, list item or other text that stands by itself."""

    index: int
    box: Box
    runs: list[tuple[str, Style]]
    text: str
    # Length in Latin letters: a Chinese character says about as much as three.
    size: float
    link_share: float
    # Set when inline markup gives the whole line a role.
    role: Role | None


@dataclass(slots=True, eq=False)
class Picture:
    element: Element
    box: Box
    style: Style
    # The index of the line that follows it.
    index: int


@dataclass(slots=True)
class Layout:
    boxes: list[Box] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # Videos, sounds and frames, each placed as a picture is.
    players: list[Picture] = field(default_factory=list)
    # The line where the headline starts, if the page shows one.
    headline: int | None = None
