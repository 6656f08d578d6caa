"""Short selectors for an element, from the names that a site's other pages will have too."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,49}")
# A story's number, a build's hash, a state, or a post's own tags.
_TRANSIENT = re.compile(
    r"""\d{3} | \d[A-Za-z]+\d | [a-z]\d+[A-Za-z]{2} | [A-Z][a-z]?[A-Z]+[a-z]{1,2}[A-Z]
    | ^_ | [-_]\d\d+$
    | ^(?:css|sc|jsx|svelte|emotion|astro|tag|category|format|status|is|has|no|js)-(?!list|links)
    | (?:^|[-_])(?:active|first|last|odd|even|selected|loaded|lazyloaded|open|sticky)$
    | ^(?=[^_-]{5}$)(?=.*\d)(?=.*[A-Z])
    | ^(?=[a-zA-Z]{5,7}$)(?:[a-z]?[A-Z].*[A-Z]|[a-z][A-Z]|[a-z]+[A-Z]{2}[a-z]
        |[^aeiouyAEIOUY]*[A-Z][^aeiouyAEIOUY]*$)""",
    re.VERBOSE,
)
# These say how an element looks, and not what it is.
_LOOKS = re.compile(
    r"""-?(?:[mp][trblxyse]?|[wh]|f[sw]|col|row|grid|flex|d|u|bg|gap|space|border|font|items|justify
    |max|min|order|leading|tracking|rounded|align|float|pull|overflow|z|self|shadow|tw)-.*
    |text-(?:[a-z]{2}|\dxl|base|left|right|center|white|black|\w+-\d+)|f\d+|[mp][trbl]?\d+
    |clearfix|clear|cf|f[lr]|row|col|flex|grid|block|inline(?:-\w+)?|relative|absolute|hidden
    |whitespace-.*|not-prose|text-color-.*|uppercase|bold|italic|underline|group""",
    re.VERBOSE,
)
# A CSS module's class keeps its start from one build to the next.
_MODULE = re.compile(
    r"([A-Za-z][A-Za-z-]+_{1,2}[A-Za-z][A-Za-z-]*_{1,3}|(?:[A-Z][a-z]+){2,}-(?:sc-)?)[\w-]{5,7}"
)
_DESCRIPTIVE = re.compile(
    r"article|story|post|entry|content|body|text|title|headline|date|time|author|byline|source"
    r"|tags|list|news|next|pag|caption|main",
    re.IGNORECASE,
)
_MARKS = ("itemprop", "property", "name", "rel", "data-testid", "data-component", "role")
_MARK_VALUE = re.compile(r"[A-Za-z][A-Za-z:._ -]{0,49}")
# Tags that say enough without a name.
_MEANINGFUL = frozenset(
    "article aside figcaption figure footer form h1 header main nav noscript time title".split()
)
_REACH = 8


def names_of(element: Element) -> list[str]:
    """Selectors of one step, the likeliest to last first. Never by position."""
    tag = tag_of(element)
    marks = [
        f'{tag}[{name}="{value}"]'
        for name in _MARKS
        if (value := element.attr(name))
        and _MARK_VALUE.fullmatch(value)
        and (name != "name" or tag == "meta")
        and (name != "rel" or not re.search("no(?:follow|opener|referrer)", value))
    ]
    written = (element.attr("class") or "").split()[:20]
    modules = {name: found[1] for name in written if (found := _module(name))}
    classes = [name for name in written if name not in modules and _lasts(name)]
    own = [f"{tag}#{name}" for name in [element.attr("id") or ""] if _lasts(name)]
    own += [f"{tag}.{name}" for name in classes[:4]]
    own += [f'{tag}[class*="{start}"]' for start in modules.values()]
    descriptive = [name for name in own if _DESCRIPTIVE.search(name[len(tag) :])]
    bare = [tag] if tag in _MEANINGFUL else []
    both = [f"{tag}.{'.'.join(classes[:3])}"] if len(classes) > 1 else []
    first = [mark for mark in marks if "[data-" not in mark and "[role" not in mark]
    first += bare if tag == "figcaption" else []
    return list(dict.fromkeys([*first, *descriptive, *bare, *own, *marks, *both]))


def selectors_for(element: Element) -> Iterator[str]:
    """Ever longer selectors that match the element, and perhaps others."""
    own = names_of(element)[:4]
    yield from own
    steps = [*own[:2], tag_of(element)]
    outer = [it for it in islice(element.ancestors, _REACH) if isinstance(it, Element)]
    outer = [it for it in outer if it.tag not in ("body", "html", "head")]
    for around in outer:
        yield from (f"{name} {step}" for name in names_of(around)[:3] for step in steps)
    path = steps
    for around in outer[:3]:
        names = names_of(around)[:2]
        yield from (f"{name} > {step}" for name in names for step in path)
        path = [f"{(names or [tag_of(around)])[0]} > {step}" for step in path]
    named = [names[0] for around in outer if (names := names_of(around))]
    if named:
        yield from (f"{far} {named[0]} {step}" for far in named[1:] for step in steps)


def describe(element: Element) -> str:
    """Enough for a person to find the element."""
    return next(selectors_for(element), tag_of(element))


def tag_of(element: Element) -> str:
    return element.tag if _NAME.fullmatch(element.tag) else "*"


def _lasts(name: str) -> bool:
    return (
        bool(_NAME.fullmatch(name)) and not _TRANSIENT.search(name) and not _LOOKS.fullmatch(name)
    )


def _module(name: str) -> re.Match[str] | None:
    found = _MODULE.fullmatch(name)
    is_hashed = found and (name[0].isupper() or re.search(r"\d|.[A-Z]", name[found.end(1) :]))
    return found if is_hashed else None
