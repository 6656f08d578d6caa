"""The short ways for signals and for a callback's output do what Scrapy's own do."""

import asyncio

from pydispatch import dispatcher
from scrapy import Request, signals

from newscrawler.downloads.dispatching import Signals, hand_on


def test_items_overlap_up_to_their_limit_and_all_have_ended_at_the_return():
    under_way, peaks, ended = set(), [], []
    request = Request("http://a.test/")

    async def take(output, response):
        if output is not request:
            under_way.add(output)
            peaks.append(len(under_way))
            for _ in range(output % 4 + 1):
                await asyncio.sleep(0)
            under_way.remove(output)
        ended.append((output, response))

    asyncio.run(hand_on([0, request, *range(1, 250)], 3, take, "response"))
    assert max(peaks) == 3
    assert ended[0] == (request, "response")
    assert sorted(output for output, _ in ended[1:]) == list(range(250))


def test_a_long_run_of_requests_lets_other_work_in():
    order = []

    async def take(request):
        order.append("request")

    async def crawl():
        asyncio.get_running_loop().call_soon(order.append, "other")
        await hand_on([Request("http://a.test/")] * 300, 1, take)

    asyncio.run(crawl())
    assert order.index("other") < 200


def test_a_handler_is_reached_however_it_was_connected():
    manager, signal = Signals(sender := object()), object()

    def handler(request):
        return request

    assert manager.send_catch_log(signal, request=1) == []
    for way in ((signal, sender), (signal, dispatcher.Any), (dispatcher.Any, sender)):
        dispatcher.connect(handler, *way)
        assert manager.send_catch_log(signal, request=1) == [(handler, 1)]
        dispatcher.disconnect(handler, *way)


def test_handlers_of_an_item_may_wait_for_each_other_and_one_that_fails_stops_none(
    caplog, monkeypatch
):
    monkeypatch.setattr("scrapy.utils.defer.is_asyncio_available", lambda: True)
    manager, event = Signals(object()), asyncio.Event()

    async def waits(item):
        await event.wait()
        return item

    def fails():
        raise KeyError("at once")

    async def fails_later():
        event.set()
        raise KeyError("later")

    for handler in (waits, fails, fails_later):
        manager.connect(handler, signals.item_scraped)
    told = dict(asyncio.run(manager.send_catch_log_async(signals.item_scraped, item="story")))
    manager.disconnect_all(signals.item_scraped)
    assert told[waits] == "story"
    assert [told[fails].args, told[fails_later].args] == [("at once",), ("later",)]
    assert caplog.text.count("Error caught on signal handler") == 2
