"""Spider arguments: parsed, checked and described in one place."""

import re
import unicodedata
from collections.abc import AsyncIterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from newscrawler.core.models import typed_day
from newscrawler.core.redaction import origin_only
from newscrawler.core.render_modes import RenderMode, parse_render_mode
from newscrawler.core.seeds import Seed, parse_seed, read_seeds, seed_file
from newscrawler.errors import Fatal
from newscrawler.frontier.seed_lists import CHECK_SECONDS, seed_lists

_SECONDS = "a number of seconds above 0"
_YEAR = 365 * 86400


class SeedArguments(BaseModel):
    """Each field's description completes "The argument ... must be"."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seeds: str | None = Field(None, min_length=1, description="a seed file's path or URL")
    url: str | None = Field(None, min_length=1, description="one seed's URL")

    @classmethod
    def parse(cls, given: dict[str, Any]) -> Self:
        try:
            # Scrapyd adds arguments that start with an underscore.
            parsed = cls(**{name: value for name, value in given.items() if name[:1] != "_"})
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            if name not in cls.model_fields:
                known = ", ".join(cls.model_fields)
                raise Fatal(f"Unknown argument {name}: the arguments are {known}.") from None
            kind = cls.model_fields[name].description
            raise Fatal(f'The argument {name} must be {kind}, not "{given[name]}".') from None
        if parsed.seeds and parsed.url:
            raise Fatal("Give either the argument seeds or the argument url, not both.")
        return parsed

    @property
    def seeds_url(self) -> str | None:
        return self.seeds if re.match(r"\s*[a-z][a-z\d+.-]+://", self.seeds or "", re.I) else None

    @property
    def source(self) -> str:
        """Where the seeds come from, in words that a log may hold."""
        if self.seeds_url:
            return origin_only(self.seeds_url)
        file = seed_file(self.seeds)
        return "the argument url" if self.url else str(Path(str(file)).absolute())

    def editable_file(self) -> Path | None:
        """The seed file, if it is one on this machine that the user can change."""
        file = seed_file(self.seeds)
        return file if not (self.url or self.seeds_url) and isinstance(file, Path) else None

    def read_seeds(self, spider: str) -> list[Seed]:
        if self.seeds_url:
            from newscrawler.core import seed_urls  # late: its HTTP client is slow to import

            return seed_urls.read_seeds(self.seeds_url, spider)
        if self.url is None:
            return read_seeds(seed_file(self.seeds), spider, named=self.seeds is not None)
        try:
            return [parse_seed(self.url, spider)]
        except ValueError as error:
            raise Fatal(f"The argument url is not usable: {error}.") from None

    def seed_lists(self, seeds: Sequence[Seed], spider: str) -> AsyncIterator[Sequence[Seed]]:
        """`seeds`, and in a watch whatever each edit of their file lists."""
        return seed_lists(seeds, None, list)


class NewsArguments(SeedArguments):
    max_pages: int | None = Field(None, ge=0, description="a whole number, or 0 for all pages")
    since: date | None = Field(None, description="a past date such as 2024-05-31")
    until: date | None = Field(None, description="a past date such as 2024-06-30")
    images: bool = Field(True, description="true or false")
    attachments: bool = Field(True, description="true or false")
    recheck: bool | Literal["all"] = Field(True, description="true, false or all")
    render: RenderMode = Field("auto", description="auto, never or always")
    watch: bool = Field(False, description="true or false")
    min_interval: float | None = Field(None, gt=0, le=_YEAR, description=_SECONDS)
    max_interval: float | None = Field(None, gt=0, le=_YEAR, description=_SECONDS)

    @field_validator("since", "until", mode="plain")
    @classmethod
    def _year_month_day(cls, value: object) -> date:
        # Not pydantic's own reading, which takes 20240531 for seconds since 1970.
        text = unicodedata.normalize("NFKC", str(value)).strip()
        day = typed_day(text)
        if not day or (day - date.today()).days > 1:
            raise ValueError(text)
        return day

    @classmethod
    def parse(cls, given: dict[str, Any]) -> Self:
        parsed = super().parse(given)
        if parsed.since and parsed.until and parsed.since > parsed.until:
            raise Fatal("The argument since must not be after until.")
        if parsed.until and parsed.watch:
            raise Fatal("Give either the argument until or the argument watch, not both.")
        return parsed

    _render_mode = field_validator("render", mode="before")(parse_render_mode)

    def intervals(self) -> tuple[float, float]:
        """A default gives way to the bound that the user did set."""
        shortest = self.min_interval or min(60, self.max_interval or 60)
        longest = self.max_interval or max(3600, shortest)
        if shortest > longest:
            raise Fatal("The argument min_interval must not be above max_interval.")
        return shortest, longest

    def seed_lists(self, seeds: Sequence[Seed], spider: str) -> AsyncIterator[Sequence[Seed]]:
        if self.watch and self.seeds_url:
            from newscrawler.core import seed_urls

            interval = max(CHECK_SECONDS, min(60, self.intervals()[0]))
            return seed_urls.seed_lists(seeds, self.seeds_url, spider, interval)
        if self.watch and (file := self.editable_file()):
            return seed_lists(seeds, file, partial(self.read_seeds, spider))
        return super().seed_lists(seeds, spider)


class MavenArguments(SeedArguments):
    download: bool = Field(False, description="true or false")


class ImagesArguments(SeedArguments):
    max_pages: int = Field(500, ge=0, description="a whole number, or 0 for all pages")
    render: RenderMode = Field("auto", description="auto, never or always")

    _render_mode = field_validator("render", mode="before")(parse_render_mode)
