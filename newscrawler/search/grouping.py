"""Put sketched stories into groups with the same text, with a few statements for a whole batch.

A group is named by its original. Stories are found by their keys, each of which leads to a few
stories at most, so a new story costs the same in an archive of any size.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import product
from typing import TYPE_CHECKING

from sqlalchemy import Connection, bindparam, select

from newscrawler.search.likeness import Story, is_reprint
from newscrawler.search.sketches import Sketch
from newscrawler.storage.connection import batches
from newscrawler.storage.schema import articles, sketch_keys, sketches

if TYPE_CHECKING:
    from newscrawler.search.alignment import Text

# A passage that this many groups have is a stock phrase, and is not noted again.
_MOST_HOLDERS = 4
_MOST_CANDIDATES = 8
_KEYS_AT_ONCE = 5000
_MOST_WITNESSES = 3
# In words.
_SHORT = 150


def take_out(connection: Connection, article_ids: Collection[int]) -> dict[int, Story]:
    """Undo these articles' groups, which may have hung on them. Returns the other members."""
    own = sketches.alias()
    originals = select(own.c.original_id).where(own.c.article_id.in_(article_ids))
    members = select(sketches.c.article_id).where(sketches.c.original_id.in_(originals))
    stories, _ = _read(connection, connection.scalars(members).all())
    for ids in batches(list(stories)):
        keys = {key for each in ids for key in stories[each].sketch.keys}
        connection.exec_driver_sql(
            f"DELETE FROM {sketch_keys.name}"
            f" WHERE passage IN ({_listed(keys)}) AND article_id + 0 IN ({_listed(ids)})"
        )
        connection.execute(sketches.delete().where(sketches.c.article_id.in_(ids)))
    return {key: story for key, story in stories.items() if key not in article_ids}


def put_in(connection: Connection, new: Mapping[int, Story], marked: Iterable[int]) -> None:
    """`marked` are the articles of the batch that may have an `original_url` from before."""
    groups = _Groups(connection, new)
    for key, story in sorted(new.items()):
        groups.place(key, story)
    originals = {key: groups.original(key) for key in new}
    changed: dict[int, int | None] = dict.fromkeys(marked)
    for former in groups.overtaken():
        theirs = sketches.c.original_id == former
        members = connection.scalars(select(sketches.c.article_id).where(theirs))
        changed |= dict.fromkeys(members, groups.original(former))
        connection.execute(
            sketches.update().where(theirs).values(original_id=groups.original(former))
        )
    changed |= {key: first for key, first in originals.items() if first != key}
    if new:
        rows = [
            story._asdict()
            | {"article_id": key, "original_id": originals[key], "sketch": story.sketch.packed()}
            for key, story in new.items()
        ]
        connection.execute(sketches.insert(), rows)
    for pairs in batches(sorted(groups.new_keys), _KEYS_AT_ONCE):
        connection.exec_driver_sql(
            f"INSERT INTO {sketch_keys.name} (passage, article_id) VALUES {_listed(pairs)}"
        )
    _name_originals(connection, changed)


class _Groups:
    """The part of the archive that a batch touches."""

    def __init__(self, connection: Connection, new: Mapping[int, Story]) -> None:
        self._holders: dict[int, list[int]] = defaultdict(list)
        wanted = sorted({key for story in new.values() for key in story.sketch.keys})
        for keys in batches(wanted, _KEYS_AT_ONCE):
            query = f"SELECT passage, article_id FROM {sketch_keys.name} WHERE passage IN "
            for key, holder in connection.exec_driver_sql(f"{query}({_listed(keys)})").all():
                self._holders[key].append(holder)
        # Chosen now, since the stories of the batch could push others out of the choice later.
        self._candidates = {key: self._likeliest(story) for key, story in new.items()}
        stored = {each for found in self._candidates.values() for each in found}
        self._stories, self._leads_to = _read(connection, stored)
        self._stored_originals = set(self._leads_to.values())
        stories, leads_to = _read(connection, self._stored_originals - stored)
        self._stories |= stories
        self._leads_to |= leads_to
        self._joined: dict[int, list[int]] = defaultdict(list)
        self._connection = connection
        self._read_text: Callable[[int], Text] | None = None
        self.new_keys: list[tuple[int, int]] = []

    def _likeliest(self, story: Story) -> list[int]:
        """A rare key counts for more than the many that every day's form has."""
        scores: dict[int, float] = defaultdict(float)
        for holders in filter(None, map(self._holders.get, story.sketch.keys)):
            for each in holders:
                scores[each] += len(holders) ** -2
        return sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_CANDIDATES]

    def original(self, key: int) -> int:
        while (earlier := self._leads_to.get(key, key)) != key:
            key = earlier
        return key

    def overtaken(self) -> list[int]:
        """The stored originals that are originals no longer."""
        return sorted(key for key in self._stored_originals if self.original(key) != key)

    def _belong_together(self, key: int, other: int) -> bool:
        own, theirs = self._stories[key], self._stories[other]
        if own.sketch == theirs.sketch:
            return True
        if not is_reprint(own, theirs):
            return False
        # Here, so that a command with nothing to verify does not even load them.
        from newscrawler.search import forms, verifying

        read = self._read_text = self._read_text or verifying.text_reader(self._connection)
        if not verifying.are_one_story((own, read(key)), (theirs, read(other))):
            return False
        # A copy that has lost its names is like every filling of its form, and must not join them.
        pairs = set(product(self._witnesses(key), self._witnesses(other))) - {(key, other)}
        return not any(forms.have_other_names(*map(read, pair)) for pair in pairs)

    def _witnesses(self, key: int) -> list[int]:
        """Its group's original and, since a short text's names are easily lost, a few more."""
        first = self.original(key)
        if self._stories[key].sketch.words > _SHORT:
            return [first]
        stored: Iterable[int] = ()
        if first in self._stored_originals:
            members = select(sketches.c.article_id).where(sketches.c.original_id == first)
            stored = self._connection.scalars(members.limit(_MOST_WITNESSES))
        return [*dict.fromkeys([first, *stored, *self._joined[first]])][:_MOST_WITNESSES]

    def place(self, key: int, story: Story) -> None:
        self._stories[key] = story
        at_hand = filter(self._stories.__contains__, self._likeliest(story))
        found = [*self._candidates[key], *at_hand]
        for other in dict.fromkeys([*found, *map(self.original, found)]):
            firsts = {self.original(key), self.original(other)}
            if len(firsts) > 1 and self._belong_together(key, other):
                first, later = sorted(firsts, key=lambda it: (self._stories[it].time, it))
                self._leads_to[later] = first
                self._joined[first] += [later, *self._joined.pop(later, ())][:_MOST_WITNESSES]
        # One holder speaks for its group, so hundreds of copies take no more room here than one.
        own = self.original(key)
        for passage in story.sketch.keys:
            holders = self._holders[passage]
            if len(holders) < _MOST_HOLDERS and own not in map(self.original, holders):
                holders.append(key)
                self.new_keys.append((passage, key))


def _read(connection: Connection, ids: Iterable[int]) -> tuple[dict[int, Story], dict[int, int]]:
    """The stories, and the original of each."""
    stories, originals = {}, {}
    for batch in batches(list(ids)):
        for row in connection.execute(select(sketches).where(sketches.c.article_id.in_(batch))):
            sketch = Sketch.unpacked(row.sketch)
            stories[row.article_id] = Story(sketch, row.site, row.time, row.is_timed)
            originals[row.article_id] = row.original_id
    return stories, originals


def _name_originals(connection: Connection, originals: Mapping[int, int | None]) -> None:
    for ids in batches(sorted(originals)):
        firsts = {originals[each] for each in ids} - {None}
        query = select(articles.c.id, articles.c.url).where(articles.c.id.in_(firsts))
        urls: dict[int | None, str] = {row.id: row.url for row in connection.execute(query)}
        rows = [{"key": each, "first": urls.get(originals[each])} for each in ids]
        update = articles.update().where(articles.c.id == bindparam("key"))
        connection.execute(update.values(original_url=bindparam("first")), rows)


def _listed(numbers: Iterable[int | tuple[int, int]]) -> str:
    """Written into the statement, since binding thousands of values costs more than running it."""
    return ",".join(map(str, numbers))
