"""What recurs across a site's stories: text that is the site's, and the slots for their facts."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from html import unescape
from itertools import chain

from newscrawler.core.models import Article
from newscrawler.core.plain_text import tidy, width
from newscrawler.core.traits import FOOT_LINES, TOP_LINES, as_line, line_key, place_key

_LEAST_STORIES = 5
_LEAST_SHARE = 0.6
# Of those that have a known author, or several tags, in one slot.
_LEAST_SIGNED, _LEAST_SIGNED_SHARE = 3, 0.4
# Of a story's text. More would be a form that is filled in, and that is the story.
_MOST_REMOVED = 0.35
# The greeting or the close of a letter or a notice.
_LETTER = re.compile(
    r"(?:Dear\b|To all\b|各|尊敬的|[亲親][爱愛]的|全[体體]|[广廣]大).{0,80}[:：,，]"
    r"|(?:特此..|此致|Yours \w+|Sincerely|(?:Kind|Best|Warm) (?:regards|wishes))[,。.]?",
    re.IGNORECASE,
)
_A_SIGNATURE = 50
_TAG = re.compile(r"<[^>]*>")


def recurring_lines(edges: Sequence[Collection[int]]) -> frozenset[int]:
    """`edges` has the keys of the first and last lines of a site's latest stories."""
    least = max(_LEAST_STORIES, _LEAST_SHARE * len(edges))
    signed = max(_LEAST_SIGNED, _LEAST_SIGNED_SHARE * len(edges))
    counts = Counter(chain.from_iterable(edges))
    return frozenset(
        key for key, count in counts.items() if count >= (signed if key < 0 else least)
    )


def without_recurring(article: Article, recurring: Collection[int]) -> Article:
    """Only unbroken runs at the top and the foot go, and files that no label calls attached."""
    article = _with_slots_read(article, recurring)
    if article.attachments:
        files = [f for f in article.attachments if f.is_certain or line_key(f.url) not in recurring]
        article = replace(article, attachments=files)
    if not recurring or article.has_ruled_body:
        return article
    lines = article.body.split("\n")
    recurring = set(recurring) - _form_of_a_letter(lines[:TOP_LINES] + lines[-FOOT_LINES:])
    start, end = 0, len(lines)
    while start < min(end, TOP_LINES) and line_key(lines[start]) in recurring:
        start += 1
    while end > max(start, len(lines) - FOOT_LINES) and line_key(lines[end - 1]) in recurring:
        end -= 1
    gone = lines[:start] + lines[end:]
    if not gone or sum(map(len, gone)) > _MOST_REMOVED * len(article.body):
        return article
    blocks = article.body_html.split("\n")
    # A block is a line of the HTML, unless it is a list or a table. Those stay whole, in both.
    texts = [tidy(unescape(_TAG.sub("", block))) for block in blocks]
    if not set(gone) <= set(texts):
        return article
    for line in lines[:start]:
        blocks[texts.index(line)] = ""
    for line in lines[end:]:
        blocks[len(texts) - 1 - texts[::-1].index(line)] = ""
    body, html = "\n".join(lines[start:end]), "\n".join(filter(None, blocks))
    return replace(article, body=body, body_html=html)


def _form_of_a_letter(edges: Sequence[str]) -> set[int]:
    """Whom it is to and whom it is from belong to it, however many others have the same."""
    formulas = [line for line in edges if _LETTER.fullmatch(line)]
    signature = [line for line in edges[TOP_LINES:] if formulas and width(line) <= _A_SIGNATURE]
    return {line_key(line) for line in formulas + signature}


def _with_slots_read(article: Article, recurring: Collection[int]) -> Article:
    """What stands where the other stories have their authors or tags is this one's.

    Keywords that most of them share are the site's. Shown tags may be those of a series.
    """
    names = [name for at, name in article.possible_names.items() if place_key(at) in recurring]
    if names and not article.authors:
        article = replace(article, authors=names[:1])
    if article.has_keywords and line_key(as_line(article.tags)) in recurring:
        article = replace(article, tags=[])
    for at, tags in () if article.tags else article.possible_tags.items():
        if place_key(at) in recurring and place_key(as_line(tags)) not in recurring:
            return replace(article, tags=tags)
    return article
