"""What differs between two readings of a story, less counters and teasers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from html import unescape
from itertools import pairwise

from newscrawler.core.countdowns import time_between, timeless
from newscrawler.core.dates import day_of, find_moment
from newscrawler.core.models import Article
from newscrawler.core.plain_text import tidy, width
from newscrawler.core.traits import (
    A_SHORT_LINE,
    FOOT_LINES,
    NUMBER,
    TOP_LINES,
    form_key,
    is_terse,
    line_key,
    own_title,
    share_in,
    terms,
    without_variables,
)

# With less of its phrases in common than this, a page is another text and no edit of this one.
SAME_TEXT = 0.2

_LINK = re.compile(r"<a\b[^>]*>(.*?)</a>", re.DOTALL)
_TAG = re.compile(r"<[^>]*>")
SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’»」』)）]*$")
_COUNTED = re.compile(
    r"\b(?:views?|reads?|comments?|shares?|likes?|hits|downloads?|generated(?: in)?)\b"
    r"|阅读|閱讀|浏览|瀏覽|点击|點擊|访问|下载|评论|点赞",
    re.IGNORECASE,
)
# Such a word with the number beside it.
_COUNT = re.compile(
    rf"{NUMBER.pattern}\D{{0,6}}?(?:{_COUNTED.pattern})"
    rf"|(?:{_COUNTED.pattern})\D{{0,4}}{NUMBER.pattern}",
    re.IGNORECASE,
)
_AGE = re.compile(r"\b(?:\w+ )?\w+ ago\b", re.IGNORECASE)
# What stands at a headline's end in brackets, or after a bar.
_TAIL = re.compile(r"\s?(?:[(\[（【][^(\[（【]{1,30}[)\]）】]|[|｜·•][^|｜·•]{1,30})$")
_AS_TYPED = str.maketrans(
    dict.fromkeys("‘’‚", "'")
    | dict.fromkeys("“”„«»", '"')
    | {"–": "-", "—": "-", "×": "x", "…": "..."}
    | {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
)
# A share's live price, after its name.
_QUOTE = re.compile(r"\((?:[A-Z][A-Z.: ]{0,15}|(?:[+-]?[\d.]{1,12}, ?){2})[+−-]?\d{1,3}\.\d\d%\)")
_HAN = re.compile("[\u4e00-\u9fff]")
# What a wrong charset makes of a letter beyond ASCII, and what it leaves alone.
_GARBLED = re.compile(
    r"[Â-è][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|\ufffd|[A-Za-z]\?[a-z]"
    r"|[锛紝銆鈥鐨殑]"  # the commonest marks and word of Chinese, from UTF-8 read as GBK
)
_PLAIN = re.compile(r"[A-Za-z0-9]")
# Past this many changed lines, none is looked for a partner: it is an edit anyway.
_MOST_PAIRED = 50

# A series of stories may get one on the same day, and no site puts it on all its headlines.
_EDITORS_LABEL = re.compile(
    r"\b(?:retract|correct|corrig|korrekt|korrig|rectifi|errat(?:um|a)\b|clarifi|withdrawn"
    r"|updated?\b|cancell?ed|postponed)|[更订訂修]正|勘[误誤]|撤[稿回销銷]|作[废廢]|[已有]更新|정정",
    re.IGNORECASE,
)


@dataclass
class Difference:
    """Lines stand for themselves by their `line_key`."""

    is_retitled: bool = False
    # Each line that was reworded, with what it became.
    reworded: list[tuple[int, int]] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    # The old text breaks off in the middle of a line that the new one has whole.
    was_cut_off: bool = False
    # For a line that came or went, the key of its words: a warning has each story's number or path.
    wording: dict[int, int] = field(default_factory=dict)
    # Not among `lines`: each that is a label with a new number, with its `form_key`. Only the
    # site's other stories can tell a counter from a fee.
    renumbered: dict[int, int] = field(default_factory=dict)
    # For a line whose countdown or age has moved: the least and most seconds that explain it.
    ticked: dict[int, tuple[float, float]] = field(default_factory=dict)
    # The same for its headline.
    title_ticked: tuple[float, float] | None = None
    # What the headline has gained, lost or had renumbered at its ends, if that may be the site's.
    affix: tuple[str, str] | None = None
    # If nothing else differs: how many more letters a wrong charset has spoilt, or fewer.
    garbled: int = 0

    @property
    def lines(self) -> set[int]:
        return {*self.added, *self.removed, *(key for pair in self.reworded for key in pair)}

    @property
    def wordings(self) -> set[int]:
        return self.wordings_of(self.lines)

    def wordings_of(self, lines: Iterable[int]) -> set[int]:
        return {self.wording.get(key, key) for key in self.lines.intersection(lines)}

    def without(self, lines: set[int]) -> "Difference":
        """Less the lines that have these keys, or whose wordings do."""
        lines = lines | {key for key, wording in self.wording.items() if wording in lines}
        return replace(
            self,
            reworded=[pair for pair in self.reworded if lines.isdisjoint(pair)],
            added=[key for key in self.added if key not in lines],
            removed=[key for key in self.removed if key not in lines],
        )

    def after(self, seconds: float) -> "Difference":
        """Less the lines that so much time has changed by itself."""
        lines = {key for key, (least, most) in self.ticked.items() if least < seconds < most}
        renumbered = {key: form for key, form in self.renumbered.items() if key not in lines}
        least, most = self.title_ticked or (0, 0)
        is_retitled = self.is_retitled and not least < seconds < most
        return replace(self.without(lines), renumbered=renumbered, is_retitled=is_retitled)


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's phrases that the other has too."""
    ones, others = _phrases(one), _phrases(other)
    return len(ones & others) / max(1, min(len(ones), len(others)))


def share_from(text: str, source: str) -> float:
    """The share of the text's phrases that the source has."""
    own = _phrases(text)
    return len(own & _phrases(source)) / len(own)


def strange_part(stored: str, pages: Sequence[str]) -> str:
    """What has taken the place of a whole page of the stored text, or of most of it."""
    whole = "\n".join(pages)
    if (left := share_from(stored, whole)) > 0.9:
        return ""
    known = _phrases(stored)
    new = "\n".join(line for line in whole.split("\n") if known.isdisjoint(_phrases(line)))
    if 2 * len(new) > len(whole) and left < 0.5:
        return new
    return "\n".join(page for page in pages if overlap(stored, page) < SAME_TEXT)


def was_no_part_of(first: Article, old: Article, new: Article) -> bool:
    """Whether a story's later page only stood in for the new one, which has nothing of it.

    It is no news flash, so having been a few lines is enough. A longer one must have been off the
    first page's subject.
    """
    if overlap(old.body, new.body):
        return False
    told = f"{first.title} {first.body[:15_000]}"
    before, now = (share_in(it.body[:3000], told) for it in (old, new))
    return (is_terse(old) and width(new.body) > 2 * width(old.body)) or 2 * before < now


def is_written_anew(old: str, new: str, found: Difference) -> bool:
    """Whether most of each text is its own, or one form has had several other numbers filled in."""
    if without_variables(old) == without_variables(new):
        return len(found.reworded) + found.is_retitled > 1
    changed = found.lines
    return all(
        2 * sum(len(line) for line in text.split("\n") if line_key(line) in changed) > len(text)
        for text in (old, new)
    )


def _phrases(text: str) -> set[str]:
    clauses = (clause.strip() for clause in re.split(r"[\n,.;!?，。；！？]", text[:50_000]))
    return {clause for clause in clauses if width(clause) > 12} or {text}


def difference(old: Article, new: Article, *, are_whole: bool = True) -> Difference:
    """Else they are some of a story's pages, whose edges may be in the middle of its text."""
    before, after = (_uncounted(own_title(it) or "") for it in (old, new))
    found = Difference(is_retitled=bool(before and after and _as_typed(before) != _as_typed(after)))
    if found.is_retitled:
        found.affix = _affix(before, after)
        found.title_ticked = _ticked([before], [after]).get(line_key(after))
    removed, added = _only_in(old, new), _only_in(new, old)
    found.ticked = _ticked(removed[:_MOST_PAIRED], added[:_MOST_PAIRED])
    last = old.body.rpartition("\n")[2]
    found.was_cut_off = (
        len(new.body) > len(old.body)
        and new.body.startswith(old.body)
        and new.body[len(old.body)] != "\n"
        and not SENTENCE_END.search(last)
    )
    edges = _edges(old) if are_whole else set()
    counters: dict[int, int] = {}
    for line in removed:
        partner = _likest(line, added) if len(removed) <= _MOST_PAIRED else None
        if partner is None:
            found.removed.append(line_key(line))
            continue
        is_at_edge = line in edges or partner in new.page_edges
        if is_at_edge and (shared := _key_as_counter(line, partner)):
            counters |= dict.fromkeys(map(line_key, (line, partner)), shared)
        if _is_counter(line, partner, line in edges):
            added.remove(partner)
            # An age says nothing of the line's other numbers.
            dated = partner if timeless(line) == timeless(partner) else timeless(partner)
            if not (_is_counted(line, partner) or find_moment(dated)):
                found.renumbered[line_key(partner)] = form_key(partner)
        elif is_at_edge and _may_be_an_age(line, partner):
            found.removed.append(line_key(line))  # a swap, which a second look has to confirm
        else:
            added.remove(partner)
            found.reworded.append((line_key(line), line_key(partner)))
    found.added = [line_key(line) for line in added]
    found.wording = {
        key: line_key(_wording(line))
        for line in (*removed, *added)
        if (key := line_key(line)) in found.added or key in found.removed
    } | counters
    found.reworded += _moved(old, new)
    found.garbled = _garbled(*(f"{it.title} {it.body}" for it in (old, new)))
    return found


def _garbled(old: str, new: str) -> int:
    """A text in Latin script keeps its plain letters. Any other is spoilt throughout."""
    more = len(_GARBLED.findall(new)) - len(_GARBLED.findall(old))
    if not more or abs(more) > max(5, len(new if more > 0 else old) / 50):
        return more
    plain = _PLAIN.findall(old)
    return more if 2 * len(plain) > len(old) and plain == _PLAIN.findall(new) else 0


def _uncounted(title: str) -> str:
    tail = _TAIL.search(title)
    return title[: tail.start()] if tail and _COUNT.search(tail[0]) else title


def _affix(one: str, other: str) -> tuple[str, str] | None:
    tail = _TAIL.search(other)
    if tail and form_key(one) == form_key(other) and one.startswith(other[: tail.start()]):
        is_label = any(map(str.isalpha, tail[0])) and not find_moment(tail[0])
        return ("", tail[0]) if is_label else None
    shorter, longer = sorted((one, other), key=len)
    prefix, kept, suffix = longer.partition(shorter)
    is_set_off = not any(it.isalnum() and not _HAN.match(it) for it in prefix[-1:] + suffix[:1])
    may_be_the_sites = width(prefix + suffix) > 2 and not _EDITORS_LABEL.search(prefix + suffix)
    return (prefix, suffix) if kept and is_set_off and may_be_the_sites else None


def _ticked(removed: list[str], added: list[str]) -> dict[int, tuple[float, float]]:
    earlier = {timeless(line): line for line in removed}
    pairs = [(old, new) for new in added if (old := earlier.get(timeless(new)))]
    return {line_key(it): span for pair in pairs if (span := time_between(*pair)) for it in pair}


def _wording(line: str) -> str:
    """A few words beside a number may be anything."""
    words = without_variables(line)
    return words if width(words) > 20 else line


def _as_typed(line: str) -> str:
    """A site that changes its quotation marks, dashes or spacing of Chinese has edited nothing."""
    line = _QUOTE.sub("", tidy(line).translate(_AS_TYPED))
    return line.replace(" ", "") if _HAN.search(line) else line


def _moved(old: Article, new: Article) -> list[tuple[int, int]]:
    """The first paragraph that has changed places with another. Teasers do that by themselves."""
    ones, others = (dict.fromkeys(it.body.split("\n")) for it in (old, new))
    linked = _TAG.sub("", " ".join(_LINK.findall(old.body_html)[:300]))
    shared = {line for line in ones.keys() & others if width(line) > 100 and line not in linked}
    pairs = zip(*(filter(shared.__contains__, it) for it in (ones, others)), strict=True)
    return [(line_key(one), line_key(other)) for one, other in pairs if one != other][:1]


def _edges(article: Article) -> set[str]:
    lines = article.body.split("\n")
    return {*lines[:TOP_LINES], *lines[-FOOT_LINES:]}


def _only_in(article: Article, other: Article) -> list[str]:
    """Its lines that the other lacks, except those that are mostly a link to somewhere else."""
    theirs = set(map(_as_typed, other.body.split("\n")))
    links = [tidy(unescape(_TAG.sub("", text))) for text in _LINK.findall(article.body_html)[:300]]
    return [
        line
        for line in dict.fromkeys(article.body.split("\n"))
        if _as_typed(line) not in theirs
        and 2 * sum(len(link) for link in set(links) if link in line) < len(line)
    ]


def _likest(line: str, candidates: list[str]) -> str | None:
    own, best, partner = _pairs(line), 0.4, None
    for candidate in candidates[:_MOST_PAIRED]:
        theirs = _pairs(candidate)
        if (likeness := len(own & theirs) / max(1, len(own | theirs))) > best:
            best, partner = likeness, candidate
    return partner


def _pairs(line: str) -> set[str]:
    """Neighbouring words: two paragraphs on one subject share many words, but few pairs."""
    words = NUMBER.sub("0", line).split()
    if len(words) < 6:
        return terms(" ".join(words))
    return {f"{one} {other}" for one, other in pairwise(words)}


def _may_be_an_age(old: str, new: str) -> bool:
    """As "updated 2 hours ago" is, in any language."""
    return width(new) < 60 and bool(NUMBER.search(old + new)) and not SENTENCE_END.search(new)


def _key_as_counter(old: str, new: str) -> int | None:
    """What it would have in common with other stories' counters, in any language."""
    if width(new) >= A_SHORT_LINE or form_key(old) != form_key(new) or find_moment(new):
        return None
    # A sentence may be a form's, so it is not enough that other stories have it: they must change.
    return line_key(_wording(new)) if SENTENCE_END.search(new) else form_key(new)


def _is_counter(old: str, new: str, is_at_edge: bool) -> bool:
    """A number that changes by itself stands in a short line that is no sentence."""
    if width(new) > 150 or not (NUMBER.search(old) and NUMBER.search(new)):
        return False
    if NUMBER.sub("", old) != NUMBER.sub("", new):
        has_count = _COUNTED.search(new) or _AGE.search(new)
        return width(new) < 60 and not SENTENCE_END.search(new) and bool(has_count)
    if SENTENCE_END.search(new):
        return width(new) < 60 and is_at_edge and _is_counted(old, new)
    is_bare_number = is_at_edge and width(new) < A_SHORT_LINE and not _names_another_day(old, new)
    return _is_counted(old, new) or is_bare_number


def _is_counted(old: str, new: str) -> bool:
    """An age, and in a sentence a counter's word, speak only for the number beside them."""
    if _COUNTED.search(new) and not SENTENCE_END.search(new):
        return True
    before, after = (_COUNT.sub("", _AGE.sub("", it)) for it in (old, new))
    return after != new and NUMBER.findall(before) == NUMBER.findall(after)


def _names_another_day(old: str, new: str) -> bool:
    """As a deadline that was moved does. A page's own clock shows today."""
    days = [day_of(found.moment) for line in (old, new) if (found := find_moment(line))]
    return len(set(days)) == 2 and abs(days[1] - date.today()) > timedelta(days=1)
