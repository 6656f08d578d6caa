"""An event as people read it. A site's words cannot mention anyone or add markup."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from urllib.parse import quote

from newscrawler.errors import printable
from newscrawler.monitor.alerts.destinations import Destination
from newscrawler.monitor.health import wording
from newscrawler.monitor.health.verdicts import Verdict
from newscrawler.monitor.translations import catalogue
from newscrawler.storage.connection import Row

MOST_STORIES = 100
# For the heading, the word of a repeat and the closing line.
_FRAME_BYTES = 400

# Chats differ in their escapes, and some have none, so these give way to their look-alikes.
_LOOK_ALIKES = str.maketrans("<>@*_~`|[]", "‹›＠∗＿∼ˋ¦［］")
_MARKUP = re.compile(r"[<>*~`]|@(?=\S)|(?<![^\W_])_|_(?![^\W_])|\|\|+|\[[^][]*\](?=\()|\](?=\()")
_IN_URL = re.compile(r"[\s<>*`|]|\](?=\()|@(?=(?:everyone|here|channel|all)\b)", re.I)


def _plain(text: str | None, most: int) -> str:
    text = " ".join(printable((text or "")[: 2 * most]).split())
    text = text if len(text) <= most else f"{text[: most - 1]}…"
    return _MARKUP.sub(lambda found: found[0].translate(_LOOK_ALIKES), text)


def _link(url: str) -> str:
    return _IN_URL.sub(lambda found: quote(found[0], safe=""), printable(url))


def _story(story: Row, language: str) -> str:
    return _entry(story["title"], story["url"], story["seed_title"], story["reprints"], language)


# Each search that has the story measures this, and then sends it.
@lru_cache(maxsize=2000)
def _entry(title: str | None, url: str, seed_title: str | None, count: int, language: str) -> str:
    notes = [_plain(seed_title, 40)]
    if count:
        ngettext = catalogue(language).ngettext
        notes.append(ngettext("{n} reprint", "{n} reprints", count).format(n=count))
    note = ", ".join(filter(None, notes))
    line = f"• {_plain(title, 150)} {note and f'({note})'}".rstrip()
    return f"{line}\n{_link(url)}"


def in_messages(stories: Sequence[Row], to: Destination) -> Iterator[list[Row]]:
    """Each part fits one message, so that a failure repeats nothing that has arrived."""
    part: list[Row] = []
    size = _FRAME_BYTES
    for story in stories:
        more = len(escape(_story(story, to.language), quote=False).encode()) + 1
        if part and (size + more > to.room or len(part) == MOST_STORIES):
            yield part
            part, size = [], _FRAME_BYTES
        part.append(story)
        size += more
    if part:
        yield part


def _reason(event: Row, language: str) -> str:
    return wording.reason(Verdict(event["state"], event["code"], event["values"]), language)


def _lines(event: Row, language: str) -> list[str]:
    if "state" in event:
        state = wording.state_name(event["state"], language)
        heading = f"newscrawler [{state}] {_plain(event['title'], 100)}".strip()
        return [heading, _plain(_reason(event, language), 600), _link(event["url"][:500])]
    _, ngettext = catalogue(language).gettext, catalogue(language).ngettext
    name, stories = _plain(event["alert"], 60), event["stories"]
    what = ngettext("{n} new story", "{n} new stories", len(stories)).format(n=len(stories))
    lines = [f"newscrawler [{name}] {what}", *(_story(story, language) for story in stories)]
    if event["event"] == "test":
        lines[0] = f"newscrawler [{name}] " + _("This is a test.")
    if count := event["reprints"]:
        more = ngettext(
            "Also {n} reprint of an earlier story.", "Also {n} reprints of earlier stories.", count
        )
        lines.append(more.format(n=count))
    return lines


def text_of(event: Row, to: Destination) -> tuple[str, str]:
    """The heading, and the rest."""
    heading, *lines = _lines(event, to.language)
    if event.get("may_be_repeat"):
        _ = catalogue(to.language).gettext
        lines.insert(0, _("This may be a repeat."))
    room = max(0, to.room - len(heading.encode()) - 2)
    return heading, "\n".join(lines).encode()[:room].decode(errors="ignore")


def payload(event: Row, to: Destination) -> Row:
    text = "\n".join(text_of(event, to)).strip()
    match to.format:
        case "discord":
            return {"content": text, "allowed_mentions": {"parse": []}}
        case "googlechat":
            return {"text": text}
        case "feishu":
            return {"msg_type": "text", "content": {"text": text}}
        case "dingtalk" | "wecom":
            return {"msgtype": "text", "text": {"content": text}}
    reason = {"reason": _reason(event, to.language)} if "state" in event else {}
    # Slack's escapes, which other chats that show a `text` field have taken over.
    return event | reason | {"text": escape(text, quote=False)}
