"""Ask SQLite's FTS5 or MySQL's FULLTEXT index for the articles that have all of some phrases."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

from sqlalchemy import ColumnElement, Select, case, column, exists, func, literal_column, select
from sqlalchemy import table as bare_table
from sqlalchemy.dialects.mysql import match

from newscrawler.search.phrases import Phrase
from newscrawler.search.terms import for_mysql
from newscrawler.storage.schema import articles, search_documents, search_queue

_TITLE_WEIGHT = 5.0
# MySQL reads the whole list of each term that it is given. A few narrow the search down enough.
_NARROWING_TERMS = 24


@dataclass(frozen=True)
class Indexed:
    # Selects articles' ids, and takes further columns of and conditions on `articles`.
    query: Select[Any]
    # How many of the phrases are in the title, and the database's own rank. Higher is better.
    in_title: ColumnElement[int]
    relevance: ColumnElement[Any]


def indexed(dialect: str, phrases: Sequence[Phrase], up_to: int, last_queued: int) -> Indexed:
    """Among the articles up to this id, except those in the queue up to that entry."""
    found = _in_mysql(phrases) if dialect == "mysql" else _in_sqlite(phrases)
    # Here and below, a sum leaves the planner no way but to start from the full-text index.
    article_id = search_documents.c.article_id + 0
    entry = search_queue.c
    queued = exists().where(entry.article_id == articles.c.id, entry.id + 0 <= last_queued)
    query = found.query.join(articles, articles.c.id == article_id)
    return Indexed(query.where(article_id <= up_to, ~queued), found.in_title, found.relevance)


def _count(conditions: Sequence[ColumnElement[bool]]) -> ColumnElement[int]:
    return reduce(add, (case((condition, 1), else_=0) for condition in conditions))


def _in_sqlite(phrases: Sequence[Phrase]) -> Indexed:
    terms = bare_table("search_terms", column("rowid"))
    whole: ColumnElement[Any] = literal_column(terms.name)
    # Terms hold no quotes or other punctuation, so nothing in them can act as an operator.
    quoted = [f'"{" ".join(each.terms)}"{"*" * each.ends_in_prefix}' for each in phrases]
    documents = terms.join(search_documents, search_documents.c.id == terms.c.rowid + 0)
    query = select(articles.c.id).select_from(documents).where(whole.match(" ".join(quoted)))
    titled = (select(terms).where(whole.match(f"title: {each}")).correlate(None) for each in quoted)
    in_title = _count([(search_documents.c.id + 0).in_(each) for each in titled])
    return Indexed(query, in_title, -func.bm25(whole, _TITLE_WEIGHT, 1.0))


def _in_mysql(phrases: Sequence[Phrase]) -> Indexed:
    title, body = search_documents.c.title, search_documents.c.body
    required: dict[str, None] = {}
    checks, titled = [], []
    for phrase in phrases:
        spelt = list(map(for_mysql, phrase.terms))
        # InnoDB's own phrase search takes no prefix and at most 128 words. It would read each
        # candidate's text just as this does.
        needle = f" {' '.join(spelt)}{'' if phrase.ends_in_prefix else ' '}"
        titled.append(func.instr(title, needle) > 0)
        if len(spelt) > 1 or len(required) >= _NARROWING_TERMS:
            checks.append(titled[-1] | (func.instr(body, needle) > 0))
        if phrase.ends_in_prefix:
            spelt[-1] += "*"
        required |= dict.fromkeys(spelt)
    against = " ".join(f"+{term}" for term in list(required)[:_NARROWING_TERMS])
    relevance = match(title, body, against=against).in_boolean_mode()
    query = select(articles.c.id).prefix_with("STRAIGHT_JOIN").select_from(search_documents)
    return Indexed(query.where(relevance, *checks), _count(titled), relevance)
