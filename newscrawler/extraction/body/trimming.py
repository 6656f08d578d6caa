"""Drops the lines in a story's box that are not the story: credits, pointers, notices."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from operator import attrgetter

from newscrawler.extraction.body import phrases
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.citing import lists_things
from newscrawler.extraction.body.edges import ending, key_points, opening
from newscrawler.extraction.body.insets import CITED, heads_text
from newscrawler.extraction.body.locating import Place
from newscrawler.extraction.body.matter import ADDRESS, Ends, is_row_of_tags
from newscrawler.extraction.body.measures import (
    PARAGRAPH,
    Totals,
    first_link,
    introduces,
    is_attachment,
    is_italic,
    is_linked_sentence,
    is_quote,
    leaves_site,
)
from newscrawler.extraction.body.roles import FOREIGN

_ARROW = re.compile("[>»›→►▶➤➡⇒■●👉+]")
_LEAD_IN = re.compile(r"[^.!?。]{2,45}[:：|>»→–—-]\s*")
_SENTENCE_BREAK = re.compile(r"[.!?。！？][\"”’»」]?")
# A repeat of this size is a second copy; shorter lines recur in interviews and tables.
_COPY = 80


class Trimmer:
    def __init__(
        self, layout: Layout, place: Place, url: str, title: str | None, authors: Sequence[str]
    ) -> None:
        self.layout, self.place, self.url, self.title = layout, place, url, title
        self.prose = Totals(place.prose)
        self.after_picture = {picture.index for picture in layout.pictures}
        # Why each line was left out.
        self.dropped: dict[int, str] = {}
        self.cited: set[Line] = set()
        self.ends = Ends(layout, place, title, authors, self.prose, self.dropped, self.cited)

    def run(self, insets: dict[Box | None, str | None], summary: str) -> list[Line]:
        root = self.place.root
        lines = self.layout.lines[root.start : root.end]
        self.cited.update(line for line in lines if insets[line.box] == CITED)
        for line in lines:
            verdict = insets[line.box]
            if fault := self.fault(line) if verdict is None else verdict:
                self.dropped[line.index] = fault
        self.restore_cited(lines)
        for step in (self.drop_other_stories, self.drop_copies, self.drop_lead_ins, self.drop_ends):
            step([line for line in lines if line.index not in self.dropped])
        kept = [line for line in lines if line.index not in self.dropped]
        if not kept:
            return []
        lead = opening(self.layout, self.place, kept[0], self.title or "", summary)
        lead = [line for line in lead if self.dropped.get(line.index) != "appeal"]
        points = key_points(self.layout, self.place, kept)
        # A summary that a button unfolds is the site's service, and often a machine's work.
        lead += [line for line in points if self.dropped.get(line.index) != "widget"]
        rest = ending(self.layout, self.place, kept[-1])
        if lead or rest:
            told = "\n".join([line.text for line in kept])
            lead, rest = (self.untold(part, told) for part in (lead, rest))
        kept = sorted({*lead, *kept, *rest}, key=attrgetter("index"))
        for line in lead:
            self.dropped.pop(line.index, None)
        kept[-1] = _unsigned(kept[-1])
        return kept

    def untold(self, lines: list[Line], told: str) -> list[Line]:
        new = (
            line
            for line in lines
            if not (_is_excerpt(line.text, told) or self.ends.is_dateline(line))
        )
        return list({line.text: line for line in new if not self.fault(line)}.values())

    def drop(self, lines: list[Line], why: str) -> None:
        self.dropped.update((line.index, why) for line in lines)

    def fault(self, line: Line) -> str | None:
        text = line.text
        if line.role in FOREIGN and line.size < 0.5 * self.prose.within(self.place.root):
            return None if self.is_entry(line) else line.role
        if text == self.title:
            return "headline"
        is_datum = line.box.tag in ("td", "th") and line.box is not self.place.core
        if line.box.tag == "pre" or (is_datum and line.size < PARAGRAPH and not line.link_share):
            return None
        if not line.link_share and heads_text(line, self.layout, self.place):
            return None
        if phrases.is_label(text) or phrases.is_credit(text) or _is_left_raw(line):
            return "label"
        if phrases.is_pointer(text) and (line.link_share > 0.2 or _is_brief(line)):
            return "pointer"
        if line.index in self.after_picture and _is_caption(line):
            return "caption"
        if line.link_share and not is_attachment(line) and self.points_away(line):
            return "link"
        return None

    def is_entry(self, line: Line) -> bool:
        """A time or a name in one of the story's own lists, such as a timeline."""
        if line.role != "extra" or line.link_share or line.box.tag not in ("li", "dt", "dd"):
            return False
        root, index = self.place.root, line.index
        around = (self.prose.between(root.start, index), self.prose.between(index, root.end))
        return min(around) > 2 * PARAGRAPH

    def points_away(self, line: Line) -> bool:
        """Whether a line is there for its link."""
        if phrases.is_pager(line.text):
            return True
        if line.link_share > 0.85 and not is_linked_sentence(line):
            if line.box.is_heading:
                return self.links_within_site(line)
            return not ADDRESS.match(line.text) and (line.size > 20 or len(line.runs) > 2)
        if line.link_share > 0.25 and line.size < 250:
            if _ARROW.match(line.text):
                return True
            unlinked = "".join(text for text, style in line.runs if style.href is None).strip()
            if line.link_share > 0.5 and _LEAD_IN.fullmatch(unlinked):
                return line.text.startswith(unlinked[:2]) and self.links_within_site(line)
        return line.size < 300 and phrases.is_notice(line.text)

    def links_within_site(self, line: Line) -> bool:
        href = first_link(line)
        address, anchor, _ = href.partition("#")
        to_itself = anchor and self.url.partition("#")[0].endswith(address)
        return not to_itself and not leaves_site(self.url, href)

    def restore_cited(self, lines: list[Line]) -> None:
        """Links that the story introduces, each in a paragraph of its own, or lists among text."""
        above: Line | None = None
        for line in lines:
            is_link = self.dropped.get(line.index) == "link"
            if is_link and (self.is_led_to(line, above) or self.is_amid_items(line)):
                del self.dropped[line.index]
                self.cited.add(line)
            else:
                above = None if line.index in self.dropped else line

    def is_led_to(self, line: Line, above: Line | None) -> bool:
        native = self.place.native
        if above is None or not native[line.index]:
            return False
        if introduces(above):
            return True
        items = self.layout.lines[above.index + 1 : max(line.index + 1, above.index + 3)][-2:]
        goes_on = self.prose.between(line.index + 1, self.place.root.end) > 2 * PARAGRAPH
        is_led = above.box.is_heading or (native[above.index] and goes_on)
        return is_led and lists_things(above, items, self.url)

    def is_amid_items(self, line: Line) -> bool:
        """In a list of teasers, every other line is a link."""
        near = self.layout.lines[max(line.index - 2, 0) : line.index + 3]
        items = [x for x in near if x.box.tag == "li" and x.box.parent is line.box.parent]
        told = {x.index for x in items if x.index not in self.dropped and x.link_share < 0.5}
        return {line.index - 1, line.index + 1} <= told and len(told) == len(items) - 1

    def drop_other_stories(self, lines: list[Line]) -> None:
        """What stands above the headline, and below the next one or the heading of the comments."""
        headline, root, core = self.layout.headline, self.place.root, self.place.core
        if headline is None:
            return
        self.drop([line for line in lines if line.index >= self.place.limit], "comments")
        above = self.prose.between(root.start, headline)
        if root.holds(headline) and above < 0.3 * self.prose.within(root):
            self.drop([line for line in lines if line.index <= headline], "headline")
        following = next((x for x in lines if x.box.tag == "h1" and x.index >= core.end), None)
        if following and root.holds(headline) and root.tag != "article":
            self.drop([line for line in lines if line.index >= following.index], "next story")

    def drop_copies(self, lines: list[Line]) -> None:
        """A second copy for another screen size, and quotes pulled out of the text."""
        first: dict[str, int] = {}
        origins = [first.setdefault(line.text, at) for at, line in enumerate(lines)]
        copies = {at for at, line in enumerate(lines) if origins[at] < at and line.size > _COPY}
        for step, order in ((-1, range(len(lines))), (1, range(len(lines) - 1, -1, -1))):
            for at in order:
                if at + step in copies and origins[at + step] == origins[at] + step:
                    copies.add(at)
        self.drop([lines[at] for at in copies], "copy")
        self.drop(_reflowed(lines) + _clipped(lines[:4]), "copy")
        quotes = [line for line in lines if is_quote(line.box) and line.size > PARAGRAPH][:20]
        rest = "\n".join(line.text for line in lines if not is_quote(line.box)) if quotes else ""
        pulled = [line for line in quotes if line.text.strip("\"'“”„«»‘’. ") in rest]
        after = [x for line in pulled for x in self.layout.lines[line.index + 1 : line.index + 2]]
        self.drop(pulled + [x for x in after if x.box.tag in ("footer", "figcaption")], "copy")

    def drop_lead_ins(self, lines: list[Line]) -> None:
        """A heading or a short lead-in goes with the links that it announces."""
        for line, after in zip_longest(lines, lines[1:]):
            announces = self.dropped.get(line.index + 1) in ("link", "links")
            announces = announces and not _is_item(line.box) and not self.is_labelled_below(line)
            if announces and line.size < 100 and not phrases.is_whole_sentence(line.text):
                several = self.dropped.get(line.index + 2) in ("link", "links")
                several = several and not (after and self.heads_section(line, after))
                if several or line.text.endswith((":", "：")):
                    self.drop([line], "pointer")

    def is_labelled_below(self, line: Line) -> bool:
        """Whether the links under a line of the text have a lead-in of their own, or need none."""
        below = self.layout.lines[line.index + 1]
        is_text = self.place.native[line.index] or line.box.tag == "pre"
        is_label = (
            is_text and is_row_of_tags(below)
            if below.link_share
            else phrases.is_pointer(below.text)
        )
        return is_label and not line.box.is_heading and not line.text.endswith((":", "："))

    def heads_section(self, line: Line, after: Line) -> bool:
        """A subheading like the story's others, whose text follows a product's links."""
        is_alike = self.subheadings[line.box.tag, line.box.classes] > 1
        return (
            is_alike and self.place.native[after.index] and not phrases.invites_reading(line.text)
        )

    @cached_property
    def subheadings(self) -> Counter[tuple[str, str]]:
        lines = self.layout.lines[self.place.root.start : self.place.root.end]
        heads = (line.box for line in lines if heads_text(line, self.layout, self.place))
        return Counter((box.tag, box.classes) for box in heads)

    def drop_ends(self, lines: list[Line]) -> None:
        front, back = self.ends.matter(lines)
        self.drop(front, "front matter")
        self.drop(back, "back matter")


def _is_excerpt(text: str, told: str) -> bool:
    """Whether most of a text is in the story word for word. One long name in common is no sign."""
    if len(text) < PARAGRAPH or text[10:40] not in told:
        return False
    pieces = [text[at : at + 10] in told for at in range(0, min(len(text), 400) - 9, 10)]
    return sum(pieces) >= 0.75 * len(pieces)


def _reflowed(lines: list[Line]) -> list[Line]:
    """A second copy whose paragraphs break in other places: each sentence is known already."""
    long = [line for line in lines if line.size > _COPY and line.box.tag != "pre"]
    if len({line.text[:40] for line in long}) == len(long):
        return []
    seen: set[str] = set()
    copies = []
    for line in long:
        sentences = {part.strip() for part in _SENTENCE_BREAK.split(line.text)} - {""}
        if sentences <= seen:
            copies.append(line)
        seen |= sentences
    return copies


def _clipped(lines: list[Line]) -> list[Line]:
    """An excerpt over the text, which breaks off within the paragraph that it is made of."""
    cut = (line for line in lines if line.size > PARAGRAPH and line.text.endswith(("…", "...")))
    return [
        line
        for line in cut
        if any(x.index > line.index and x.text.startswith(line.text[:-6]) for x in lines)
    ]


def _unsigned(line: Line) -> Line:
    left = phrases.signature_at("".join(text for text, _ in line.runs))
    end = phrases.signature_at(line.text)
    if left is None or end is None:
        return line
    runs = []
    for text, style in line.runs:
        if left > 0:
            runs.append((text[:left], style))
        left -= len(text)
    return replace(line, runs=runs, text=line.text[:end].rstrip())


def _is_left_raw(line: Line) -> bool:
    """A shortcode that the story is about is set as code."""
    return phrases.is_shortcode(line.text) and not any("code" in it.marks for _, it in line.runs)


def _is_brief(line: Line) -> bool:
    """A Chinese title has few characters, and may yet say as much as a paragraph."""
    return line.size < 120 or (len(line.text) < 120 and not phrases.is_whole_sentence(line.text))


def _is_caption(line: Line) -> bool:
    """For a line right under a picture."""
    if phrases.is_photo_note(line.text):
        return True
    if line.size > 200 or line.box.is_heading or line.box.end - line.box.start > 1:
        return False
    return is_italic(line)


def _is_item(box: Box) -> bool:
    return box.tag in ("li", "td") or (box.parent is not None and box.parent.tag == "li")
