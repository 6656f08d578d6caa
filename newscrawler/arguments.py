"""Spider arguments: parsed, checked and described in one place."""

import re
import unicodedata
from datetime import date
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from newscrawler.errors import Fatal
from newscrawler.seeds import Seed, parse_seed, read_seeds, seed_file

_SECONDS = "a number of seconds above 0"
_YEAR = 365 * 86400


class SeedArguments(BaseModel):
    """Each field's description completes "The argument ... must be"."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seeds: str | None = Field(None, min_length=1, description="the path of a seed file")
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

    def editable_file(self) -> Path | None:
        """The seed file, if it is one that a watch can see change."""
        file = seed_file(self.seeds)
        return file if self.url is None and isinstance(file, Path) else None

    def read_seeds(self, spider: str) -> list[Seed]:
        if self.url is None:
            return read_seeds(seed_file(self.seeds), spider, named=self.seeds is not None)
        try:
            return [parse_seed(self.url, spider)]
        except ValueError as error:
            raise Fatal(f"The argument url is not usable: {error}.") from None


class NewsArguments(SeedArguments):
    max_pages: int | None = Field(None, ge=0, description="a whole number, or 0 for all pages")
    since: date | None = Field(None, description="a past date such as 2024-05-31")
    images: bool = Field(True, description="true or false")
    watch: bool = Field(False, description="true or false")
    min_interval: float | None = Field(None, gt=0, le=_YEAR, description=_SECONDS)
    max_interval: float | None = Field(None, gt=0, le=_YEAR, description=_SECONDS)

    @field_validator("since", mode="plain")
    @classmethod
    def _year_month_day(cls, value: object) -> date:
        # Not pydantic's own reading, which takes 20240531 for seconds since 1970.
        text = unicodedata.normalize("NFKC", str(value)).strip()
        found = re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d{4})(\d\d)(\d\d)", text)
        day = date(*(int(part) for part in found.groups() if part)) if found else None
        if not day or (day - date.today()).days > 1:
            raise ValueError(text)
        return day

    def intervals(self) -> tuple[float, float]:
        """A default gives way to the bound that the user did set."""
        shortest = self.min_interval or min(60, self.max_interval or 60)
        longest = self.max_interval or max(3600, shortest)
        if shortest > longest:
            raise Fatal("The argument min_interval must not be above max_interval.")
        return shortest, longest


class MavenArguments(SeedArguments):
    download: bool = Field(False, description="true or false")


class ImagesArguments(SeedArguments):
    max_pages: int = Field(500, ge=0, description="a whole number, or 0 for all pages")
