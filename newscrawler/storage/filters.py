"""The filters that searches, lists and exports share. scope.py turns them into conditions."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cache
from typing import Self

from sqlalchemy import Connection, Select, bindparam, func, literal, select

from newscrawler.core.models import Moment, typed_day
from newscrawler.errors import Fatal, printable
from newscrawler.storage.connection import is_among
from newscrawler.storage.ordering import seconds, seed_id
from newscrawler.storage.schema import articles

# As it was typed: once, several times or not at all.
Typed = str | Sequence[str] | None

# What an article may be. Each filter is True for only those, and False for all the others.
MARKS = ("edited", "removed", "partial")
MAX_VALUES = 200
_SEEDS_AT_ONCE = 400

# In a URL, an offset's unescaped plus arrives as a space.
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d(?::?\d\d)?$)")
_YEARS = range(1000, 9999)
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8})*")
_TRUTHS = dict.fromkeys(("true", "1", "yes", "on"), True)
_TRUTHS |= dict.fromkeys(("false", "0", "no", "off"), False)


class BadFilter(Fatal):
    """A form can say it again in the words of its own fields."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class Filters:
    """Both ends count. A day, or a time with no zone, is read on each publisher's own clock."""

    q: str | None = None
    # URLs or titles. Any one of them will do, as will any one language.
    seed: Typed = None
    since: Moment | None = None
    until: Moment | None = None
    languages: tuple[str, ...] = ()
    edited: bool | None = None
    removed: bool | None = None
    partial: bool | None = None
    # Of the articles with one text that the other filters allow, only the earliest published.
    fold: bool | None = None

    @property
    def seeds(self) -> tuple[str, ...]:
        return _values(self.seed)

    @classmethod
    def parse(
        cls,
        q: Typed = None,
        seed: Typed = None,
        since: Typed = None,
        until: Typed = None,
        language: Typed = None,
        *,
        edited: Typed | bool = None,
        removed: Typed | bool = None,
        partial: Typed | bool = None,
        fold: Typed | bool = None,
    ) -> Self:
        """From a command line or a form, where blank means unset. Raises `Fatal`."""
        first, last = _moment("since", since), _moment("until", until)
        if first and last and seconds(start_of(first)) > seconds(end_of(last)):
            raise BadFilter("The filter since must not be later than until.", "order")
        seeds, tags = _values(seed), _languages(language)
        if max(len(seeds), len(tags)) > MAX_VALUES:
            raise Fatal(f"A filter can have at most {MAX_VALUES} values.")
        return cls(
            all_of(q) or None,
            seeds[0] if len(seeds) == 1 else seeds or None,
            first,
            last,
            tags,
            edited=_truth("edited", edited),
            removed=_truth("removed", removed),
            partial=_truth("partial", partial),
            fold=_truth("fold", fold) or None,
        )


def _values(typed: Typed) -> tuple[str, ...]:
    texts = [typed] if isinstance(typed, str) else typed or ()
    return tuple(dict.fromkeys(filter(None, map(str.strip, texts))))


def _only(name: str, typed: Typed) -> str | None:
    values = _values(typed)
    if len(values) > 1:
        raise Fatal(f"The filter {name} can be given only once.")
    return values[0] if values else None


def all_of(typed: Typed) -> str:
    """One query that asks for what each of these does."""
    queries = _values(typed)
    return " ".join(f"({query})" for query in queries) if len(queries) > 1 else "".join(queries)


def _truth(name: str, typed: Typed | bool) -> bool | None:
    if isinstance(typed, bool):
        return typed
    text = _only(name, typed)
    if text and text.lower() not in _TRUTHS:
        raise Fatal(f'The filter {name} must be true or false, not "{printable(text[:60])}".')
    return _TRUTHS[text.lower()] if text else None


def _languages(typed: Typed) -> tuple[str, ...]:
    """Spelt as articles have them: zh-Hans-CN."""
    text = unicodedata.normalize("NFKC", " ".join(_values(typed))).lower().replace("_", "-")
    tags = []
    for written in re.findall(r"[^\s,;、]+", text):
        if not _LANGUAGE_TAG.fullmatch(written):
            shown = printable(written[:60])
            raise Fatal(f'A language is a code such as en, zh or pt-BR, not "{shown}".')
        code, *rest = written.split("-")
        tags.append("-".join([code, *(p.title() if len(p) == 4 else p.upper() for p in rest)]))
    return tuple(dict.fromkeys(tags))


def _moment(name: str, typed: Typed) -> Moment | None:
    if (written := _only(name, typed)) is None:
        return None
    text = _LOST_PLUS.sub("+", unicodedata.normalize("NFKC", written))
    try:
        moment = typed_day(text) or datetime.fromisoformat(text)
        if moment.year in _YEARS:
            return moment
    except ValueError:
        pass
    raise BadFilter(
        f"The filter {name} must be a day such as 2024-05-31 or a time such as "
        f'2024-05-31T18:00+08:00, not "{printable(written[:60])}".',
        name,
    )


def start_of(moment: Moment) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time.min)


def end_of(moment: Moment) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time(23, 59, 59))


@dataclass(frozen=True)
class StoredSeed:
    url: str
    title: str | None
    spider: str = "news"

    @property
    def id(self) -> str:
        return seed_id(self.url, self.spider)


def article_seeds(connection: Connection) -> Iterator[StoredSeed]:
    """Every seed that led to an article, with its latest title. One step in an index for each."""
    query = select(*articles.c["seed_key", "seed_url", "seed_title"])
    latest, after = _latest_of_seeds(connection.dialect.name, _SEEDS_AT_ONCE), ""
    while ids := connection.scalars(latest, {"after": after}).all():
        rows = connection.execute(query.where(is_among(articles.c.id, ids))).all()
        yield from (StoredSeed(row.seed_url, row.seed_title) for row in rows)
        if len(ids) < _SEEDS_AT_ONCE or not rows:
            return
        after = max(row.seed_key for row in rows)


@cache
def _latest_of_seeds(dialect: str, count: int) -> Select[int]:
    """The id of the last article of each of the next seeds."""
    key, latest = articles.c.seed_key, select(func.max(articles.c.id))
    if dialect == "mysql":
        in_order = latest.where(key > bindparam("after")).group_by(key).order_by(key)
        return in_order.limit(count)
    # SQLite would group by reading the whole index, so it is led from each key to the next.
    start = select(bindparam("after", type_=key.type).label("seed_key"), literal(0).label("step"))
    walk = start.cte(recursive=True)
    following = select(func.min(key)).where(key > walk.c.seed_key).scalar_subquery()
    goes_on = walk.c.seed_key.is_not(None), walk.c.step < count
    keys = walk.union_all(select(following, walk.c.step + 1).where(*goes_on)).c
    found = select(latest.where(key == keys.seed_key).scalar_subquery())
    return found.where(keys.step > 0, keys.seed_key.is_not(None))
