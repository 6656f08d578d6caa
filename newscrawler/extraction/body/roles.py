"""What an element's tag and names say it is for."""

import re
from functools import lru_cache
from typing import Literal

from turbohtml import Element

# "extra" is whatever sites set around a story: menus, adverts, bylines, teasers.
Role = Literal["story", "lead", "caption", "extra", "comments", "overlay", "hidden"]
FOREIGN = frozenset({"caption", "extra", "comments", "overlay", "hidden"})


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BY_TAG: dict[str, Role] = {
    "aside": "extra",
    "nav": "extra",
    "footer": "extra",
    "header": "extra",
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
_COMMENTS = re.compile(
    r"comment(?!ar(?:y|ies)|at|ed|able|-?(?:piece|article|is))|disqus|kommentare|comentarios"
    r"|pinglun|livefyre|\b(?:respond|replies|reply|cmt|discussion|coral)\b"
)
_OVERLAY = re.compile(
    r"cookie|consent|gdpr|onetrust|didomi|usercentrics|\b(?:cmp-ui|modal|popup|dialog|lightbox)\b"
)
_CAPTION = re.compile(
    r"caption|cutline|bildunterschrift|didascalia|legende|figcap|tuzhu|gallery|slideshow|carousel"
    r"|\b(?:credits?|pictext|slider|swiper)\b"
    r"|\b(?:img|image|pic|photo|picture|media|video|figure)-?"
    r"(?:desc|description|te?xt|title|info|source|note|alt|intro|meta|copyright)\b"
)
_EXTRA = re.compile(
    r"relat(?:ed|ion|e\b)|relacionad|correlat|recomm[ae]nd|recirc|newsletter|sidebar|breadcrumb"
    r"|advert|adsense|adsbygoogle|werbung|anzeige|publicidad|outbrain|taboola|sharedaddy|addtoany"
    r"|addthis|sharethis|sharebar|sharebox|bdshare|jiathis|bshare|footer|byline|copyright|toolbar"
    r"|pull-?quote|disclaimer|disclosure|pagination|navbar|navigation|dropdown|tooltip|yarpp|xiangguan|tuijian"
    r"|shengming|mianze|fenxiang|erweima|qrcode|editsection|nocontent|noprint|printfriendly"
    r"|\b(?:read-?(?:more|also|next)|(?:also|must|most)-?read|see-?also|more-(?:stories|news|on"
    r"|from|articles|links?)|(?:next|prev|previous)-?(?:post|article|story)|sign-?(?:up|in)"
    r"|call-to-action|side-bar|right-?rail|table-of-contents?|qr-code|lire-aussi|opt-?in)\b"
)
_EXTRA_WORDS = words(
    """ad ads adv adbox adslot adunit adwrap dfp sponsor sponsored promo promos promotion banner
    share shares sharing social socials follow subscribe subscription donate donation cta upsell
    nav menu crumb crumbs pager paging tags taglist keywords topics author authors autor bio
    meta metadata postmeta date timestamp pubdate published updated toc teaser teasers popular
    trending latest similar suggested widget aside foot login register rating ratings poll survey
    feedback btn button buttons tools actions player playlist ewm zrbj statement kicker eyebrow
    masthead print vote reactions"""
)
_LEAD = re.compile(
    r"standfirst|subhead(?:line)?\b|subtitle|perex|chapo|entradilla|vorspann|ingress|zhaiyao|daoyu"
    r"|\b(?:lead|lede|dek|deck|intro|summary|excerpt|abstract|sapo|description)\b"
)
_STORY = re.compile(
    r"\b(?:article|entry|post|story|news|blog|art|arti|detail|rich-media)-?"
    r"(?:body|content|te?xt|copy|cont?)(?:-(?:text|content|body|wrap|wrapper|container|inner))?$"
    r"|\bbody-?(?:text|copy)$|trs-(?:editor|ueditor|pre)|vsb-content|^(?:font-?)?zoom$|^artibody$"
    r"|^(?:end-text|ucap-content|pages-content|js-content|rich-?text|content-body|prose)$"
)
_UNSEEN = words(
    """sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only show-for-sr
    element-invisible offscreen off-screen u-visually-hidden u-hidden-visually assistive-text"""
)
_HIDING = words("hidden hide d-none is-hidden")
_SHOWN_AGAIN = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
# Names that tell of a state, a layout or a post's own tags, not of what the element is.
_DESCRIPTIVE = re.compile(
    r"[:\[/]|^(?:tag|category|cat|topic|format|type|status|section|term|series)-"
    r"(?!(?:list|links?|cloud|box|bar|container|wrap|related|comments?|footer))"
    r"|\b(?:has|no|not|non|with|without|is|show|enable|allow|after|before)-|-(?:enabled|free)\b"
    r"|^elementor-widget|^widget-(?:text|blog)|\bmeta-field\b|\bcos-wrapper"
)
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)|[_-]+")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NAMING_ATTRIBUTES = ("id", "itemprop", "data-testid", "data-component")
_TELLING_ATTRIBUTES = frozenset({*_NAMING_ATTRIBUTES, "style", "hidden", "role"})
_RANKED: tuple[Role, ...] = ("hidden", "comments", "overlay", "caption", "story", "extra", "lead")
_LONGEST_NAMES = 400


def role_of(element: Element, tag: str, classes: str) -> Role | None:
    role = _role_of_names(classes[:_LONGEST_NAMES]) if classes else None
    if not _TELLING_ATTRIBUTES.isdisjoint(element.attrs):
        role = _role_by_attributes(element, role)
    return role if role in ("hidden", "comments", "overlay") else _BY_TAG.get(tag, role)


def _role_by_attributes(element: Element, by_class: Role | None) -> Role | None:
    found = {by_class}
    for name in element.attrs:
        if name not in _TELLING_ATTRIBUTES:
            continue
        value = element.attr(name) or ""
        if name == "hidden" or (name == "style" and _HIDDEN_STYLE.search(value)):
            return "hidden"
        if name == "role":
            found.add(_BY_ARIA.get(value))
        # A long id is a subheading's anchor, made of the subheading's own words.
        elif name != "style" and value.count("-") < 4 and element.tag not in ("h2", "h3", "h4"):
            found.add(_role_of_names(value[:_LONGEST_NAMES]))
    return _strongest(found)


def _strongest(found: set[Role | None]) -> Role | None:
    return next((role for role in _RANKED if role in found), None)


@lru_cache(maxsize=8192)
def _role_of_names(names: str) -> Role | None:
    each = names.split()
    if not _HIDING.isdisjoint(each) and not _SHOWN_AGAIN.search(names):
        return "hidden"
    return _strongest({_role_of_name(name) for name in each})


@lru_cache(maxsize=16384)
def _role_of_name(written: str) -> Role | None:
    name = _HUMPS.sub("-", written.partition("--")[0] or written).lower()
    if name in _UNSEEN:
        return "hidden"
    if _DESCRIPTIVE.search(name):
        return None
    if _COMMENTS.search(name):
        return "comments"
    if _OVERLAY.search(name):
        return "overlay"
    if _CAPTION.search(name):
        return "caption"
    if _EXTRA.search(name) or not _EXTRA_WORDS.isdisjoint(name.split("-")):
        return "extra"
    if _STORY.search(name):
        return "story"
    return "lead" if _LEAD.search(name) else None
