"""The lines of text that a reader sees around a headline, where datelines and bylines stand."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice, pairwise, takewhile

from turbohtml import Element, Node, Text

from newscrawler.core.plain_text import raised, tidy, width
from newscrawler.core.wordlists import words
from newscrawler.extraction.metadata.candidates import letters

_INLINE = words(
    """a abbr b bdi bdo big cite code data dd del dfn em font i img ins kbd label mark meta nobr q
    rb ruby s small span strong sub sup td th time tt u var wbr"""
)
_UNSEEN = words(
    """head title script style noscript template svg select textarea button nav iframe video audio
    blockquote rt rp rtc"""
)
_NO_TEXT = _UNSEEN | {"figcaption"}
_CONTAINERS = frozenset({"aside", "figcaption", "div", "section", "ul", "ol"})
_OTHER_STORIES = re.compile(
    r"(?<![a-z])(?:related|recommend|popular|trending|most-?(?:read|viewed)|teaser|ticker|promo"
    r"|newsletter|(?<!text-)caption|comments?(?:-?(?:list|area|section|body|author|meta|item|wrap\w*"
    r"|container|thread))?(?![\w-])"
    r"|(?:prev|next)(?:ious)?[-_]?(?:post|article|story))"
)
# Every name above holds one of these, which are much quicker to look for.
_HINT = re.compile("rel|comm|popu|trend|most|teas|tick|promo|newsl|capt|prev|next")
_SIDEBAR = re.compile(r"(?<![a-z])(?<!header-)(?<!content-)sidebar(?![\w-])")
_STATE_CLASS = re.compile(r"(?<!\S)(?:(?:has|with|no|is|tag|category)[-_]|node-+promoted)\S*")
_MASTHEAD = re.compile(
    r"(?<![a-z])(?:top(?:bar|nav)?|head(?:er)?|masthead|nav\w*|menu|logo|banner|today|weather)\b"
)
STORY_MARK = re.compile(r"article|post|entry|story|news|content|detail")
_OWN_ROW = re.compile(r"(?<![a-z])(?:article|post|entry)[-_](?!list|nav)")
_SENTENCE = re.compile(r"[。！？.!?।](?:(?<=[。！？])|(?<=[^\W\d]{3}.)[\"”’»]?(?: |$))")
_ITEM = re.compile(r"(.*[^/.]\b(?<!\.\w\w)(?<!\.\w\w\w)[/=])([^/=]+)(?:/|/index\.html)?")
AUTHOR_PAGE = re.compile(
    r"(?<!/licenses)/(?:authors?|autor\w*|auteurs?|journalists?|forfatter|yazar\w*"
    r"|profile|people|staff|redaktion|writers?|by|reporters?|columnists?"
    r"|contributors?)/.|^/users?/.|\?author=\d"
)
_OTHER_PAGE = "a[href]:not([href*=author], [rel~=author], [class*=author])"
_LONGEST_PIECE = 500
_MOST_PIECES = 60
# So many lines with no paragraph among them mean that the story is over.
_LONGEST_GAP = 30
_FOOT_LINES = 14


@dataclass(slots=True)
class Piece:
    text: str
    element: Element


class Line:
    """Runs of text that stand side by side. In `text`, a tab marks each change of element."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        if len(pieces) == 1:  # as most are
            self.text = longest = pieces[0].text
        else:
            texts = [piece.text for piece in pieces if piece.text]
            self.text, longest = "\t".join(texts), max(texts, key=len, default="")
        self.is_prose = len(self.text) > 30 and is_prose(longest)

    @cached_property
    def is_teaser(self) -> bool:
        """Whether it links to another story, by that story's title."""
        return any(
            width(piece.text[:40]) >= 30
            and sum(map(str.isdigit, piece.text)) < 6
            and (link := piece.element.closest(_OTHER_PAGE))
            and not AUTHOR_PAGE.search(link.attr("href") or "")
            for piece in self.pieces
        )

    @property
    def holder(self) -> Node | None:
        """The box around its paragraph."""
        element = self.pieces[0].element
        return (element.closest("p, div") or element).parent

    @property
    def with_commas(self) -> str:
        """As `text`, with a comma between the items of a list that only its markup makes."""
        pieces = [piece for piece in self.pieces if piece.text]
        joints = (", " if are_twins(a.element, b.element) else "\t" for a, b in pairwise(pieces))
        return "".join(
            joint + it.text for joint, it in zip(chain([""], joints), pieces, strict=False)
        )

    def piece_at(self, position: int) -> Piece:
        for piece in self.pieces:
            position -= len(piece.text) + bool(piece.text)
            if position < 0:
                break
        return piece


class Surroundings:
    """The lines on each side of the headline, nearest first, read only as far as is asked."""

    def __init__(
        self, headline: Node | None, title: str | None, body: Node, most_nodes: int = 6000
    ) -> None:
        self._headline = headline
        self.title = letters(title or "")
        self._onward = _lines(_onward(headline) if headline else iter([body]), most_nodes)

    @cached_property
    def below(self) -> list[Line]:
        """From the headline into the story's opening paragraphs."""
        return list(self.read_below())

    def read_below(self) -> Iterator[Line]:
        """The lines of `below` one by one, for a caller that needs no others. Can be read once."""
        paragraphs, first = 0, True
        for line in islice(self._onward, 40 if self._headline else 0):
            if pieces := [piece for piece in line.pieces if not self._in_title(piece, first)]:
                kept = line if len(pieces) == len(line.pieces) else Line(pieces)
                yield kept
                paragraphs, first = paragraphs + kept.is_prose, False
            # A short story may end here, at the heading of whatever comes next.
            heading = not line.is_prose and line.pieces[0].element.tag in ("h2", "h3", "h4")
            if paragraphs == 3 or (paragraphs and heading):
                break

    @cached_property
    def above(self) -> list[Line]:
        """Up from the headline, stopping short of the site's own header."""
        if self._headline is None:
            return []
        upward = _lines(_backward(self._headline), 300, backward=True)
        lines = (Line(line.pieces[::-1]) for line in islice(upward, 6))
        return list(takewhile(lambda line: not line.is_prose, lines))

    @cached_property
    def further(self) -> list[Line]:
        """From `below` to a little past the story's end. With no headline, from the page's top."""
        lines: list[Line] = []
        allowance = _LONGEST_GAP if any(line.is_prose for line in self.below) else 400
        for line in self._onward:
            lines.append(line)
            allowance = _LONGEST_GAP if line.is_prose and self._headline else allowance - 1
            if not allowance:
                break
        return lines

    @cached_property
    def onward(self) -> list[Line]:
        return self.below + self.further

    @cached_property
    def paragraphs(self) -> list[int]:
        """Where in `onward` those of the box that has the most of them are."""
        holders = {index: line.holder for index, line in enumerate(self.onward) if line.is_prose}
        most = Counter(holders.values()).most_common(1)
        return [index for index, holder in holders.items() if holder == most[0][0]]

    @cached_property
    def foot(self) -> list[Line]:
        """The first lines after those paragraphs, whatever licence or teasers come later."""
        start = self.paragraphs[-1] + 1 if self.paragraphs else 0
        return self.onward[start : start + _FOOT_LINES] if start else []

    def in_teaser(self, lines: list[Line], index: int) -> bool:
        """Whether a line shares a small box with a link to another story."""
        own = set(_and_parents(lines[index].pieces[0].element)) - self.enclosing
        return any(
            near.is_teaser and own.intersection(_and_parents(near.pieces[0].element))
            for near in lines[max(index - 2, 0) : index + 2]
        )

    def in_sites_footer(self, line: Line) -> bool:
        """The lines under a short story's headline reach that far."""
        footer = line.pieces[0].element.closest("footer")
        if footer is None or footer.closest("article, main"):
            return False
        return any(type(it) is Element and it.tag in ("article", "main") for it in self.enclosing)

    @cached_property
    def enclosing(self) -> set[Node]:
        """The elements that hold the headline."""
        return set(self._headline.ancestors) if self._headline else set()

    def _in_title(self, piece: Piece, first_line: bool) -> bool:
        size = len(self.title)
        # After the first line, only a whole copy counts.
        fits = (0 if first_line else size / 2) <= len(piece.text) < size * 2 + 20
        key = letters(piece.text) if fits else ""
        if not key or key not in self.title:
            return False
        return key == self.title or (first_line and self._headline in _and_parents(piece.element))


def are_twins(one: Element, other: Element) -> bool:
    """Whether two elements are items of one list: links into one folder, or entries of one term."""
    first, second = (it.closest("a[href], dd, li") for it in (one, other))
    if first is None or second is None or first == second or first.tag != second.tag:
        return False
    if first.tag != "a":
        return first.parent == second.parent and first.attr("class") == second.attr("class")
    a, b = (_ITEM.fullmatch((it.attr("href") or "")[:300]) for it in (first, second))
    return bool(a and b and a[1] == b[1] and a[2] != b[2])


def lines_in(element: Element, *, even_aside: bool = False) -> list[Line]:
    """The first lines of an element. A sidebar has none, unless it is asked for."""
    return list(_lines(iter(element if even_aside else [element]), 100))


def short_text(element: Node, limit: int = 60) -> list[str] | None:
    """The runs of text in a small element, spaces kept; None for a large one."""
    runs, has_ruby = [], False
    for count, node in enumerate(element.descendants):
        if count == limit * (4 if has_ruby else 1):
            return None
        if isinstance(node, Text):
            parent = node.parent
            tag = parent.tag if isinstance(parent, Element) else ""
            if not (tag in _NO_TEXT or (has_ruby and parent and parent.closest("rt, rtc"))):
                runs.append(_as_drawn(node, tag))
        elif isinstance(node, Element) and node.tag not in _INLINE:
            if node.tag in ("rt", "rp", "rtc"):
                has_ruby = True
            else:
                runs.append(" ")
    return runs


def _as_drawn(run: Text, tag: str) -> str:
    """A browser draws the marks around a `q` element, and raises an exponent."""
    text = run.data[:2000]
    if tag == "q":
        return "“" * (run.previous_sibling is None) + text + "”" * (run.next_sibling is None)
    return (tag == "sup" and raised(text)) or text


def class_and_id(element: Element) -> str:
    """An element's class and id, which say what it is for."""
    return f"{element.attr('class') or ''} {element.attr('id') or ''}"[:300].lower()


def is_elsewhere(element: Element) -> bool:
    """Whether an element is given over to other stories, or to readers' comments."""
    classes, own_id = element.attr("class"), element.attr("id")
    if not (classes or own_id):
        return False
    return _names_elsewhere(classes and classes[:300], own_id and own_id[:300])


@lru_cache(maxsize=2048)
def names_other_stories(named: str) -> bool:
    return bool(_HINT.search(named)) and _is_named(_OTHER_STORIES, named)


@lru_cache(maxsize=2048)
def _names_elsewhere(classes: str | None, own_id: str | None) -> bool:
    named = f"{classes or ''} {own_id or ''}"[:300].lower()
    return names_other_stories(named) or ("sidebar" in named and _is_named(_SIDEBAR, named))


def _is_named(pattern: re.Pattern[str], named: str) -> bool:
    return bool(pattern.search(named) and pattern.search(_STATE_CLASS.sub("", named)))


def is_prose(text: str) -> bool:
    size = len(text) if len(text) > 190 else width(text)
    return size > 190 or (size > 90 and _SENTENCE.search(text) is not None)


def _and_parents(element: Element) -> list[Node]:
    return [element, *islice(element.ancestors, 3)]


def _onward(start: Node) -> Iterator[Node | None]:
    """The start and all that follows it. None stands where an enclosing block ends."""
    yield start
    for node in chain([start], start.ancestors):
        if isinstance(node, Element) and node.tag not in _INLINE:
            yield None
        yield from node.next_siblings


def _backward(start: Node) -> Iterator[Node | None]:
    for node in chain([start], start.ancestors):
        parent = node.parent
        if not isinstance(parent, Element) or parent.tag == "body":
            return
        if isinstance(node, Element) and node.tag in ("article", "main"):
            if node.tag == "main" and (facts := _facts_over(node)) is not None:
                yield facts
            return
        in_story = parent.closest("article, main") is not None
        for sibling in node.previous_siblings:
            if isinstance(sibling, Element) and not in_story and _is_sites_own(sibling, parent):
                return
            yield sibling
        yield None


def _facts_over(main: Element) -> Element | None:
    """A theme may leave the main element to the writer's text, with its own row just over it."""
    before = (it for it in islice(main.previous_siblings, 12) if isinstance(it, Element))
    row = next(before, None)
    return row if row is not None and _OWN_ROW.search(class_and_id(row)) else None


def _is_sites_own(element: Element, around_headline: Element) -> bool:
    """A header that holds the headline is the story's, and so is its "header-time"."""
    return is_masthead(element) and not (
        is_masthead(around_headline) and "time" in class_and_id(element)
    )


def is_masthead(element: Element) -> bool:
    named = class_and_id(element)
    marked = element.tag in ("header", "nav") or _MASTHEAD.search(named)
    return bool(marked) and not STORY_MARK.search(named)


def _lines(roots: Iterator[Node | None], budget: int, *, backward: bool = False) -> Iterator[Line]:
    """The visible text under each root. None among the roots breaks the line."""
    stack: list[tuple[Iterator[Node | None], bool]] = [(roots, True)]
    pieces: list[Piece] = []
    while stack and budget:
        breaks = False
        for node in stack[-1][0]:
            if not (budget := budget - 1):
                break
            if type(node) is Text:
                if not (text := node.data).isspace() and type(parent := node.parent) is Element:
                    pieces.append(Piece(tidy(text.strip()[:_LONGEST_PIECE]), parent))
            elif type(node) is Element:
                if (tag := node.tag) in _UNSEEN or (tag in _CONTAINERS and _is_aside(node, tag)):
                    continue
                if tag == "time":  # a script may be left to fill it, from its attributes
                    pieces.append(Piece("", node))
                breaks = tag not in _INLINE
                stack.append((reversed(node.children) if backward else iter(node), breaks))
                break
            elif breaks := node is None:
                break
        else:
            breaks = stack.pop()[1]
        while pieces and (breaks or len(pieces) > _MOST_PIECES):
            yield Line(pieces[:_MOST_PIECES])
            pieces = pieces[_MOST_PIECES:]
    if pieces:
        yield Line(pieces)


def _is_aside(element: Element, tag: str) -> bool:
    if tag == "figcaption":  # but the one beside an author's portrait is the byline
        return element.select_one("address, [rel~=author]") is None
    return element.closest("article") is None if tag == "aside" else is_elsewhere(element)
