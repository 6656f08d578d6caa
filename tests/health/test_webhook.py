import asyncio

import pytest

from newscrawler.errors import Fatal, Refused
from newscrawler.monitor.health.webhook import Webhook
from tests.support.mysql import free_port

EVENT = {"id": "1", "url": "http://a.example/", "title": "<!channel>", "state": "failing"}
EVENT |= {"code": "dns", "values": {}}


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("https://hooks.slack.com/services/x", lambda body: body["text"]),
        ("https://oapi.dingtalk.com/robot/send?x", lambda body: body["text"]["content"]),
        ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send", lambda body: body["text"]["content"]),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/x", lambda body: body["content"]["text"]),
    ],
)
def test_the_host_tells_the_format(url, text):
    message = text(Webhook.parse(url, None, "zh").payload(EVENT))
    assert message.startswith("newscrawler [无法采集]")
    assert "域名无法解析" in message
    assert "<" not in message


def test_a_refusal_is_noticed_and_never_quotes_the_url(receiver):
    receiver.answer = b'{"errcode": 310000, "errmsg": "keywords not in content"}'
    with pytest.raises(Refused, match="310000"):
        asyncio.run(Webhook.parse(receiver.url, "dingtalk", "en").post(EVENT))
    with pytest.raises(Refused) as refusal:
        asyncio.run(Webhook.parse(f"http://127.0.0.1:{free_port()}/s3cr3t", None, "en").post(EVENT))
    with pytest.raises(Fatal) as mistake:
        Webhook.parse("hooks.example/s3cr3t", None, "en")
    assert "s3cr3t" not in f"{refusal.value}{mistake.value}"
