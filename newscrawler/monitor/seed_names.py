"""Names by which a reader can tell seeds apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from sqlalchemy import Connection

from newscrawler.core.seeds import SECTIONS
from newscrawler.monitor import formats
from newscrawler.storage.filters import StoredSeed, article_seeds
from newscrawler.storage.known_seeds import followed_seeds

# With more seeds than this, the filter is a text field.
MOST_IN_MENU = 300
_LONGEST_TITLE = 60


class SeedNames:
    def __init__(self, seeds: Iterable[StoredSeed]) -> None:
        self._seeds = {seed.id: seed for seed in seeds}
        titles = {(_short(seed.title).casefold(), seed.url) for seed in self._seeds.values()}
        self._titles = Counter(title for title, _ in titles)

    def __call__(self, title: str | None, url: str) -> str:
        """A title that two seeds have comes with the address."""
        if not title:
            return formats.short_url(url)
        is_shared = self._titles[_short(title).casefold()] > 1
        return f"{_short(title)} ({formats.short_url(url)})" if is_shared else _short(title)

    def among(self, seed_ids: Sequence[str]) -> list[StoredSeed]:
        return [self._seeds[key] for key in seed_ids if key in self._seeds]

    @property
    def menu(self) -> dict[str, str] | None:
        """Names by URL, in the order of the names."""
        if len(self._seeds) > MOST_IN_MENU:
            return None
        names = {seed.url: self(seed.title, seed.url) for seed in self._seeds.values()}
        return dict(sorted(names.items(), key=lambda entry: entry[1].casefold()))


def _short(title: str | None) -> str:
    title = title or ""
    return title if len(title) <= _LONGEST_TITLE else f"{title[:_LONGEST_TITLE]}…"


def of_articles(connection: Connection) -> SeedNames:
    stored = islice(article_seeds(connection), MOST_IN_MENU + 1)
    return SeedNames([*stored, *followed_seeds(connection, ["news"])])


def of_all_spiders(connection: Connection) -> SeedNames:
    return SeedNames(followed_seeds(connection, list(SECTIONS)))
