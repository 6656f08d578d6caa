"""Stories of few words: a video, a sound, pictures or a document, with what is said of them."""

import re
from itertools import takewhile

from turbohtml import Element

from newscrawler.core.json_ld import JsonObject, has_type
from newscrawler.core.urls import absolute_url
from newscrawler.core.wordlists import wording
from newscrawler.extraction.body import phrases
from newscrawler.extraction.body.blocks import Box, Layout, Line
from newscrawler.extraction.body.measures import PARAGRAPH, echo, is_attachment, is_linked_title
from newscrawler.extraction.page import Page

# How many lines under the headline a story's media and their caption may stand.
_REACH = 12
_MOST_CAPTIONS = 200
_MOST_MEDIA = 5
_RECORDING = re.compile(r"(?:Video|Audio)Object$")
_FRAMED = re.compile(r"embed|player|video|viewer|\.(?:pdf|docx?|mp[34]|m3u8|swf)\b", re.IGNORECASE)
_QUOTED_FILE = re.compile(r"""["']([\w./:%-]{1,500}\.(?:pdf|mp[34]|m3u8)(?:\?[\w.=&]*)?)["']""")
_UNDRAWN = ":is(article, main) :is(amp-video, amp-audio, [class*=player], [class*=video])"
_RECORDED = re.compile(r"\.(?:mp[34]|m3u8)(?:\?|$)")
_PLAYER_WORDS = wording(
    r"""autoplay|auto-play|up next|next video|now playing|playback|(?:video|media|flash) player
    |javascript|html5|browser|navigateur|navegador|ad.?block|modal window|keyboard shortcut
    |embed (?:this|code)|video (?:will|is|has|can|could|isn)|浏览器|播放器|自动播放|正在播放"""
)


def media_addresses(page: Page, layout: Layout) -> list[str]:
    """Of the players and framed documents by the headline; else as a video's page declares it."""
    if layout.headline is None:
        return []
    near = _players(layout, layout.headline)
    sources = [source for source in map(_source, near) if source]
    if not sources and (near or not page.article_node):
        sources = [_declared(recording(page)) or page.meta("og:video", "og:video:url") or ""]
    if not any(sources):
        values = (it for x in page.document.select(_UNDRAWN)[:1] for it in x.attrs.values())
        sources = [it for it in values if isinstance(it, str) and _RECORDED.search(it)]
    if not any(sources):
        # Some content systems write a player or a frame from a script in the story's paragraph.
        scripts = page.document.select("p > script:not([src])")[:_MOST_MEDIA]
        sources = [found for x in scripts for found in _QUOTED_FILE.findall(x.text[:20_000])]
    urls = (absolute_url(page.base_url, source) for source in sources if 0 < len(source) < 2000)
    return list(dict.fromkeys(filter(None, urls)))[:_MOST_MEDIA]


def has_player(layout: Layout, title: str) -> bool:
    """Also one that a script has yet to draw, and that only its own words tell of."""
    headline = layout.headline
    if headline is None:
        return False
    if any(player.tag in ("video", "audio") for player in _players(layout, headline)):
        return True
    near = layout.lines[headline + 1 : headline + _REACH]
    return any("video" in line.text.lower() and _is_player_talk(line, title) for line in near)


def without_player_talk(lines: list[Line], title: str) -> list[Line]:
    """Less what a player says of itself, and the rest of a box that has nothing else to tell."""
    talk = {line for line in lines if _is_player_talk(line, title)}
    telling = {line.box.parent for line in lines if line not in talk and echo(title, line.text)}
    boxes = {line.box.parent for line in talk} - telling if telling else set()
    return [line for line in lines if line not in talk and line.box.parent not in boxes]


def _players(layout: Layout, headline: int) -> list[Element]:
    return [
        player.element
        for player in layout.players[:50]
        if -3 <= player.index - headline <= _REACH and not _is_aside(player.box, headline)
    ]


def recording(page: Page) -> JsonObject:
    nodes = [*page.resolve(page.article_node.get("video")), *page.own_nodes]
    return next((node for node in nodes if has_type(node, _RECORDING)), {})


def _declared(node: JsonObject) -> str | None:
    address = node.get("contentUrl") or node.get("embedUrl")
    return address if isinstance(address, str) else None


def _source(player: Element) -> str | None:
    holder = player if player.attr("src") else player.select_one("source[src]") or player
    source = holder.attr("data-src") or holder.attr("src") or holder.attr("data") or ""
    if player.tag in ("video", "audio"):
        return None if source.startswith("blob:") else source
    return source if _FRAMED.search(source) or player.matches("[allowfullscreen]") else None


def _is_aside(box: Box, headline: int) -> bool:
    for outer in takewhile(lambda outer: not outer.holds(headline), box.lineage()):
        if outer.role in ("comments", "overlay") or (
            outer.role == "extra"
            and outer.tag != "header"
            and "player" not in outer.classes.lower()
        ):
            return True
    return False


def _is_player_talk(line: Line, title: str) -> bool:
    """What a player says of itself."""
    return bool(_PLAYER_WORDS.search(line.text[:300].lower())) and echo(title, line.text) < 0.3


def captions(layout: Layout, title: str) -> list[Line]:
    """What is said of the media under the headline, up to the first link to another story."""
    headline = layout.headline
    if headline is None:
        return []
    found: list[Line] = []
    last = headline
    for line in layout.lines[headline + 1 : headline + _MOST_CAPTIONS]:
        if line.index - last > _REACH or is_linked_title(line):
            break
        named = any(x.role in ("caption", "lead") for x in _boxes_below(line.box, headline))
        echoes = phrases.is_whole_sentence(line.text) and echo(title, line.text) > 0.3
        if (
            (named or echoes)
            and line.size > PARAGRAPH / 2
            and not _is_aside(line.box, headline)
            and not (phrases.is_credit(line.text) or phrases.is_stamp(line.text))
            and not _is_player_talk(line, title)
        ):
            above = layout.lines[line.index - 1]
            is_headed = above.box.is_heading and above.index != headline and not above.link_share
            found += [above, line] if is_headed else [line]
            last = line.index
    return list({line.text: line for line in found}.values())


def _boxes_below(box: Box, headline: int) -> list[Box]:
    return list(takewhile(lambda outer: not outer.holds(headline), box.lineage()))


def document_links(layout: Layout) -> list[Line]:
    """The links to files right under the headline, which are all that some notices have."""
    headline = layout.headline
    if headline is None:
        return []
    near = layout.lines[headline + 1 : headline + _REACH]
    links = [line for line in near if is_attachment(line) and not phrases.is_imprint(line.text)]
    return [x for x in links if not (_is_aside(x.box, headline) or phrases.is_pointer(x.text))]
