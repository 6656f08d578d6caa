"""Whether markup away from the headline is about this story: in its box, or on a card of its own.

Tags and authors stand before, after or beside the text, in the same markup that a theme uses
for its teasers, comments and directories. Only their place tells them apart.
"""

import re
from functools import cached_property
from itertools import islice

from turbohtml import Element, Node

from newscrawler.core.dates import find_moment
from newscrawler.core.plain_text import tidy, width
from newscrawler.core.sites import site_of
from newscrawler.core.urls import absolute_url, host_of, url_id
from newscrawler.extraction.metadata.lines import (
    AUTHOR_PAGE,
    STORY_MARK,
    Surroundings,
    class_and_id,
    names_other_stories,
)
from newscrawler.extraction.page import Page

_INDEX_LINK = re.compile(
    r"author|autor|auteur|/tags?/| tag$|categor|topic|^#|^mailto:|share|[?&]url="
)
# The way to the posts before and after is at the story's own foot.
_ONWARD_LINKS = "a[href]:not([rel~=prev], [rel~=next], :is(nav, [class*=prev], [class*=next]) a)"
_DIRECTORY = re.compile(
    r"comment(?!ary|s?-(?:open|closed|on))|respon[sd]es?\b|replies|menu|(?<![a-z])(?:hot|site-?foot|global-?foot)"
)
_HEADINGS = "h1, h2, h3, h4, h5"
_SIDEBAR = ":is(.sidebar, #sidebar):not(article *)"
_COLUMN = "body > footer, :is(aside, [class*=side], [id*=side], [class*=widget]):not(article *)"
_YEAR = re.compile(r"(?:19|20)\d\d")
# A box with more text than this is a column, and no longer one teaser or card.
_LARGEST_BOX = 700


class Places:
    def __init__(self, page: Page, headline: Node | None, around: Surroundings) -> None:
        self._around = around
        self._page = page
        self._headline = headline
        self._foreign: dict[Element, bool] = {}

    def boxes(self, element: Element) -> list[Element]:
        """The element and those around it that do not hold the headline, innermost first."""
        boxes = []
        for box in (element, *islice(element.ancestors, 40)):
            if box in self._distances or not isinstance(box, Element) or box.tag == "body":
                break
            boxes.append(box)
        return boxes

    def distance(self, element: Element) -> int | None:
        """How many levels above the headline its box begins; None if it is another's."""
        boxes = self.boxes(element)
        if not boxes or any(map(self._is_foreign, reversed(boxes))):
            return None
        distance = self._distances.get(boxes[-1].parent, len(self._distances))
        is_near = self.in_story(distance) or boxes[-1] in self._foot_boxes
        return None if self._is_teaser(boxes, is_near) else distance

    def in_story(self, distance: int) -> bool:
        return distance <= self._story_distance

    def owns(self, element: Element, distance: int) -> bool:
        """Whether it is in the story's box or at its foot, and not in a column of widgets."""
        is_near = self.in_story(distance) or self._is_at_foot(element)
        return is_near and not self._is_widget(element)

    def is_other_storys(self, element: Element) -> bool:
        boxes = self.boxes(element)
        named = (names_other_stories(class_and_id(it)) or it.tag == "article" for it in boxes)
        return any(named) or self._is_teaser(boxes, in_story=False)

    def is_own(self, element: Element) -> bool:
        distance = self.distance(element)
        return distance is not None and self.owns(element, distance)

    def _is_at_foot(self, element: Element) -> bool:
        """Whether it follows the story's paragraphs or their box, however far the headline is."""
        block = self._prose[-1].closest("p, div") if self._prose else None
        boxes = self.boxes(element)
        if block is None:
            return boxes[-1] in self._foot_boxes
        for box in boxes[:3]:
            before = [it for it in islice(box.previous_siblings, 200) if isinstance(it, Element)]
            if block in before or block.parent in before[:1]:
                return box == element or (len(_text(box)) <= _LARGEST_BOX and not _is_headed(box))
        return boxes[-1] in self._foot_boxes

    @cached_property
    def _prose(self) -> list[Element]:
        """The elements in which the paragraphs under the headline begin."""
        return [line.pieces[0].element for line in self._around.below if line.is_prose]

    @cached_property
    def _foot_boxes(self) -> list[Element]:
        """The small boxes that follow the story's own, up to a heading or a column."""
        found: list[Element] = []
        start = max(self._story_distance, 0)
        for holder in list(self._distances)[start : start + 3]:
            if not isinstance(holder, Element) or holder.tag in ("main", "body"):
                break
            for box in islice(holder.next_siblings, 12):
                if not isinstance(box, Element) or box.tag in ("script", "style"):
                    continue
                is_other = box.matches(_COLUMN) or _is_headed(box)
                if is_other or len(_text(box)) > _LARGEST_BOX:
                    return found
                found.append(box)
        return found

    def _is_widget(self, element: Element) -> bool:
        """Whether its box has none of the story's text, and is a sidebar or has headed parts."""
        boxes = self.boxes(element)
        if any(box.matches(_SIDEBAR) for box in boxes):
            return True
        if boxes[-1].closest("article") or len(boxes[-1].select(_HEADINGS)) < 2:
            return False
        has_text = any(boxes[-1] in it.ancestors for it in self._prose)
        has_text = has_text or any(box.tag == "main" for box in boxes)
        return bool(self._prose) and not has_text and not self._is_led(boxes)

    def _is_led(self, boxes: list[Element]) -> bool:
        """Whether the element comes before the first heading of its outermost box."""
        before = (it for box in boxes[:-1] for it in islice(box.previous_siblings, 20))
        return not any(isinstance(it, Element) and _is_headed(it) for it in before)

    def dated_box(self, element: Element) -> Element | None:
        """The small box around it that holds a date, which makes that box a post's card."""
        for box in self.boxes(element)[:5]:
            runs = list(islice(box.stripped_strings, 40))
            if len(runs) == 40 or sum(map(len, runs)) > _LARGEST_BOX:
                break
            written = sum(bool(_YEAR.search(run) and find_moment(run)) for run in runs)
            if dates := max(written, len(box.select("time"))):
                # A post is published and updated. More dates are those of a list.
                return box if dates <= 2 else None
        return None

    @cached_property
    def _distances(self) -> dict[Node | None, int]:
        above = islice(self._headline.ancestors, 200) if self._headline else ()
        return {node: distance for distance, node in enumerate(above)}

    @cached_property
    def _has_article(self) -> bool:
        """If the story has an article element, any other is a teaser's or a comment's."""
        return any(isinstance(it, Element) and it.tag == "article" for it in self._distances)

    @cached_property
    def story_boxes(self) -> list[Element]:
        """The story's own box, and those at its foot."""
        own = [it for it, distance in self._distances.items() if distance == self._story_distance]
        return [it for it in (*own, *self._foot_boxes) if own and isinstance(it, Element)]

    @cached_property
    def story_text(self) -> str | None:
        """All the text in those, in lower case."""
        boxes = self.story_boxes
        return " ".join([box.text[:100_000] for box in boxes]).lower() if boxes else None

    @cached_property
    def _story_distance(self) -> int:
        """That of the headline's article or main element, else of its first box with text."""
        holders = [it for it in self._distances if isinstance(it, Element)]
        for distance, holder in enumerate(holders):
            if holder.tag == "body":
                return distance - 1
            if holder.tag in ("article", "main"):
                return distance
            if width(_text(holder)) > 1.5 * _LARGEST_BOX:
                outer = [it.tag for it in holders[distance : distance + 3]]
                return distance + outer.index("article") if "article" in outer else distance
        return -1

    def _is_foreign(self, box: Element) -> bool:
        if box not in self._foreign:
            named = class_and_id(box)
            is_sites = box.tag in ("header", "footer", "nav") and self._is_outermost(box)
            self._foreign[box] = (
                is_sites
                or box.tag in ("form", "blockquote", "figcaption", "template", "noscript", "select")
                or names_other_stories(named)
                or _DIRECTORY.search(named) is not None
                or ("cloud" in named and not box.closest("article"))
                or (box.tag == "article" and self._has_article)
            )
        return self._foreign[box]

    def _is_outermost(self, box: Element) -> bool:
        """Whether a header, footer or menu is the site's."""
        if box.closest("article, main") or STORY_MARK.search(class_and_id(box)):
            return False
        if box.matches("header nav"):  # even where that header has the headline too
            return True
        return not self.in_story(self._distances.get(self.boxes(box)[-1].parent, 999))

    def _is_teaser(self, boxes: list[Element], in_story: bool) -> bool:
        """Whether the first small box on the way out that links to other stories links to one."""
        for box in boxes[:5]:
            if len(_text(box)) > _LARGEST_BOX:
                break
            links = [box] if box.tag == "a" else box.select(_ONWARD_LINKS)[:12]
            links = [it for it in links if it.closest("li") in (None, *boxes, *self._distances)]
            if stories := {it.attr("href") for it in links if self._leads_to_story(it, in_story)}:
                return len(stories) == 1 and box.tag != "footer"
        return False

    def _leads_to_story(self, link: Element, in_story: bool) -> bool:
        href, text = link.attr("href") or "#", tidy(link.text[:300])
        is_title = width(text) >= (30 if in_story and not link.closest("h2, h3, h4") else 10)
        if not is_title or _INDEX_LINK.search(f"{href} {class_and_id(link)} {link.attr('rel')}"):
            return False
        if AUTHOR_PAGE.search(href):
            return False
        target = absolute_url(self._page.base_url, href)
        if not target or site_of(host_of(target)) != site_of(host_of(self._page.url)):
            return False
        return url_id(target) != url_id(self._page.url)


def _is_headed(box: Element) -> bool:
    return box.matches(_HEADINGS) or box.select_one(_HEADINGS) is not None


def _text(element: Element) -> str:
    return "".join(islice(element.stripped_strings, 200))
