"""Front and back matter: what the site sets before a story's text and after it, in the same box."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from newscrawler.core.dates import find_moments
from newscrawler.core.plain_text import width
from newscrawler.core.reporting import is_reported
from newscrawler.core.wordlists import words
from newscrawler.extraction.body import phrases
from newscrawler.extraction.body.blocks import Layout, Line
from newscrawler.extraction.body.locating import Place
from newscrawler.extraction.body.measures import (
    PARAGRAPH,
    Totals,
    echo,
    first_link,
    is_attachment,
    is_italic,
    is_linked_sentence,
    is_quote,
)
from newscrawler.extraction.metadata.credits import TAG_LABELS
from newscrawler.extraction.metadata.names import AUTHOR_LABEL
from newscrawler.extraction.tag_pages import is_tag_page

ADDRESS = re.compile(r"https?://|www\.|\S+@\S+$|[\w.-]+\.[a-z]{2,}(?:/|$)")
_TEXT_TAGS = words("p li td th dd dt pre blockquote h2 h3 h4 h5 h6")
_APPEAL = re.compile(
    r"whatsapp\.com/channel|chat\.whatsapp|news\.google\.|google\.com/preferences|//t\.me/[+\w]+/?$"
    r"|[/.](?:newsletters?|subscribe|subscription|donate|membership|spenden|abonnement)(?:[/.?]|$)"
)
_FACT = re.compile(
    rf"(?i)(?:{AUTHOR_LABEL}|{'|'.join(TAG_LABELS)}|作者|date|published|categor\w+)\W*"
)
_SIGNATURE = re.compile(r"\w{2,30}(?:[局厅委办处部院校司会府室]|中心)|\w{4}年\w{1,2}月\w{1,3}日")
# "is managing editor" says who someone is; "is standing for the council" is news.
_IS_SOMEONE = re.compile(
    r"(?:, [\w.]{2,6},)? (?:is|ist|est|es|è|é|är|er|writes|covers|teaches) "
    r"(?!not |\w+ing (?:for|to|in|on|at|as|with|an?|the) )"
)
_KOREAN_BYLINE = re.compile(r"\w{2,4} ?기자(?: \S+@\S+)?")
_LICENCE = "creativecommons.org/licenses/"
# The letters of "Written by … on … in …", in a wordy language.
_JOINTS = 30
# How many lines before the end the site's closing words may begin.
_CLOSING_LINES = 12


@dataclass
class Ends:
    layout: Layout
    place: Place
    title: str | None
    authors: Sequence[str]
    prose: Totals
    # As the steps before have left them.
    dropped: dict[int, str]
    cited: set[Line]

    def matter(self, lines: list[Line]) -> tuple[list[Line], list[Line]]:
        """Those of the lines that are front matter, and those that are back matter."""
        start, end = 0, self.closing(lines)
        while start < end - 1 and self.is_front_matter(lines[start]):
            start += 1
        while start < end - 1 and self.is_back_matter(lines[end - 1]):
            end -= 1
        front = lines[:start]
        # A byline may also stand under a subtitle.
        for line in lines[start : end - 1][:5]:
            is_text = self.place.prose[line.index] > PARAGRAPH
            if (is_text and self.place.native[line.index]) or line.box.tag in ("li", "td", "th"):
                break
            if not (
                is_text or line.box.is_heading or self.place.native[line.index]
            ) and self.is_front_matter(line):
                front.append(line)
        return front, lines[end:]

    def closing(self, lines: list[Line]) -> int:
        """Where the site takes over: at a notice that no paragraph of the story follows."""
        allowance = 0.15 * sum(self.place.prose[line.index] for line in lines)
        end = len(lines)
        for at in range(len(lines) - 1, max(len(lines) - _CLOSING_LINES, 0), -1):
            line = lines[at]
            amount = self.place.prose[line.index]
            is_the_sites = phrases.is_notice(line.text) or _is_appeal(line)
            # A correction or the notes may follow the words on the writer.
            is_bio = self.presents_author(line) and all(
                map(self.is_back_matter, lines[at + 1 : end])
            )
            if is_the_sites or is_bio or self.is_aside_to_reader(line):
                end = at
                continue
            allowance -= amount
            plain = self.place.native[line.index] and line.link_share < 0.15
            if allowance < 0 or (plain and (amount > 2 * PARAGRAPH or is_reported(line.text))):
                break
            if self.dropped.get(line.index - 1) == "pointer" and amount < PARAGRAPH:
                end = at
        return self.start_of_box(lines, end) if end < len(lines) else end

    def start_of_box(self, lines: list[Line], at: int) -> int:
        """The site's closing words take with them a box that they fill much of."""
        first = found = lines[at].index
        for box in takewhile(lambda it: it is not self.place.root, lines[at].box.lineage()):
            is_filled = self.prose.between(found, box.end) > self.prose.within(box) / 3
            if not is_filled or any(self.place.native[box.start : box.end]):
                break
            first = box.start
        return max(sum(line.index < first for line in lines), 1)

    def is_aside_to_reader(self, line: Line) -> bool:
        """The site's own voice, in a line that is set apart from the story's."""
        apart = not self.place.native[line.index] and line.box.tag in ("p", "div")
        if _LICENCE in first_link(line):
            is_told = line.box.tag != "div" and not apart and is_reported(line.text)
            return line.size < 5 * PARAGRAPH and not is_told
        if not (apart or is_italic(line)) or is_quote(line.box):
            return False
        is_answer = self.layout.lines[line.index - 1].text.endswith("?")
        if is_answer and line.size > 5 * PARAGRAPH and not is_italic(line):
            return False
        return phrases.addresses_reader(line.text) or phrases.is_disclaimer(line.text)

    def presents_author(self, line: Line) -> bool:
        """A few words on who the writer is."""
        rests = (line.text[len(it) :] for it in self.authors if line.text.startswith(it))
        return line.size < 15 * PARAGRAPH and any(map(_IS_SOMEONE.match, rests))

    @cached_property
    def typed(self) -> set[tuple[str, str]]:
        """How the paragraphs are made, in a box that holds only what the writer put there."""
        root = self.place.root
        lines = self.layout.lines[root.start : root.end] if root.role == "story" else []
        return {(x.box.tag, x.box.classes) for x in lines if self.place.native[x.index]}

    def is_stray(self, line: Line) -> bool:
        """A scrap that is set unlike the story's text."""
        index = line.index
        return not (
            self.place.native[index]
            or self.place.prose[index] > PARAGRAPH
            or line.box.tag in _TEXT_TAGS
            or self.is_writers_h1(line)
            or self.is_bold_subheading(line)
            or self.is_signature(line)
            or (line.box.parent is not None and line.box.parent.is_heading)
            or (not line.link_share and (line.box.tag, line.box.classes) in self.typed)
            or (phrases.is_whole_sentence(line.text) and line.size > 8 and not line.link_share)
        )

    def is_signature(self, line: Line) -> bool:
        """A notice's issuer or day, in a box that only the writer's editor can have made."""
        core = self.place.core
        if line.link_share or not core.holds(line.index) or core.holds(self.layout.headline):
            return False
        own = takewhile(lambda box: box is not core, line.box.lineage())
        return bool(_SIGNATURE.fullmatch(line.text)) and not any(box.classes for box in own)

    def is_bold_subheading(self, line: Line) -> bool:
        """As WeChat's editors set one, in bare sections over the text."""
        below = self.place.native[line.index + 1 : line.index + 2]
        if line.box.tag != "section" or line.link_share or below != [True]:
            return False
        return all("strong" in style.marks for text, style in line.runs if text.strip())

    def is_writers_h1(self, line: Line) -> bool:
        """Markdown's subheadings often are. One with the title's words is the headline again."""
        if line.box.tag != "h1" or line.box.parent is not self.place.core or not self.title:
            return False
        near = self.layout.lines[max(line.index - 1, 0) : line.index + 2]
        is_banner = sum(x.box.tag == "h1" and x.index != self.layout.headline for x in near) > 1
        return not is_banner and echo(line.text, self.title) < 0.5

    def is_bare_link(self, line: Line) -> bool:
        return line.link_share > 0.7 and line not in self.cited and not is_linked_sentence(line)

    def is_fact(self, line: Line) -> bool:
        """In a definition list of terms such as "Author" and "Tags", not an event's or a book's."""
        if line.box.tag not in ("dt", "dd") or line.size > PARAGRAPH:
            return False
        terms = (line.box.element.closest("dl") or line.box.element).select("dt")[:10]
        return 2 * sum(bool(_FACT.fullmatch(it.text.strip())) for it in terms) > len(terms)

    def is_dateline(self, line: Line) -> bool:
        """The author and a date with few words between them, even if these make a sentence."""
        if line.size > 200 or not any(name in line.text for name in self.authors):
            return False
        rest = "".join(text for text, style in line.runs if style.href is None)
        for part in (*self.authors, *(dates := [it.text for it in find_moments(line.text)])):
            rest = rest.replace(part, "")
        return bool(dates) and width("".join(filter(str.isalpha, rest))) <= _JOINTS

    def is_byline(self, line: Line) -> bool:
        """The authors, with no more than a label or a role. Chinese stories open with theirs."""
        if self.authors and _KOREAN_BYLINE.fullmatch(line.text):
            return line.text.startswith(tuple(self.authors))
        if line.box.is_heading or line.size > len(line.text):
            return False
        rest = line.text
        for name in self.authors:
            rest = rest.replace(name, "")
        return line.text.endswith(tuple(self.authors)) and width(rest) <= _JOINTS

    def is_front_matter(self, line: Line) -> bool:
        return (
            self.is_stray(line)
            or self.is_bare_link(line)
            or self.is_fact(line)
            or phrases.is_stamp(line.text)
            or self.is_dateline(line)
            or self.is_byline(line)
            or phrases.is_notice(line.text)
        )

    def is_left_hanging(self, line: Line) -> bool:
        """A lead-in to links or teasers that are no part of the story."""
        below = self.layout.lines[line.index + 1 : line.index + 2]
        is_lead_in = line.text.endswith((":", "：")) and line.size < 3 * PARAGRAPH
        leads_away = any(x.link_share > 0.5 or self.dropped.get(x.index) == "teaser" for x in below)
        return is_lead_in and leads_away and below[0].index < self.place.root.end

    def is_counter(self, line: Line) -> bool:
        """A bare number after a sentence. After a label, it is one to ring."""
        is_number = line.text.isdecimal() and line.box.tag in ("p", "div")
        return is_number and phrases.is_whole_sentence(self.layout.lines[line.index - 1].text)

    def is_back_matter(self, line: Line) -> bool:
        return (
            self.is_stray(line)
            or self.is_fact(line)
            or (self.is_dateline(line) and line.link_share > 0)
            or (line.box.is_heading and not _is_last_word(line))
            or self.is_left_hanging(line)
            or (
                self.is_bare_link(line) and not ADDRESS.match(line.text) and not is_attachment(line)
            )
            or not any(map(str.isalnum, line.text))
            or self.is_counter(line)
            or (line.link_share > 0 and is_row_of_tags(line))
        )


def _is_appeal(line: Line) -> bool:
    """A call to follow, join or give, told in any language by where its link leads."""
    return (
        0 < line.size < 400
        and any(style.href and _APPEAL.search(style.href) for _, style in line.runs)
        and not is_reported(line.text)
    )


def is_row_of_tags(line: Line) -> bool:
    unlinked = "".join(text for text, style in line.runs if style.href is None)
    links = [style.href for _, style in line.runs if style.href is not None]
    if _FACT.fullmatch(unlinked):
        return True
    is_bare = sum(map(str.isalpha, unlinked)) <= 12
    return is_bare and all(is_tag_page(href, or_topic=True) for href in links)


def _is_last_word(heading: Line) -> bool:
    """A writer may end on a sentence in large type, but not on one that heads a form."""
    heads_form = heading.box.element.matches(":has(+ form, + * form)")
    return phrases.is_whole_sentence(heading.text) and not heads_form
