"""Where an alert goes, and what its receiver's answer means. The URL is a secret."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from newscrawler.core.redaction import origin_only
from newscrawler.core.server_time import retry_after
from newscrawler.errors import Fatal
from newscrawler.monitor.translations import LANGUAGES

APPRISE = "apprise"
LONGEST_WAIT = 86400


class Manner(NamedTuple):
    # Bytes of text in a message, and seconds between two.
    room: int
    pause: float


# DingTalk and WeCom shut out a robot that sends more than 20 messages a minute.
FORMATS = {
    "json": Manner(15_000, 0),
    "slack": Manner(4000, 1.1),
    "discord": Manner(2000, 2.1),
    "googlechat": Manner(4000, 1.1),
    "dingtalk": Manner(4000, 3.1),
    "feishu": Manner(4000, 3.1),
    "wecom": Manner(2048, 3.1),
}
_HOSTS = {
    "hooks.slack.com": "slack",
    "discord.com": "discord",
    "discordapp.com": "discord",
    "chat.googleapis.com": "googlechat",
    "oapi.dingtalk.com": "dingtalk",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "qyapi.weixin.qq.com": "wecom",
}
# Apprise's names for these services. Any other gets a message a second.
_SCHEMES = {"lark": "feishu", "wecombot": "wecom", "gchat": "googlechat"}
_APPRISE_PAUSE = 1.1
# "Too often", as DingTalk, WeCom and Feishu say it.
_TOO_OFTEN = {130101, 410100, 660026, 45009, 11232}
_TOO_OFTEN_SECONDS = 60


@dataclass(frozen=True)
class Destination:
    url: str = field(repr=False)
    format: str
    language: str
    room: int

    @classmethod
    def parse(cls, url: object, format: object, language: object, names: tuple[str, ...]) -> Self:
        """`names` says what the user calls the three. Apprise has yet to see a URL of its kind."""
        url = str(url).strip()
        is_web = url.lower().startswith(("http://", "https://"))
        try:
            parts = urlsplit(url if is_web else "")
            fits = parts.hostname and parts.port != 0 if is_web else url.find("://") > 0
        except ValueError:
            fits = False
        if not fits:
            raise Fatal(f"{names[0]} must be an http:// or https:// address, or one of Apprise's.")
        if format and not is_web:
            raise Fatal(f"{names[1]} is only for an http:// or https:// address.")
        # Discord's /slack address takes what Slack does.
        usual = _HOSTS.get(parts.hostname or "", "json")
        usual = "slack" if usual == "discord" and parts.path.endswith("/slack") else usual
        format = str(format or usual).lower()
        if format not in FORMATS:
            raise Fatal(f"{names[1]} must be one of {', '.join(FORMATS)}.")
        if language not in LANGUAGES:
            raise Fatal(f"{names[2]} must be {' or '.join(LANGUAGES)}.")
        return cls(url, format if is_web else APPRISE, str(language), FORMATS[format].room)

    @property
    def service(self) -> str:
        scheme = self.url.partition(":")[0].lower()
        return _SCHEMES.get(scheme, scheme) if self.format == APPRISE else self.format

    @property
    def pause(self) -> float:
        if self.format == APPRISE:
            return max(FORMATS.get(self.service, FORMATS["json"]).pause, _APPRISE_PAUSE)
        hosts_own = _HOSTS.get(urlsplit(self.url).hostname or "", "json")
        return max(FORMATS[self.format].pause, FORMATS[hosts_own].pause)

    def __str__(self) -> str:
        """With Apprise the token may stand in the host's place, and some webhooks have it there."""
        if self.format == APPRISE:
            return f"{self.url.partition(':')[0]}://..."
        scheme, _, rest = origin_only(self.url).partition("://")
        if not rest:
            return f"{self.url.partition(':')[0]}://..."
        host = rest.partition("/")[0]
        labels = host.split(".")
        if len(labels) > 2 and host not in _HOSTS and not labels[-1][:1].isdigit():
            host = "*." + ".".join(labels[-2:])
        return f"{scheme}://{host}/..."


class Blame(Enum):
    RECEIVER = auto()
    MESSAGE = auto()
    EITHER = auto()


class Failure(NamedTuple):
    """Its reason never quotes the receiver or a library, whose words may hold the URL."""

    reason: str
    blame: Blame
    # Seconds for which the receiver asks to be left alone.
    wait: float = 0


def judge(status: int, headers: Mapping[str, str], body: bytes, service: str) -> Failure | None:
    """None if the message was taken."""
    if 200 <= status < 300:
        return _judge_robot(body) if service in ("dingtalk", "feishu", "wecom") else None
    reason = f"HTTP {status}"
    asked = (headers.get(name, "").encode(errors="replace") for name in ("Retry-After", "Date"))
    if wait := retry_after(*asked):
        return Failure(reason, Blame.RECEIVER, min(wait, LONGEST_WAIT))
    if status in (403, 500):
        return Failure(reason, Blame.EITHER)
    is_refusal = 400 <= status < 500 and status not in (401, 404, 405, 407, 408, 410, 429)
    return Failure(reason, Blame.MESSAGE if is_refusal else Blame.RECEIVER)


def _judge_robot(body: bytes) -> Failure | None:
    """These services refuse a message with HTTP 200 and a code."""
    try:
        answer = json.loads(body)
        code = int(answer.get("errcode") or answer.get("code") or 0)
    except (ValueError, TypeError, AttributeError):
        return None  # a relay with answers of its own
    if code in _TOO_OFTEN:
        return Failure(f"error code {code}", Blame.RECEIVER, _TOO_OFTEN_SECONDS)
    # -1 is "busy".
    blame = Blame.MESSAGE if code > 0 else Blame.RECEIVER
    return Failure(f"error code {code}", blame) if code else None
