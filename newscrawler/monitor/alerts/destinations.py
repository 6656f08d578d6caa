"""Where an alert goes, and what its receiver's answer means. The URL is a secret."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from math import isfinite
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from w3lib.url import add_or_replace_parameter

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


# DingTalk and WeCom take 20 messages a minute, as does a Telegram group, and Discord 30.
FORMATS = {
    "json": Manner(15_000, 0),
    "slack": Manner(4000, 1.1),
    "discord": Manner(2000, 2.1),
    "googlechat": Manner(4000, 1.1),
    "dingtalk": Manner(4000, 3.1),
    "feishu": Manner(4000, 3.1),
    "wecom": Manner(2048, 3.1),
}
_MANNERS = FORMATS | {"tgram": Manner(4096, 3.1)}
# Any other service of Apprise's gets a message a second, as long as Apprise says it may be.
_APPRISE_MANNER = Manner(FORMATS["json"].room, 1.1)
# These refuse a message with a code in the answer, mostly under HTTP 200.
ROBOTS = ("dingtalk", "feishu", "wecom")
_HOSTS = {
    "hooks.slack.com": "slack",
    "hooks.slack-gov.com": "slack",
    "discord.com": "discord",
    "canary.discord.com": "discord",
    "ptb.discord.com": "discord",
    "discordapp.com": "discord",
    "chat.googleapis.com": "googlechat",
    "oapi.dingtalk.com": "dingtalk",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "qyapi.weixin.qq.com": "wecom",
}
# Apprise's names for these services.
_SCHEMES = {"lark": "feishu", "wecombot": "wecom", "gchat": "googlechat", "telegram": "tgram"}
# The robots' codes for "too often", and the seconds that each then wants.
_TOO_OFTEN = {
    "dingtalk": {130101: 600, 410100: 600, 660026: 600, 90030: 3600},
    "feishu": {11232: 60, 230020: 60},
    "wecom": {45009: 60, 45033: 60},
}
# Their codes for "busy", and for a robot that is gone or does not admit this sender.
_TAKES_NONE = {
    "dingtalk": {-1, 300005, 400013, 400101, 400102, 400106},
    "feishu": {19001, 19021, 19022},
    "wecom": {-1, 93000},
}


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
        made = cls(url, format if is_web else APPRISE, str(language), 0)
        return replace(made, room=min(manner.room for manner in made._manners))

    @property
    def service(self) -> str:
        scheme = self.url.partition(":")[0].lower()
        return _SCHEMES.get(scheme, scheme) if self.format == APPRISE else self.format

    @property
    def _manners(self) -> list[Manner]:
        """A host keeps its own limits, whatever format it is sent."""
        if self.format == APPRISE:
            return [_MANNERS.get(self.service, _APPRISE_MANNER), _APPRISE_MANNER]
        return [
            FORMATS[self.format],
            FORMATS[_HOSTS.get(urlsplit(self.url).hostname or "", "json")],
        ]

    @property
    def pause(self) -> float:
        return max(manner.pause for manner in self._manners)

    def for_message(self, url: str, message_id: str) -> str:
        """The address of one request, with what the service needs to take a message just once."""
        match self.service:
            case "discord":  # or it says yes before it has saved the message
                return add_or_replace_parameter(url, "wait", "true")
            case "googlechat":
                return add_or_replace_parameter(url, "requestId", message_id)
        return url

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
    may_have_arrived: bool = False


def judge(status: int, headers: Mapping[str, str], body: bytes, service: str) -> Failure | None:
    """None if the message was taken."""
    is_taken, reason = 200 <= status < 300, f"HTTP {status}"
    asked = (headers.get(name, "").encode(errors="replace") for name in ("Retry-After", "Date"))
    wait = 0 if is_taken else retry_after(*asked) or _number_in(body, "retry_after")
    code = int(_number_in(body, "errcode") or _number_in(body, "code")) if service in ROBOTS else 0
    if code:
        reason, wait = f"error code {code}", wait or _TOO_OFTEN[service].get(code, 0)
    if wait > 0:
        return Failure(reason, Blame.RECEIVER, min(wait, LONGEST_WAIT))
    if code and (is_taken or code in _TAKES_NONE[service]):
        return Failure(reason, Blame.RECEIVER if code in _TAKES_NONE[service] else Blame.MESSAGE)
    if is_taken:
        return None
    if status in (403, 500):
        return Failure(reason, Blame.EITHER)
    is_refusal = 400 <= status < 500 and status not in (401, 404, 405, 407, 408, 410, 429)
    # A gateway that has given up waiting does not know what became of the message.
    is_open = status in (502, 504)
    return Failure(reason, Blame.MESSAGE if is_refusal else Blame.RECEIVER, 0, is_open)


def _number_in(body: bytes, name: str) -> float:
    """0 where the answer has none, as from a relay. Telegram's are among its `parameters`."""
    try:
        answer = json.loads(body)
        number = float(answer.get("parameters", answer).get(name) or 0)
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return 0
    return number if isfinite(number) else 0
