"""Values as people read them. Each filter gives plain text, which the templates escape."""

import json
import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any
from urllib.parse import unquote, urlsplit

from babel import Locale
from babel.dates import format_date

from newscrawler.core.urls import host_of
from newscrawler.monitor.health import wording
from newscrawler.monitor.health.verdicts import Verdict
from newscrawler.monitor.preferences import language
from newscrawler.monitor.preferences import translate as _
from newscrawler.monitor.translations import recorded
from newscrawler.storage.ordering import seconds
from newscrawler.storage.seed_counts import OUTCOMES

_LANGUAGE_TAG = re.compile(r"[a-zA-Z]{2,3}(?:-[a-zA-Z0-9]{2,8}){0,3}")
_WEB_URL = re.compile(r"https?://[^\s/\\]", re.IGNORECASE)
_LONGEST_URL = 160


def web_url(url: object) -> str | None:
    """Only what is safe to link to."""
    return url if isinstance(url, str) and _WEB_URL.match(url) else None


def short_url(url: str) -> str:
    bare = re.sub(r"^https?://(www\.)?", "", url)
    readable = unquote(bare)
    text = readable if readable.isprintable() and "\ufffd" not in readable else bare
    return text if len(text) <= _LONGEST_URL else f"{text[:_LONGEST_URL]}…"


def host(url: str) -> str:
    try:
        return host_of(url)
    except ValueError:
        return ""


def file_name(url: str) -> str:
    try:
        return short_url(urlsplit(url).path.rpartition("/")[2] or url)
    except ValueError:
        return short_url(url)


def language_tag(tag: str | None) -> str:
    """Empty means unknown, so that the page's own language is not taken for it."""
    return tag if tag and _LANGUAGE_TAG.fullmatch(tag) else ""


def day(when: date, with_year: bool = True) -> str:
    return format_date(when, _("d MMM y") if with_year else _("d MMM"), language())


def month(when: date) -> str:
    return format_date(when, _("MMM y"), language())


def written_time(text: str | None, with_zone: bool = False) -> str:
    """An ISO 8601 time on its own clock, and no more exact than it is known."""
    try:
        moment = datetime.fromisoformat(text or "")
    except ValueError:
        return text or ""
    if len(text or "") == 10:
        return day(moment)
    zone = f" {_zone(moment)}" if with_zone and moment.tzinfo else ""
    return f"{day(moment)} {moment:%H:%M}{zone}"


def _zone(moment: datetime) -> str:
    hours, minutes = re.findall(r"([+-]\d\d)(\d\d)", f"{moment:%z}")[0]
    return "UTC" if (hours, minutes) == ("+00", "00") else f"UTC{hours}:{minutes}"


def instant(text: str) -> int:
    return seconds(datetime.fromisoformat(text))


def local_time(at: float) -> str:
    return written_time(datetime.fromtimestamp(at).astimezone().isoformat(), with_zone=True)


def clock(at: float) -> str:
    moment = datetime.fromtimestamp(at).astimezone()
    return f"{moment:%H:%M:%S} {_zone(moment)}"


def duration(span: float) -> str:
    return wording.duration(span, language())


def relative(at: float, now: float) -> str:
    if at > now + 1:
        return _("in {time}", time=duration(at - now))
    return _("just now") if now - at < 60 else _("{time} ago", time=duration(now - at))


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{float(f'{count:.3g}'):g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def cause(english: str) -> str:
    """A failure's reason, or an error's message."""
    text = recorded(english, language())
    is_file_name = "." in text.partition(" ")[0]
    return text if is_file_name else text[:1].upper() + text[1:]


def reason(verdict: Verdict) -> str:
    return wording.reason(verdict, language())


def language_name(tag: str) -> str:
    return str(Locale.parse(language()).languages.get(tag, tag))


def outcome_names() -> dict[str, str]:
    names = _("Listed"), _("Stored"), _("Waiting"), _("Failed")
    return dict(zip(OUTCOMES, names, strict=True))


def records_name(spider: str) -> str:
    """What a spider collects."""
    return {"maven_jars": _("Jars"), "images": _("Pictures")}.get(spider) or _("Articles")


def plain(value: Any) -> str:
    """A JSON value, such as a rule's extra field."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return _(", ").join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


_SHOWN = (web_url, short_url, host, file_name, language_tag, written_time, instant, local_time)
FILTERS: dict[str, Callable[..., Any]] = {
    **{f.__name__: f for f in (*_SHOWN, clock, duration, relative, size, cause, reason, plain)},
    "language_name": language_name,
    "recorded": lambda english: recorded(english, language()),
    "records_name": records_name,
    "iso_time": wording.iso_time,
    "number": "{:,}".format,
    "state_name": lambda state: wording.state_name(state, language()),
}
