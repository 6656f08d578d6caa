"""A rule that reproduces today's result, to edit from. Each key is tried before it is offered."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, tzinfo
from itertools import islice
from typing import Any

from newscrawler.core.models import DateHabits, KnownSheets, Link
from newscrawler.core.urls import host_of
from newscrawler.discovery.pages import Reading
from newscrawler.discovery.selected import targets_of
from newscrawler.errors import Fatal, Refused, printable
from newscrawler.explaining.articles import explain_article, values_of
from newscrawler.explaining.body_selectors import body_selectors
from newscrawler.explaining.field_selectors import field_selectors
from newscrawler.explaining.list_selectors import article_selectors, next_selectors
from newscrawler.explaining.rendering import clip
from newscrawler.explaining.subject import Kind, Subject
from newscrawler.rules import Rule, Selector
from newscrawler.rules.parsing import parse_rule
from newscrawler.rules.writing import assignment, to_toml

_FIELDS = ("title", "published_at", "authors", "source", "tags", "front_image", "next")
_TRIES = 4
_PATH_NOTE = 'path = "/section/"  # narrows the rule to a part of the site'

Notes = dict[str, str]


def suggest(
    body: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
    habits: DateHabits | None = None,
    sheets: KnownSheets | None = None,
    rule: Rule | None = None,
    kind: Kind | None = None,
) -> str:
    """Commented TOML. Takes what `explain` takes, and keeps whatever `rule` already names."""
    subject = Subject(body, url, content_type, zone, now or datetime.now(UTC), hint, habits, sheets)
    kind = kind or subject.kind(rule)
    start = rule or parse_rule(assignment("host", host_of(url)), "The page's URL")
    notes = {"path": _PATH_NOTE} if start.path == "/" else {}
    head = "Reads this page as it is read today. What is left out stays automatic."
    try:
        start = (_for_article if kind == "article" else _for_list)(subject, start, notes)
    except Refused as refusal:
        head = f"This page is refused: {refusal}."
        if kind == "article":
            notes["article.body"] = 'body = ""  # a page on which this matches is an article'
    return f"# {printable(head)}\n{to_toml(start, notes)}"


def _for_article(subject: Subject, rule: Rule, notes: Notes) -> Rule:
    fields = explain_article(subject, rule)["fields"]
    today = subject.as_article(rule).article
    # Selectors are looked for on the page as it is before anything is removed.
    whole = rule._replace(article=rule.article._replace(remove=()))
    reading = subject.as_article(whole if rule.article.body else rule)

    def reproduces(tried: Rule) -> bool:
        article = subject.as_article(tried).article
        return values_of(article) == values_of(today) and article.missed == today.missed

    def changed(**keys: Any) -> Rule:
        return rule._replace(article=rule.article._replace(**keys))

    for key in _FIELDS:
        field, found = fields[key], None
        if getattr(rule.article, key):
            continue
        if field["value"] and values_of(reading.article)[key] == field["value"]:
            tries = (changed(**{key: it}) for it in field_selectors(key, reading))
            found = _first(tries, reproduces)
        if found or field["value"] or key != "next":
            notes[f"article.{key}"] = _note(key, field, is_found=bool(found))
        rule = found or rule
    if rule.article.body:
        return rule
    choices = list(body_selectors(reading))
    tries = (changed(body=it, remove=rule.article.remove + removed) for it, removed in choices)
    if found := _first(tries, reproduces, len(choices)):
        notes["article.body"] = f"{len(today.body):,} characters"
    elif choices:
        nearest, removed = choices[0]
        notes["article.body"] = f"{assignment('body', nearest)}  # near, but not today's text"
        if removed and not rule.article.remove:
            notes["article.remove"] = assignment("remove", removed)
    else:
        notes["article.body"] = _note("body", fields["body"], is_found=False)
    return found or rule


def _for_list(subject: Subject, rule: Rule, notes: Notes) -> Rule:
    readings: list[Reading] = []
    today = subject.as_list(rule, readings)
    if not readings:
        if today.kind != "page":
            notes["list.articles"] = f"A {today.kind} is read without selectors."
        return rule

    def reproduces(tried: Rule) -> bool:
        return subject.as_list(tried, []) == today

    def leads_on(selector: Selector) -> bool:
        urls = {url for it in readings for url, _, _ in targets_of(it.outline, selector)}
        return urls == {today.next_page}

    def changed(**keys: Any) -> Rule:
        return rule._replace(list=rule.list._replace(**keys))

    if not rule.list.articles:
        tries = (changed(articles=it) for it in article_selectors(today, readings))
        found = _first(tries, reproduces)
        count = f"{len(today.articles)} links" if today.articles else None
        field = {"value": count, "origin": "the page"}
        notes["list.articles"] = _note("articles", field, is_found=bool(found))
        rule = found or rule
    if not (rule.list.next or rule.list.page_url):
        tries = (changed(next=it) for it in next_selectors(today, readings) if leads_on(it))
        found = _first(tries, reproduces)
        field = {"value": today.next_page, "origin": "the pager"}
        notes["list.next"] = _note("next", field, is_found=bool(found))
        rule = found or rule
    return rule


def _first(
    tries: Iterable[Rule], reproduces: Callable[[Rule], bool], most: int = _TRIES
) -> Rule | None:
    """Each is written out and read back, so that what is tried is what the user gets."""
    for rule in islice(tries, most):
        try:
            if reproduces(parse_rule(to_toml(rule), "a suggestion")):
                return rule
        except (Fatal, Refused):  # a selector too long for a rule, or one that loses the story
            continue
    return None


def _note(key: str, field: dict[str, Any], *, is_found: bool) -> str:
    value = field["value"]
    shown = clip(", ".join(value) if isinstance(value, list) else value or "", 60)
    if is_found:
        return shown
    if not value:
        return f'{key} = ""  # none is found today'
    return f'{key} = ""  # no lasting selector gives "{shown}", from {field["origin"]}'
