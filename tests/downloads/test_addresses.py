"""How often the guard asks for a name."""

import asyncio

from twisted.internet.address import IPv4Address

from newscrawler.downloads.addresses import PublicOnlyResolver


class SlowResolver:
    def __init__(self):
        self.asked = []

    def resolveHostName(self, receiver, name):
        def answer():
            receiver.addressResolved(IPv4Address("TCP", "127.0.0.9", 0))
            receiver.resolutionComplete()

        self.asked.append(name)
        asyncio.get_running_loop().call_later(0.01, answer)


def test_requests_for_one_host_share_a_look_up():
    guard = PublicOnlyResolver(inner := SlowResolver())

    async def ask():
        together = await asyncio.gather(*(guard.is_private("a.test") for _ in range(3)))
        return [*together, await guard.is_private("a.test"), await guard.is_private("b.test")]

    assert asyncio.run(ask()) == [True] * 5
    assert inner.asked == ["a.test", "b.test"]
