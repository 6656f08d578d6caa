"""The story's tags or keywords."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from newscrawler.core.json_ld import as_list
from newscrawler.core.plain_text import tidy, width
from newscrawler.core.urls import absolute_url, host_of
from newscrawler.extraction.metadata.candidates import Candidate, declared_text, letters
from newscrawler.extraction.metadata.credits import TAG_LABELS, credits
from newscrawler.extraction.metadata.lines import Surroundings, class_and_id, short_text
from newscrawler.extraction.metadata.names import unique
from newscrawler.extraction.metadata.places import Places
from newscrawler.extraction.metadata.signs import is_tag_icon, tooltip
from newscrawler.extraction.metadata.slots import slot_of
from newscrawler.extraction.page import Page
from newscrawler.extraction.tag_pages import is_tag_page

Slots = dict[str, list[str]]

_SEPARATOR = re.compile(r"[,;|，；、،]")
_CHINESE_WORDS = r"[\u4e00-\u9fff] [\u4e00-\u9fff]"
MOST_TAGS = 30

_TAG_LIST = re.compile(
    r"(?<![a-z])(?:post|article|entry)?(?:tag(?:s|-?list|-wrap)|keywords|topics)(?![a-z]|\S*share)"
)
_TAG_ITEM = re.compile(r"(?<!\S)(?:\S+[-_])?tag(?:[-_]+(?:item|link|name|pill))?(?!\S)")
_NAMED = "[class*=tag i], .keywords, [class*=topics]"
_LABEL = re.compile(rf"(?i)\W*(?:{'|'.join(TAG_LABELS)})\W*")
_LABELS = frozenset(
    case(label) + end
    for label in TAG_LABELS
    for case in (str.lower, str.capitalize, str.title, str.upper)
    for end in ("", ":", " :", "：")
)
_DESCRIBED = "[aria-label*=tag i], [title*=tag i], [aria-label*=标签], [title*=标签]"
_ITEMS = ("span", "li", "dd")
_BLOCKS = ("div", "p", "ul", "ol", "section", "nav")
_CATEGORY = re.compile(r"categor(?!y-)|[?&]cat=|cat-links")
_CATEGORY_LINK = "a[href*='/categor']:not(nav a)"
# What a template prints for a value that was never set, or for a post with no tags.
_UNSET = re.compile(
    r"(?i)undefined|null|none|\[object object]|no tags|untagged|(?:暂?无|没有)标签|无"
)
# What a publisher's software notes for itself among the keywords.
_INTERNAL = re.compile(
    r"_\w|\[[A-Z ]+]$|[\da-f]{8}-[\da-f]{4}-"
    r"|(?i:(?:page|article|content|display).?type|(?:nlp )?category): "
)
_ABOUT_TAGS = re.compile(
    rf"(?i)(?<![a-z])(?:{'|'.join(TAG_LABELS)}|тегов)(?![a-z])(?!\W*[:：]\W*(?!none|无)\w)"
)
_OWN_TAG = "[rel~=tag]:not(:is(aside, [class*=side], [id*=side]) *)"
_IN_CLOUD = "[class*=cloud] [style*=font-size]"
# Not a colour or a selector in the story's scripts and styles.
_HASH_AND_WORD = re.compile(r"#(?<![:'\"(=/].)(?![\da-f]{3,8}\b) ?[^\W\d][\w-]*+(?! ?[{.])")
_MAY_BE_HASHTAG = ":is(p, div, span, li) > a[href]:not([href^='#']), :is(div, span) > span"
_HASHTAG = re.compile(r"\s*# ?[^\W\d][\w +#.-]{0,30}\s*")
_COUNT = re.compile(r" ?[(（]\d+[)）]$")
_LABEL_OR_COUNT = re.compile(
    r"(?i)[:：]$|^\d*\s?(?:(?:all|more) )?(?:tags?|tagged|topics|[标標][签籤])$"
    r"|^[\d\W]+$"
)


def tag_candidates(
    page: Page,
    around: Surroundings,
    places: Places,
    title: str | None,
    site: set[str],
    slots: Slots,
) -> Iterator[Candidate[list[str]]]:
    """Those of each origin that has any, the most trusted first.

    `slots` is filled with the rows that the site's other stories may show to be the tags.
    """
    # Keywords are often padded with the title and the site's name.
    padding = site | {letters(title or ""), ""}
    for rank, (origin, values) in enumerate(_written(page, around, places, slots)):
        # A post may well be named after one of its tags.
        unwanted = padding if "keywords" in origin else site | {""}
        if tags := [tag for tag in split_tags(values, unwanted) if letters(tag) not in unwanted]:
            yield Candidate(unique(tags)[:MOST_TAGS], origin, 6 - rank)


def _written(
    page: Page, around: Surroundings, places: Places, slots: Slots
) -> Iterator[tuple[str, list[object] | list[str]]]:
    yield "meta article:tag", page.metas.get("article:tag", [])
    yield "JSON-LD keywords", as_list(page.article_node.get("keywords"))
    yield "meta news_keywords", page.metas.get("news_keywords", [])
    yield "tag links", (shown := _shown_tags(page, places, slots))
    yield "labelled tags", _labelled_tags(around, places)
    # Where the story's own row says that it has none, these are the site's.
    yield (
        "meta keywords",
        [] if shown and _UNSET.fullmatch(shown[0]) else _own_keywords(page, places),
    )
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


def _shown_tags(page: Page, places: Places, slots: Slots) -> list[str]:
    rows: dict[Element, list[Element]] = {}
    for link in page.document.select("a:is([href*=tag], [rel~=tag])")[:150]:
        if (row := _row_of(link)) is not None:
            rows.setdefault(row, []).append(link)
    if tags := _nearest_row(rows, places):
        return tags
    # In a column, the story's own tags are marked just as a cloud of the site's may be.
    _note({row: it for row, it in rows.items() if it[0].matches("[rel~=tag]")}, places, slots)
    text = places.story_text or ""
    may_have_hashtags = "#" in text and _HASH_AND_WORD.search(text)
    if may_have_hashtags and (tags := _nearest_row(_hashtags(page), places)):
        return tags
    named = _named_rows(page, places, slots)
    return _nearest_row(named, places) or _nearest_row(_labelled_rows(places), places)


def _note(rows: dict[Element, list[Element]], places: Places, slots: Slots) -> None:
    for items in islice(rows.values(), 4):
        if len(items) <= 10 and not places.is_other_storys(items[0]):
            names = unique(list(split_tags(_names(items), {""})))
            slots.update({slot_of(items[0]): names} if names else {})


def _named_rows(page: Page, places: Places, slots: Slots) -> dict[Element, list[Element]]:
    """Some themes have no page for a tag, and only a class or an icon says what these are."""
    rows: dict[Element, list[Element]] = {}
    items: dict[Element, list[Element]] = {}
    for element in page.document.select(_NAMED)[:40]:
        named, parent = class_and_id(element), element.parent
        if not isinstance(parent, Element):
            continue
        if is_tag_icon(element):
            rows[parent] = _entries_after(element)
        elif _TAG_LIST.search(named) and not _CATEGORY.search(named):
            if not element.select_one("h1, p, time, [class*=author]"):
                rows[element] = _entries(element)
        elif _TAG_ITEM.search(named) and element.tag in ("a", *_ITEMS):
            items.setdefault(_row_around(element, parent), []).append(element)
    _note({row: it for row, it in items.items() if places.is_own(it[0])}, places, slots)
    for row, alike in items.items():
        # One alone may be a badge such as "Opinion", or the link to the story's section.
        href = alike[0].attr("href")
        if len(alike) > 1 or (href and href not in page.url):
            rows.setdefault(row, [it for it in alike if not _is_filed(it)])
    return rows


def _labelled_rows(places: Places) -> dict[Element, list[Element]]:
    """Those that follow a word such as "Tags" in an element of its own, or have it as a tooltip."""
    rows: dict[Element, list[Element]] = {}
    for box in places.story_boxes:
        for row in box.select(_DESCRIBED)[:5]:
            if row.tag != "a" and _LABEL.fullmatch(tooltip(row)):
                rows[row] = _entries(row)
        if _LABELS.isdisjoint(box.stripped_strings):
            continue
        for run in islice(box.descendants, 3000):
            if type(run) is Text and run.data.strip() in _LABELS:
                label = run if run.next_sibling is not None else run.parent
                if label is not None and isinstance(label.parent, Element):
                    rows[label.parent] = _entries_after(label)
    return rows


def _hashtags(page: Page) -> dict[Element, list[Element]]:
    """Rows of items that each read "#word", and lead nowhere or anywhere within the site."""
    rows: dict[Element, list[Element]] = {}
    for item in page.document.select(_MAY_BE_HASHTAG)[:400]:
        if not _HASHTAG.fullmatch(item.text) or not isinstance(parent := item.parent, Element):
            continue
        if item.tag == "a":
            target = absolute_url(page.base_url, item.attr("href"))
            is_tag = bool(target) and host_of(target or "") == host_of(page.url)
        else:
            is_tag = not (item.closest("a, p, pre, code, blockquote") or item.select_one("a"))
        if is_tag:
            rows.setdefault(_row_around(item, parent), []).append(item)
    return rows


def _entries(row: Element) -> list[Element]:
    """A list's items, of which only some may be linked, else its links, else its own text."""
    items = [it for it in row.children[:60] if isinstance(it, Element) and it.tag in _ITEMS]
    links = row.select("a")[:60]
    if sum(it.select_one("a") is not None for it in items) < len(links):
        items = links
    elif len(items) == 1 and len(inner := items[0].select("span, li")) > 1:
        items = inner
    if not items and not (row.matches("a, p *") or row.select_one("div, p, input, button")):
        return [row]
    return [it for it in items if not _is_filed(it)]


def _entries_after(label: Node) -> list[Element]:
    """The one list that follows a label or an icon, or the like items that do."""
    after: list[Element] = []
    for node in islice(label.next_siblings, 60):
        if isinstance(node, Element):
            if after and (node.tag != after[0].tag or node.tag in _BLOCKS):
                break
            after.append(node)
        elif any(map(str.isalnum, node.text)):
            break
    if len(after) == 1 and after[0].tag not in ("a", "em", "b", "code"):
        entries = _entries(after[0])
        is_all = letters("".join([it.text for it in entries])) == letters(after[0].text)
        return entries if is_all else []
    return [it for it in after if not _is_filed(it)]


def _is_filed(item: Element) -> bool:
    """Whether it is the story's category."""
    return _is_category(item.select_one("a") or item)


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
        if not (places.owns(tags[0], distance - reach) or places.dated_box(row)):
            continue
        texts = _names(tags)
        if len(texts) == 1 and not tags[0].matches("a, :has(a)") and _ABOUT_TAGS.search(texts[0]):
            texts = ["none"]  # as in "Keine Tags"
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
    lines = [line for line in around.onward if not line.is_prose]
    return next(credits(lines, "tags"), "").split("\t")


def _names(items: list[Element]) -> list[str]:
    return [it for it in map(_name_of, items) if not _LABEL_OR_COUNT.search(it)]


def _name_of(tag: Element) -> str:
    """Without its label, or the number of its posts."""
    runs = [run for run in short_text(tag) or () if run.strip()]
    is_counted = len(runs) > 1 and runs[-1].strip().isdigit()
    name = _COUNT.sub("", tidy("".join(runs[:-1] if is_counted else runs)))
    label, _, rest = name.replace("：", ":").partition(":")
    return rest.strip() if rest and _LABEL.fullmatch(label) else name


def _row_of(link: Element) -> Element | None:
    """The element that lists this link to a tag's page with the others; None if it is no tag."""
    parent = link.parent
    is_tag = is_tag_page(link.attr("href") or "") or link.matches("[rel~=tag]")
    if not (is_tag and isinstance(parent, Element)) or _is_category(link):
        return None
    return _row_around(link, parent)


def _row_around(item: Element, parent: Element) -> Element:
    is_wrapped = len(parent.find_all(item.tag, limit=2)) == 1 and (
        parent.tag in ("li", "span") or parent.text.strip() == item.text.strip()
    )
    outer = parent.parent if is_wrapped else parent
    if is_wrapped and isinstance(outer, Element) and outer.matches("li:has(> :only-child)"):
        outer = outer.parent
    return outer if isinstance(outer, Element) else parent


def _is_category(link: Element) -> bool:
    named = class_and_id(link.parent) if isinstance(link.parent, Element) else ""
    # Some generators keep their tags' pages under /categories/.
    href = "" if link.matches(".tag[rel=tag]") else link.attr("href")
    return bool(_CATEGORY.search(f"{href} {link.attr('rel')} {named}"))


def split_tags(values: list[object] | list[str], padding: set[str]) -> Iterator[str]:
    for text in map(declared_text, values[:MOST_TAGS]):
        if letters(text) in padding:
            continue
        parts = _SEPARATOR.split(text)
        if len(parts) == 1 and not text.isascii() and re.search(_CHINESE_WORDS, text):
            parts = text.split()
        tags = (part.strip().lstrip("# ") for part in parts)
        tags = (tag for tag in tags if not (_UNSET.fullmatch(tag) or _INTERNAL.match(tag)))
        yield from (tag for tag in tags if width(tag) <= 60)
