"""Read a query: words, "phrases", prefix*, fields, AND, OR, NOT and parentheses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from newscrawler.errors import Fatal, printable
from newscrawler.search.folding import HAN, fold, pattern
from newscrawler.search.terms import ANYWHERE
from newscrawler.search.words import words

if TYPE_CHECKING:
    from lark import Lark

MAX_CHARACTERS = 1000
MAX_PHRASES = 64
MAX_DEPTH = 8

_GRAMMAR = """
either: all (_OR all)*
all: part (_AND? part)*
?part: WORDS -> words | _OPEN either _CLOSE | _NOT part -> without | FIELD part -> within
%declare WORDS FIELD _OR _AND _NOT _OPEN _CLOSE
"""
_QUOTES = '"＂“”„«»「」『』'
# Chinese is typed with no spaces, also around an operator.
_AFTER_HAN = rf"(?<=[{HAN}])(?:OR|AND|NOT)[{HAN}\s(（{_QUOTES}]"
# Other punctuation holds a phrase together, as in covid-19 or 卡尔·马克思.
_IN_WORD = rf"(?:(?!{_AFTER_HAN})[^\s{_QUOTES}，、。；！？：（）《》【】;|｜(),]|(?<=\d),(?=\d))"
_OPERATOR_END = rf"(?:(?!{_IN_WORD})|(?<=...)(?<!^AND|^NOT)(?=[{HAN}]))"
_TOKEN = rf"""(?P<QUOTED> [{_QUOTES}] [^{_QUOTES}]* [{_QUOTES}]? )
    | (?P<_OPEN> [(（] ) | (?P<_CLOSE> [)）] )
    | (?P<OPERATOR> (?:OR|AND|NOT) {_OPERATOR_END} )
    | (?P<_OR> [|｜]+ )
    | (?P<_NOT> (?<![{_QUOTES}]) [-－−–] (?=[\w{_QUOTES}(（《【#@$*.]) )
    | (?P<FIELD> \+? (?i:title|author|source|tag) [:：] )
    | (?P<WORDS> (?:[^\W\d]\.\ (?=[^\W\d]\.(?!\w)))*
        (?:[^\W\d]\ &\ (?=[^\W\d]\b))? {_IN_WORD}+ )"""
_INNER_STAR = re.compile(r"(?<=[^\W\d])[*＊]+(?=[^\W\d])")

Part = TypeVar("Part")


# These join the `Words` of a query, and also the parts of a condition.
@dataclass(frozen=True)
class And:
    parts: tuple[Any, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Any, ...]


@dataclass(frozen=True)
class Not:
    part: Any


@dataclass(frozen=True)
class Words:
    """A word or a phrase, as it was typed."""

    text: str
    field: str = ANYWHERE
    is_quoted: bool = False
    is_prefix: bool = False


# One with no words is an empty `Or`, which nothing matches.
Query = And | Or | Not | Words


def joined(kind: type[And | Or], parts: Iterable[Part]) -> Part | And | Or:
    """With no needless nesting or repeats."""
    flat = tuple(
        dict.fromkeys(
            each for part in parts for each in (part.parts if isinstance(part, kind) else [part])
        )
    )
    return flat[0] if len(flat) == 1 else kind(flat)


def wanted(tree: Any) -> Iterator[Any]:
    """The leaves that are not under a NOT."""
    if isinstance(tree, And | Or):
        for part in tree.parts:
            yield from wanted(part)
    elif not isinstance(tree, Not):
        yield tree


class _Token(NamedTuple):
    kind: str
    text: str
    place: int
    words: Words | None = None


def parse(text: str) -> Query:
    """Raises `Fatal`, with a sentence that says where the query cannot be read."""
    if len(text) > MAX_CHARACTERS:
        raise Fatal(f"A search can have at most {MAX_CHARACTERS:,} characters.")
    tokens = list(_tokens(text))
    phrases = [token.words for token in tokens if token.words]
    if len(set(phrases)) > MAX_PHRASES:
        raise Fatal(f"A search can have at most {MAX_PHRASES} words: quote a long passage.")
    # Most queries have no operator, and lark takes a tenth of a second to load.
    if len(phrases) == len(tokens):
        return joined(And, phrases) if phrases else Or(())
    _check_parentheses(tokens)
    return _parse_operators(tokens)


def _tokens(text: str) -> Iterator[_Token]:
    for found in pattern(_TOKEN, text.isascii()).finditer(text):
        kind, typed, place = found.lastgroup or "", found[0], found.start()
        if kind not in ("WORDS", "QUOTED"):
            yield _Token(f"_{typed}" if kind == "OPERATOR" else kind, typed, place)
        elif any(words(fold(typed))):
            is_quoted = kind == "QUOTED"
            if not is_quoted and (star := _INNER_STAR.search(typed)):
                raise _unreadable(_Token(kind, "*", place + star.start()), "can only end a word")
            is_prefix = not is_quoted and typed.endswith(("*", "＊"))
            yield _Token("WORDS", typed, place, Words(typed, ANYWHERE, is_quoted, is_prefix))


def _unreadable(token: _Token, problem: str) -> Fatal:
    where = f'"{printable(token.text)}" at character {token.place + 1}'
    return Fatal(f"The search cannot be read: {where} {problem}.")


def _check_parentheses(tokens: list[_Token]) -> None:
    opened = []
    for token in tokens:
        if token.kind == "_OPEN":
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                raise _unreadable(token, f"is more than {MAX_DEPTH} parentheses deep")
        elif token.kind == "_CLOSE":
            if not opened:
                raise _unreadable(token, "closes nothing")
            opened.pop()
    if opened:
        raise _unreadable(opened[-1], "is never closed")


def _within(field: str, query: Query) -> Query:
    """The innermost field counts."""
    if isinstance(query, Not):
        return Not(_within(field, query.part))
    if isinstance(query, And | Or):
        return joined(type(query), (_within(field, part) for part in query.parts))
    return Words(query.text, query.field or field, query.is_quoted, query.is_prefix)


class _Builder:
    """lark calls the method that is named as the rule."""

    def either(self, parts: list[Query]) -> Query:
        return joined(Or, parts)

    def all(self, parts: list[Query]) -> Query:
        return joined(And, parts)

    def without(self, parts: list[Query]) -> Query:
        return parts[0].part if isinstance(parts[0], Not) else Not(parts[0])

    def within(self, parts: list[Any]) -> Query:
        return _within(parts[0].value.text.strip("+:：").lower(), parts[1])

    def words(self, parts: list[Any]) -> Any:
        return parts[0].value.words


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="either", parser="lalr", transformer=_Builder())


def _parse_operators(tokens: list[_Token]) -> Query:
    from lark import Token, UnexpectedToken

    parser, last = _parser().parse_interactive(), None
    try:
        for token in tokens:
            parser.feed_token(Token(token.kind, token))
            last = token
        query: Query = parser.feed_token(Token("$END", ""))
    except UnexpectedToken as error:
        if last is None or (last.kind == "_OPEN" and error.token.type != "_CLOSE"):
            raise _unreadable(token, "needs a word before it") from None
        raise _unreadable(last, "needs a word after it") from None
    return query
