"""What the frontier asks of the crawl around it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, Literal, ParamSpec, Protocol, TypeVar

from sqlalchemy import Connection

from newscrawler.core.entries import Entry, ListPage
from newscrawler.core.models import Article, Link, Moment
from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed
from newscrawler.rules import Rule
from newscrawler.storage.links import QueuedLink, Sighting, State
from newscrawler.storage.memories import SeedMemory, Source

if TYPE_CHECKING:
    from newscrawler.frontier.open_sites import Sites
    from newscrawler.frontier.rendering import Rendering
    from newscrawler.frontier.sheets import LinkedSheets

P = ParamSpec("P")
T = TypeVar("T")


class Web(Protocol):
    """What visits ask of the spider. Each call may raise `Failed`."""

    async def wait_for_room(self) -> None:
        """Until the crawl can take on another seed's visit."""

    async def read_list(
        self, seed: Seed, url: str, memory: SeedMemory, *, fresh: bool, unless: Source | None
    ) -> ListPage | None:
        """None if the page has not changed since `unless` was read."""

    async def rows_seen(
        self, seed: Seed, entries: Sequence[Entry], sightings: Mapping[str, Sighting]
    ) -> None:
        """A list has shown these entries. Those with no sighting are new to the seed."""

    async def site_sitemaps(self, seed: Seed, url: str) -> list[str]: ...

    async def publication_time(self, seed: Seed, link: Link) -> Moment | None: ...

    async def retry_owed(self, seed: Seed, *, only_late: bool = False) -> None:
        """Try again for the front images and the files that failed, or were late."""

    async def look_again(self, seed: Seed) -> bool:
        """Recheck the stories that are due. True if that has queued a link."""

    async def collect(self, seed: Seed, queued: QueuedLink) -> State:
        """Take one link to its end: done, dropped, or skipped as too old."""


class Store(Protocol):
    async def run(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...

    async def write(self, work: Callable[[Connection, Sequence[T]], None], row: T, /) -> None: ...


class Reporter(Protocol):
    def known(self, seed: Seed, count: int) -> None: ...

    def rechecked(self, seed: Seed, outcome: str) -> None: ...

    def completed(self, seed: Seed, url_id: str, article: Article) -> None: ...

    def dropped(self, seed: Seed) -> None: ...

    def visited(
        self, seed: Seed, failure: Failed | None, new_links: int, due_at: float | None
    ) -> None: ...

    def followed(
        self, seed: Seed, url_id: str, failure: Failed | None, counts_for_health: bool
    ) -> None: ...

    def rule_applied(
        self, seed: Seed, part: Literal["list", "article"], missed: Sequence[str]
    ) -> None: ...

    def caught_up(self, seed: Seed) -> None: ...

    async def failed(
        self,
        seed: Seed,
        url: str,
        failure: Failed,
        referrer: str | None,
        *,
        kind: str = "",
        key: str = "",
    ) -> None: ...


@dataclass(frozen=True)
class Services:
    web: Web
    store: Store
    reporter: Reporter


class Workers(Protocol):
    async def run_for(self, job: Callable[[], T], url: str) -> T: ...


class Rules(Protocol):
    def for_reading(self, url: str) -> Rule | None: ...


@dataclass(frozen=True)
class Tools:
    """What it takes to read a page that has been fetched."""

    store: Store
    reporter: Reporter
    workers: Workers
    rules: Rules
    # DATA_DIR
    folder: Path
    keeps_pages: bool
    sites: "Sites"
    rendering: "Rendering"
    sheets: "LinkedSheets"
    # By their Date headers, whatever the machine's clock says.
    servers_time: Callable[[], float | None]
