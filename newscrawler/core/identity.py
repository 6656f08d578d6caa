"""When two pages are the same story, and when a page is not the one that was linked to."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from newscrawler.core.dates import day_of
from newscrawler.core.edits import SAME_TEXT, overlap
from newscrawler.core.entries import epoch
from newscrawler.core.models import Article, Link, moment_from_iso
from newscrawler.core.plain_text import width
from newscrawler.core.sites import main_host
from newscrawler.core.text import iso_text, one_line, writable
from newscrawler.core.traits import SHORT, Traits, is_same_headline, own_title, titles_agree
from newscrawler.core.urls import clean_url

TO_THE_HOME_PAGE = "a redirect to the home page"
TO_THE_LIST = "a redirect to the list"

_FILLER = {"index", "htm", "html", "shtml", "php", "asp", "aspx", "jsp", "do", "amp"}
_EDITIONS = {"amp", "m", "mobile", "wap", "3g", "mip", "h5", "app", "lite", "print"}
_FORMAT = re.compile(r"(?:[._-](?:amp|print|mobile|wap))?(?:\.(?:s?html?|php|aspx?|jsp|do|amp))*$")
_NUMBER = re.compile(r"\d+")
# Long enough to name one story, and no date.
_STORY_NUMBER = re.compile(r"(?!(?:19|20)\d\d[01]\d(?:[0-3]\d)?$)\d{5,}")
# As "2 hours ago" is.
_ROUGH_SECONDS = 3600
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_NOTICE = re.compile(
    r"notice|maint|error|sorry|busy|offline|unavail|upgrad|block|denied|wait|weihu|tips|[45]0\d",
    re.IGNORECASE,
)


def comparable(article: Article) -> dict[str, Any]:
    """What `is_same_story` compares, as it would be stored."""
    return {
        "title": one_line(article.title or ""),
        "published_at": iso_text(article.published_at) if article.published_at else None,
        "body": writable(article.body),
    }


def is_copy(
    stored: Mapping[str, Any], article: Article, keys: tuple[str, str | None], *other_urls: str
) -> bool:
    """Whether a stored story is this one under another address. `keys` are of text and title."""
    if stored["text_key"] == keys[0]:
        return bool(
            stored["title_key"] == keys[1] and stored["title"] == comparable(article)["title"]
        )
    is_kin = any(are_kin(url, stored["url"]) for url in (article.url, *other_urls))
    urls = article.url, stored["url"]
    if is_kin and (_are_in_two_sections(*urls) or _may_have_two_ids(*urls)):
        # Each district may put out its forecast with the same headline and time.
        texts = [stored["body"], comparable(article)["body"]]
        shorter, longer = sorted(texts, key=len)
        # A long text may have been edited between the two. A short one may be a form.
        least = 0.7 if width(shorter) > 2.5 * SHORT else 0.9
        is_kin = (
            all(line in longer for line in shorter.split("\n")) or _shared_text(*texts) >= least
        )
    return is_kin and is_same_story(stored, article)


def is_unkeyed_copy(stored: Mapping[str, Any], article: Article) -> bool:
    """For a stored story that no look has read. The site's own lines may be out of only one."""
    if stored["text_key"] is not None:
        return False
    read = comparable(article)
    shorter, longer = sorted((stored["body"], read["body"]), key=len)
    # "See the attachment" is as many stories as it has attachments.
    is_told = width(shorter) >= SHORT or not (article.attachments or article.image_urls)
    is_named_alike = all(stored[name] == read[name] for name in ("title", "published_at"))
    has_its_lines = f"\n{shorter}\n" in f"\n{longer}\n" and len(shorter) > 0.65 * len(longer)
    # Two notices of one day may differ by a line.
    is_timed = isinstance(article.published_at, datetime)
    return is_told and is_named_alike and (has_its_lines if is_timed else shorter == longer)


def _are_in_two_sections(url: str, other: str) -> bool:
    """Whether each has a folder that the other lacks, and that names no edition."""
    own, theirs = (
        set(urlsplit(it).path.lower().rstrip("/").split("/")[:-1]) for it in (url, other)
    )
    return not ((own ^ theirs) & _EDITIONS) and bool(own - theirs) and bool(theirs - own)


def _may_have_two_ids(url: str, other: str) -> bool:
    """Whether a parameter has another value in each. A long id looks like a session's token."""
    own, theirs = (dict(parse_qsl(urlsplit(it).query)) for it in (url, other))
    return any(theirs.get(name, value) != value for name, value in own.items())


def is_same_story(stored: Mapping[str, Any] | None, article: Article) -> bool:
    """In doubt, no: a story stored twice can be mended, and a lost one cannot."""
    if not stored or "body" not in stored:
        return False
    read = comparable(article)
    when, shared = read["published_at"], _shared_text(stored["body"], read["body"])
    if when and stored["published_at"] and when[:10] != stored["published_at"][:10]:
        return shared == 1
    if stored["title"] and stored["title"] == read["title"]:
        same_minute = when and len(when) > 10 and when == stored["published_at"]
        return shared >= 0.7 or bool(same_minute and _may_be_one_text(stored["body"], read["body"]))
    return shared >= 0.9


def _may_be_one_text(one: str, other: str) -> bool:
    """Edited, or cut down to a teaser. A post that was cloned keeps only its headline and time."""
    return min(width(one), width(other)) < SHORT or overlap(one, other) >= SAME_TEXT


def names_another(row: Link, stored: Mapping[str, Any]) -> bool:
    """Whether a row differs from a stored story in a word of its headline, or in its time."""
    if row.title and not is_same_headline(row.title, stored["title"] or ""):
        return True
    listed, own = row.published_at, moment_from_iso(stored["published_at"])
    if isinstance(listed, datetime) and isinstance(own, datetime):
        return abs(epoch(listed) - epoch(own)) > _ROUGH_SECONDS
    return bool(listed and own and day_of(listed) != day_of(own))


def _shared_text(one: str, other: str) -> float:
    """The share of the longer text that lies in paragraphs which both have."""
    ones, others = set(one.split("\n")), set(other.split("\n"))
    longer = max(sum(map(len, lines)) for lines in (ones, others))
    return sum(map(len, ones & others)) / max(longer, 1)


def as_article(stored: Mapping[str, Any]) -> Article:
    published_at = moment_from_iso(stored["published_at"])
    html = stored["body_html"] or ""
    return Article(
        stored["url"], stored["title"], published_at, body=stored["body"], body_html=html
    )


def is_another_story(first: Article, later: Article, traits: Traits) -> bool:
    """Whether what looked like a story's next page has a headline or a time of its own."""
    title = own_title(later)
    if not (title and first.title):
        return False
    if traits.is_short:
        is_apart = is_of_another_day(first, later) and not titles_agree(first.title, title)
        return is_apart and not traits.is_excuse
    is_timed = traits.is_dated and first.published_at and "published_at" not in first.from_list
    if titles_agree(first.title, title):
        is_same = first.published_at == later.published_at
        return bool(is_timed) and not (is_same or first.published_text == later.published_text)
    if isinstance(first.published_at, datetime) and first.published_at == later.published_at:
        return False  # each page has a subheading for its title
    return traits.is_dated or (not first.published_at and traits.size > 1000)


def is_of_another_day(first: Article, later: Article) -> bool:
    times = [it.published_at for it in (first, later) if "published_at" not in it.from_list]
    return len({day_of(it) for it in times if it}) > 1


def is_namesake(first: Article, later: Article) -> bool:
    """Whether its slug is the first's with a number, as a CMS makes for a second such headline."""
    if isinstance(first.published_at, datetime) and first.published_at == later.published_at:
        return False
    own, theirs = ("".join(_names(it.url)[-1:]) for it in (later, first))
    slug, _, number = own.rpartition("-")
    return slug == theirs and number.isdecimal() and not slug.isdecimal()


def is_spelling_of(url: str, other: str) -> bool:
    """Whether the address names the other's story, as /amp/123 does /news/123.

    The other's last name must stand whole in it, and so must all its numbers.
    """
    own, theirs = _names(url), _names(other)
    numbers = {number for name in theirs for number in _NUMBER.findall(name)}
    own_numbers = {number for name in own for number in _NUMBER.findall(name)}
    values = {value.lower() for _, value in parse_qsl(urlsplit(other).query)}
    return bool(theirs) and {theirs[-1], *values} - {""} <= set(own) and numbers <= own_numbers


def may_be_a_page_of(url: str, other: str) -> bool:
    """Whether it has a small number that the other lacks, as /story/2/ has beside /story/."""
    own, theirs = (Counter(_names(it)) for it in (url, other))
    return any(name.isdecimal() and len(name) < 3 and name != "1" for name in own - theirs)


def are_kin(url: str, other: str) -> bool:
    """Whether two addresses look like editions of one page, or differ only in their parameters."""
    own, theirs = urlsplit(url), urlsplit(other)
    if own.path == theirs.path and _names(own.path) and not own.fragment:
        # Not /show.php?id=1 and ?id=2.
        differing = set(parse_qsl(own.query)) ^ set(parse_qsl(theirs.query))
        is_named = _NUMBER.search(own.path) or len(_words(own.path)) > 3
        if is_named or not any(value.isdecimal() and len(value) < 10 for _, value in differing):
            return True
    return is_spelling_of(url, other) or is_spelling_of(other, url)


def are_siblings(url: str, other: str) -> bool:
    """Whether they are built alike, as the addresses of two stories on one site are."""
    paths = [urlsplit(it).path.rstrip("/") for it in (url, other)]
    folders = {_NUMBER.sub("0", path.rpartition("/")[0]) for path in paths}
    # Or in two sections, each with a number of its own.
    shapes = {re.sub(r"[^/\d]+", "a", _NUMBER.sub("0", path)) for path in paths}
    return len(folders) == 1 or (len(shapes) == 1 and "0" in shapes.pop())


def have_one_name(url: str, other: str) -> bool:
    """Whether the same number, or the same slug, names the story in both."""
    own, theirs = urlsplit(url), urlsplit(other)
    if own.query != theirs.query:
        return False
    number, slug = _NUMBER.findall(own.path)[-1:], _names(url)[-1:]
    if number and _STORY_NUMBER.fullmatch(number[0]):
        return number == _NUMBER.findall(theirs.path)[-1:]
    return len(_words(*slug)) > 3 and slug == _names(other)[-1:]


def have_like_slugs(url: str, other: str) -> bool:
    """Whether both end in a slug, and one has most of the other's words."""
    slugs = ({word for word in _words(*_names(it)[-1:]) if word.isalpha()} for it in (url, other))
    shorter, longer = sorted(slugs, key=len)
    return len(shorter) > 2 and 2 * len(shorter & longer) > len(shorter)


def _names(url: str) -> list[str]:
    """The address's folders, file name and values, less what only names a format or an edition."""
    parts = urlsplit(url)
    steps = unquote(f"{parts.path}/{parts.fragment}").lower().split("/")
    names = [_FORMAT.sub("", step) for step in steps]
    names += [value.lower() for _, value in parse_qsl(parts.query)]
    return [name for name in names if name and name not in _FILLER]


def is_detour(linked: Link, article: Article) -> bool:
    """Whether a temporary redirect has led to a notice, such as one of maintenance."""
    parts = urlsplit(article.url)
    path = unquote(parts.path)
    has_id = re.search(r"\d{4}", path) or any(v.isdecimal() for _, v in parse_qsl(parts.query))
    has_slug = len(_words(path) - _FILLER) > 2 or len(_NOT_ASCII.findall(path)) > 5
    if has_id or has_slug or is_spelling_of(article.url, linked.url):
        return False
    if not (linked.title and article.title):
        return bool(_NOTICE.search(path))
    listed, found = linked.title[:200].casefold(), article.title[:200].casefold()
    return SequenceMatcher(None, listed, found).ratio() < 0.6


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"[^\W_]+", unquote(text).lower())}


def canonical_of(article: Article) -> str | None:
    """Only on the same site: no page gets to speak for another publisher's address."""
    if not article.canonical_url:
        return None
    sites = {main_host(url) for url in (article.url, article.canonical_url)}
    return clean_url(article.canonical_url) if len(sites) == 1 else None
