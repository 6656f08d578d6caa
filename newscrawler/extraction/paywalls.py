"""Tells where a story breaks off and the offer of a subscription begins."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from turbohtml import Element

from newscrawler.core.plain_text import tidy
from newscrawler.core.reporting import is_reported
from newscrawler.core.visibility import is_hidden
from newscrawler.core.wordlists import joined, wording
from newscrawler.extraction.body import Body
from newscrawler.extraction.body.blocks import Box, Line
from newscrawler.extraction.body.measures import echo
from newscrawler.extraction.page import Page

PAYWALL = "a paywall"
# The most text that sites give away, and the most that is surely no whole story if it is not free.
_LONGEST_PREVIEW = 3500
_PREVIEW = 700
_LONGEST_OFFER = 1500
_BLOCKS_AFTER = 6

_GATE_NAME = re.compile(
    r"(?:pay|reg|reg\w+ion|login|sub\w+)[-_]?(?:wall|gate)|barrier|(?:content|article)[-_]?gate"
    r"|(?:subscribers?|members?)[-_]?only|post-upgrade|(?<![a-z])locked",
    re.IGNORECASE,
)
_SUBSCRIPTION = wording(
    r"""subscri|abonn|\babo\b|abbona|suscri[bpt]|assina(?:nte|tura)|\bassine\b|pren[ou]mer|tilaa
    |abone|předplat|előfizet|подпис[кч]|передплат|συνδρομ|اشتر[اك]|订阅|訂閱|付[费費]|[会會][员員]
    |購読|有料|구독|\b(?:a|for|to)(?: pa\w+)? members?\b
    |(?:unlimited|full|digital) access    |cancel (?:at )?any ?time"""
)
_PRICE = wording(r"[$€£¥₹₩]\s?\d|\d\s?(?:[$€£元円원₽₺]|(?:kr|ft|kč|tl|lei)\b|zł|eur|chf|руб|грн)")
_LEADS_ON = "button, a:not(p a), p > a:only-child"
_TO_READ = re.compile(r"\bread(?:ing)? this (?:article|story|post)")
# To subscribe to these costs nothing.
_LETTERS = re.compile("letter|nieuwsbrief|channel|podcast")
_TILL = re.compile(r"/(?:subscri[bp]\w*|abo(?:nn\w*)?|checkout|vip|prenumer\w*)(?![\w-])")
_PERIOD = r"month|week|monat|woche|mois|\bm[eê]se?\b|m[åa]+n[ae]?d|miesi|kuukau|месяц|[每毎/]月"
# What a gate says, and an appeal under a whole story does not. Few pages get as far as this.
_READ_ON = joined(
    r"""(?:to|and) (?:continue|keep|carry on|finish) reading|to read (?:on|the (?:rest|full|whole))
    |(?:continue|keep) reading (?:with|by|for|this)|unlock (?:this|the)|read the rest of this
    |(?:is|are) (?:only |exclusively )?(?:for|(?:available|reserved|exclusive) (?:only )?(?:to|for))
    (?: \w+){0,2} (?:subscribers|members)|(?:subscribers?|members?)[ -]only|free articles?
    |weiter(?:zu)?lesen|(?:nur|exklusiv) für abonn|réservée? aux abonnés|lire la suite
    |tylko (?:dla|w) prenum
    |il vous reste|(?:seguir|continuar|sigue) (?:leyendo|lendo|a ler)|exclusiv[oa] para (?:sus|ass)
    |continuare? a leggere|riservat[oa] agli abbonati|verder (?:te )?lezen|lees verder
    |l[äæe]sa? (?:vidare|videre|hela|hele)|fortsätt läsa|чита(?:ть|йте) дал|чтобы (?:до|про)читать
    |(?:[继繼][续續]|付[费費])[阅閱][读讀]|[阅閱][读讀]全文|剩余\s?\d+%|続きを|有料(?:会員|記事)
    |会員限定"""
)
_SIGN_IN = wording(r"(?:log|sign)[ -]?(?:in|up)|regist|anmeld|inlogg|logga in|登[录錄入]|ログイン")


def without_offer(page: Page, body: Body, title: str | None) -> tuple[Body, bool]:
    """The story's own text, and whether a paywall has cut it short."""
    if not body.lines or (size := body.size) > _LONGEST_PREVIEW + _LONGEST_OFFER:
        return body, False
    start = _offer_start(body, title or "")
    if start is None and size < _PREVIEW and _is_only_offer(body, title or ""):
        start = 0
    if start is not None:
        return replace(body, lines=body.lines[:start]), True
    if size > _LONGEST_PREVIEW:
        return body, False
    trails_off = _trails_off(body.lines[-1])
    declared = str(page.article_node.get("isAccessibleForFree")).lower() == "false" or (
        page.meta("article:content_tier") == "locked"
    )
    if declared and (trails_off or size < _PREVIEW):
        return body, True
    likely = declared or trails_off or size < 2 * _PREVIEW
    after = islice(_blocks_after(body), _BLOCKS_AFTER)
    return body, any(_is_gate(block, likely=likely, is_cut=trails_off) for block in after)


def _trails_off(line: Line) -> bool:
    return line.text.rstrip("])").endswith(("…", "..."))


def _offer_start(body: Body, title: str) -> int | None:
    """Where an offer begins that runs to the end. A story about subscriptions has none."""
    lines, start, offered, other = body.lines, None, 0.0, 0.0
    for at in range(len(lines) - 1, -1, -1):
        line = lines[at]
        if start is not None and echo(title, line.text) > 0.3:
            break
        if _is_offer(line):
            offered += line.size
            start = at if offered > other else start
        elif line.box.is_heading:  # it may be the offer's slogan
            continue
        elif line.size > 80 and (other := other + line.size) > offered:
            break
    if start is None:
        return None
    start = _start_of_its_box(lines, start, title)
    if start and lines[start - 1].box.is_heading:
        start -= 1
    text = " ".join(line.text for line in lines[start:]).lower()
    named = _gate_around(lines[start]) is not None
    told = bool(re.search(_READ_ON, text))
    if start:
        is_cut = told or (_trails_off(lines[start - 1]) and not _LETTERS.search(text))
        return start if is_cut or (named and _PRICE.search(text)) else None
    if echo(title, text) > 0.15 and not (told and _SUBSCRIPTION.search(title.lower())):
        return None
    sells = body.place is not None and _sells(body.place.root.element)
    return start if told or named or sells else None


def _start_of_its_box(lines: list[Line], start: int, title: str) -> int:
    """An offer that has a box to itself may open with a heading, its benefits and its price."""
    apart = [box for box in lines[start].box.lineage() if box.start > lines[0].index]
    if not apart:
        return start
    before = [line for line in lines[:start] if apart[-1].holds(line.index)]
    is_told = any(line.size > 80 or echo(title, line.text) > 0.3 for line in before)
    return start if is_told else start - len(before)


def _is_only_offer(body: Body, title: str) -> bool:
    """A way to pay or to go on, and its terms, with nothing of what the headline tells."""
    text = body.text.lower()
    if not body.place or echo(title, text) or is_reported(text):
        return False
    box = body.place.root.element
    if _sells(box):
        has_terms = re.search(_PERIOD, box.text.lower()) or _SUBSCRIPTION.search(text)
        if has_terms or any(_PRICE.search(it.text.lower()) for it in box.select(_LEADS_ON)):
            return True
    is_asked = bool(re.search(_READ_ON, text)) or (_TO_READ.search(text) and len(body.lines) < 4)
    return bool(title and is_asked and box.select_one(_LEADS_ON))


def _is_offer(line: Line) -> bool:
    text = line.text.lower()
    if len(text) > 400:
        return False
    signs_in = _SIGN_IN.search(text) and (line.link_share or re.search(_READ_ON, text))
    if signs_in or _SUBSCRIPTION.search(text):
        return not is_reported(text)
    gate = _gate_around(line)
    if gate is None and len(text) < 120 and line.box.parent and line.box.parent.start == line.index:
        gate = line.box.parent if re.search(_READ_ON, text) else None
    return gate is not None and _sells(gate.element)


def _gate_around(line: Line) -> Box | None:
    around = islice(line.box.lineage(), 3)
    return next((box for box in around if _GATE_NAME.search(box.classes[:400])), None)


def _sells(element: Element) -> bool:
    """In any language. Sites give a gate's name to the paid text too, but that is longer."""
    text = tidy(element.text[:5000]).lower()
    controls = element.select(_LEADS_ON)[:10]
    if len(text) >= _PREVIEW or not controls:
        return False
    return bool(_PRICE.search(text)) or any(_TILL.search(it.attr("href") or "") for it in controls)


def _blocks_after(body: Body) -> Iterator[Element]:
    if body.place is None:
        return
    last = body.lines[-1].box.element
    for outer in (last, *islice(last.ancestors, 4)):
        yield from (x for x in outer.next_siblings if isinstance(x, Element) and _is_block(x))


def _is_block(element: Element) -> bool:
    return len(element) > 0 and element.tag not in ("script", "style", "footer", "nav", "noscript")


def _is_gate(block: Element, *, likely: bool, is_cut: bool) -> bool:
    """Metered sites carry a hidden gate on every page, so only one that shows counts."""
    named = bool(_GATE_NAME.search(f"{block.attr('class')} {block.attr('id')}"[:400]))
    if not (named or likely):
        return False
    text = " ".join(islice(block.stripped_strings, 20))[:600].lower()
    offers = _SUBSCRIPTION.search(text) or _SIGN_IN.search(text) or (named and _sells(block))
    if not offers or is_hidden(block):
        return False
    # A teaser's "read on" is a link to another story.
    teasers = len(block.find_all(["article", "li", "img"], limit=3)) == 3
    told = bool(re.search(_READ_ON, text)) and (named or not teasers)
    is_for_sale = is_cut and not (teasers or _LETTERS.search(text)) and _sells(block)
    return told or (named and likely) or is_for_sale
