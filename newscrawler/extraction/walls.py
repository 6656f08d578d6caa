"""Recognises the pages that sites serve in place of a story."""

import re
from itertools import islice, takewhile
from urllib.parse import urlsplit

from turbohtml import Element

from newscrawler.core.plain_text import tidy
from newscrawler.core.reporting import is_reported
from newscrawler.core.wordlists import joined
from newscrawler.errors import A_LOGIN
from newscrawler.extraction.body import Body
from newscrawler.extraction.body.blocks import Layout
from newscrawler.extraction.body.measures import echo
from newscrawler.extraction.body.phrases import (
    CONSENT,
    QUOTED,
    is_label,
    is_whole_sentence,
)
from newscrawler.extraction.body.roles import LONGEST_NAMES, by_names
from newscrawler.extraction.page import Page

# For each kind: what such a page is titled, as a whole, and what it says to its reader.
# Few pages get as far as these patterns, so they are compiled on first use.
_WALLS = {
    "a bot challenge": (
        joined(
            r"""just a moment|one (?:more step|moment,? please)|attention required|access denied
            |are you (?:a )?(?:robot|human)|(?:security|bot|browser|human) (?:check|verification)
            |captcha|pardon our interruption|access to this page has been denied|(?:403 )?forbidden
            |ddos-guard|request (?:rejected|blocked)|too many requests|(?:安全|人机|访问)验证|验证码
            |访问(?:受限|被拒绝)"""
        ),
        joined(
            r"""(?:verify(?:ing)?|confirm|prove|make sure|know) (?:that )?you(?: are|.re) (?:a\s
            |not a )?(?:human|robot|bot)|checking (?:your browser|if the site connection)
            |think you were a bot|enable (?:javascript and cookies|js and disable)
            |(?:traffic|activity) from your (?:computer|network|ip)
            |review the security of your connection|complete the (?:security check|captcha)
            |press (?:&|and) hold|security service to protect|you have been blocked
            |you don.t have permission to access|performance (?:&|and) security by
            |incapsula incident|dass sie (?:kein roboter|ein mensch)|vous n.êtes pas un robot
            |no eres un robot|вы не робот|请(?:完成|进行).{0,6}验证|请输入验证码|[拖滑]动.{0,4}滑块
            |访问过于频繁|您的(?:访问|请求|ip).{0,12}(?:异常|拦截|频繁)"""
        ),
    ),
    "a 'not found' page": (
        joined(
            r"""(?:(?:error|http|fehler|erreur|oops|sorry)\W*)*(?:40[04]
            |410)(?:\W*(?:error|错误|页面))?|(?:(?:error|oops|sorry|404)\W*)*(?:(?:page|file|article
            |content|story) )?not found(?:\W*404\W*)?|nothing (?:was )?found
            |(?:404\W*)?(?:seite nicht gefunden|page (?:introuvable|non trouvée)
            |p[áa]gina (?:no encontrada|não encontrada|non trovata|niet gevonden)
            |страница не найдена|sayfa bulunamadı|(?:页面|頁面|网页|文章|内容)(?:不存在|未找到
            |找不到了?|已删除)|找不到(?:网页|網頁|页面|頁面)|ページが見つかりません)|出错[了啦]
            |(?:系统|错误)提示"""
        ),
        joined(
            r"""(?:page|article|story|content|url) (?:that )?you(?:.re| are| were|.ve
            | have)? (?:looking for|requested|trying to)|(?:this|that|the requested) (?:page|url
            |article|story) .{0,30}(?:n.t|not|no longer) (?:be )?(?:found|exist|available)
            |we (?:can.?t|couldn.t|could not|cannot) (?:seem to )?find (?:that|the|this|what)
            |nothing was found at this|(?:gesuchte|angeforderte|gewünschte) seite
            |page que vous (?:cherchez|recherchez|demandez)|página que (?:buscas?|estás? buscando
            |você procura)|pagina che (?:stai cercando|cerchi)|запрашиваемая страница|お探しのページ
            |페이지를 찾을 수 없|[您你](?:所|要|正在)*(?:访问|訪問|查找|浏览|请求|查看
            |找)的.{0,12}(?:不存在|删除|刪除|找不到|未找到|无法)|(?:该|此|抱歉.{0,3})(?:页面|文章
            |内容|稿件).{0,8}(?:不存在|删除|下线|过期)"""
        ),
    ),
    "a consent wall": (
        joined(
            r"""before you continue(?: to .{1,30})?|we (?:value|respect|care about) your privacy
            |(?:cookie|privacy) (?:consent|settings|preferences|notice|wall|gate)
            |your privacy(?: choices)?|consent|bevor sie (?:fortfahren|zu .{1,30} weitergehen)
            |datenschutzeinstellungen|cookiewall"""
        ),
        CONSENT.pattern,
    ),
    A_LOGIN: (
        joined(
            r"""(?:(?:please|user|member|subscriber) )?(?:log|sign)[ -]?(?:in|on)(?: required
            | to (?:continue|your account)| or (?:register|sign up|subscribe))?|anmeld(?:en|ung)
            |(?:se )?conne(?:xion|cter)|iniciar sesión|accedi|entrar|inloggen|вход
            |(?:用户|会员|會員|账号|请)?登[录入陆錄]|统一身份认证|ログイン|로그인"""
        ),
        joined(
            r"""(?:please|you (?:must|need to)(?: be)?) (?:log|sign)(?:ged
            |ed)?[ -]?in\b(?! to (?:post|comment|leave))|(?:log|sign) in to (?:continue|your account
            |read|view)|forgot(?:ten)? (?:your )?password|don.t have an account
            |bitte melden sie sich an|passwort vergessen|mot de passe oublié|请先?登[录陆]|請先?登入
            |登录后(?:才能|可|查看|继续)|忘记密码"""
        ),
    ),
}
_TITLE_PARTS = re.compile(r"\s[-–—·»:]+\s|[|_｜]|(?<=[^\x00-\x7f])-")
_CHALLENGE = (
    '#challenge-form, #challenge-running, #px-captcha, iframe[src*="captcha"],'
    ' script[src*="captcha-delivery"], script[src*="_Incapsula_"]'
)
_CONTROLS = (
    "input:not([type=hidden i]), textarea, button,"
    " [role=button], a:is([class*=btn], [class*=button])"
)
_BUTTONS = "button, a, [role=button], [type=submit i], [type=button i]"
_FIELDS = "textarea, [type=text i], [type=email i], [type=search i]"
_SHARING = re.compile("shar|social|tool|search|vote|like|player", re.IGNORECASE)
_PASSWORD = re.compile("passw|mot de passe|contraseña|senha|wachtwoord|парол|密[码碼]|パスワード")
_COOKIES = re.compile("cookie|kakor|eväste|kapsler|çerez|sütik|slapuk|kolačić|クッキー|쿠키|gdpr")
_LATIN = re.compile("[a-z]{4}")
_TO_READER = re.compile(r"\b(?:[Yy]our?|Sie|Ihre?|[Vv]ous|[Vv]otre|usted|[Vv]ocê)\b")
_LONGEST_APOLOGY = 500
# Letters of headings and labels that a wall has beside its text.
_BESIDE_CONTROLS = 300
# No wall has more to say than this; a consent wall comes nearest.
_LONGEST_WALL = 3000
_LINES_READ = 400


def wall(page: Page, layout: Layout, body: Body, *, dated: bool) -> str | None:
    """A story may be about any of these, so wording condemns only where there is little else."""
    if body.size > _LONGEST_WALL:
        return None
    lines = body.lines or [line for line in layout.lines[:_LINES_READ] if line.link_share < 0.5]
    if dated and body.size > _LONGEST_WALL / 3 and "ookie" not in body.text:
        return None
    # A story quotes such wording; a wall says it in its own voice.
    said = [(QUOTED.sub("", line.text[:1000].lower()), line.size) for line in lines]
    titles = _titles(page, layout)
    whole = body.size or sum(line.size for line in layout.lines) or 1
    for reason, (title, speech) in _WALLS.items():
        titled = any(re.fullmatch(title, part) for part in titles)
        share = sum(size for text, size in said if re.search(speech, text)) / whole
        if titled and body.size < (80 if dated else _LONGEST_WALL / 3):
            return reason
        if share > (0.7 if dated else 0.35) - (0.2 if titled else 0):
            return reason
    return _wall_by_controls(page, layout, body, dated=dated)


def is_apology(page: Page, layout: Layout, body: Body) -> bool:
    """Whatever its wording: a few words to the reader, with none of those in the address."""
    if body.size > _LONGEST_APOLOGY or not _TO_READER.search(body.text):
        return False
    slug = _slug(page)
    return slug.count(" ") > 1 and not echo(slug, " ".join([body.text, *_titles(page, layout)]))


def asks_for_scripts(body: Body) -> bool:
    """All that an app's empty frame says, to a browser that runs no scripts."""
    is_short = body.size <= _LONGEST_APOLOGY and "javascript" in body.text.lower()
    return is_short and all(line.box.element.closest("noscript") for line in body.lines)


def _slug(page: Page) -> str:
    name = urlsplit(page.url).path.rstrip("/").rpartition("/")[2]
    return " ".join(re.findall(r"[a-z]{4,}", name))


def _titles(page: Page, layout: Layout) -> list[str]:
    tag = page.document.select_one("title")
    parts = _TITLE_PARTS.split(tidy(tag.text[:300])) if tag else []
    if layout.headline is not None:
        parts.append(layout.lines[layout.headline].text[:300])
    return [part.strip(" .!?…！。").lower() for part in parts]


def _wall_by_controls(page: Page, layout: Layout, body: Body, *, dated: bool) -> str | None:
    """For walls in any language: the page's text is only there to explain a form."""
    around = body.place.root.element if body.place else page.document
    if not dated and body.size <= 300 and around.select_one(_CHALLENGE):
        return "a bot challenge"
    if not (body.place and body.lines) or body.size > _LONGEST_WALL / 2:
        return None
    text = body.text
    title = "" if layout.headline is None else layout.lines[layout.headline].text
    main = max(body.lines, key=lambda line: line.size).box.element
    controls = _controls_of(main, len(text))
    if not controls and not dated and _COOKIES.search(text.lower()):
        controls = body.place.root.element.select("a:not(p a, li a)")[:3]
    if not controls:
        return None
    in_form = main.closest("form") is not None
    if any(control.matches("[type=password i]") for control in controls):
        asks = in_form or echo(title, text) < 0.3 or _PASSWORD.search(text.lower())
        return A_LOGIN if asks or not dated else None
    labels = [tidy(x.attr("value") or x.text) for x in controls if x.matches(_BUTTONS)]
    choices = [label for label in labels if label and not is_label(label)]
    if not choices or any(x.matches(_FIELDS) for x in controls) or is_reported(text):
        return None
    # A story echoes its headline and its address. A wall stands at the address of one.
    slug = _slug(page)
    strays = slug.count(" ") > 1 and not echo(slug, text if dated else f"{title} {text}")
    unheaded = echo(title, text) < (0.1 if dated else 0.3)
    of_data = any(x.matches("[type=checkbox]") for x in controls) or bool(
        _COOKIES.search(text.lower())
    )
    signs = (len(choices) > 1) + unheaded + (strays or of_data) + (not dated)
    signs += of_data and (unheaded or (strays and not dated))
    # An address in Latin letters may only be the transcription of another script's headline.
    is_astray = strays and not dated and len(choices) > 1 and _LATIN.search(title)
    return "a consent wall" if signs >= 3 and (unheaded or of_data or is_astray) else None


def _controls_of(paragraph: Element, length: int) -> list[Element]:
    """The fields and buttons that a paragraph is the nearest running text to."""
    for outer in (paragraph, *islice(paragraph.ancestors, 3)):
        if len("".join(outer.stripped_strings)) > length + _BESIDE_CONTROLS:
            break
        if controls := outer.select(_CONTROLS)[:30]:
            return [x for x in controls if not _has_own_text(x, paragraph)]
    return []


def _has_own_text(control: Element, paragraph: Element) -> bool:
    """Whether a control has words or a name of its own, as a menu or a comment form has."""
    around = {paragraph, *paragraph.ancestors}
    for box in takewhile(lambda box: box not in around, control.ancestors):
        if isinstance(box, Element):
            role = by_names(box.tag, (box.attr("class") or "")[:LONGEST_NAMES])[0]
            if role == "comments" or box.tag == "nav" or _SHARING.search(box.attr("class") or ""):
                return True
            if any(is_whole_sentence(x.text.strip()) for x in box.select("p")[:5]):
                return True
    return False
