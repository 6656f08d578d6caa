"""A story's attached files, as apart from those that its site offers on every page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

from turbohtml import Axis, Element, Node, Text

from newscrawler.core.documents import ending_of, file_name, name_in_url
from newscrawler.core.models import Attachment
from newscrawler.core.plain_text import tidy
from newscrawler.core.urls import url_id
from newscrawler.core.wordlists import wording
from newscrawler.extraction.body import STUB, Body
from newscrawler.extraction.body.blocks import Layout
from newscrawler.extraction.body.measures import leaves_site
from newscrawler.extraction.body.phrases import is_imprint
from newscrawler.extraction.body.roles import LONGEST_NAMES, by_attributes, by_names
from newscrawler.extraction.file_links import FileLink, file_links, likely_holders
from newscrawler.extraction.page import Page

MOST_LISTED = 500
_HOLDERS = """a, iframe, embed, object, [pdfsrc], [data-pdf], script:not([src], [type*=json]),
    :is(button, input, span):is([onclick], [data-url], [data-href])"""
_LABEL = wording(
    r"""[\W\d]*(?:(?:相[关關]|本文|文[章档件]|公告|通知|可?下[载載]|点击下载)?附(?:件|表|加?檔案?)
    |添付|첨부|attach(?:ments?|ed)\b|enclosures?\b|annex(?:es?)?\b|appendi|anlagen?\b|anh[aä]ng
    |pi[èe]ces? jointe|(?:archivos |documentos )?adjuntos?\b|anexos?\b|allegat[io]\b|bijlage
    |приложени|вложени|прикрепл)"""
)
# These may as well head the site's own files.
_WEAK_LABEL = wording(
    r"""\W*(?:(?:related |supporting )?(?:documents?|downloads?|files?)|dokumente|documentos
    |(?:相[关關])?(?:文件|文档|资料|檔案)(?:下[载載])?|下[载載](?:地址|链接)?)\W*"""
)
_NEIGHBOUR = wording(r"\W*(?:[上下前后]一[篇条則则]|(?:previous|prev|next)(?: \w+)?\W*$)")
_OTHERS = wording(
    r"""\W*(?:下载(?:专区|中心)|常用|友情链接|快速(?:链接|通道)|(?:最新|热门|热点|推荐)\w\w\W*$
    |相关(?:新闻|文章|阅读|链接)|(?:quick|useful) links)"""
)
_STANDING = wording(
    r"""(?:media|press) ?kit|rate card|mediadaten|licen[cs]e|privacy|terms (?:of|and)|advertis
    |许可证|执照|资质|刊例|网站声明"""
)
_NAMED_FOR_FILES = re.compile(r"attach|fujian|annex|appendix|enclosure|accessory|(?<![a-z])fj")
_NAMED_FOR_A_FILE = re.compile(r"file|pdf|down|document|btn|button")
_STORYS_FOOT = re.compile(r"(?:article|post|entry|news|detail)[-_]*foot")
_NAMED_FOR_THE_SITE = re.compile(r"foot|nav|menu|side|header|banquan|dibu|copyright")
# How far past the text, in other links and in letters, an unlabelled file may stand.
_LINKS_AWAY, _LETTERS_AWAY = 2, 200


def find_attachments(page: Page, layout: Layout, body: Body) -> list[Attachment]:
    ends = [layout.lines[layout.headline]] if layout.headline is not None else []
    ends += [body.lines[0], body.lines[-1]] if body.lines and body.place else []
    if not (starts := [line.box.element for line in ends] or page.document.select("body")):
        return []
    story = _Story(page, body, starts)
    if not (holders := _holders(page, story)):
        return []
    found: dict[str, Attachment] = {}
    for file in story.files_among(holders):
        if (key := url_id(file.url)) != url_id(page.url):
            first = found.setdefault(key, file)
            if file.name and not ending_of(first.name) and (ending_of(file.name) or not first.name):
                found[key] = replace(first, name=file.name)
    return list(found.values())[:MOST_LISTED]


def _holders(page: Page, story: "_Story") -> set[Element]:
    """The elements that may lead to a file of the story. Most pages have none, and end here."""
    return {
        element
        for element in likely_holders(story.ahead(_HOLDERS))
        if (not element.closest("nav, footer") or element.closest("article, main"))
        and file_links(element, page.base_url, is_labelled=True)
    }


class _Story:
    """Reads on from the headline, and notes how far from the text each file stands."""

    def __init__(self, page: Page, body: Body, ends: list[Element]) -> None:
        self._page, self._body, self._start = page, body, ends[0]
        lineages = [[end, *end.ancestors] for end in ends]
        self._around = {node for lineage in lineages for node in lineage}
        # The box that has both the headline and the text.
        self._box = next(node for node in lineages[0] if all(node in it for it in lineages))
        self._has_text = body.size >= STUB
        self._links = self._letters = 0
        self._label: Node | None = None
        self._is_weakly_labelled = self._is_among_others = self._is_at_neighbour = False
        # The last text, if it is a file's name: a table may have "download" in the next cell.
        self._name: str | None = None

    def ahead(self, selector: str) -> list[Element]:
        """What matches in the story's surroundings, after the last link above its headline."""
        boxes = [self._box, *islice(self._box.ancestors, 3 if self._has_text else None)]
        found = [box for box in boxes if isinstance(box, Element)][-1].select(selector)
        above = self._start.find("a", axis=Axis.PRECEDING)
        return found[found.index(above) + 1 :] if above in found else found

    def files_among(self, holders: set[Element]) -> Iterator[Attachment]:
        lines = self._body.lines
        edges = " ".join(line.text[-1500:] for line in lines[:2] + lines[-3:])
        left = len(holders)
        for node in chain(self._start.descendants, self._start.following):
            if type(node) is Text:
                self._pass_text(node, edges)
            elif node in holders and isinstance(node, Element):
                yield from self._files_of(node)
                self._is_at_neighbour, self._name = False, None
                if not (left := left - 1):
                    return
            elif isinstance(node, Element) and node.tag == "a" and _leads_away(node):
                self._links += 1
                self._label, self._is_weakly_labelled, self._is_at_neighbour = None, False, False

    def _pass_text(self, node: Text, edges: str) -> None:
        text, parent = tidy(node.data), node.parent
        if not text or not isinstance(parent, Element) or parent.closest("script, style, a"):
            return
        if ending_of(text):
            self._name = file_name(text)
        if len(text) < 20 and _NEIGHBOUR.match(text.lower()):
            self._label, self._is_at_neighbour = None, True
        elif len(text) < 80 and _LABEL.match(text.lower()):
            self._label, self._is_among_others = node, False
        elif len(text) < 40 and _OTHERS.match(text.lower()):
            self._label, self._is_among_others = None, True
        elif len(text) < 40 and _WEAK_LABEL.fullmatch(text.lower()):
            self._is_weakly_labelled = True
        elif len(text) > 5 and text[-30:] in edges and not is_imprint(text):
            self._links, self._letters, self._is_among_others = 0, 0, False
        else:
            self._letters += len(text)
            if len(text) > 80 or is_imprint(text):
                self._label, self._is_weakly_labelled = None, False

    def _files_of(self, element: Element) -> Iterator[Attachment]:
        boxes = takewhile(lambda box: box not in self._around, element.ancestors)
        own = [box for box in boxes if isinstance(box, Element)]
        if element.tag == "script" and "附件" in element.text:  # it writes the label too
            self._label = element
        is_labelled = self._is_labelled(element, own)
        for link in file_links(element, self._page.base_url, is_labelled=is_labelled):
            is_sure = is_labelled or bool(_LABEL.match((link.name or element.text[:80]).lower()))
            if is_labelled or self._belongs(element, own, link, is_sure):
                self._links = self._letters = 0
                yield Attachment(link.url, link.name or self._name, is_sure or link.is_shown)

    def _is_labelled(self, element: Element, own: list[Element]) -> bool:
        """A label speaks for a footer or a side column only from inside it."""
        inner = list(takewhile(lambda box: not _is_furniture(box), own))
        if any(_NAMED_FOR_FILES.search(_names(box)) for box in own[: len(inner) + 1][:5]):
            return not any(_is_the_sites(box) for box in own[len(inner) + 1 :])
        if not self._label or _is_in_imprint(own):
            return False
        return len(inner) == len(own) or own[len(inner)] in self._label.ancestors

    def _belongs(self, element: Element, own: list[Element], link: FileLink, is_sure: bool) -> bool:
        is_neighbour = self._is_at_neighbour or _NEIGHBOUR.match((link.name or "").lower())
        if self._is_among_others or is_neighbour or _is_in_imprint(own):
            return False
        href, body = element.attr("href"), self._body
        line = next((x for x in body.lines if any(href == it.href for _, it in x.runs)), None)
        is_named = is_sure or link.is_shown or bool(ending_of(link.name or self._name))
        if href and line:
            # A report that a sentence cites is another publisher's.
            is_cited = line.link_share < 0.5 and leaves_site(self._page.url, link.url)
            is_form = ending_of(name_in_url(link.url)) not in ("pdf", None)
            return is_named or is_form or not is_cited
        if _STANDING.search((link.name or "").lower()):
            return False
        is_inside = self._is_inside(element, self._box)
        furniture = [box for box in own if _is_furniture(box)]
        if furniture and not (is_inside and self._is_weakly_labelled):
            return False
        if any(map(_is_the_sites, furniture)):
            return False
        is_in_text = body.place and self._is_inside(element, body.place.root.element)
        if link.is_shown and (is_in_text or not self._has_text):
            return True
        if is_inside and (is_named or self._is_weakly_labelled):
            return True
        if is_inside or is_named or self._is_weakly_labelled or not body.lines:
            return self._links <= _LINKS_AWAY and self._letters <= _LETTERS_AWAY
        return not self._links and self._letters <= _LETTERS_AWAY / 10

    def _is_inside(self, element: Element, box: Node) -> bool:
        if not isinstance(box, Element) or box.tag in ("body", "html"):
            return False
        return box in element.ancestors


def _leads_away(anchor: Element) -> bool:
    return not (anchor.attr("href") or "#").lstrip().lower().startswith(("#", "javascript:"))


def _names(box: Element) -> str:
    return f"{box.attr('class') or ''} {box.attr('id') or ''}"[:LONGEST_NAMES].lower()


def _is_furniture(box: Element) -> bool:
    role = by_attributes(box, by_names(box.tag, (box.attr("class") or "")[:LONGEST_NAMES])[0])
    if role not in ("extra", "comments", "overlay") or _STORYS_FOOT.search(_names(box)):
        return False
    return _is_the_sites(box) or not _NAMED_FOR_A_FILE.search(_names(box))


def _is_the_sites(box: Element) -> bool:
    return box.tag == "aside" or bool(_NAMED_FOR_THE_SITE.search(f"{box.tag} {_names(box)}"))


def _is_in_imprint(own: list[Element]) -> bool:
    """For a footer that has no name."""
    texts = (" ".join(islice(box.stripped_strings, 30)) for box in own[:3])
    return any(is_imprint(text) or (len(text) < 300 and "©" in text) for text in texts)
