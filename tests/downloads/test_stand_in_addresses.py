"""198.18.0.0/15 is someone's own network, except where a proxy tool maps every name into it."""

import asyncio
from types import SimpleNamespace

import pytest

from newscrawler.core.addresses import is_plainly_private
from newscrawler.downloads.addresses import PublicOnlyResolver


class Names(dict):
    def resolveHostName(self, receiver, name, port=0):
        if name in self:
            receiver.addressResolved(SimpleNamespace(host=self[name]))
        receiver.resolutionComplete()


@pytest.mark.parametrize(
    ("others", "is_refused"),
    [({"example.com": "198.18.0.9"}, False), ({"example.com": "8.8.8.8"}, True), ({}, True)],
)
def test_a_name_with_such_an_address_is_public_only_if_all_have_one(others, is_refused):
    async def resolve():
        resolver, ended = (
            PublicOnlyResolver(Names(others | {"a.test": "198.18.0.5"})),
            asyncio.Event(),
        )
        receiver = SimpleNamespace(addressResolved=given.append, resolutionComplete=ended.set)
        with resolver.guarding("a.test", 80) as guard:
            resolver.resolveHostName(receiver, "a.test", 80)
            await ended.wait()
        return guard.refused, await resolver.is_private("a.test")

    given = []
    assert asyncio.run(resolve()) == (is_refused, is_refused)
    assert [each.host for each in given] == ([] if is_refused else ["198.18.0.5"])


@pytest.mark.parametrize("host", ["198.19.0.5", "::ffff:198.18.0.5"])
def test_one_that_is_written_out_stands_for_no_name(host):
    assert is_plainly_private(host)
