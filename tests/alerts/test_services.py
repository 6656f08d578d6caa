"""Each chat service as its documentation has it, reached by its webhook and through Apprise."""

import json
from collections.abc import Callable
from html import unescape
from importlib import import_module
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import pytest

from newscrawler.monitor.alerts import messages, posting, services, telling
from newscrawler.monitor.alerts.destinations import APPRISE, Blame, Destination

RECEIVER, MESSAGE, EITHER = Blame
TOKEN = "a" * 32


def answer(status=200, headers=(), **fields):
    return status, dict(headers), json.dumps(fields).encode()


class Service(NamedTuple):
    # Apprise's URL, and where its plugin keeps the service's address.
    apprise: str
    address: str
    text_of: Callable
    fits: Callable
    a_minute: int
    taken: tuple
    # Each with who is to blame, and the seconds to wait.
    refusals: list


SERVICES = {
    "slack": Service(
        "slack://T0/B0/XXXX",
        "slack.NotifySlack.webhook_url",
        lambda body: unescape(body.get("text") or body["attachments"][0]["text"]),
        lambda text, raw: len(text) <= 4000,
        60,
        (200, {}, b"ok"),
        [
            ((429, {"Retry-After": "30"}, b"rate_limited"), RECEIVER, 30),
            ((400, {}, b"invalid_payload"), MESSAGE, 0),
            ((403, {}, b"action_prohibited"), EITHER, 0),
            ((404, {}, b"channel_not_found"), RECEIVER, 0),
            ((410, {}, b"channel_is_archived"), RECEIVER, 0),
            ((500, {}, b"rollup_error"), EITHER, 0),
        ],
    ),
    "discord": Service(
        f"discord://123456/{TOKEN}",
        "discord.NotifyDiscord.notify_url",
        lambda body: body["content"],
        lambda text, raw: len(text) <= 2000,
        30,
        answer(id="1"),
        [
            (answer(429, {"Retry-After": "65"}, retry_after=64.57), RECEIVER, 65),
            (answer(429, retry_after=1.5), RECEIVER, 1.5),
            (answer(400, code=50035, message="Invalid Form Body"), MESSAGE, 0),
            (answer(404, code=10015, message="Unknown Webhook"), RECEIVER, 0),
        ],
    ),
    "googlechat": Service(
        "gchat://space/key/token",
        "google_chat.NotifyGoogleChat.notify_url",
        lambda body: body["text"],
        lambda text, raw: len(raw) <= 32_000 and json.loads(raw).keys() == {"text"},
        60,
        answer(name="spaces/a/messages/b"),
        [
            (answer(429, error={"code": 429, "status": "RESOURCE_EXHAUSTED"}), RECEIVER, 0),
            (answer(400, error={"code": 400, "status": "INVALID_ARGUMENT"}), MESSAGE, 0),
        ],
    ),
    "tgram": Service(
        f"tgram://123456789:{TOKEN}/-100123",
        "telegram.NotifyTelegram.notify_url",
        lambda body: unescape(body["text"].replace("<b>", "").replace("</b>", "")),
        lambda text, raw: len(text) <= 4096 and "<" not in text,
        20,
        answer(ok=True, result={"message_id": 1}),
        [
            (answer(429, ok=False, error_code=429, parameters={"retry_after": 35}), RECEIVER, 35),
            (answer(400, ok=False, error_code=400), MESSAGE, 0),
            (answer(401, ok=False, error_code=401), RECEIVER, 0),
        ],
    ),
    "dingtalk": Service(
        f"dingtalk://{TOKEN}",
        "dingtalk.NotifyDingTalk.notify_url",
        lambda body: body["text"]["content"],
        lambda text, raw: len(raw) <= 20_000,
        20,
        answer(errcode=0, errmsg="ok"),
        [
            (answer(errcode=410100), RECEIVER, 600),
            (answer(errcode=310000, errmsg="keywords not in content"), MESSAGE, 0),
            (answer(errcode=430101), MESSAGE, 0),
            (answer(errcode=400102), RECEIVER, 0),
            (answer(errcode=-1), RECEIVER, 0),
        ],
    ),
    "feishu": Service(
        f"feishu://{TOKEN}",
        "feishu.NotifyFeishu.notify_url",
        lambda body: body["content"]["text"],
        lambda text, raw: len(raw) <= 20_000,
        100,
        answer(StatusCode=0, code=0, data={}, msg="success"),
        [
            (answer(code=11232), RECEIVER, 60),
            (answer(400, code=11232), RECEIVER, 60),
            (answer(code=19024, msg="Key Words Not Found"), MESSAGE, 0),
            (answer(code=19022, msg="Ip Not Allowed"), RECEIVER, 0),
            (answer(400, code=9499, msg="Bad Request"), MESSAGE, 0),
        ],
    ),
    "wecom": Service(
        f"wecombot://{TOKEN}",
        "wecombot.NotifyWeComBot.notify_url",
        lambda body: body["text"]["content"],
        lambda text, raw: len(text.encode()) <= 2048,
        20,
        answer(errcode=0, errmsg="ok"),
        [(answer(errcode=45009), RECEIVER, 60), (answer(errcode=93000), RECEIVER, 0)],
    ),
}
WAYS = [(name, way) for name in SERVICES for way in (name, APPRISE) if way != "tgram"]


@pytest.fixture(params=WAYS, ids="-".join)
def chat(request, receiver, monkeypatch):
    """The service, and a destination that leads to the local receiver in its place."""
    name, way = request.param
    service, url = SERVICES[name], receiver.url
    if way == APPRISE:
        module, kind, attribute = service.address.split(".")
        plugin = getattr(import_module(f"apprise.plugins.{module}"), kind)
        assert getattr(plugin, attribute).startswith("https://")
        monkeypatch.setattr(plugin, attribute, receiver.url)
        url, way = service.apprise, None
    return service, Destination.parse(url, way, "zh", ())


def send(event, to):
    if to.format == APPRISE:
        return services.notify(to, event["id"], *messages.text_of(event, to))
    return posting.post(to, event["id"], messages.payload(event, to), 60)


def test_a_service_gets_what_it_takes_and_its_answers_are_understood(chat, receiver):
    service, to = chat
    title = "<!channel> @everyone <users/all> <at user_id='all'> *AT&T* [a](b) " + "水獭" * 30
    urls = [f"https://a.example/_a_b_/{n}~(c)-d.html?e=1&f=2" for n in range(25)]
    stories = [{"title": title, "seed_title": "台", "url": url, "reprints": 1} for url in urls]
    events = [telling.event("match", "n", {}, p, 0) for p in messages.in_messages(stories, to)]
    receiver.reply = lambda body: service.taken
    assert [send(event, to) for event in events] == [None] * len(receiver.requests)
    texts = [service.text_of(json.loads(request.raw)) for request in receiver.requests]
    assert all(map(service.fits, texts, (request.raw for request in receiver.requests)))
    assert [line for text in texts for line in text.split() if "//" in line] == urls
    assert not any(sign in "".join(texts) for sign in "<>@\\")
    assert "".join(texts).count("AT&T") == len(urls)
    assert 60 / to.pause < service.a_minute
    query = parse_qs(urlsplit(receiver.requests[0].path).query)
    assert query.get("wait") == (["true"] if to.service == "discord" else None)
    assert query.get("requestId") == ([events[0]["id"]] if to.service == "googlechat" else None)
    for reply, blame, wait in service.refusals:
        receiver.reply, tries = lambda body, reply=reply: reply, len(receiver.tries)
        assert send(events[0], to)[1:3] == (blame, wait), reply
        assert len(receiver.tries) == tries + 1
