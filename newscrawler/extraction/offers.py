"""The words, prices and links by which a site offers a subscription."""

import re

from turbohtml import Element

from newscrawler.core.plain_text import tidy
from newscrawler.core.wordlists import joined, wording

# The most text that is surely no whole story if it is not free. No offer has more.
PREVIEW = 700
SUBSCRIPTION = wording(
    r"""subscri|abonn|\babo\b|abbona|suscri[bpt]|assina(?:nte|tura)|\bassine\b|pren[ou]mer|tilaa
    |abone|předplat|előfizet|подпис[кч]|передплат|συνδρομ|اشتر[اك]|订阅|訂閱|付[费費]|[会會][员員]
    |購読|有料|구독|유료|\b(?:a|for|to) members?\b|(?:unlimited|full|digital) access
    |cancel (?:at )?any ?time"""
)
PRICE = wording(r"[$€£¥₹₩]\s?\d|\d\s?(?:[$€£元円원₽₺]|(?:kr|kč|tl|lei)\b|zł|eur|chf|руб|грн)")
_LEADS_ON = "button, a:not(p a), p > a:only-child"
TO_READ = re.compile(r"\bread(?:ing)? this (?:article|story|post)")
_ONLY_FOR = wording(
    r"""\bthis (?:story|article|post|content) is (?:only )?for\b|^members?[ -]only|voor abonnees
    |本文[为為](?:付[费費]|[会會][员員])"""
)
_TILL = re.compile(r"/(?:subscri[bp]\w*|abo(?:nn\w*)?|checkout|vip|prenumer\w*)(?![\w-])")
_PERIOD = r"month|week|monat|woche|mois|\bm[eê]se?\b|m[åa]+n[ae]?d|miesi|kuukau|месяц|[每毎/]月"
# What a gate says, and an appeal under a whole story does not. Few pages get as far as this.
READ_ON = joined(
    r"""(?:to|and) (?:continue|keep|carry on|finish) reading|to read (?:on|the (?:rest|full|whole))
    |(?:continue|keep) reading (?:with|by|for|this)|unlock (?:this|the)|read the rest of this
    |(?:is|are) (?:only |exclusively )?(?:for|(?:available|reserved|exclusive) (?:only )?(?:to|for))
    (?: \w+){0,2} (?:subscribers|members)|(?:subscribers?|members?)[ -]only|free articles?
    |weiter(?:zu)?lesen|(?:nur|exklusiv) für abonn|réservée? aux abonnés|lire la suite
    |il vous reste|tylko (?:dla|w) prenum|czyta[ćj] dalej|pozostało (?:jeszcze )?\d+ ?%
    |(?:seguir|continuar|sigue) (?:leyendo|lendo|a ler)|exclusiv[oa] para (?:sus|ass)
    |continuare? a leggere|riservat[oa] agli abbonati|verder (?:te )?lezen|lees verder
    |l[äæe]sa? (?:vidare|videre|hela|hele)|fortsätt läsa|чита(?:ть|йте) дал|чтобы (?:до|про)читать
    |(?:[继繼][续續]|付[费費])[阅閱][读讀]|[阅閱][读讀]全文|剩余\s?\d+%|続きを|有料(?:会員|記事)
    |会員限定"""
)
SIGN_IN = wording(r"(?:log|sign)[ -]?(?:in|up)|regist|anmeld|inlogg|logga in|登[录錄入]|ログイン")


def sells(element: Element) -> bool:
    """In any language: a short text with a control, and a price or a way to pay."""
    text = tidy(element.text[:5000]).lower()
    controls = element.select(_LEADS_ON)[:10]
    if len(text) >= PREVIEW or not controls:
        return False
    return bool(PRICE.search(text)) or any(_TILL.search(it.attr("href") or "") for it in controls)


def has_control(element: Element) -> bool:
    return element.select_one(_LEADS_ON) is not None


def has_terms(element: Element) -> bool:
    """Whether it sells a subscription, and not a ticket or a book."""
    if not sells(element):
        return False
    text = element.text.lower()
    return bool(re.search(_PERIOD, text) or SUBSCRIPTION.search(text))


def bars_the_rest(element: Element) -> bool:
    """Whether it has a control, and says whom this story is for."""
    return has_control(element) and bool(_ONLY_FOR.search(tidy(element.text[:2000]).lower()))
