"""The pictures that a script holds as data: in JSON, or in its own arrays and objects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import NamedTuple

from newscrawler.core.javascript import STRING, string_value, without_comments
from newscrawler.gallery.furniture import is_named_as_furniture

_ENDING = r"\.(?:jpe?g|a?png|gif|webp|avif|bmp)\b"
_MAY_HAVE_ANY = re.compile(rf"(?i){_ENDING}|photo|image|picture")
_TOKEN = re.compile(rf"{STRING}|[\w$]+|[^\s\w]")
_FILE = re.compile(rf"(?i)[^<>\"{{}}|\n]*[^\s/]{_ENDING}(?:[?!@:/][^\s<>\"{{}}]*)?")
_ADDRESS = re.compile(r"(?:https?:/)?/[^\s<>\"{}]+")
_IMAGE_TAG = re.compile(r"""(?i)<img\s(?:[^<>]*?\s)??src=["']([^"'<>]+)""")
_INNER_JSON = re.compile(r'[\[{]\s*"')
_OF_PICTURES = re.compile(r"(?i)im(?:a?ge?)|photo|pic|galler|slide|thumb|poster|cover|src")
# Under these an address needs no ending. "Photo" may as well be the page about one.
_SURELY_A_PICTURE = re.compile(r"(?i)(?:image|img|thumb(?:nail)?)s?(?:[_-]?(?:url|src)s?)?")
_SMALL = re.compile(r"(?i)thumb|small|medium|preview|tiny|mini|msrc")
_CAPTIONS = ("alt", "alttext", "caption", "title", "description")
# As in `folder + names[i]`: a bare name is then only a piece of an address.
_FOLDER = re.compile(r"""/["']\s*[+;,]|/\$\{|\+\s*[\w.]+\[\w+\]""")
_BUILT = re.compile(rf"""(?i)(?:\+\s*["']|\}})[\w-]*{_ENDING}["'`]""")
_LONGEST, _DEEPEST = 2000, 1000


class Held(NamedTuple):
    # As written: the picture, and then smaller versions.
    addresses: list[str]
    caption: str | None


@dataclass
class _Bracket:
    sign: str
    name: str
    is_furniture: bool
    # Its addresses, each with its key.
    found: list[tuple[str, str]] = field(default_factory=list)
    captions: dict[str, str] = field(default_factory=dict)


def pictures_in(script: str) -> Iterator[Held]:
    if _MAY_HAVE_ANY.search(script):
        has_folder = bool(_FOLDER.search(script))
        found = _held(without_comments(script), may_nest=True)
        yield from (each for each in found if not has_folder or "/" in each.addresses[0])


def builds_addresses(script: str) -> bool:
    """Of pictures, from pieces that only running it puts together."""
    if _BUILT.search(script):
        return True
    names = _held(script, may_nest=False) if _FOLDER.search(script) else ()
    return any("/" not in each.addresses[0] for each in names)


def _held(script: str, may_nest: bool) -> Iterator[Held]:
    tokens = ["", "", *_TOKEN.findall(script), ""]
    brackets, indexed = [_Bracket("", "", False)], ""
    for place, token in enumerate(tokens[2:-1], 2):
        inner, before = brackets[-1], tokens[place - 1]
        if len(brackets) > _DEEPEST:
            return
        if token in "[{(":
            name = _name_at(tokens, place, indexed)
            brackets.append(
                _Bracket(token, name, inner.is_furniture or is_named_as_furniture(name))
            )
        elif token in "]})" and len(brackets) > 1:
            indexed = brackets.pop().name
            yield from _pictures_of(inner)
        elif (
            token[0] in "\"'" and not inner.is_furniture and "+" not in (before, tokens[place + 1])
        ):
            key, value = _name_at(tokens, place, indexed), string_value(token)
            is_listed = (inner.sign == "[" and before in "[,") or tokens[place - 2] in ("]", "push")
            if is_named_as_furniture(key):
                continue
            if before == ":" and key.lower() in _CAPTIONS:
                inner.captions[key.lower()] = value
            if may_nest and _INNER_JSON.search(value):
                yield from _held(value, may_nest=False)
            elif is_listed or (inner.sign == "{" and before == ":"):
                is_in_list = is_listed or any(each.sign == "[" for each in brackets[-3:])
                is_ours = is_in_list or _OF_PICTURES.search(f"{inner.name} {key}")
                if is_ours:
                    inner.found += ((key, it) for it in _addresses(value, key, inner.name))
    yield from _pictures_of(brackets[0])


def _name_at(tokens: list[str], place: int, indexed: str) -> str:
    """That of the key, variable or function which gets what begins here."""
    if tokens[place - 1] == "(":
        place -= 1
    if tokens[place - 1] == "push":
        return tokens[max(0, place - 3)]
    name = tokens[place - 2] if tokens[place - 1] in (":", "=") else tokens[place - 1]
    return indexed if name == "]" else name.strip("\"'[{(,")


def _addresses(value: str, key: str, outer: str) -> list[str]:
    if "<img" in value:
        return [it for it in map(unescape, _IMAGE_TAG.findall(value)) if _is_file(it)]
    name = outer if key in ("", "url", "src") else key
    is_sure = _SURELY_A_PICTURE.fullmatch(name) and _ADDRESS.fullmatch(value)
    return [value] if is_sure or _is_file(value) else []


def _is_file(value: str) -> bool:
    # A sentence, or a `srcset`, may end in a file's name too.
    is_one = " " not in value or ("/" in value.partition(" ")[0] and "," not in value)
    return len(value) < _LONGEST and is_one and bool(_FILE.fullmatch(value))


def _pictures_of(bracket: _Bracket) -> Iterator[Held]:
    """An object that has a picture in several sizes gives the larger."""
    if not (found := bracket.found):
        return
    if bracket.sign != "{":
        yield from (Held([address], None) for _, address in found)
        return
    caption = next(filter(None, map(bracket.captions.get, _CAPTIONS)), None)
    # Beside an address, a bare name is what the file was called when it was uploaded.
    found = [each for each in found if "/" in each[1]] or found
    small = [address for key, address in found if _SMALL.search(key)]
    large = [address for key, address in found if not _SMALL.search(key)]
    yield from (Held([address, *small[:1]], caption) for address in large or small[:1])
