"""Whether a text is a brief with other news, and not the same story told at more length."""

from itertools import pairwise

from newscrawler.core.edits import SENTENCE_END
from newscrawler.core.plain_text import width
from newscrawler.core.traits import terms
from newscrawler.search.alignment import Text, is_the_sites, words_of
from newscrawler.search.folding import fold

# The widths of the shortest item of news, and of the least that a round-up adds.
_ITEM, _ITEMS = 50, 110
# Words that texts on any two subjects share.
_COMMON = terms(
    """about after again also been before being between could first from have into just like make
    many more most only other over people said some such than that their them then there these they
    this those through time under were what when where which while will with would year years
    aber auch dass diese dieser durch eine einem einen einer gegen haben hatte jahr jahren mehr nach
    nicht noch oder sagte sein seine seit sich sind unter werden wird wurde
    aussi avait avec cette comme contre dans depuis elle entre leur mais plus pour selon sont tout
    como contra cuando desde dijo esta este hasta para pero porque sobre tiene mais pela pelo
    alla anche della delle sono stato"""
)


def _subject(text: str) -> set[str]:
    return {term for term in terms(fold(text)) if len(term) > 3 or not term.isascii()} - _COMMON


def _is_other_news(items: list[str], brief: Text, fewest: int, share: float) -> bool:
    """Unless they have so many of the brief's words, and so large a share."""
    added = "\n".join(items)
    if width(added) < max(_ITEMS, width(brief.body) / 5):
        return False
    own, theirs = _subject(added), _subject(brief.body)
    return len(own & theirs) < max(fewest, share * min(len(own), len(theirs)))


def is_round_up(long: Text, brief: Text, *, is_later: bool, may_have_lead: bool) -> bool:
    """`may_have_lead` if what stands before the shared text can be a local angle on it."""
    known = set(brief.pairs)
    items: list[str] = []
    for line in long.lines:
        pairs = list(pairwise(words_of(line)))
        if 3 * sum(pair in known for pair in pairs) > len(pairs):
            if may_have_lead:
                if _is_other_news(items, brief, 1, 0):
                    return True
                items, may_have_lead = [], False
        elif width(line) >= _ITEM and SENTENCE_END.search(line.strip()) and not is_the_sites(line):
            items.append(line)
    # Any two texts share a few words. An earlier one is more likely the brief's own story.
    return _is_other_news(items, brief, *((3, 0.13) if is_later else (1, 0.04)))
