"""Ask SQLite's FTS5 or MySQL's FULLTEXT index for the articles that meet a condition."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Integer,
    Select,
    and_,
    column,
    false,
    func,
    literal_column,
    or_,
    select,
)
from sqlalchemy import table as bare_table
from sqlalchemy.dialects.mysql import match

from newscrawler.search import terms
from newscrawler.search.conditions import ALWAYS, Clause, Condition, Mark, Phrase, clauses
from newscrawler.search.grammar import And, Not, Or
from newscrawler.search.words import is_unspaced
from newscrawler.storage.connection import batches, is_among
from newscrawler.storage.schema import VERSIONS, articles, search_documents

# MySQL reads the whole list of each term that it is given. A few narrow the search down enough.
_NARROWING_CLAUSES = 12
# MySQL refuses a query with more than 31 pairs, whether or not they are nested.
_MOST_BRACKETS = 28
_IDS = select(search_documents.c.article_id.label("id"))


class Indexed(NamedTuple):
    # Selects articles' ids, from the index alone.
    query: Select[Any]
    # Sorts as the ids do.
    arrival: ColumnElement[Any]

    def with_articles(self) -> "Indexed":
        """For further columns of and conditions on `articles`, which cost a row for each match."""
        # Here and below, a sum leaves the planner no way but to start from the full-text index.
        query = self.query.join(articles, articles.c.id == search_documents.c.article_id + 0)
        return Indexed(query, self.arrival)


def is_costly(dialect: str, condition: Condition) -> bool:
    """MySQL reads the whole list of each term, however few articles have them all."""
    return dialect == "mysql" and len(clauses(condition)) > 1


def is_narrow(length: int) -> bool:
    """Whether so many ids are quicker to ask MySQL for by their slices than by their blocks."""
    return length <= terms.MYSQL_BLOCK // 2


def pieces(dialect: str, condition: Condition, ids: range) -> list[range]:
    """The ids in stretches, each of which `indexed` can take at once."""
    if not (ids and is_costly(dialect, condition)):
        return [ids]
    brackets = 1 + sum(len(clause) > 1 for clause in clauses(condition)[:_NARROWING_CLAUSES])
    length = _MOST_BRACKETS // brackets * terms.MYSQL_BLOCK
    starts = range(ids.start // terms.MYSQL_BLOCK * terms.MYSQL_BLOCK, ids.stop, length)
    return [range(max(start, ids.start), min(start + length, ids.stop)) for start in starts]


def indexed(dialect: str, condition: Condition, ids: Sequence[int]) -> Indexed:
    """`ids` is a range, or else a list of a few, rising, for which MySQL reads only their rows."""
    if dialect != "mysql":
        return _in_sqlite(condition, ids)
    if isinstance(ids, range):
        return _in_mysql(condition, ids)
    lists = (is_among(search_documents.c.article_id, some) for some in batches(ids))
    return _in_rows(or_(false(), *lists), _check(condition))


def _in_sqlite(condition: Condition, ids: Sequence[int]) -> Indexed:
    table = bare_table("search_terms", column("rowid", Integer))
    documents = table.join(search_documents, search_documents.c.id == table.c.rowid + 0)
    whole: ColumnElement[Any] = literal_column(table.name)
    first, last = (ids[0], ids[-1]) if ids else (0, -1)
    within: list[ColumnElement[bool]]
    within = [table.c.rowid.between(first * VERSIONS, (last + 1) * VERSIONS - 1)]
    if not isinstance(ids, range):
        within.append(is_among(table.c.rowid // VERSIONS, ids))
    query = _IDS.select_from(documents)
    return Indexed(query.where(whole.match(_for_fts5(condition)), *within), table.c.rowid)


def _for_fts5(tree: Condition) -> str:
    # Terms hold no quotes, so nothing in them can act as an operator.
    if isinstance(tree, Mark):
        return f'"{tree.name}"'
    if isinstance(tree, Phrase):
        fields = " ".join(terms.fields_of(tree.field))
        return f'{{{fields}}}: "{" ".join(tree.terms)}"{"*" * tree.is_prefix}'
    if isinstance(tree, Or):
        return f"({' OR '.join(map(_for_fts5, tree.parts))})"
    parts = tree.parts if isinstance(tree, And) else (tree,)
    present = [part for part in parts if not isinstance(part, Not)] or [ALWAYS]
    text = " AND ".join(map(_for_fts5, present))
    if absent := [part.part for part in parts if isinstance(part, Not)]:
        text += f" NOT {_for_fts5(Or(tuple(absent)))}"
    return f"({text})"


def _in_mysql(condition: Condition, ids: range) -> Indexed:
    """Its index finds the articles that have the terms. Order and absence are read in their rows.

    InnoDB's own phrase search takes no prefix and at most 128 words, and would read them too.
    """
    needed = clauses(condition)[:_NARROWING_CLAUSES] or [frozenset([ALWAYS])]
    # Whatever has `a` has `a OR b` too.
    telling = [clause for clause in needed if not any(other < clause for other in needed)]
    against = _against(telling, ids)
    parts = condition.parts if isinstance(condition, And) else (condition,)
    checks = [_check(part) for part in parts if not _is_settled(part, needed)]
    within = (search_documents.c.article_id + 0).between(ids.start, ids.stop - 1)
    has_terms = match(search_documents.c.lookup, against=against).in_boolean_mode()
    return _in_rows(has_terms, within, *checks)


def _in_rows(*tests: ColumnElement[bool]) -> Indexed:
    query = _IDS.prefix_with("STRAIGHT_JOIN").select_from(search_documents)
    return Indexed(query.where(*tests), search_documents.c.article_id + 0)


def _spelling(leaf: Phrase | Mark) -> str:
    return terms.for_mysql(
        leaf.name if isinstance(leaf, Mark) else terms.tagged(leaf.field, leaf.terms[0])
    )


def _numbers(ids: range, length: int) -> range:
    """Of the blocks or slices that have these ids."""
    return range(ids.start // length, (ids.stop - 1) // length + 1)


def _against(needed: list[Clause], ids: range) -> str:
    """InnoDB copies what it has found for each pair of brackets, and is quicker with small sets."""
    spelt = [sorted(map(_asked_for, clause)) for clause in needed]
    blocks = _numbers(ids, terms.MYSQL_BLOCK)
    if len(spelt) == 1 and is_narrow(len(ids)):
        spelt.append([terms.slice_term(each) for each in _numbers(ids, terms.MYSQL_SLICE)])
    if len(spelt) == 1:
        return "".join(terms.in_block(spelt[0], block) for block in blocks)

    def all_in(block: int) -> str:
        each = (terms.in_block(spellings, block).strip() for spellings in spelt)
        return " ".join(f"+({any_of})" if " " in any_of else f"+{any_of}" for any_of in each)

    return all_in(blocks[0]) if len(blocks) == 1 else " ".join(f"({all_in(b)})" for b in blocks)


def _asked_for(leaf: Phrase | Mark) -> str:
    is_wild = isinstance(leaf, Phrase) and leaf.is_prefix and not is_unspaced(leaf.terms[0])
    return _spelling(leaf) + "*" * is_wild


def _is_settled(part: Condition, needed: list[Clause]) -> bool:
    """Whether the index alone has made sure of it."""
    leaves = frozenset(part.parts if isinstance(part, Or) else [part])
    return any(
        clause == leaves and all(len(_spelling(leaf)) < terms.MYSQL_LONGEST - 1 for leaf in clause)
        for clause in needed
    )


def _check(tree: Condition) -> ColumnElement[bool]:
    if isinstance(tree, Mark):
        return func.instr(search_documents.c.marks, f" {tree.name} ".encode()) > 0
    if isinstance(tree, Phrase):
        columns = (search_documents.c[field] for field in terms.fields_of(tree.field))
        return or_(*(func.instr(each, tree.needle.encode()) > 0 for each in columns))
    if isinstance(tree, Not):
        return ~_check(tree.part)
    return (and_ if isinstance(tree, And) else or_)(*map(_check, tree.parts))
