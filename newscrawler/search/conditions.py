"""What a query asks of an article's terms. The index and the reading of a text both go by this."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

from newscrawler.search.folding import HAN, fold
from newscrawler.search.grammar import And, Not, Or, Query, Words, joined, wanted
from newscrawler.search.terms import (
    ANY_ARTICLE,
    MENTIONS,
    STEMMED,
    Terms,
    fields_of,
    tagged,
)
from newscrawler.search.words import (
    closed_up,
    is_unspaced,
    typed_chunk,
    without_joints,
    word_terms,
    words,
)

# A longer stretch of Chinese is a passage, and is found only whole.
_LONGEST_APART = 32
_HAN_RUN = re.compile(f"[{HAN}]+").fullmatch
_CAPITALS = re.compile("[A-Z]{2,5}").fullmatch
_INITIALS = re.compile(r"[a-z](?:\.[a-z])+").fullmatch
# Initials that spell an English word are not looked for without their dots.
_SHORT_WORDS = {
    *"ad am an as at be by do go he if in is it me my no of on or so to up us we who".split()
}
# Stemmers leave the plural s on F-16s and NGOs.
_KEEPS_ITS_S = re.compile(r"[^\W\d]+-?[0-9]+|[A-Z]{3,5}").fullmatch
# "Of" and "and", which a story that has the words apart can do without.
_PARTICLES = "的和与及"


@dataclass(frozen=True)
class Phrase:
    """These terms one after another."""

    field: str
    terms: tuple[str, ...]
    is_prefix: bool = False

    @cached_property
    def needle(self) -> str:
        return f" {' '.join(self.terms)}{'' if self.is_prefix else ' '}"


@dataclass(frozen=True)
class Mark:
    """A stem, or a count of mentions."""

    name: str


@dataclass(frozen=True)
class Forms(Mark):
    """The stems of the word `name`, in a language that is yet to be known."""

    field: str
    only_in: str | None = None

    def stems(self, language: str) -> tuple[str, ...]:
        return typed_chunk(self.name, language).stems if self.only_in in (None, language) else ()

    def marks(self, language: str) -> list[Mark]:
        return [Mark(tagged(self.field, stem)) for stem in self.stems(language)]


Leaf = Phrase | Mark
Condition = And | Or | Not | Leaf
ALWAYS = Mark(ANY_ARTICLE)
NEVER: Condition = Or(())


def condition(query: Query, languages: Sequence[str] | None, apart: bool = True) -> Condition:
    """For articles in these languages, or else with `Forms` in place of their stems.

    With `apart`, the words of unspaced Chinese may be so.
    """
    if isinstance(query, Not):
        # Leaving out 北京大学 must not leave out every story with 北京 and 大学.
        return Not(condition(query.part, languages, apart=False))
    if isinstance(query, And | Or):
        return joined(type(query), (condition(part, languages, apart) for part in query.parts))
    return joined(Or, _alternatives(query, languages, apart))


def _phrase(field: str, terms: Sequence[str], is_prefix: bool = False) -> Phrase:
    if not is_unspaced(terms[-1]):
        return Phrase(field, tuple(terms), is_prefix)
    # The text may go on where the query's last run ends, and a lone character there is indexed
    # together with whichever one follows it.
    if len(terms) > 1 and len(terms[-2]) == 2 and is_unspaced(terms[-2]):
        return Phrase(field, tuple(terms[:-1]))
    return Phrase(field, tuple(terms), is_prefix=True)


def _alternatives(
    typed: Words, languages: Sequence[str] | None, apart: bool
) -> Iterator[Condition]:
    field, texts = typed.field, closed_up(fold(typed.text)).split()
    chunks = [typed_chunk(text, "en") for text in texts]
    written, *others = (
        " ".join(spelling).split()
        for spelling in (
            (chunk.terms for chunk in chunks),
            (chunk.spelt_out or chunk.terms for chunk in chunks),
            (chunk.joined or chunk.terms for chunk in chunks),
        )
    )
    is_loose = not typed.is_quoted and not typed.is_prefix and len(texts) == 1
    loosely = _words_apart(field, texts[0]) if is_loose and apart else None
    yield loosely or _phrase(field, written, typed.is_prefix)
    yield from (_phrase(field, other, typed.is_prefix) for other in others if other != written)
    if is_loose and _CAPITALS(typed.text):
        yield Phrase(field, (".".join(typed.text.lower()),))
    if not (is_loose and field in STEMMED):
        return
    if _KEEPS_ITS_S(typed.text):
        yield from (Phrase(field, (*terms, f"{last}s")) for *terms, last in (written, others[-1]))
    for forms in _forms(field, texts[0], written, others[-1]):
        yield from [forms] if languages is None else chain(*map(forms.marks, languages))


def _forms(field: str, chunk: str, written: list[str], joined: list[str]) -> Iterator[Forms]:
    if word := _one_word(chunk, written, joined):
        yield Forms(word, field)
    if _INITIALS(" ".join(written)) and (bare := written[0].replace(".", "")) not in _SHORT_WORDS:
        # U.N. is UN in English, but not the French or Spanish "un".
        yield Forms(bare, field, only_in="en")


def _one_word(chunk: str, written: list[str], joined: list[str]) -> str | None:
    """With its accents, which stemmers read."""
    if len(written) == 2 and chunk.endswith("'s"):
        return chunk.removesuffix("'s")
    if len(joined) > 1:
        return None
    return chunk if len(written) == 1 else without_joints(chunk)


def _words_apart(field: str, chunk: str) -> Condition | None:
    """Each character stands beside one of its neighbours, so no word is cut into single ones."""
    found = list(words(chunk))
    runs = [word[0] for word in found if word[1]]
    if not all(map(_HAN_RUN, runs)) or any(a.end() < b.start() for a, b in pairwise(found)):
        return None
    units = [unit for word in found for unit in (word[0] if word[1] else word_terms(word[0]))]
    is_word = [len(unit) > 1 and any(map(str.isalpha, unit)) for unit in units]
    # The A of A股 counts as a character, and the digits of a date do not.
    length = sum(len(unit) == 1 and unit.isalpha() for unit in units)
    if not (2 if any(is_word) else 4) <= length <= _LONGEST_APART or not runs:
        return None
    pairs = [
        _phrase(field, word_terms(a + b) if is_unspaced(a) and is_unspaced(b) else (a, b))
        for a, b in pairwise(units)
    ]
    needs: list[Condition] = []
    for place, unit in enumerate(units):
        beside = pairs[max(0, place - 1) : place + 1]
        if is_word[place]:
            needs.append(Phrase(field, (unit,)))
        elif not (unit in _PARTICLES and 1 < place < len(units) - 2 and len(units) > 4):
            needs.append(joined(Or, beside))
    return joined(And, needs)


def ranks(query: Query, languages: Sequence[str]) -> list[Condition]:
    """Best first: a match has the rank of the first that it meets. The last is the query itself.

    A rank depends on the one article alone, so it is the same on every database and at any time.
    """
    titled = _in_title(query)
    any_titled: Query = joined(Or, (each for each in wanted(titled) if each.field == "title"))
    often = [_mentioned(wanted(query), languages, least) for least in MENTIONS]
    found = []
    for apart in (False, True):
        whole, best = condition(query, languages, apart), condition(titled, languages, apart)
        some = best if titled == any_titled else condition(any_titled, languages, apart)
        found += [best, best if some == best else _both(whole, some)]
        found += [*(_both(whole, each) for each in often), whole]
    return found


def _both(first: Condition, second: Condition) -> Condition:
    return NEVER if NEVER in (first, second) else joined(And, (first, second))


def _in_title(query: Query) -> Query:
    if isinstance(query, And | Or):
        return joined(type(query), map(_in_title, query.parts))
    return query if isinstance(query, Not) else replace(query, field=query.field or "title")


def _mentioned(typed: Iterable[Words], languages: Sequence[str], least: int) -> Condition:
    """One of the words or phrases is in the body so many times. A phrase goes by its terms."""
    found: list[Condition] = []
    for each in typed:
        for language in languages:
            chunks = [typed_chunk(text, language) for text in closed_up(fold(each.text)).split()]
            # A run's last character is a term of its own only where the run ends.
            terms = [term for chunk in chunks for term in chunk.mentions if len(term) > 1][:3]
            if terms and not each.is_prefix and not each.field:
                found.append(joined(And, (Mark(tagged(str(least), term)) for term in terms)))
    return joined(Or, found)


def leaves(tree: Condition) -> Iterator[Leaf]:
    if isinstance(tree, Not):
        yield from leaves(tree.part)
    elif isinstance(tree, And | Or):
        yield from chain(*map(leaves, tree.parts))
    else:
        yield tree


def is_among(terms: Terms, leaf: Phrase | Mark) -> bool:
    if isinstance(leaf, Phrase):
        return any(leaf.needle in terms.fields[field] for field in fields_of(leaf.field))
    if isinstance(leaf, Forms):
        return any(mark.name in terms.stems for mark in leaf.marks(terms.language))
    return leaf.name in terms.stems or (leaf.name[1].isdigit() and leaf.name in terms.mentions)


def is_met(tree: Condition, has: Callable[[Any], bool]) -> bool:
    """`has` answers for each `Phrase` and `Mark`."""
    if isinstance(tree, Not):
        return not is_met(tree.part, has)
    if isinstance(tree, And | Or):
        test: Callable[[Iterable[bool]], bool] = all if isinstance(tree, And) else any
        return test(is_met(part, has) for part in tree.parts)
    return has(tree)


# Marks, and phrases of a single term, of which an article has at least one.
Clause = frozenset[Phrase | Mark]


def clauses(tree: Condition) -> list[Clause]:
    """What every match has, the most telling first. None where a match needs no term at all."""
    if isinstance(tree, Mark) or (isinstance(tree, Phrase) and len(tree.terms) == 1):
        return [frozenset([tree])]
    if isinstance(tree, Not):
        return []
    if isinstance(tree, Or):
        each = list(map(clauses, tree.parts))
        return [frozenset().union(*(own[0] for own in each))] if all(each) else []
    found: list[Clause]
    if isinstance(tree, And):
        found = [clause for part in tree.parts for clause in clauses(part)]
    else:
        found = [frozenset([Phrase(tree.field, (term,))]) for term in tree.terms[:-1]]
        found.append(frozenset([Phrase(tree.field, tree.terms[-1:], tree.is_prefix)]))
    return sorted(dict.fromkeys(found), key=_rarity, reverse=True)


def _rarity(clause: Clause) -> int:
    """A guess from the length, with no statistics."""
    lengths = (len(each.terms[0].encode()) for each in clause if isinstance(each, Phrase))
    return min(lengths, default=0)
