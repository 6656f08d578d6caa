"""The queue on both databases, and each service's message and answers."""

import asyncio
import re
import threading
import time
from random import Random

import pytest
import requests

from newscrawler.monitor.alerts import messages, posting, queue, services, telling
from newscrawler.monitor.alerts.delivery import Couriers, deliver_alone
from newscrawler.monitor.alerts.destinations import Blame, Destination, Failure
from newscrawler.storage import runs, schema
from tests.support import clock
from tests.support.archive import connected
from tests.support.mysql import free_port
from tests.support.server import Reply, Site
from tests.support.tls import tls_site

EVENT = {"id": "1", "url": "http://a.example/", "title": "<!channel>", "state": "failing"}
EVENT |= {"code": "dns", "values": {}}
DOWN, REFUSED = Failure("HTTP 503", Blame.RECEIVER), Failure("HTTP 400", Blame.MESSAGE)


def destination(url, format=None, language="en"):
    return Destination.parse(url, format, language, ("URL", "format", "language"))


@pytest.fixture
def db(any_crawler):
    """With three alerts, queued as the first release did."""
    with connected(any_crawler) as connection:
        for name, url in (("trouble", "a"), ("other", "b"), ("recovery", "a")):
            event = {"event": name, "spider": "news", "url": url}
            connection.execute(schema.alerts.insert().values(event=event, created_at=time.time()))
        assert queue.claim(connection, queue.WEBHOOK, sender(connection, "0")) == 0
        yield connection


def sender(db, letter):
    return queue.Sender(letter * 32, runs.clock(db))


def sent(db, by):
    events = []
    while alert := queue.claim(db, queue.WEBHOOK, by):
        events.append(alert.event["event"])
        queue.note(db, alert, 0, None)
    return events


def test_an_alert_has_one_sender_and_keeps_its_place(db):
    one, other = sender(db, "a"), sender(db, "b")
    first = queue.claim(db, queue.WEBHOOK, one)
    assert sent(db, other) == []
    queue.note(db, first, 0, DOWN)
    assert sent(db, other) == []
    assert queue.claim(db, queue.WEBHOOK, sender(db, "c")).event == first.event
    clock.jump(queue.CLAIM_SECONDS)  # its sender has died
    assert sent(db, other) == ["trouble", "other", "recovery"]


@pytest.mark.parametrize(
    ("failure", "tries"), [(REFUSED, 1), (Failure("HTTP 500", Blame.EITHER), 4)]
)
def test_a_refused_trouble_is_passed_and_never_follows_its_recovery(db, failure, tries):
    one = sender(db, "a")
    for _ in range(tries):
        clock.jump(hours=1)
        alert = queue.claim(db, queue.WEBHOOK, one)
        assert alert.event["event"] == "trouble"
        queue.note(db, alert, 0, failure)
    assert sent(db, one) == ["other", "recovery"]
    assert not queue.waiting(db)


def test_a_late_couriers_note_undoes_nothing(db):
    one = sender(db, "a")
    first = queue.claim(db, queue.WEBHOOK, one)
    queue.note(db, first, 0, DOWN)
    clock.jump(hours=1)
    again = queue.claim(db, queue.WEBHOOK, one)
    queue.note(db, first, 0, DOWN)
    assert "may_be_repeat" not in again.event
    assert sent(db, sender(db, "b")) == []


def test_an_answer_that_was_lost_is_told_from_a_request_that_was_never_sent(receiver):
    closed = destination(f"http://127.0.0.1:{free_port()}/")
    assert not posting.post(closed, "1", {}, 5).may_have_arrived
    released = threading.Event()
    receiver.reply = lambda body: released.wait() and None
    assert posting.post(destination(receiver.url), "1", {}, 0.1).may_have_arrived
    released.set()


def test_alerts_are_given_up_after_14_days(db):
    clock.jump(days=14, seconds=1)
    one = sender(db, "a")
    assert queue.note(db, queue.claim(db, queue.WEBHOOK, one), 0, DOWN) == 3


@pytest.mark.parametrize(
    ("url", "text", "keys"),
    [
        ("https://hooks.slack.com/services/x", lambda body: body["text"], None),
        ("https://discord.com/api/webhooks/1/x/slack", lambda body: body["text"], None),
        ("https://discord.com/api/webhooks/1/x", lambda body: body["content"], 2),
        ("https://chat.googleapis.com/v1/spaces/x/messages", lambda body: body["text"], 1),
        ("https://oapi.dingtalk.com/robot/send?x", lambda body: body["text"]["content"], 2),
        ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send", lambda b: b["text"]["content"], 2),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/x", lambda b: b["content"]["text"], 2),
    ],
)
def test_the_host_tells_the_format(url, text, keys):
    to = destination(url, language="zh")
    body = messages.payload(EVENT, to)
    assert text(body).startswith("newscrawler [无法采集]")
    assert "域名无法解析" in text(body)
    assert "<" not in text(body)
    assert keys in (None, len(body))
    assert to.pause > 1
    assert to.room <= (2000 if "discord" in url else 4000)


def test_a_sites_words_mention_nobody_and_add_no_markup():
    rng, to = Random(1), destination("https://discord.com/api/webhooks/1/x")
    pieces = "@everyone @here <!channel> <@U1> <at> * _ ` ~ || [a] (b) ] ( \n # > a 中".split(" ")
    for _ in range(300):
        title, seed, path = ("".join(rng.choices(pieces, k=rng.randint(0, 60))) for _ in range(3))
        story = {"title": title, "seed_title": seed, "url": f"http://a.example/{path}"}
        event = telling.event("match", "n", {}, [story | {"reprints": 0}], 0)
        _, words, link = messages.payload(event, to)["content"].split("\n")
        assert not re.search(r"[<>*`~]|@\w|\]\(|\|\||(?<!\w)_|_(?!\w)", words), words
        assert not re.search(r"[<>*` ]|@(everyone|here)\b|\]\(", link), link


@pytest.mark.parametrize(
    ("reply", "blame"),
    [((302, {"Location": "/elsewhere"}, b""), Blame.RECEIVER), ((413, {}, b""), Blame.MESSAGE)],
)
def test_a_plain_addresss_answers(receiver, reply, blame):
    receiver.reply = lambda body: reply
    failure = posting.post(destination(receiver.url), "1", {}, 60)
    assert (failure.blame, len(receiver.tries)) == (blame, 1)


@pytest.mark.parametrize("scheme", ["https", "jsons"])
def test_a_post_trusts_no_authority_of_its_librarys_own(tmp_path, monkeypatch, scheme):
    site, authority = tls_site(tmp_path)
    site.routes["/hook"] = Reply()
    monkeypatch.setattr(requests.adapters, "DEFAULT_CA_BUNDLE_PATH", str(authority))
    to = destination(site.origin.replace("https", scheme) + "/hook")
    send, *message = (posting.post, {}, 10) if scheme == "https" else (services.notify, "a", "b")
    assert send(to, "1", *message).reason == "SSLError"
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    assert send(to, "1", *message) is None


@pytest.mark.parametrize("is_receiver_slow", [True, False])
def test_only_a_slow_receiver_brings_in_another_courier(monkeypatch, is_receiver_slow):
    monkeypatch.setattr("newscrawler.monitor.alerts.delivery._LOOK_SECONDS", 0.01)
    site, release, order = Site(), threading.Event(), []
    site.routes["/hook"] = lambda *_: release.wait() and Reply()
    to = destination(site.origin + "/hook")

    async def first(couriers):
        async with couriers.reserved():
            await (couriers.deliver(EVENT, to) if is_receiver_slow else asyncio.sleep(0.3))
            order.append("first")

    async def second(couriers):
        async with couriers.reserved():
            order.append("second")
            release.set()

    async def both():
        couriers = Couriers(to)
        await asyncio.gather(first(couriers), second(couriers))
        await couriers.close()

    asyncio.run(both())
    assert order[0] == ("second" if is_receiver_slow else "first")


def test_neither_a_failure_nor_a_destination_shows_the_secret():
    to = destination(f"http://127.0.0.1:{free_port()}/s3cr3t")
    assert "s3cr3t" not in str(asyncio.run(deliver_alone(EVENT, to)))
    urls = "https://s3cr3t.m.hooks.example https://a:s3cr3t@b.example/ https://b.example?s3cr3t"
    for url in (*urls.split(), "tgram://s3cr3t/1", "https://a:1/s3cr3t@b.example/"):
        assert "s3cr3t" not in f"{destination(url)} {destination(url)!r}"
