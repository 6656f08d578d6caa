"""The story's tags or keywords."""

import re
from collections.abc import Iterator

from turbohtml import Element, Text

from newscrawler.core.json_ld import as_list
from newscrawler.core.plain_text import tidy, width
from newscrawler.core.urls import absolute_url, host_of
from newscrawler.extraction.metadata.candidates import Candidate, declared_text, letters
from newscrawler.extraction.metadata.credits import TAG_LABELS, credits
from newscrawler.extraction.metadata.lines import Surroundings, class_and_id, short_text
from newscrawler.extraction.metadata.names import unique
from newscrawler.extraction.metadata.places import Places
from newscrawler.extraction.page import Page
from newscrawler.extraction.tag_pages import is_tag_page

_SEPARATOR = re.compile(r"[,;|，；、،]")
_CHINESE_WORDS = r"[\u4e00-\u9fff] [\u4e00-\u9fff]"
MOST_TAGS = 30

_TAG_LIST = re.compile(
    r"(?<![a-z])(?:post|article|entry)?(?:tag(?:s|-?list|-wrap)|keywords|topics)(?![a-z]|\S*share)"
)
_TAG_LISTS = (
    "[class*=tag i]:is([class*=tags i], [class*=list i], [class*=wrap]), .keywords, [class*=topics]"
)
_CATEGORY = re.compile(r"categor(?!y-)|[?&]cat=|cat-links")
_CATEGORY_LINK = "a[href*='/categor']:not(nav a)"
# What a template prints for a value that was never set, or for a post with no tags.
_UNSET = re.compile(
    r"(?i)undefined|null|none|\[object object]|no tags|untagged|(?:暂?无|没有)标签|无"
)
_OWN_TAG = "[rel~=tag]:not(:is(aside, [class*=side], [id*=side]) *)"
_SIDEBAR = ":is(.sidebar, #sidebar):not(article *)"
_IN_CLOUD = "[class*=cloud] [style*=font-size]"
# Not a colour or a selector in the story's scripts and styles.
_HASH_AND_WORD = re.compile(r"#(?<![:'\"(=/].)(?![\da-f]{3,8}\b) ?[^\W\d][\w-]*+(?! ?[{.])")
_HASHTAG = re.compile(r"\s*# ?[^\W\d][\w +#.-]{0,30}\s*")
_COUNT = re.compile(r" ?[(（]\d+[)）]$")
_LABEL_OR_COUNT = re.compile(r"(?i)[:：]$|^(?:tags?|tagged|topics|[标標][签籤])$|^[\d\W]+$")


def tag_candidates(
    page: Page, around: Surroundings, places: Places, title: str | None, site: set[str]
) -> Iterator[Candidate[list[str]]]:
    """Those of each origin that has any, the most trusted first."""
    # Keywords are often padded with the title and the site's name.
    padding = site | {letters(title or ""), ""}
    for rank, (origin, values) in enumerate(_written(page, around, places)):
        # A post may well be named after one of its tags.
        unwanted = padding if "keywords" in origin else site | {""}
        if tags := [tag for tag in split_tags(values, unwanted) if letters(tag) not in unwanted]:
            yield Candidate(unique(tags)[:MOST_TAGS], origin, 6 - rank)


def _written(
    page: Page, around: Surroundings, places: Places
) -> Iterator[tuple[str, list[object] | list[str]]]:
    yield "meta article:tag", page.metas.get("article:tag", [])
    yield "JSON-LD keywords", as_list(page.article_node.get("keywords"))
    yield "meta news_keywords", page.metas.get("news_keywords", [])
    yield "tag links", _shown_tags(page, places)
    yield "labelled tags", _labelled_tags(around, places)
    yield "meta keywords", _own_keywords(page, places)
    # With no weight, for an explanation.
    yield "meta keywords that the story does not mention", page.metas.get("keywords", [])[:1]


def _own_keywords(page: Page, places: Places) -> list[str]:
    """Many sites give every page the same keywords, of which a story then mentions none."""
    written = page.metas.get("keywords", [])[:1]
    if not written or (text := places.story_text) is None:
        return written
    mentioned = {tag for tag in split_tags(written, set()) if tag and tag.lower() in text}
    # The story's category, which templates put among them, is no sign that they are its own.
    if 0 < len(mentioned) <= 2:
        mentioned -= {tidy(it.text[:100]) for it in page.document.select(_CATEGORY_LINK)[:50]}
    return written if mentioned else []


def _shown_tags(page: Page, places: Places) -> list[str]:
    rows: dict[Element, list[Element]] = {}
    for link in page.document.select("a:is([href*=tag], [rel~=tag])")[:150]:
        if (row := _row_of(link)) is not None:
            rows.setdefault(row, []).append(link)
    if tags := _nearest_row(rows, places):
        return tags
    text = places.story_text or ""
    may_have_hashtags = "#" in text and _HASH_AND_WORD.search(text)
    if may_have_hashtags and (tags := _nearest_row(_hashtags(page), places)):
        return tags
    named = [it for it in page.document.select(_TAG_LISTS)[:20] if _lists_tags(it)][:10]
    lists = [it.parent if _is_icon(it) and isinstance(it.parent, Element) else it for it in named]
    return _nearest_row({each: _entries(each) for each in lists}, places)


def _hashtags(page: Page) -> dict[Element, list[Element]]:
    """Rows of links within the site that each read "#word", wherever they lead."""
    rows: dict[Element, list[Element]] = {}
    for link in page.document.select(":is(p, div, span) > a[href]:not([href^='#'])")[:300]:
        target = _HASHTAG.fullmatch(link.text) and absolute_url(page.base_url, link.attr("href"))
        if target and host_of(target) == host_of(page.url) and isinstance(link.parent, Element):
            rows.setdefault(link.parent, []).append(link)
    return rows


def _lists_tags(element: Element) -> bool:
    """Some themes have no page for a tag, and only a class says what these are."""
    named = class_and_id(element)
    is_named = _TAG_LIST.search(named) and not _CATEGORY.search(named)
    return bool(is_named) and not element.select_one("h1, p, time")


def _is_icon(element: Element) -> bool:
    """One that opens a row, and has no other icon after it."""
    return not element.text.strip() and element.matches(":is(i, svg):first-child:only-of-type")


def _entries(row: Element) -> list[Element]:
    """A list's items, of which only some may be linked, else its links at whatever depth."""
    items = [it for it in row.children[:60] if isinstance(it, Element) and it.tag in ("span", "li")]
    links = row.select("a")[:60]
    if sum(it.select_one("a") is not None for it in items) < len(links):
        items = links
    return [it for it in items if not _is_category(it.select_one("a") or it)]


def _nearest_row(rows: dict[Element, list[Element]], places: Places) -> list[str]:
    """The row of tags that is nearest to the headline, in the story or on its card."""
    found = []
    for row, tags in list(rows.items())[:20]:
        if not tags:
            continue
        distance = places.distance(tags[0])
        # A theme's foot for the post may stand just outside the story's own box.
        reach = 2 if tags[0].matches(_OWN_TAG) else 0
        if distance is None:
            continue
        is_beside = any(box.matches(_SIDEBAR) for box in places.boxes(row))
        is_own = places.in_story(distance - reach) or places.is_at_foot(row)
        if not ((is_own and not is_beside) or places.dated_box(row)):
            continue
        texts = [it for it in map(_name_of, tags) if not _LABEL_OR_COUNT.search(it)]
        # A word that a sentence links to its tag's page is no list of the story's tags.
        words = sum(len(it.data.strip()) for it in row.children[:200] if isinstance(it, Text))
        is_list = words <= 60 + len(tags) or tags[0].matches("[rel~=tag]")
        if texts and is_list and not tags[0].matches(_IN_CLOUD):
            found.append((distance, -len(texts), texts))
    return min(found)[2] if found else []


def _labelled_tags(around: Surroundings, places: Places) -> list[str]:
    # From the colon backwards, which is many times quicker than from the word.
    parts = (places.story_text or "")[-3000:].replace("：", ":").split(":")[:-1]
    if not any(part.rstrip().endswith(TAG_LABELS) for part in parts):
        return []
    lines = [line for line in around.below + around.further if not line.is_prose]
    return next(credits(lines, "tags"), "").split("\t")


def _name_of(tag: Element) -> str:
    """Without the number of its posts."""
    runs = [run for run in short_text(tag) or () if run.strip()]
    is_counted = len(runs) > 1 and runs[-1].strip().isdecimal()
    return _COUNT.sub("", tidy("".join(runs[:-1] if is_counted else runs)))


def _row_of(link: Element) -> Element | None:
    """The element that lists this link to a tag's page with the others; None if it is no tag."""
    parent = link.parent
    is_tag = is_tag_page(link.attr("href") or "") or link.matches("[rel~=tag]")
    if not (is_tag and isinstance(parent, Element)) or _is_category(link):
        return None
    is_wrapped = len(parent.find_all("a", limit=2)) == 1 and (
        parent.tag in ("li", "span") or parent.text.strip() == link.text.strip()
    )
    outer = parent.parent if is_wrapped else parent
    if is_wrapped and isinstance(outer, Element) and outer.matches("li:has(> :only-child)"):
        outer = outer.parent
    return outer if isinstance(outer, Element) else None


def _is_category(link: Element) -> bool:
    named = class_and_id(link.parent) if isinstance(link.parent, Element) else ""
    return bool(_CATEGORY.search(f"{link.attr('href')} {link.attr('rel')} {named}"))


def split_tags(values: list[object] | list[str], padding: set[str]) -> Iterator[str]:
    for text in map(declared_text, values[:MOST_TAGS]):
        if letters(text) in padding:
            continue
        parts = _SEPARATOR.split(text)
        if len(parts) == 1 and not text.isascii() and re.search(_CHINESE_WORDS, text):
            parts = text.split()
        tags = (part.strip().lstrip("# ") for part in parts)
        yield from (tag for tag in tags if width(tag) <= 60 and not _UNSET.fullmatch(tag))
