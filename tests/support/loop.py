"""An event loop that follows the tests' clock, and moves it on when there is only time to wait for.

Time is never skipped while a thread works or a connection is in use. So a pause costs nothing, and
a time-out still takes a peer that is really slow, however busy the machine is.
"""

import asyncio
import selectors
import sys
from contextlib import contextmanager
from unittest.mock import patch
from weakref import WeakSet

from twisted.python.threadpool import ThreadPool
from twisted.web.client import HTTP11ClientProtocol

from . import clock

# How soon a waiting loop notices that a test has moved the clock.
_GLANCE_SECONDS = 0.05


class _Selector(selectors.DefaultSelector):
    def __init__(self, may_skip):
        super().__init__()
        self.may_skip = may_skip
        self.jobs = set()
        self.children = []
        self.connections = WeakSet()

    def select(self, timeout=None):
        if not timeout:
            return super().select(timeout)
        # Asked first: a job that ends has woken the loop before it leaves `jobs`.
        if self._is_idle() and not super().select(0) and self.may_skip(timeout):
            clock.jump(timeout)
            return []
        return super().select(min(timeout, 0.002 if self.jobs else _GLANCE_SECONDS))

    def _is_idle(self):
        reactor = sys.modules.get("twisted.internet.reactor")
        if self.jobs or not reactor or reactor.getWriters():
            return False
        if any(child.get_returncode() is None for child in self.children):
            return False
        states = [connection.state for connection in self.connections]
        # The loop and the reactor each listen to themselves, to be woken.
        wakers = 1 + sum(not hasattr(reader, "protocol") for reader in reactor.getReaders())
        unused = states.count("QUIESCENT")
        in_use = len(states) - unused - states.count("CONNECTION_LOST")
        return not in_use and len(self.get_map()) <= wakers + unused


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, selector):
        super().__init__(selector)
        self._jobs, self._children = selector.jobs, selector.children

    def run_in_executor(self, *call):
        future = super().run_in_executor(*call)
        self._jobs.add(future)
        future.add_done_callback(self._jobs.discard)
        return future

    async def subprocess_exec(self, *command, **options):
        """Such as the browser's driver, which closes its pipes a moment before it ends."""
        transport, protocol = await super().subprocess_exec(*command, **options)
        self._children.append(transport)
        return transport, protocol


@contextmanager
def clocked_loop(may_skip):
    """Set the loop for Scrapy to find. `may_skip(seconds)` is asked before each skip."""
    selector = _Selector(may_skip)
    submit, connect = ThreadPool.callInThreadWithCallback, HTTP11ClientProtocol.makeConnection

    def counted_submit(pool, on_result, *call, **keywords):
        def ended(*result):
            try:
                if on_result:
                    on_result(*result)
            finally:
                selector.jobs.discard(ended)

        selector.jobs.add(ended)
        submit(pool, ended, *call, **keywords)

    def counted_connect(protocol, transport):
        selector.connections.add(protocol)
        connect(protocol, transport)

    loop = _Loop(selector)
    asyncio.set_event_loop(loop)
    with (
        patch.object(ThreadPool, "callInThreadWithCallback", counted_submit),
        patch.object(HTTP11ClientProtocol, "makeConnection", counted_connect),
    ):
        yield loop
