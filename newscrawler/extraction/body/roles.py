"""What an element's tag and names say it is for."""

import re
from functools import lru_cache, reduce
from typing import Literal

from turbohtml import Element

from newscrawler.core.visibility import (
    is_hidden_by_attribute,
    is_hidden_by_class,
    spoils_text,
)
from newscrawler.core.wordlists import wording, words

# "extra" is whatever sites set around a story: menus, adverts, bylines, teasers.
# A "vague" name is one that parts of stories have too, so what the box holds decides.
Role = Literal["story", "lead", "caption", "extra", "vague", "comments", "overlay", "hidden"]
FOREIGN = frozenset({"caption", "extra", "comments", "overlay", "hidden"})


_BY_TAG: dict[str, Role] = {
    "aside": "extra",
    "nav": "extra",
    "footer": "extra",
    "header": "vague",
    "address": "extra",
    "menu": "extra",
    "label": "extra",
    "time": "extra",
    "fieldset": "extra",
    "amp-ad": "extra",
    "figcaption": "caption",
    "dialog": "overlay",
    "noscript": "hidden",
}
_BY_ARIA: dict[str, Role] = {
    "navigation": "extra",
    "complementary": "extra",
    "contentinfo": "extra",
    "banner": "extra",
    "search": "extra",
    "menu": "extra",
    "toolbar": "extra",
    "button": "extra",
    "tooltip": "hidden",
    "dialog": "overlay",
    "alertdialog": "overlay",
}
# These count wherever they stand in a name.
_STEMS: dict[Role, str] = {
    "comments": "comment disqus kommentare comentarios pinglun livefyre",
    "overlay": "cookie consent gdpr onetrust didomi usercentrics",
    "caption": "caption cutline bildunterschrift didascalia legende gallery slideshow carousel",
    "extra": """related relation relacionad correlat recommend recommand recirc newsletter sidebar
        breadcrumb advert adsense adsbygoogle werbung anzeige publicidad outbrain taboola sharedaddy
        addtoany addthis sharethis bdshare jiathis bshare footer byline copyright toolbar disclaimer
        disclosure pagination navbar navigation dropdown tooltip yarpp xiangguan tuijian shengming
        mianze fenxiang erweima nocontent noprint printfriendly postmeta""",
    "lead": "standfirst subtitle perex chapo entradilla vorspann ingress preamble zhaiyao daoyu",
}
# These count as a whole word, or as two words in a row: "readmore" also stands for "read-more".
_WORDS: dict[Role, str] = {
    "comments": "respond replies reply cmt discussion coral",
    "overlay": "modal popup dialog contentblocker",
    "hidden": """tooltiptext tooltipcontent tooltipbody tooltipinner tooltipbox popovercontent
        popoverbody jammer lineno linenos lnt headerlink editsection
        materialicons materialsymbols""",
    "caption": "credit credits lightbox slider swiper tuzhu "
    + " ".join(
        picture + part
        for picture in words("img image pic photo picture video figure")
        for part in words("desc description text txt title info source note alt intro meta")
    ),
    "extra": """ad ads adv adbox adslot adunit adwrap dfp sponsor sponsored promo promos promotion
        banner share shares sharing sharebar sharebox follow subscribe subscription donate donation
        cta upsell nav menu crumb crumbs pager paging tags taglist keywords author authors autor bio
        meta metadata date timestamp pubdate published toc popular trending similar
        suggested aside foot login register rating ratings feedback btn button buttons player
        playlist ewm zrbj eyebrow masthead reactions relate readmore readalso readnext
        alsoread mustread mostread seealso morestories morenews moreon morefrom morearticles
        morelink morelinks nextpost nextarticle nextstory prevpost prevarticle previouspost signup
        signin optin toaction sidebar rightrail ofcontents qrcode lireaussi pullquote infobox
        copyright factbox factfile faktaboks infokasten""",
    "vague": """widget teaser teasers social socials topics latest poll survey tools actions
        statement print vote kicker updated""",
    "lead": """lead lede dek deck intro summary excerpt abstract sapo description subheadline
        subtitle""",
}
_ROLE_OF_STEM = {stem: role for role, text in _STEMS.items() for stem in words(text)}
_ROLE_OF_WORD = {word: role for role, text in _WORDS.items() for word in words(text)}
# The longer words are opinion pieces and states, and must not be read as "comment".
_STEM = re.compile("|".join(["comment(?:ary|aries|at|ed|able)", *sorted(_ROLE_OF_STEM)]))
_STORY = wording(
    r"""(?:(?:.*-)?(?:article|entry|post|story|news|blog|art|arti|detail|rich-media)-?
    (?:body|content|te?xt|copy|cont?)(?:-(?:text|content|body|wrap|wrapper|container|inner))?
    |(?:.*-)?body-?(?:text|copy)|trs-u?editor.*|(?:vsb-|ucap-)content(?:-\d+)?
    |(?:font-?)?zoom|content-body)"""
)
# Every name above ends or starts so, which is much quicker to see.
_STORY_ENDS = tuple(words("body content xt copy con cont zoom wrap wrapper container inner"))
_STORY_STARTS = ("trs-", "vsb-", "ucap-")
# Only as a whole name: "border-bottom" is none.
_FOOTERS = words("bottom dibu banquan")
# Names that tell of a state, a layout or a post's own tags, not of what the element is.
_DESCRIPTIVE = re.compile(
    r"(?:tag|category|cat|topic|format|type|status|section|term|series)-"
    r"(?!(?:list|links?|cloud|box|bar|container|wrap|related|comments?|footer))"
    r"|(?:text|font|type|typo)-caption|caption-[a-z]?\d"
    r"|(?:.*-)?timeline-(?:.*-)?date|elementor-widget|views-|widget-(?:text|blog)|.*-(?:enabled|free)\b"
    r"|(?:wp-block-)?(?:uagb|kadence|kt)-(?:.*-)?info-?box|info-box-link|wp-block-pullquote"
    r"|comment-(?:start|highlight)"
    r"|(?:.*-)?(?:(?:has|no|not|non|with|without|is|show|enable|allow|after|before)-"
    r"|meta-field\b|cos-wrapper)"
)
_NAME_PART = re.compile(r"[A-Z]*[a-z]+|[A-Z]+|\d+")
# What a build tool made up, in which "ad" or "nav" is chance: 1ad269, or fdAdShY.
_GENERATED = re.compile(
    r"(?<![A-Za-z\d])(?:(?=[A-Za-z\d]*\d[A-Za-z]{1,4}\d|[A-Za-z]{0,4}\d+[a-z]{1,3}[A-Z])[A-Za-z\d]{5,}"
    r"|[a-z]{1,3}(?:[A-Z][a-z]?){3,})(?![A-Za-z\d])"
)
_SECTION_OF_TEXT = (
    ":is(.section, .level2, .level3, section[id] > section, section:has(+ p))"
    ":has(> :is(h2, h3, h4) + p:not([class])):not(:has(form))"
)
_ANCHOR_IN_HEADING = ":is(h2, h3, h4, h5, h6) > span[id]"
_RANDOM_ID = re.compile(r"text-[\da-f]{10}|[\da-f]{4}")
_NAMING_ATTRIBUTES = ("id", "itemprop", "data-testid", "data-component")
# The elements that `by_attributes` has something to say about.
MARKED = ", ".join(
    f"[{test}]" for test in (*_NAMING_ATTRIBUTES, "role", "style", "hidden", "popover")
)
_RANKED: tuple[Role, ...] = (
    *("hidden", "comments", "overlay", "caption"),
    *("story", "extra", "vague", "lead"),
)
_SHORTEST_STEM = min(map(len, _ROLE_OF_STEM))
LONGEST_NAMES = 400


@lru_cache(maxsize=8192)
def by_names(tag: str, classes: str) -> tuple[Role | None, int]:
    """An element's role, and a number that elements of the same kind share."""
    each = [] if classes == "adn ads" else classes.split()  # a message pasted from Gmail
    role = _role_of_names(each)
    if is_hidden_by_class(classes) or (tag == "td" and classes == "gutter"):
        role = "hidden"
    # Later classes, and numbers, tend to mark the first, last or nth of a kind.
    kind = hash((tag, each[0].rstrip("0123456789") if each and tag != "p" else ""))
    is_footnote = tag in ("aside", "footer") and "footnote" in classes
    is_lead = tag == "aside" and "standfirst" in classes
    if is_footnote or is_lead or (tag == "header" and role == "extra"):
        return role, kind
    return role if role in _RANKED[:3] else _BY_TAG.get(tag, role), kind


def by_attributes(element: Element, by_name: Role | None) -> Role | None:
    if is_hidden_by_attribute(element):
        # A story's box may be hidden only until a script has styled it.
        return "story" if by_name == "story" else "hidden"
    style = element.attr("style")
    if element.attr("popover") is not None or (style and _is_spoilt(element, style)):
        return "hidden"
    role = _stronger(by_name, _BY_ARIA.get(element.attr("role") or ""))
    named = role
    for value in filter(None, map(element.attr, _NAMING_ATTRIBUTES)):
        if value.count("-") < 4 and "%" not in value:
            named = _role_of_names(value[:LONGEST_NAMES].split(), named)
    return role if named == role or _is_anchored(element, named) else named


def _is_anchored(element: Element, role: Role | None) -> bool:
    """Whether its id is only a place to link to: a random one, or a subheading's words.

    Sphinx and Pandoc put those on the section.
    """
    if element.tag in ("h2", "h3", "h4") or element.matches(_ANCHOR_IN_HEADING):
        return True
    own = element.attr("id") or ""
    if _RANDOM_ID.fullmatch(own) and (element.tag != "div" or "-" in own):
        return True
    if (role == "comments" and "-" not in own) or not element.matches(_SECTION_OF_TEXT):
        return False
    heading = next(element.stripped_strings, "")[:200].lower()
    return own == "-".join(_NAME_PART.findall(heading))


def _is_spoilt(element: Element, style: str) -> bool:
    """A box's children may be set readable again, and a script fades whole paragraphs in."""
    if not _spoils_text(style[:500]) or element.select_one("[style], [class], p"):
        return False
    return (
        element.tag not in ("p", "div", "section", "li", "h2", "h3", "figure")
        or "opacity" not in style
    )


_spoils_text = lru_cache(maxsize=1024)(spoils_text)


def _stronger(one: Role | None, other: Role | None) -> Role | None:
    return one if one and (not other or _RANKED.index(one) < _RANKED.index(other)) else other


def _role_of_names(names: list[str], role: Role | None = None) -> Role | None:
    for name in names:
        if found := _role_of_name(name):
            role = _stronger(role, found)
    return role


@lru_cache(maxsize=16384)
def _role_of_name(written: str) -> Role | None:
    if ":" in written or "[" in written:  # a utility class
        return None
    written = written.partition("--")[0]
    name = written.replace("__", "-").replace("_", "-").strip("-")
    if not (name.islower() and name.isascii() and name.replace("-", "").isalpha()):
        name = "-".join(_NAME_PART.findall(_GENERATED.sub("0", written))).lower()
    if name in _FOOTERS:
        return "vague" if name == "bottom" else "extra"
    role, before = None, ""
    for word in name.split("-"):
        if found := _role_of_word(word):
            role = _stronger(role, found)
        if before and (found := _ROLE_OF_WORD.get(before + word)):
            role = _stronger(role, found)
        before = word
    may_be_story = name.endswith(_STORY_ENDS) or name.startswith(_STORY_STARTS)
    if may_be_story and role in (None, "lead") and _STORY.fullmatch(name):
        role = "story"
    return None if role and _DESCRIPTIVE.match(name) else role


@lru_cache(maxsize=8192)
def _role_of_word(word: str) -> Role | None:
    stems = _STEM.findall(word) if len(word) >= _SHORTEST_STEM else ()
    return reduce(_stronger, map(_ROLE_OF_STEM.get, stems), _ROLE_OF_WORD.get(word))
