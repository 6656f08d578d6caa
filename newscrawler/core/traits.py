"""What a page is like, in the few values by which it is weighed against its row and its site."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from enum import Enum
from urllib.parse import unquote, urlsplit

from newscrawler.core import excuses
from newscrawler.core.dates import day_of
from newscrawler.core.models import Article, Link
from newscrawler.core.plain_text import width
from newscrawler.core.utils import md5

# In Latin letters. Notices and placeholders are nearly always shorter, and few stories are.
SHORT = 400
# The lines at a story's top and foot that may be the site's own.
TOP_LINES, FOOT_LINES = 3, 5

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TERM = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
# A time, a request's id or the address asked for is all that tells a notice's copies apart.
NUMBER = re.compile(r"\d[\d,.]*\s?[kKmMwW万]?")
# No counter stands in a wider line.
A_SHORT_LINE = 80
_VARIABLE = re.compile(r"(?<![!-~])[!-~]*[\d/][!-~]*", re.ASCII)
_ASCII_WORD = re.compile(r"[!-~]{6,100}")
# A call, a name with an underscore or two colons, or a path from the root.
_CODE = re.compile(r"[A-Za-z]\(|[A-Za-z](?:_|::)[A-Za-z]|^\W?/\w+/|\\\w+\\|[a-z]\.[A-Z][a-z]+[A-Z]")
_MEDIA = re.compile(r"\b(?:src|href)=\"([^\"]*)")
_HOME = re.compile(r"(?:index|default)\.\w+$")
# A request's id, a time to the second or an IP address. Prices and forecasts have shorter numbers.
_STAMP = re.compile(
    r"(?=[a-f]{0,4}\d)[\da-f]{5}|\d:\d\d:\d\d|\d\.\d{1,3}\.\d{1,3}\.\d", re.IGNORECASE
)
_FULL_STOP = re.compile(r"[.!?]\s|[。！？\n]")
_READ = 3000
# What a text has beside its headline is more than a dateline or a credit from this width on.
_A_SENTENCE = 25
# An excuse has one of its words in so many letters.
_LETTERS_A_CUE = 50


class Fit(Enum):
    """How a page agrees with the title of the row that led to it."""

    SAME_TITLE = "same title"
    # A teaser's wording, which the story's text bears out.
    SAME_SUBJECT = "same subject"
    OTHER = "other"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Traits:
    text_key: str
    # The same for texts that differ only in numbers, addresses and the headline that they repeat.
    wording_key: str
    # Of its own title, with its day.
    title_key: str | None
    size: float
    is_dated: bool
    has_media: bool
    # Whether its text has the words of its title.
    is_on_topic: bool
    fit: Fit
    # The keys of its first and last lines, of its keywords, and of the slots that hold its facts.
    edges: tuple[int, ...]
    has_files: bool = False
    # It repeats its headline, and the rest has nothing to do with that.
    only_echoes: bool = False
    # Much of its text is in the words of a notice, a placeholder or a program's error.
    is_excuse: bool = False
    # It has its row's time, to the minute.
    is_timed_as_listed: bool = False
    # It is off its headline, and has a number of the kind that a server puts on its notices.
    is_stamped: bool = False

    @property
    def has_own_subject(self) -> bool:
        return self.is_on_topic and not self.only_echoes

    @property
    def is_short(self) -> bool:
        return self.size < SHORT


def terms(text: str) -> set[str]:
    """The stems of words, and pairs of characters where a script has no spaces."""
    found: set[str] = set()
    for run, word in _TERM.findall(text.casefold()):
        if run:
            found.update(run[at : at + 2] for at in range(max(1, len(run) - 1)))
        else:
            found.add(word[:6])
    return found


_CUES = frozenset(terms(excuses.WORDS))
_ASIDES = _CUES | terms(excuses.ASIDES)


def share_in(title: str, text: str) -> float:
    """Of the title's terms. Short words say little."""
    own = terms(title)
    telling = {term for term in own if len(term) > 3 or not term.isascii()} or own
    text = text.casefold()
    return sum(term in text for term in telling) / max(1, len(telling))


def titles_agree(one: str, other: str) -> bool:
    """Either may be cut short, or have a label or a few words more."""
    ones, others = terms(one[:300]), terms(other[:300])
    fewer, more = sorted((len(ones), len(others)))
    shared = len(ones & others)
    return fewer > 0 and shared >= 0.7 * fewer and (shared >= 3 or shared >= 0.5 * more)


def is_same_headline(listed: str, title: str) -> bool:
    """With no word swapped, as one is between two notices that are written to one form."""
    # The row may break off in the middle of its last word.
    ones, others = terms(listed[:300]), terms(title[:300])
    return ones <= others or others <= ones or title.startswith(listed.rstrip(".… "))


def without_variables(text: str) -> str:
    return _VARIABLE.sub("", text)


def line_key(line: str) -> int:
    return zlib.crc32(line.encode(errors="replace"))


def form_key(line: str) -> int:
    """The same whatever its numbers are."""
    return line_key(NUMBER.sub("#", line))


def place_key(place: str) -> int:
    """Below zero, unlike any line's."""
    return ~line_key(place)


def as_line(tags: Sequence[str]) -> str:
    return "\n".join(sorted(tags))


def own_title(article: Article) -> str | None:
    return None if "title" in article.from_list else article.title


def traits_of(article: Article, row: Link | None) -> Traits:
    title, body = own_title(article), article.body
    is_dated = _is_dated(article)
    day = day_of(article.published_at) if is_dated and article.published_at else ""
    # A first page is no measure of its story.
    size = max(width(body), SHORT if article.next_page and not is_placeholder(article) else 0)
    # "See the attachment" is as many stories as it has attachments.
    linked = _media(article) if size < SHORT else []
    media = " ".join(linked)
    files = [file.url for file in article.attachments]
    if files and size < SHORT:
        media = " ".join([article.title or "", media, *files])
    start, lines = body[:_READ], body.split("\n")
    unsure = [file.url for file in article.attachments if not file.is_certain]
    edges = lines[:TOP_LINES] + lines[-FOOT_LINES:]
    forms = [form_key(line) for line in edges if width(line[:A_SHORT_LINE]) < A_SHORT_LINE]
    edges += unsure[-FOOT_LINES:]
    places = [place for place, name in article.possible_names.items() if name in article.authors]
    for place, tags in article.possible_tags.items():
        # A story has one category, so only several show a slot to be for tags.
        places += [place, as_line(tags)] if len(tags) > 1 else []
    edges += [as_line(article.tags)] if article.has_keywords and len(article.tags) > 2 else []
    subject = title or article.title
    may_stand_in = size < 4 * SHORT
    said = _beside_headline(article) if may_stand_in else body
    is_echo = len(said) < len(body) and width(said) >= _A_SENTENCE
    is_on_topic = bool(subject and share_in(subject, start) >= 0.3)
    is_excuse = may_stand_in and (_is_excuse(said) or (not is_on_topic and _is_code(said)))
    wording = said if is_echo or is_excuse else body
    return Traits(
        text_key=_key(body, media),
        wording_key=_key(
            without_variables(wording) if may_stand_in or not is_dated else body, media
        ),
        title_key=_key(title, str(day)) if title else None,
        size=size,
        is_dated=is_dated,
        has_media=bool(media) and not (is_excuse and _are_fixtures(linked, article.url)),
        is_on_topic=is_on_topic,
        fit=Fit.SAME_TITLE if article.is_file else _fit(row.title if row else None, title, start),
        edges=(*{*map(line_key, edges), *forms}, *set(map(place_key, places))),
        has_files=bool(files),
        only_echoes=len(wording) < len(body) and share_in(subject or "", said) < 0.3,
        is_excuse=is_excuse,
        is_timed_as_listed=is_dated and _is_same_minute(article, row),
        is_stamped=may_stand_in and not is_on_topic and bool(_STAMP.search(said)),
    )


def _media(article: Article) -> list[str]:
    """Its pictures and links, less a notice's ways out: up the site, or to log in and return."""
    path = unquote(urlsplit(article.url).path)
    return [
        url
        for url in _MEDIA.findall(article.body_html)
        if not (url.startswith("mailto:") or article.url.startswith(_HOME.sub("", url)))
        and (len(path) < 2 or path not in unquote(url).partition("?")[2])
    ]


def _are_fixtures(urls: list[str], page_url: str) -> bool:
    """Such as the site's contact page or an icon. What is uploaded or posted gets a number."""
    root = "/".join(page_url.split("/")[:3]) + "/"
    return all(
        url.startswith(root) and sum(map(str.isdecimal, url[len(root) :])) < 4 for url in urls
    )


def _is_dated(article: Article) -> bool:
    has_date = bool(article.published_at) or article.unsettled == "month"
    return has_date and "published_at" not in article.from_list


def _beside_headline(article: Article) -> str:
    """A placeholder gives it once or twice. A text that keeps coming back to it is about it."""
    title, body = article.title, article.body
    return body.replace(title, "") if title and body.count(title) <= 2 else body


def _is_excuse(text: str) -> bool:
    cues, size = len(terms(text) & _CUES), width(text)
    return cues >= 1 + (size >= _A_SENTENCE) and cues * _LETTERS_A_CUE >= size


def is_placeholder(page: Article) -> bool:
    """Of one of a story's several pages, any of which may be short. Credits are no sentence."""
    said = _beside_headline(page)
    is_brief = _A_SENTENCE <= width(said) < SHORT and not _media(page)
    is_a_sentence = bool(_FULL_STOP.search(f"{said[-2:]} "))
    return is_brief and ((is_a_sentence and _is_excuse(said)) or _is_code(said))


def is_terse(page: Article) -> bool:
    return width(page.body) < SHORT and not page.attachments


def may_be_a_stub(later: Article, first: Article) -> bool:
    """Whether a later page is a line or two with hardly a word of the first."""
    is_bare = is_terse(later) and not _media(later)
    return is_bare and share_in(later.body, f"{first.title} {first.body}") < 0.2


def _is_code(text: str) -> bool:
    """As a program's error is, in any language."""
    names = [word for word in _ASCII_WORD.findall(text) if "://" not in word and _CODE.search(word)]
    return len(names) >= 2 and 4 * sum(map(len, names)) >= width(text)


def _is_same_minute(article: Article, row: Link | None) -> bool:
    own, listed = article.published_at, row and row.published_at
    if not (isinstance(own, datetime) and isinstance(listed, datetime)) or own.time() == time():
        return False
    return own.timestamp() // 60 == listed.timestamp() // 60


def said_nothing(old: Article, traits: Traits, new: Article) -> bool:
    """Whether an earlier text only held the place of this one. A brief's words come again."""
    said = _beside_headline(old)[:_READ]
    carried = share_in(said, f"{new.title} {new.body[: 5 * _READ]}")
    lacks_date = _is_dated(new) and not traits.is_dated
    if old.title == new.title and not lacks_date and _leads_with_news(said, traits):
        return False
    if traits.is_excuse:
        return carried < 0.6
    is_slight = traits.is_short and not traits.has_media and width(new.body) > 2 * traits.size
    if is_slight and width(said) < _A_SENTENCE and (said != old.body or not traits.is_on_topic):
        return carried < 0.5  # nothing but its headline, or a template's field
    if not is_slight or traits.has_own_subject:
        return False
    is_aside = len(_asides(said)) >= 2
    return carried < 0.5 and (traits.only_echoes or is_aside or lacks_date)


def _leads_with_news(text: str, traits: Traits) -> bool:
    """A flash may end by asking its reader to wait. A placeholder speaks of itself at once."""
    lead = _FULL_STOP.split(text, maxsplit=1)[0]
    is_plain = traits.is_short and not (traits.only_echoes or _is_code(text))
    return is_plain and width(lead) >= _A_SENTENCE and not _asides(lead)


def _asides(text: str) -> set[str]:
    return (terms(text) | set(text)) & _ASIDES


def fits_far_better(title: str | None, text: str, other: str) -> bool:
    """Whether the headline is the first text's, and not the other's."""
    own, theirs = (share_in(title or "", it[: 5 * _READ]) for it in (text, other))
    return own >= 0.5 and own > 2 * theirs


def is_beside_the_point(old: Article, traits: Traits, new: Article, others: Sequence[str]) -> bool:
    """Whether an earlier text had nothing to do with its headline, which this one bears out.

    It takes a long text to show that: a flash may have too few words for any to come again.
    `others` are texts of the site, which show how many do so by chance.
    """
    title, said = own_title(new), old.body[:_READ]
    if min(traits.size, width(new.body)) < SHORT or traits.has_files:
        return False
    if not (title == old.title and fits_far_better(title, new.body, old.body)):
        return False
    carried = share_in(said, new.body[: 5 * _READ])
    by_chance = sum(share_in(said, other) for other in others) / max(1, len(others))
    return carried < min(by_chance + 0.15, 0.75)


def _key(*texts: str) -> str:
    return md5("\n".join(texts).encode(errors="replace"))


def _fit(listed: str | None, title: str | None, text: str) -> Fit:
    if listed and title and titles_agree(listed, title):
        return Fit.SAME_TITLE
    if not listed or width(listed) < 15:  # such as "Read more"
        return Fit.UNKNOWN
    if share_in(listed, f"{title or ''} {text}") >= 0.34:
        return Fit.SAME_SUBJECT
    return Fit.OTHER if title else Fit.UNKNOWN
