"""The authors: who wrote the story, as against who edited, supplied or published it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from math import inf

from turbohtml import Node

from newscrawler.core.json_ld import JsonObject, as_list
from newscrawler.core.urls import host_of
from newscrawler.extraction.metadata.bylines import (
    JOINT,
    Authors,
    bare_names,
    closing_credits,
    is_personal_name,
    labelled_byline,
    name_by_dateline,
    unlabelled_bylines,
)
from newscrawler.extraction.metadata.candidates import Candidate, best, declared_text, letters
from newscrawler.extraction.metadata.cards import byline_at_foot, carded_authors, name_by_sign
from newscrawler.extraction.metadata.credits import credits
from newscrawler.extraction.metadata.given_names import has_given_name
from newscrawler.extraction.metadata.lines import Surroundings
from newscrawler.extraction.metadata.microdata import own_properties, property_value
from newscrawler.extraction.metadata.names import (
    looks_like_name,
    split_names,
    unique,
    without_roles,
)
from newscrawler.extraction.metadata.places import Places
from newscrawler.extraction.metadata.source import SOURCE_TAGS
from newscrawler.extraction.page import Page

_TAG = re.compile(r"(?:author(?:s|_?names?)?|byl(?:ine)?|dc(?:terms)?[.:]creator)$")
_DESK = re.compile(r"(?i)\b(?:editorial|editors|staff|team|(?:news)?desk|redaktion|rédaction)\b")
_SURNAME_FIRST = re.compile(r"^([^\s,]+), ([^\s,]+(?: \w\.?)?)$")


def author_candidates(
    page: Page,
    headline: Node | None,
    around: Surroundings,
    places: Places,
    site: set[str],
    language: str,
    *,
    thorough: bool = False,
) -> list[Authors]:
    # Each source, with the weight that makes it needless to read.
    sources = (
        (_in_json_ld(page), 6.0),
        (_in_meta_tags(page, around if language == "zh" else None), inf),
        (_in_microdata(page, headline), 5.0),
        (labelled_byline(around), 5.0),
        (unlabelled_bylines(around), 4.5),
        (closing_credits(around, language), 3.45),
        (bare_names(around), 2.9),
        (carded_authors(page, places), 2.9),
        (byline_at_foot(around, places), 2.6),
        (name_by_sign(around, places), 2.4),
        (name_by_dateline(around, language), 2.4),
    )
    found: list[Authors] = []
    for candidates, enough in sources:
        is_settled = not thorough and any(candidate.weight >= enough for candidate in found)
        if is_settled and not (enough >= 4.5 and _is_shared(found, around)):
            break
        for candidate in map(_as_japanese, candidates) if language == "ja" else candidates:
            people = [name for name in candidate.value if letters(name) not in site]
            declared = candidate.origin.startswith("JSON-LD")
            if people and all(letters(_DESK.sub("", name)) in site for name in people):
                found.append(replace(candidate, weight=min(candidate.weight, 3.0)))
            elif people:
                names = candidate.value if declared else people
                found.append(replace(candidate, value=unique(names)))
            # A story that the publisher signs has that author, if no person turns up.
            elif declared or candidate.origin in ("byline", "credit after the story"):
                found.append(replace(candidate, weight=2.5))
            # A personal site goes by its writer's name.
            elif is_personal_name(candidate.value[0]):
                found.append(replace(candidate, weight=1.5))
    return _fullest_first(found)


def _as_japanese(candidate: Authors) -> Authors:
    """What would be two short Chinese names is one person's family name and given name."""
    names = candidate.value
    is_one = len(names) == 2 and len(whole := " ".join(names)) <= 6 and not whole.isascii()
    return replace(candidate, value=[whole]) if is_one else candidate


def _is_shared(found: list[Authors], around: Surroundings) -> bool:
    """Whether the page shows a sole author's name with another's joined to it, or next to it."""
    names = best(found) or []
    lines = around.below[:8] if len(names) == 1 else []
    texts = ["" if it.is_prose else it.text.replace("\t", " ") for it in lines]
    for at, text in enumerate(texts):
        if names[0] in text:
            beside = texts[max(at - 1, 0) : at + 2] + [it.text for it in lines[at].pieces]
            if JOINT.search(text) or any(x not in names[0] and is_personal_name(x) for x in beside):
                return True
    return False


def _fullest_first(found: list[Authors]) -> list[Authors]:
    """Templates often declare only the first author, or only a first name."""
    if len(found) < 2:
        return found
    top = max(found, key=lambda candidate: candidate.weight)
    said = set(" ".join(top.value).split())
    for at, candidate in enumerate(found):
        added = [name for name in candidate.value if name not in top.value]
        is_fuller = said < set(" ".join(candidate.value).split()) and candidate.weight >= 2.6
        if is_fuller and [x for x in without_roles(added) if is_personal_name(x.title())] == added:
            found[at] = replace(candidate, weight=top.weight + 0.1)
    return found


def _in_json_ld(page: Page) -> Iterator[Authors]:
    for node in page.own_nodes:
        authors = page.resolve(node.get("author") or node.get("creator"))
        names = [name for author in authors for name in _names_of(author)]
        people = any(author.get("@type") != "Organization" for author in authors)
        if names:
            # One word is often an account's name, where the page shows the writer's.
            is_account = len(names) == 1 and " " not in names[0] and names[0].isascii()
            yield Candidate(
                names, "JSON-LD author", (3.9 if is_account else 6.0) if people else 2.8
            )


def _names_of(author: JsonObject) -> list[str]:
    # An organisation's further names are aliases.
    most = 1 if "Organization" in str(author.get("@type")) else 30
    written = [declared_text(name) for name in as_list(author.get("name"))[:most]]
    if not any(written):
        parts = (declared_text(author.get(key)) for key in ("givenName", "familyName"))
        written = [" ".join(parts)]
    return [name for byline in written for name in split_names(byline, one_person=True)]


def _in_microdata(page: Page, headline: Node | None) -> Iterator[Authors]:
    names = []
    for element in own_properties(page, headline, "author"):
        for named in element.select("[itemprop~=name]")[:10] or [element]:
            names += split_names(property_value(named), one_person=True)
    if names:
        yield Candidate(names, "microdata author", 4.5 if " " in names[0] else 3.2)


def _in_meta_tags(page: Page, around: Surroundings | None) -> Iterator[Authors]:
    """Given the text of a Chinese page, leave out its editor and source, which such tags name."""
    for tag in [tag for tag in page.metas if _TAG.search(tag[-20:])][:10]:
        values = page.metas[tag]
        bylines = [declared_text(value) for value in values[:30] if not _names_site(value, page)]
        if tag.startswith(("dc", "citation")):
            bylines = [_SURNAME_FIRST.sub(r"\2 \1", byline) for byline in bylines]
        names = [name for byline in bylines for name in split_names(byline)]
        if names and around:
            lines = around.onward
            sources = [*credits(lines, "source"), *filter(None, map(page.meta, SOURCE_TAGS))]
            names = [name for name in names if not any(source in name for source in sources)]
            others = " ".join(chain(credits(lines, "editor"), sources))
            titled = page.document.select_one("title")
            others += titled.text[:500] if titled else ""
            # In the plain tag, Latin letters spell an account or the maker of the site's software.
            is_plain = tag != "article:author"
            names = [it for it in names if it not in others and not (is_plain and it.isascii())]
        if names:
            full_name = " " in names[0] and looks_like_name(names[0])
            # The plain tag is the one that templates fill with the company's name.
            plain = 3.4 if has_given_name(names[0]) else 2.85
            weight = (plain if tag == "author" else 3.5) if full_name else 2.0
            yield Candidate(names, f"meta {tag}", weight)


def _names_site(byline: str, page: Page) -> bool:
    """A name that comes with the site's address, and not a mailbox there, is the publisher's."""
    return host_of(page.url) in byline and "@" not in byline
