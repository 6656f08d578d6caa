"""Read the few pairs of texts whose sketches are alike, and are no exact copies."""

from collections.abc import Callable
from functools import lru_cache
from itertools import permutations

from sqlalchemy import Connection, bindparam, func, select

from newscrawler.search.alignment import MOST_CHARACTERS, Text
from newscrawler.search.forms import have_other_names
from newscrawler.search.likeness import SHORTEST_STORY, Story
from newscrawler.search.round_ups import is_round_up
from newscrawler.storage.schema import articles

# In words. Other news that is added to a longer text than this leaves it the same story.
_LONGEST_ITEM = 250
_AT_HAND = 64
_BODY = func.substr(articles.c.body, 1, MOST_CHARACTERS).label("body")
_TEXT = select(*articles.c["url", "title", "language"], _BODY)
_TEXT = _TEXT.where(articles.c.id == bindparam("key"))


def text_reader(connection: Connection) -> Callable[[int], Text]:
    @lru_cache(_AT_HAND)
    def read(article_id: int) -> Text:
        row = connection.execute(_TEXT, {"key": article_id}).first()
        # One that is deleted waits to be taken out of its group, which is then made anew.
        return Text(**row._asdict()) if row else Text("", None, None, "")

    return read


def are_one_story(one: tuple[Story, Text], other: tuple[Story, Text]) -> bool:
    # Either may be the round-up, since a site's own lines can make a brief the longer.
    return not have_other_names(one[1], other[1]) and not any(
        is_round_up(
            text,
            brief_text,
            is_later=story.time >= brief.time,
            may_have_lead=brief.sketch.words >= SHORTEST_STORY,
        )
        for (story, text), (brief, brief_text) in permutations((one, other))
        if brief.sketch.words <= _LONGEST_ITEM
    )
