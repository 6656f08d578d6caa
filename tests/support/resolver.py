"""A resolver that knows only the names in FAKE_DNS, written as name=address."""

import os

from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer
from twisted.internet.error import DNSLookupError


class FakeResolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        known = dict(pair.split("=") for pair in os.environ["FAKE_DNS"].split())
        return defer.succeed(known[name]) if name in known else defer.fail(DNSLookupError(name))
