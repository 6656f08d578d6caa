"""Why a page is not an article."""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from newscrawler.core.models import Attachment
from newscrawler.core.urls import clean_url
from newscrawler.core.wordlists import wording, words
from newscrawler.errors import A_LIST, NO_TEXT
from newscrawler.extraction.body import DESCRIBED, Body
from newscrawler.extraction.body.blocks import Layout, Line
from newscrawler.extraction.body.locating import is_small_print
from newscrawler.extraction.body.measures import PARAGRAPH, is_attachment, is_linked_title
from newscrawler.extraction.body.phrases import (
    ends_sentence,
    is_pointer,
    is_stamp,
    is_whole_sentence,
)
from newscrawler.extraction.body.scoring import MISNAMED
from newscrawler.extraction.exits import EXIT, is_exit
from newscrawler.extraction.metadata import Metadata
from newscrawler.extraction.page import Page
from newscrawler.extraction.walls import asks_for_scripts, is_apology, wall

# The most text that a section page has of its own, to introduce itself.
_SECTION_BLURB = 600

_HOME = re.compile(r"/(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?")
_LIST_ADDRESS = re.compile(
    r"/(?:tags?|topics?|category|categories|authors?|autor|auteur|people|profile|sections?|search"
    r"|rubrik|rubrique|thema|themen|temas?|etiqueta|categoria|kategorie|label)/[^/]+/?$"
    r"|/page/\d+/?$|/(?:list[_-]?\d{0,3}|index[_-]?\d{1,3})\.\w+$|^/\d{4}/(?:\d\d/){0,2}$"
    # A story may have a folder to itself too, but not one under a date or named by its title.
    r"|^(?:/[A-Za-z]{1,12}|/col\d+){0,4}/index\.\w+$"
)
_AUTHOR_ADDRESS = re.compile(
    r"/(?:authors?|autor(?:en|es)?|auteurs?|contributors?|staff|by)/[^/]+/?$"
)
_ARCHIVE_NAMES = words(
    "archive author category tag search search-results blog tag-template author-template"
)
_STORY_ADDRESS = re.compile(r"\d{5}|/\d{4}/\d\d/\d\d/.|(?:[-,][a-z]+){4}")
_SITE_PAGE = wording(
    r"""about(?:[ _-]?us)?|contact(?:[ _-]?us)?|who[ -]we[ -]are|our[ -](?:team|staff)|masthead
    |faqs?|(?:privacy|cookies?|editorial|corrections)[ _-]?(?:policy|notice|statement)|privacy
    |imprint|terms(?:[ _-](?:of[ _-](?:use|service)|(?:and[ _-]|& )?conditions))?
    |advertise(?:[ -]with[ -]us)?|subscribe|newsletters|site[ -]?map|disclaimer
    |accessibility[ -]statement|impressum|kontakt|datenschutz(?:erkl(?:ä|ae)rung)?
    |(?:ü|ue?)ber[ -]uns|agb|mentions[ -]l[ée]gales|[àa][ -]propos|qui[ -]sommes[ -]nous
    |qui[ée]nes[ -]somos|quem[ -]somos|aviso[ -]legal|chi[ -]siamo|contatti|conta[ct]+o
    |pol[íi]tica[ -]de[ -]privacidade?|over[ -]ons|о нас|контакты|[关關][于於](?:我[们們]|本[站网])
    |polityka[ -]prywatno[śs]ci|privacybeleid|integritetspolicy|gizlilik[ -]politikas[ıi]
    |kebijakan[ -]privasi|o[ -]nas|om[ -]oss|hakk[ıi]m[ıi]zda|tentang[ -]kami
    |[联聯][系絡繫](?:我[们們]|方式)|(?:版[权權]|免[责責]|法律|网站)[声聲]明
    |[隐隱]私權?(?:政策|保护)|网站地图|广告服务|会社概要|お問い合わせ"""
)
_STORY_TYPE = re.compile("Article|Posting|Report")
_LIST_TYPE = re.compile("CollectionPage|ProfilePage|SearchResultsPage")


class Claims(NamedTuple):
    """What a page's metadata and address say that it is."""

    story: bool
    typed_story: bool
    story_address: bool
    listed: bool
    list_address: bool
    # The site's software names it as a list, and it has a list's address.
    archive: bool
    # It is about a person who writes for the site.
    profile: bool

    @property
    def surely_no_list(self) -> bool:
        return self.story and not self.listed


def read_claims(page: Page) -> Claims:
    types = " ".join(str(node.get("@type")) for node in page.json_ld)
    typed_list = bool(_LIST_TYPE.search(types))
    typed_story = bool(_STORY_TYPE.search(types)) and not typed_list
    # og:type is no evidence: many sites call every page an article.
    story = typed_story or page.meta("article:published_time") is not None
    parts = urlsplit(clean_url(page.url))
    story_address = bool(_STORY_ADDRESS.search(parts.path))
    list_address = not (story_address or parts.query) and bool(_LIST_ADDRESS.search(parts.path))
    top = page.document.select_one("body")
    names = set((top.attr("class") or "").split()) if top else set()
    archive = not (names.isdisjoint(_ARCHIVE_NAMES) or story or story_address or "single" in names)
    archive = archive and (list_address or len(names & _ARCHIVE_NAMES) > 1)
    profile = not (story_address or _STORY_TYPE.search(types)) and (
        "ProfilePage" in types
        or page.meta("og:type") == "profile"
        or bool(_AUTHOR_ADDRESS.search(parts.path))
    )
    listed = typed_list or list_address or (bool(_HOME.fullmatch(parts.path)) and not parts.query)
    return Claims(story, typed_story, story_address, listed, list_address, archive, profile)


def refusal(
    page: Page,
    claims: Claims,
    layout: Layout,
    body: Body,
    facts: Metadata,
    files: list[Attachment],
    *,
    is_linked: bool = False,
) -> str | None:
    """The reason to refuse a page, in a few plain words; None for a story."""
    dated = facts.is_dated
    if reason := wall(page, layout, body, dated=dated):
        return reason
    if not (dated or claims.story or files) and is_exit(page, layout, body):
        return EXIT
    if _is_site_page(page, facts, story_like=claims.typed_story and dated):
        return "a page about the site"
    if not (dated or claims.story) and (page.meta("og:type") or "").startswith("product"):
        return "a product page"
    if claims.archive or (claims.profile and not (dated and claims.story)):
        return A_LIST
    if files and _is_notice(claims, layout, body, facts, files):
        return None
    is_brief = is_linked and _is_brief(layout, body)
    signed = is_brief and bool(facts.authors)
    if not claims.surely_no_list and _is_list(layout, body, claims, dated=dated, signed=signed):
        return A_LIST
    if not body.lines:
        # A notice may be no more than a scan or a framed document.
        shows = dated and layout.headline is not None and (body.media or body.pictures)
        return None if shows and not claims.listed else NO_TEXT
    is_plain = not (dated or claims.story or body.media)
    has_text = not is_plain or _has_running_text(body) or is_brief
    if not has_text or (is_plain and is_apology(page, layout, body)):
        return NO_TEXT
    if asks_for_scripts(body):
        return NO_TEXT
    if body.size < MISNAMED and is_small_print(body.lines, layout):
        return None if body.pictures or body.media else "a disclaimer"
    return None


def continuation_refusal(
    page: Page, claims: Claims, layout: Layout, body: Body, facts: Metadata
) -> str | None:
    """For a later page, which may have nothing but its text."""
    dated = facts.is_dated
    if reason := wall(page, layout, body, dated=dated):
        return reason
    # What stands over the headline of an empty page is its breadcrumb.
    is_over = layout.headline is not None and all(x.index < layout.headline for x in body.lines)
    if not body.lines or (is_over and body.place and body.size < 2 * PARAGRAPH):
        return None if body.pictures else NO_TEXT
    # A story may itself be a list, and so may a feed's text, which has no page around it.
    is_unclaimed = not (dated or claims.story or facts.headline) and page.document.find("title")
    return A_LIST if is_unclaimed and _is_one_of_many(layout, body) else None


def _is_brief(layout: Layout, body: Body) -> bool:
    """A sentence under a headline is a story only where a list has linked to it as one."""
    if layout.headline is None or not body.lines or layout.headline >= body.lines[0].index:
        return False
    return all(is_whole_sentence(line.text) for line in body.lines)


def _has_running_text(body: Body) -> bool:
    """Unlike the labels of a form, or the rows of a directory. Verse has no links or fields."""
    if body.size < 2 * PARAGRAPH:
        return False
    told = sum(x.size for x in body.lines if is_whole_sentence(x.text) or x.size > 4 * PARAGRAPH)
    if told > 0.2 * body.size or body.place is None:
        return True
    return len(body.place.root.element.find_all(["a", "input", "select"], limit=3)) < 3


def _is_notice(
    claims: Claims, layout: Layout, body: Body, facts: Metadata, files: list[Attachment]
) -> bool:
    """A headline and its files, with few words or none, which may be all that a notice is."""
    is_headed, is_dated = layout.headline is not None, facts.is_dated
    if claims.listed or not facts.title:
        return False
    if any(file.is_certain for file in files):
        return is_headed or is_dated
    return is_headed and is_dated and len(files) < 5 and body.size < _SECTION_BLURB


def _is_site_page(page: Page, facts: Metadata, *, story_like: bool) -> bool:
    path = unquote(urlsplit(page.url).path).strip("/").lower()
    name = path.rpartition("/")[2].partition(".")[0]
    addressed = bool(_SITE_PAGE.fullmatch(name)) and not re.search(r"\d{4}", path)
    titled = bool(_SITE_PAGE.fullmatch((facts.title or "").lower()))
    if story_like:
        return addressed and titled
    return addressed or (titled and not facts.is_dated)


def _is_list(layout: Layout, body: Body, claims: Claims, *, dated: bool, signed: bool) -> bool:
    """Weighs the page's own text against its links, in the light of what it says it is."""
    if _is_left_over(layout, body, dated=dated):
        return True
    titles = [line for line in layout.lines if _is_entry(line)]
    if len(titles) < 3:
        return claims.list_address and not dated and body.size < _SECTION_BLURB
    if not body.lines:
        return claims.listed or not dated
    if _is_one_of_many(layout, body):
        return True
    if not claims.story and _introduces_teasers(layout, body, dated or claims.story_address):
        return True
    # Every page has a description, so one that stands in for the text is no sign of a story.
    is_described = body.origin == DESCRIBED and not (dated or claims.story or body.media)
    headed = _follows_headline(layout, body) and not (is_described and len(titles) >= 20)
    if claims.story and headed:
        return False
    if not (claims.story or claims.story_address) and _is_made_of_teasers(layout, body, headed):
        return True
    own = sum(line.size for line in body.lines if not _is_entry(line))
    if own < 0.4 * body.size and (body.lines[0].link_share > 0.3 or not dated):
        return True
    if claims.listed:
        return not (dated and headed) or own < _SECTION_BLURB
    signs = headed + (dated or signed) + claims.story_address + (own > _SECTION_BLURB)
    links = min(sum(line.size for line in titles), 1000)
    return signs < 2 and own < (0.6 if dated else 1) * links


def _is_entry(line: Line) -> bool:
    """A linked title, alone or with a time or a section's name beside it."""
    if line.link_share < 0.35 or is_attachment(line):
        return False
    is_sentence = ends_sentence(line.text) and not line.text.endswith((")", "）"))
    return is_linked_title(line) or (line.size > 24 and not is_sentence)


def _is_made_of_teasers(layout: Layout, body: Body, headed: bool) -> bool:
    """Whether the headline is a teaser's, or the text only introduces many of them."""
    if layout.headline is None or body.place is None:
        return False
    if not headed:
        headline = layout.lines[layout.headline]
        return _is_story_link(headline) and body.size < _SECTION_BLURB
    among = layout.lines[body.lines[0].index : body.lines[-1].index]
    teasers = [x for x in among if not body.place.cards.isdisjoint(x.box.lineage())]
    is_many = sum(map(_is_story_link, teasers)) >= 8
    return is_many and sum(x.size for x in teasers) > 2 * body.size


def _introduces_teasers(layout: Layout, body: Body, may_be_story: bool) -> bool:
    """A section's name, a few words and then its stories, with no dateline of the page's own."""
    headline = layout.headline
    if headline is None or body.place is None or body.media or body.size > _SECTION_BLURB:
        return False
    name = layout.lines[headline]
    if name.size > PARAGRAPH * 0.6:
        return False
    later = [line for line in layout.lines[headline + 1 :] if _is_story_link(line)]
    if len(later) < (8 if may_be_story else 3) or later[0].index > headline + 8:
        return False
    # A story's teasers are outside its box, in a side box, or under words such as "Read also".
    own = layout.lines[headline].box.lineage()
    if any(box.tag == "article" and not box.holds(later[0].index) for box in own):
        return False
    around = takewhile(lambda box: not box.holds(headline), later[0].box.lineage())
    if any(box.tag in ("aside", "nav", "footer") for box in around):
        return False
    between = layout.lines[headline + 1 : later[0].index]
    if any(is_pointer(x.text) or (x.box.is_heading and not x.link_share) for x in between):
        return False
    return not any(is_stamp(x.text) for x in layout.lines[max(headline - 2, 0) : later[0].index])


def _follows_headline(layout: Layout, body: Body) -> bool:
    """Whether the text stands under a headline with no list of links between them."""
    if body.place is None:
        return True
    if layout.headline is None or layout.headline > body.lines[-1].index:
        return False
    between = layout.lines[layout.headline + 1 : body.lines[0].index]
    if body.size < _SECTION_BLURB and len(between) > 40:
        return False
    return sum(_is_entry(line) and not line.box.role for line in between) < 5


def _is_one_of_many(layout: Layout, body: Body) -> bool:
    """Whether the text stands under one of many linked titles, as teasers and blog posts do."""
    place = body.place
    if place is None:
        return False
    sample = body.lines[:100]
    in_cards = sum(x.size for x in sample if not place.cards.isdisjoint(x.box.lineage()))
    if in_cards > 0.6 * sum(line.size for line in sample):
        return True
    first = next((x for x in sample if place.prose[x.index] > PARAGRAPH), sample[0])
    top = max(first.index - 8, 0)
    if layout.headline is not None and top <= layout.headline <= first.index:
        top = layout.headline
    title = next((x for x in layout.lines[top : first.index][::-1] if _is_story_link(x)), None)
    if title is None:
        return False
    later = [line for line in layout.lines[title.index :] if _is_story_link(line)]
    if body.size > _SECTION_BLURB:
        # Whole posts in a row, each under a heading like the last.
        kin = [
            line
            for line in later
            if line.box.is_heading
            and line.box.path == title.box.path
            and max(place.prose[line.index : line.index + 8]) > PARAGRAPH
        ]
    else:
        kin = [x for x in later if (x.box.tag, x.box.classes) == (title.box.tag, title.box.classes)]
    return len(kin) >= 3 and kin[-1].index > first.index


def _is_left_over(layout: Layout, body: Body, *, dated: bool) -> bool:
    """Whether the text is what remains of a list without its links: dates, or bare summaries."""
    place = body.place
    if place is None:
        return False
    links = [x for x in layout.lines[place.root.start : place.root.end] if x.link_share > 0.8]
    if all(place.prose[line.index] <= PARAGRAPH / 2 for line in body.lines):
        return sum(map(_is_entry, links)) >= 5 and len(body.lines) >= 5
    # Each summary ends in the same "read on". A review's sections, which each end in a shop's
    # link, are longer.
    onward = Counter(x.text for x in links if body.dropped.get(x.index) != "caption")
    return not dated and max(onward.values(), default=0) >= max(4, body.size / MISNAMED)


def _is_story_link(line: Line) -> bool:
    named = "title" in line.box.classes or "headline" in line.box.classes
    return is_linked_title(line) and (line.box.is_heading or named)
