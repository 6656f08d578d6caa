"""The calls that run in a worker for pages that scripts draw."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from html import unescape

from newscrawler.core.calls import Answer, Call, Probe
from newscrawler.core.utils import md5
from newscrawler.workers.jobs import Fetched

_JSONP = re.compile(r"\s*[\w.$]+\((.*)\);?\s*", re.DOTALL)
_EVENT = re.compile(r"^data: ?([\[{].*)", re.MULTILINE)
_MOST_PROBES = 10
_NAME = re.compile(r"\b(?=[a-zA-Z]{0,63}\d)[a-zA-Z\d]{4,64}\b")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_NOT_A_LETTER = re.compile(r"[\W_]+")


def zone_name(page: Fetched) -> str:
    """That of the site's clock, which the times on this page will be read in."""
    from newscrawler.core.locales import implied_zone, page_language
    from newscrawler.core.markup import parse

    zone = implied_zone(page_language(parse(page.body, page.url, page.content_type)), page.url)
    return str(zone or "UTC")


def probes(exchanges: Sequence[tuple[Call, Answer]], titles: Sequence[str]) -> list[Probe]:
    """The calls to poll for a list with these titles. Empty if there is no telling which."""
    wanted = {_letters(title)[:20] for title in titles} - {""}
    texts = [_text(answer) for _, answer in exchanges]
    keys: dict[int, str] = {}
    for place, text in enumerate(texts):
        letters = _letters(text)
        if wanted and sum(title in letters for title in wanted) >= min(2, len(wanted)):
            holding = (key for key, value in _strings(text) if _letters(value)[:20] in wanted)
            keys[place] = next(holding, "")
    # A list may be asked for by what another answer said: its ids, or the name of today's file.
    asked = (exchanges[place][0] for place in keys)
    names = {
        name for call in asked for name in _NAME.findall(call.url.split("/", 3)[-1] + call.body)
    }
    for place, (call, answer) in enumerate(exchanges):
        is_code = "javascript" in (answer.header("content-type") or "")
        if not is_code and place not in keys and names & set(_NAME.findall(texts[place])):
            keys[place] = ""
        # Tomorrow it would be asked for by another date.
        if place in keys and _has_today(call):
            return []
    if len(keys) > _MOST_PROBES:
        return []
    return [_probe(*exchanges[place], key) for place, key in keys.items()]


def _has_today(call: Call) -> bool:
    days = (date.today() + timedelta(days) for days in (-1, 0, 1))
    return any(re.search(day.strftime(r"%Y\D?%m\D?%d"), call.url + call.body) for day in days)


def _probe(call: Call, answer: Answer, key: str) -> Probe:
    headers = {name: value for name, value in call.headers.items() if name.lower() != "cookie"}
    etag = answer.header("etag") if call.method == "GET" else None
    return Probe(replace(call, headers=headers), key, gist(answer, key), etag)


def gist(answer: Answer, key: str) -> str:
    """A digest of the values under `key`: view counts and request ids change all the time."""
    text = _text(answer)
    values = [value for name, value in _strings(text) if name == key] if key else []
    return md5(ascii((answer.status, values or text)))


def _text(answer: Answer) -> str:
    from newscrawler.core.markup import decode

    return decode(answer.body, "", answer.header("content-type"))


def _letters(text: str) -> str:
    plain = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return _NOT_A_LETTER.sub("", unescape(plain))


def _strings(text: str) -> Iterator[tuple[str, str]]:
    """Of JSON, JSONP or an event stream, with their keys."""
    if events := _EVENT.findall(text):
        text = f"[{','.join(events)}]"
    padded = _JSONP.fullmatch(text)
    try:
        stack = [("", json.loads(padded[1] if padded else text))]
    except (ValueError, RecursionError):
        return
    while stack:
        key, value = stack.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            stack += value.items()
        elif isinstance(value, list):
            stack += ((key, each) for each in value)
