"""The stories of a front page, which has them in blocks of every size and look.

Its surest links show what the addresses of the site's stories are like. Each link is then judged
by that, wherever it stands.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from newscrawler.core.page_addresses import Address, UrlType
from newscrawler.discovery.blocks import Block
from newscrawler.discovery.entries import Entry
from newscrawler.discovery.outline import Outline
from newscrawler.discovery.regions import Region

# Folders and hosts of pages that gather, sell or discuss. Some sites keep stories there too.
_NO_STORIES = re.compile(
    r"""(?:^|[/.])(?:topics?|specials?|subjects?|zt\w{0,4}|zhuanti|themen|thema|temas?|dossiers?
    |tags?|collections?|series|spotlight|hubs?|newsletters?|events?|shop|store|products?|deals
    |coupons?|gutscheine|jobs?|careers|puzzles|subscri\w+|about|help|legal|forums?|bbs|club|comments|comment\d+
    |reply|discussions?|people|authors?|profile?s?|columnists?|shows|programmes|categor(?:y|ies)
    |attachment|search)[/.]|^comment\.""",
    re.VERBOSE,
)
_PAID = re.compile(
    r"""(?:^|[/.])(?:sponsor(?:ed)?(?:-(?:content|posts?|stories))?|paid-?(?:posts?|content)
    |(?:partner|branded|advertiser)-?content|brand-?(?:studio|voice)|advertorials?)[/.]""",
    re.VERBOSE,
)
_TALK = re.compile(r"/(?:comments?(?:-page-\d+)?|reply)(?:\.\w+|/)?$")
_INDEX_FILE = re.compile(r"/(?:index|default|main)\.\w+$")
_HEADLINE_SLUG = re.compile(r"[-_](?:[^\W_]++[-_]){3}[^\W_]|[^\x00-\x7f]{7}")
# A day, a long id or a whole headline.
ONE_OF_MANY = re.compile(
    r"\d{5}|/20\d\d/\d\d?/|/(?=[a-zA-Z]*+\d++[a-zA-Z]++\d)\w{8}|/s/[\w-]{16}|"
    + _HEADLINE_SLUG.pattern
)
_SLUG_WITH_ID = re.compile(r"[a-z]-[a-z]++-[a-z]*+\d{5}")
_NUMBERED_FILE = re.compile(r"([a-z_-]{0,10}+)\d[\d_-]{5,}+(\.\w+)")
_NUMBERED = re.compile(r"\d{3}|/(?=[a-zA-Z]*+\d)[a-zA-Z\d]{8}")
# Where Chinese institutions publish, and then link to from their own lists.
PLATFORMS = {"mp.weixin.qq.com"}
_FEWEST_OF_A_KIND = 3


@dataclass(slots=True)
class _Candidate:
    entry: Entry
    block: Block
    # Equal for the addresses that one template makes, and for those of them in one top folder.
    family: object
    folder: object
    is_sure: bool
    # The word in its address that speaks against it.
    doubt: str


@dataclass(frozen=True, slots=True)
class _Habits:
    """How many sure links there are of each sort."""

    families: Counter[object]
    folders: Counter[object]
    blocks: Counter[Block]
    hosts: set[str]
    # A family with this many is one that the site publishes stories in.
    usual: float
    # The last link of such a family. Small print follows it.
    end: int


def front_stories(outline: Outline, blocks: list[Block]) -> list[Block] | None:
    """None where the addresses tell too little, as on a small site with plain ones."""
    candidates = _own(outline, _candidates(blocks))
    sure = [it for it in candidates if it.is_sure and not it.block.region & Region.FOOTER]
    doubts = Counter(it.doubt for it in sure)
    for candidate in candidates:
        if 3 * doubts[candidate.doubt] > len(sure):
            candidate.doubt = ""
    sure = [it for it in sure if not it.doubt]
    families = Counter(it.family for it in sure)
    usual = max(_FEWEST_OF_A_KIND, len(sure) / 30)
    if max(families.values(), default=0) < usual:
        return None
    typical = [it.entry for it in sure if families[it.family] >= usual]
    hosts = {outline.address.host, *PLATFORMS, *(it.address.host for it in typical)}
    end = max(it.row.anchor.index for it in typical)
    folders, keys = Counter(it.folder for it in sure), {it.entry.address.key for it in sure}
    # A row's title, date and picture are in as many blocks, and its best link speaks for them all.
    in_blocks = Counter(block for block in blocks for it in block.entries if it.address.key in keys)
    habits = _Habits(families, folders, in_blocks, hosts, usual, end)
    kept: dict[Block, list[Entry]] = {}
    for candidate in candidates:
        if _is_story(candidate, habits):
            kept.setdefault(candidate.block, []).append(candidate.entry)
    return [Block(entries, it.box, it.kind, it.region) for it, entries in kept.items()]


def _candidates(blocks: list[Block]) -> list[_Candidate]:
    """The best link to each page."""
    entries = [(entry, block) for block in blocks for entry in block.entries]
    owners = {it.title: it.address.key for it, _ in entries if it.has_own_title}
    best: dict[str, tuple[tuple[bool, bool, float], Entry, Block]] = {}
    for entry, block in entries:
        key = entry.address.key
        # A row's link to its comments, topic or source shows no headline but its neighbour's.
        if entry.title and not entry.has_own_title and owners.get(entry.title, key) != key:
            continue
        is_worded = entry.fullness > 0.5 or entry.has_own_title
        rank = (not block.region & Region.NAVIGATION, is_worded, entry.merit)
        if key not in best or rank > best[key][0]:
            best[key] = rank, entry, block
    found = (_candidate(entry, block) for _, entry, block in best.values())
    return [it for it in found if it]


def _candidate(entry: Entry, block: Block) -> _Candidate | None:
    address = entry.address
    place = _place(address)
    is_paid, doubt = _said_by(place)
    if is_paid:
        return None
    is_sure = entry.url_type is UrlType.STORY and not entry.in_prose
    is_sure = is_sure and (is_headline(entry) or (entry.dated and _is_phrase(entry)))
    # Where stories' slugs end in a number, those without one are topics.
    family: object = (address.family, bool(_SLUG_WITH_ID.search(place)))
    if file := _NUMBERED_FILE.fullmatch(place.rpartition("/")[2]):  # at any depth of folders
        family = (address.site, *file.groups())
    top = address.path.strip("/").rpartition("/")[0].partition("/")[0]
    folder = (family, address.host, top if top.replace("-", "").isalpha() else "")
    return _Candidate(entry, block, family, folder, is_sure, doubt)


def is_no_story(address: Address) -> bool:
    """Whether it is that of a page that gathers, sells or discusses."""
    return any(_said_by(_place(address)))


def _place(address: Address) -> str:
    return f"{address.host.removesuffix(address.site)}{address.path[:300]}".lower()


def _said_by(place: str) -> tuple[bool, str]:
    """Whether the page is paid for, and the word that speaks against its being a story."""
    is_paid, doubt = _said_by_folders(place.rstrip("/").rpartition("/")[0] + "/")
    doubt = doubt or _INDEX_FILE.search(place) or _TALK.search(place)
    return is_paid, doubt[0] if doubt else ""


@lru_cache(1024)
def _said_by_folders(folders: str) -> tuple[bool, re.Match[str] | None]:
    return bool(_PAID.search(folders)), _NO_STORIES.search(folders)


def is_headline(entry: Entry) -> bool:
    """A topic's or product's name may be as long, but has fewer words."""
    title = entry.title
    if entry.width > 1.5 * len(title):  # Chinese, Japanese or Korean
        return entry.width >= 22
    return entry.width >= 36 or (entry.width >= 24 and title.count(" ") >= 4)


def _is_phrase(entry: Entry) -> bool:
    """More than a name or a label, which also stand beside dates."""
    title = entry.title
    return entry.width >= 10 if entry.width > 1.5 * len(title) else title.count(" ") >= 2


def _own(outline: Outline, candidates: list[_Candidate]) -> list[_Candidate]:
    """Without other sites' pages, unless the page is there to gather them."""
    name = _name(outline.address)
    own = [it for it in candidates if _name(it.entry.address) == name]
    if 4 * sum(it.is_sure for it in own) < sum(it.is_sure for it in candidates):
        return candidates
    return own + [it for it in candidates if it.entry.address.host in PLATFORMS and name != "qq"]


def _name(address: Address) -> str:
    """A site may have several endings, such as .com and .co.uk."""
    return address.site.partition(".")[0] if address.site[-1:].isalpha() else address.site


def _is_beside_its_like(candidate: _Candidate) -> bool:
    """Whether its address is in the folder of most others in its block, unlike a section's."""
    entries, own = candidate.block.entries[:30], candidate.entry
    alike = sum(it.folder == own.folder for it in entries)
    # Sections are at the top of a site too.
    is_told = own.in_heading or own.dated or "/" in own.folder
    is_titled = bool(own.title) and own.url_type is not UrlType.INDEX
    return is_told and is_titled and 2 * alike > len(entries)


def _is_story(candidate: _Candidate, habits: _Habits) -> bool:
    entry, region = candidate.entry, candidate.block.region
    address = entry.address
    is_usual = habits.families[candidate.family] >= habits.usual
    if candidate.is_sure and is_usual and not (candidate.doubt or region & Region.NAVIGATION):
        return True
    if entry.in_prose:
        return False
    written = (address.fragment or f"{address.path}?{address.query}")[:300]
    has_company = habits.blocks[candidate.block] > 0
    is_named = bool(ONE_OF_MANY.search(written))
    if candidate.doubt:
        is_placed = is_usual or habits.blocks[candidate.block] >= _FEWEST_OF_A_KIND
        is_beside = _TALK.search(address.path) or (
            _INDEX_FILE.search(address.path) and not is_usual
        )
        return candidate.is_sure and is_placed and is_named and not is_beside
    if region & Region.NAVIGATION:  # a ticker, a panel of tabs or the latest posts, but no menu
        is_long = is_named and entry.width >= 40
        is_like_them = not region & Region.FOOTER and habits.folders[candidate.folder] > 1
        return candidate.is_sure and is_usual and (entry.dated or is_long or is_like_them)
    if candidate.is_sure:
        if entry.dated and entry.fullness > 0.3:
            return True
        is_placed = entry.row.anchor.index < habits.end or bool(_HEADLINE_SLUG.search(written))
        return is_named and is_placed and address.host in habits.hosts
    # What is left has a short title or none, or else a short slug.
    is_among_stories = 2 * habits.blocks[candidate.block] > len(candidate.block.entries)
    is_set_so = entry.is_full_row or _is_beside_its_like(candidate)
    if is_among_stories and is_set_so and address.host in habits.hosts:
        return True
    is_in_use = is_usual and habits.folders[candidate.folder] > 0
    if entry.url_type is UrlType.STORY and _NUMBERED.search(written):
        if not (has_company or entry.pictured or entry.fullness > 0.25):
            return False
        return is_in_use or (is_usual and bool(entry.title) and address.host in habits.hosts)
    is_like_them = is_headline(entry) or (entry.has_own_title and (entry.dated or entry.in_heading))
    is_like_them = is_like_them or (entry.url_type is UrlType.STORY and entry.fullness > 0.5)
    return is_in_use and has_company and is_like_them and entry.url_type is not UrlType.INDEX
