"""Each field's value, from what a rule's selector found. Nothing usable gives None or []."""

import re
from datetime import datetime

from turbohtml import Element

from newscrawler.core.dates import FoundTime, find_moments, read_stamp
from newscrawler.core.dates.addresses import possible_days
from newscrawler.core.plain_text import tidy
from newscrawler.extraction.metadata.candidates import Candidate, letters
from newscrawler.extraction.metadata.names import AUTHOR_LABEL, split_names, unique
from newscrawler.extraction.metadata.published import Times, credible
from newscrawler.extraction.metadata.site_clock import SiteClock
from newscrawler.extraction.metadata.tags import MOST_TAGS, split_tags
from newscrawler.extraction.metadata.title import Title
from newscrawler.rules.selecting import Match

_MOST_MATCHES = 100
_LONGEST_TITLE = 1000
_LONGEST_NAME = 100
_AUTHOR_LABEL = re.compile(rf"(?i)^(?:by\b:?|(?:{AUTHOR_LABEL}|作者|[记記]者|文) ?[:：/]) ?")
_SOURCE_LABEL = re.compile(
    r"(?i)(?:[来來]源|出[处處]|source|quelle|fuente|fonte|источник) ?[:：] ?"
)
_NEXT_LABEL = re.compile(r"(?:^|[ |])[\u4e00-\u9fff]{2,4} ?[:：].*")
_TAGS_LABEL = re.compile(
    r"(?i)^(?:tags?|topics?|keywords?|[标標][签籤]|[关關][键鍵][词詞字]) ?[:：]"
)


def read_title(matches: list[Match]) -> Title | None:
    for match in matches[:_MOST_MATCHES]:
        if letters(text := tidy(match.text)) and len(text) <= _LONGEST_TITLE:
            element = match.element
            is_shown = element is not None and len(element) and element.closest("body")
            return Title(text, element if is_shown else None)
    return None


def read_time(
    matches: list[Match], clock: SiteClock, url: str, *, published: bool = False
) -> FoundTime | None:
    """The first time, be it past or to come."""
    stamps = (stamp[:500] for match in matches[:_MOST_MATCHES] for stamp in match.stamps)
    for stamp in filter(None, stamps):
        found = find_moments(
            stamp,
            zone=clock.zone,
            now=clock.now,
            language=clock.locale,
            known_days=possible_days(url)[:3],
            order=clock.order if published else None,
        )
        first = min(found, key=lambda time: not time.absolute, default=None)
        if time := read_stamp(stamp, zone=clock.zone) if stamp.isdecimal() or not first else first:
            return time
    return None


def read_published(
    matches: list[Match], clock: SiteClock, url: str, declared: Times
) -> FoundTime | None:
    """A time without a zone takes that of the same time elsewhere on the page."""
    found = read_time(matches, clock, url, published=True)
    if not found or not credible([Candidate(found, "rule", 1.0)], clock):
        return None
    if isinstance(moment := found.moment, datetime) and not moment.tzinfo:
        for other in (candidate.value.moment for candidate in declared):
            if isinstance(other, datetime) and other.utcoffset() and _same_minute(moment, other):
                return found._replace(moment=moment.replace(tzinfo=other.tzinfo))
    return found


def _same_minute(one: datetime, other: datetime) -> bool:
    return one.timetuple()[:5] == other.timetuple()[:5]


def read_authors(matches: list[Match]) -> list[str]:
    names = []
    for match in matches[:_MOST_MATCHES]:
        text = tidy(match.text)
        # The rule has the last word on what is a name, even "admin".
        bare = [name for name in [_AUTHOR_LABEL.sub("", text)] if len(name) <= _LONGEST_NAME]
        parts = [] if match.written is not None else _linked_names(match.element)
        names += parts or split_names(text, one_person=len(matches) > 1) or bare
    return unique(names)


def _linked_names(element: Element | None) -> list[str]:
    """Links that only a style sheet sets apart would run together as one name."""
    links = element.select("a")[:_MOST_MATCHES] if element is not None else []
    texts = [Match(link).text for link in links]
    if len(texts) < 2 or letters("".join(texts)) != letters(Match(element).text):
        return []
    return [name for text in texts for name in split_names(text, one_person=True)]


def read_source(matches: list[Match]) -> str | None:
    for match in matches[:_MOST_MATCHES]:
        text = tidy(match.text)
        *before, name = _SOURCE_LABEL.split(text, maxsplit=1)
        name = (_NEXT_LABEL.sub("", name) if before else name).strip(" |")
        if letters(name) and len(name) <= _LONGEST_NAME:
            return name
    return None


def read_tags(matches: list[Match]) -> list[str]:
    if len(matches) == 1 and matches[0].written is None and matches[0].element is not None:
        matches = [Match(link) for link in matches[0].element.select("a")] or matches
    texts = [_TAGS_LABEL.sub("", match.text) for match in matches[:_MOST_MATCHES]]
    return unique(list(split_tags(texts, {""})))[:MOST_TAGS]
