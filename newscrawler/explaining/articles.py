"""An article's fields, each with where it came from and what lost to it."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from turbohtml import Element

from newscrawler.core.dates import FoundTime
from newscrawler.core.models import Article
from newscrawler.explaining.naming import describe
from newscrawler.explaining.subject import Subject
from newscrawler.extraction.articles import Reading
from newscrawler.extraction.body import Body
from newscrawler.extraction.metadata import Evidence
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.title import Title
from newscrawler.rules import Rule
from newscrawler.rules.values import convert

_MOST_LOSERS = 10
_MOST_LINES = 100


def explain_article(subject: Subject, rule: Rule | None) -> dict[str, Any]:
    evidence: Evidence = {}
    reading = subject.as_article(rule, evidence)
    article = reading.article
    fields = {
        key: _field(value, evidence[key], article) for key, value in values_of(article).items()
    }
    fields["published_at"]["written"] = article.published_text
    fields["body"]["left_out"] = list(_left_out(reading))[:_MOST_LINES]
    origin = "the page's declared language and its letters" if article.language else None
    fields["language"] = {"value": article.language, "origin": origin, "lost": []}
    extra = {
        name: {
            "value": convert(article.extra[name]),
            "origin": f"rule {named.selector}",
            "type": named.type,
            "found": list(article.extra[name].texts),
        }
        for name, named in (rule.article.extra if rule else ())
    }
    return {"missed": article.missed, "fields": fields, "extra": extra}


def values_of(article: Article) -> dict[str, Any]:
    """By their keys in a rule."""
    return {
        "title": article.title,
        "published_at": plain(article.published_at),
        "authors": article.authors,
        "source": article.source,
        "tags": article.tags,
        "front_image": article.front_image_url,
        "canonical_url": article.canonical_url,
        "next": article.next_page,
        "body": article.body,
    }


def plain(value: object) -> Any:
    if isinstance(value, FoundTime):
        value = value.moment
    if isinstance(value, date):
        return value.isoformat()
    return value.text if isinstance(value, Title | Body) else value


def _field(value: Any, candidates: list[Candidate[Any]], article: Article) -> dict[str, Any]:
    ranked = sorted(candidates, key=lambda candidate: -candidate.weight)
    winners = [it for it in ranked if plain(it.value) == value]
    # A time may have been moved to the publisher's offset, but its spelling is kept.
    spelled = [
        it
        for it in ranked
        if isinstance(it.value, FoundTime) and it.value.text == (article.published_text or "")
    ]
    winners = [it for it in spelled if it in winners] or spelled or winners
    origin = _origin(winners[0]) if value and winners else None
    seen = {(origin, str(plain(winners[0].value)))} if origin else set()
    lost = []
    for candidate in ranked:
        other, place = plain(candidate.value), _origin(candidate)
        if other and (place, str(other)) not in seen:
            seen.add((place, str(other)))
            lost.append({"value": other, "origin": place})
    return {"value": value, "origin": origin, "lost": lost[:_MOST_LOSERS]}


def _origin(candidate: Candidate[Any]) -> str:
    value, origin = candidate.value, candidate.origin
    if isinstance(value, Title) and not origin.startswith("rule") and value.node is not None:
        element = value.node if isinstance(value.node, Element) else value.node.parent
        return f"element {describe(element)}" if isinstance(element, Element) else origin
    if isinstance(value, Body) and value.place:
        return origin.replace(Body().origin, f"element {describe(value.place.root.element)}")
    return origin


def _left_out(reading: Reading) -> Iterator[dict[str, str]]:
    for index, why in sorted(reading.body.dropped.items()):
        line = reading.layout.lines[index]
        yield {"text": line.text[:200], "element": describe(line.box.element), "why": why}
