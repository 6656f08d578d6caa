"""Post an alert in the form that its receiver shows. The URL is a secret: no message holds it."""

import json
from dataclasses import dataclass, field
from html import escape
from typing import Self
from urllib.parse import urlsplit

from newscrawler.errors import Fatal, Refused, printable
from newscrawler.monitor.health import wording
from newscrawler.monitor.health.verdicts import Verdict
from newscrawler.monitor.translations import LANGUAGES
from newscrawler.storage.connection import Row

TIMEOUT_SECONDS = 10
# DingTalk shuts out a robot that sends more than 20 messages a minute.
CHAT_PAUSE_SECONDS = 3.1
FORMATS = ("json", "dingtalk", "feishu", "wecom")
_HOSTS = {
    "oapi.dingtalk.com": "dingtalk",
    "open.feishu.cn": "feishu",
    "open.larksuite.com": "feishu",
    "qyapi.weixin.qq.com": "wecom",
}


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)
    format: str
    language: str

    @classmethod
    def parse(cls, url: object, format: object, language: object) -> Self:
        url = str(url).strip()
        try:
            parts = urlsplit(url)
            fits = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            fits = False
        if not fits:
            raise Fatal("The setting WEBHOOK_URL must be an http:// or https:// address.")
        format = str(format or _HOSTS.get(parts.hostname or "", "json")).lower()
        if format not in FORMATS:
            raise Fatal(f"The setting WEBHOOK_FORMAT must be one of {', '.join(FORMATS)}.")
        if language not in LANGUAGES:
            raise Fatal(f"The setting WEBHOOK_LANGUAGE must be {' or '.join(LANGUAGES)}.")
        return cls(url, format, str(language))

    @property
    def pause(self) -> float:
        return 0 if self.format == "json" else CHAT_PAUSE_SECONDS

    def payload(self, event: Row) -> Row:
        verdict = Verdict(event["state"], event["code"], event["values"])
        reason = wording.reason(verdict, self.language)
        state = wording.state_name(verdict.state, self.language)
        title = printable(event["title"] or "")[:100]
        text = f"newscrawler [{state}] {title}".strip() + f"\n{reason}\n{event['url'][:500]}"
        if self.format == "json":
            # Slack's escapes, without which a site's words could call everyone in a channel.
            return event | {"reason": reason, "text": escape(text, quote=False)}
        text = text.replace("<", "‹")
        if self.format == "feishu":
            return {"msg_type": "text", "content": {"text": text}}
        return {"msgtype": "text", "text": {"content": text}}

    async def post(self, event: Row) -> None:
        """Raises `Refused` unless the receiver has taken it."""
        import aiohttp

        from newscrawler.core.http_client import client_session

        options = {"Idempotency-Key": event["id"], "User-Agent": "newscrawler"}
        try:
            async with (
                client_session(TIMEOUT_SECONDS, options) as session,
                session.post(self.url, json=self.payload(event), allow_redirects=False) as answer,
            ):
                if not 200 <= answer.status < 300:
                    raise Refused(f"HTTP {answer.status}")
                if self.format != "json":
                    _check_chat_answer(await answer.content.read(4096))
        except (aiohttp.ClientError, OSError, ValueError) as error:
            # Only its kind: its words may quote the URL.
            raise Refused(type(error).__name__) from None


def _check_chat_answer(body: bytes) -> None:
    """These services refuse a message with HTTP 200 and a code."""
    try:
        answer = json.loads(body)
        code = int(answer.get("errcode") or answer.get("code") or 0)
    except (ValueError, TypeError, AttributeError):
        return  # a relay with answers of its own
    if code:
        raise Refused(f"error code {code}")
