"""Debian 12 has Python 3.11.2, whose regular expressions have a fault that 3.11.5 mends.

Where a round of a possessive group such as `(?:...)*+` fails after a repeat, a choice or an
assertion has moved on, the match goes on from there and not from the round's start (CPython's
gh-106052). `(?>(?:...)*)` means the same and is right everywhere, but takes memory for each round.
"""

import importlib
import pkgutil
import re
from re import _parser

import pytest

import newscrawler

ONE_CHARACTER = {_parser.LITERAL, _parser.NOT_LITERAL, _parser.IN, _parser.ANY}


def is_safe(steps):
    """Whether it can fail only while it has matched nothing but single characters."""
    for place, (kind, value) in enumerate(steps):
        rest = steps[place + 1 :]
        if kind is _parser.BRANCH:
            return not place and not rest and all(map(is_safe, value[1]))
        if kind is _parser.POSSESSIVE_REPEAT:
            return not rest and len(value[2]) == 1 and (not place or not value[0])
        if kind not in ONE_CHARACTER:
            return False
    return True


def has_the_fault(part):
    if not (part and isinstance(part, _parser.SubPattern | tuple | list)):
        return False
    if isinstance(part, tuple) and part[0] is _parser.POSSESSIVE_REPEAT and not is_safe(part[1][2]):
        return True
    return any(map(has_the_fault, part))


@pytest.mark.parametrize(
    ("pattern", "is_faulty"),
    [
        (r"(?:/(?!\.)\w*+)++", True),
        (r"x|(\d++(?:,\d++)*+)", True),
        (r"(?>(?:,\d++)*)", False),
        (r'"(?:[^"\\]++|\\.)*+', False),
    ],
)
def test_the_fault_is_known_by_its_shape(pattern, is_faulty):
    assert has_the_fault(_parser.parse(pattern)) == is_faulty


def test_no_pattern_has_it():
    names = [it.name for it in pkgutil.walk_packages(newscrawler.__path__, "newscrawler.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    found = {f"{it.__name__}.{name}": value for it in modules for name, value in vars(it).items()}
    patterns = {name: it for name, it in found.items() if isinstance(it, re.Pattern)}
    assert len(patterns) > 100
    parsed = {name: _parser.parse(it.pattern, it.flags) for name, it in patterns.items()}
    assert [name for name, tree in parsed.items() if has_the_fault(tree)] == []
