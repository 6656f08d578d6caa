"""Why a page is not an article."""

import re
from urllib.parse import unquote, urlsplit

from newscrawler.extraction.body import Body
from newscrawler.extraction.body.layout import Layout, Line
from newscrawler.extraction.body.measures import PARAGRAPH, is_linked_title
from newscrawler.extraction.metadata import Metadata
from newscrawler.extraction.page import Page
from newscrawler.extraction.walls import wall
from newscrawler.urls import clean_url

NO_TEXT = "no article text"

_HOME = re.compile(r"/(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:(?:index|default|home)\.\w+)?")
_LIST_ADDRESS = re.compile(
    r"/(?:tags?|topics?|category|categories|authors?|autor|auteur|people|profile|sections?|search"
    r"|rubrik|rubrique|thema|themen|temas?|etiqueta|categoria|kategorie|label)/[^/]+/?$"
    r"|/page/\d+/?$|/(?:list|index)[_-]?\d{0,3}\.\w+$|^/\d{4}/(?:\d\d/){0,2}$"
)
_SITE_PAGE = re.compile(
    r"about(?:[ _-]?us)?|contact(?:[ _-]?us)?|who[ -]we[ -]are|our[ -](?:team|staff)|masthead|faqs?"
    r"|(?:privacy|cookies?|editorial|corrections)[ _-]?(?:policy|notice|statement)|privacy|imprint"
    r"|terms(?:[ _-](?:of[ _-](?:use|service)|(?:and[ _-]|& )?conditions))?|advertise(?:[ -]with[ -]us)?"
    r"|subscribe|newsletters|site[ -]?map|disclaimer|accessibility[ -]statement|impressum|kontakt"
    r"|datenschutz(?:erkl(?:ä|ae)rung)?|(?:ü|ue?)ber[ -]uns|agb|mentions[ -]l[ée]gales|[àa][ -]propos"
    r"|qui[ -]sommes[ -]nous|qui[ée]nes[ -]somos|quem[ -]somos|aviso[ -]legal|chi[ -]siamo|contatti"
    r"|conta[ct]+o|pol[íi]tica[ -]de[ -]privacidade?|over[ -]ons|о нас|контакты|[关關][于於](?:我[们們]|本[站网])"
    r"|[联聯][系絡繫](?:我[们們]|方式)|(?:版[权權]|免[责責]|法律|网站)[声聲]明|[隐隱]私權?(?:政策|保护)|网站地图"
    r"|广告服务|会社概要|お問い合わせ",
    re.IGNORECASE,
)
_STORY_TYPE = re.compile("Article|Posting|Report")
_LIST_TYPE = re.compile("CollectionPage|ProfilePage|SearchResultsPage")


def refusal(page: Page, layout: Layout, body: Body, facts: Metadata) -> str | None:
    """The reason to refuse a page, in a few plain words; None for a story."""
    dated = facts.published_at is not None
    if reason := wall(page, layout, body, dated=dated):
        return reason
    types = " ".join(str(node.get("@type")) for node in page.json_ld)
    declared = bool(_STORY_TYPE.search(types)) and not _LIST_TYPE.search(types)
    if _is_site_page(page, facts, story_like=declared and dated):
        return "a page about the site"
    claimed = declared or (dated and page.meta("og:type") == "article")
    if _is_list(
        page, layout, body, claimed=claimed, dated=dated, typed=bool(_LIST_TYPE.search(types))
    ):
        return "a list page"
    if not body.lines or (body.size < 2 * PARAGRAPH and not (dated or claimed)):
        return NO_TEXT
    return None


def _is_site_page(page: Page, facts: Metadata, *, story_like: bool) -> bool:
    path = unquote(urlsplit(page.url).path).strip("/")
    name = path.rpartition("/")[2].partition(".")[0]
    addressed = bool(_SITE_PAGE.fullmatch(name)) and not re.search(r"\d{4}", path)
    titled = bool(_SITE_PAGE.fullmatch(facts.title or ""))
    if story_like:
        return addressed and titled
    return addressed or (titled and facts.published_at is None)


def _is_list(
    page: Page, layout: Layout, body: Body, *, claimed: bool, dated: bool, typed: bool
) -> bool:
    """Weighs the page's own text against its links to stories, by what else the page says of itself."""
    titles = [line for line in layout.lines if is_linked_title(line)]
    if len(titles) < 3:
        return False
    parts = urlsplit(clean_url(page.url))
    home = _HOME.fullmatch(parts.path) and not parts.query
    listed = bool(home or typed or (_LIST_ADDRESS.search(parts.path) and not parts.query))
    if _is_one_of_many(layout, body):
        return listed or not claimed
    if claimed and not home:
        return False
    if not body.lines:
        return not dated or listed
    if listed:
        return not (dated and _follows_headline(layout, body)) or bool(home and body.size < 1500)
    if _follows_headline(layout, body) and (dated or body.size > 600):
        return False
    return body.size < (0.3 if dated else 1) * min(sum(line.size for line in titles), 1000)


def _follows_headline(layout: Layout, body: Body) -> bool:
    """Whether the text stands under a headline with no list of links between them."""
    if body.place is None:
        return True
    if layout.headline is None or layout.headline > body.lines[-1].index:
        return False
    between = layout.lines[layout.headline + 1 : body.lines[0].index]
    return sum(is_linked_title(line) and not line.box.role for line in between) < 5


def _is_one_of_many(layout: Layout, body: Body) -> bool:
    """Whether the text stands under linked titles that repeat, as teasers and blog posts do."""
    if body.place is None or not body.lines:
        return False
    place = body.place
    in_cards = sum(
        line.size for line in body.lines[:100] if not place.cards.isdisjoint(line.box.lineage())
    )
    if in_cards > 0.6 * sum(line.size for line in body.lines[:100]):
        return True
    first = next((x for x in body.lines if place.prose[x.index] > PARAGRAPH), body.lines[0])
    above = layout.lines[max(first.index - 8, 0) : first.index]
    title = next((x for x in reversed(above) if _is_linked_heading(x)), None)
    if title is None:
        return False
    if layout.headline is not None and title.index < layout.headline <= first.index:
        return False
    kin = [x for x in layout.lines if x.box.path == title.box.path and _is_linked_heading(x)]
    if len(kin) < 3:
        return False
    spaced = sum(any(place.prose[x.index + 1 : x.index + 8]) for x in kin)
    return spaced >= 3 and kin[-1].index > first.index


def _is_linked_heading(line: Line) -> bool:
    return line.link_share > 0.8 and line.box.is_heading
