"""One tab with cookies of its own, driven over the DevTools protocol.

Playwright's own routing lets redirects past, and switches Chromium's memory cache off.
"""

import asyncio
import base64
import json
import re
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page, WebSocketRoute
from pydantic import TypeAdapter, ValidationError

from newscrawler.core.calls import Call
from newscrawler.downloads.browser.conversations import PROTOCOLS, Conversation
from newscrawler.downloads.browser.sitting import STARE
from newscrawler.downloads.browser.traffic import Traffic
from newscrawler.errors import Broken, Failed

T = TypeVar("T")

# How often a page that never comes to rest, as with a ticker, is given another half second.
_RESTLESS_LOOKS = 4
_COMPILING_SECONDS = 0.15
# For a message or an event to reach the page.
_MESSAGE_SECONDS = 0.05
_NAVIGATED = ("context was destroyed", "navigated or closed", "find context", "execution context")


class Tab:
    def __init__(self, context: BrowserContext, page: Page, session: CDPSession) -> None:
        self._context, self._page, self._session = context, page, session
        self.traffic: Traffic | None = None
        self._loaded: Traffic | None = None
        self.pages_served = 0
        self.timeout, self.max_characters = 0.0, 0
        self._frame = ""
        # When the last page that was read began, which tells the next one from it.
        self._document: float | None = None
        self._cookies: set[tuple[str, str]] = set()
        self._serving: set[asyncio.Task[None]] = set()
        self._gone: asyncio.Future[None] = asyncio.Future()

    @classmethod
    async def opened(cls, browser: Browser, agent: str, zone: str) -> Self:
        try:
            context = await browser.new_context(
                user_agent=agent, timezone_id=zone, accept_downloads=False, service_workers="block"
            )
            await context.add_init_script(_script())
            page = await context.new_page()
            tab = cls(context, page, await context.new_cdp_session(page))
            await context.route_web_socket(re.compile(""), tab._connect)
        except Error:
            raise Broken("the browser crashed") from None
        # With no listener, Playwright dismisses dialogs by itself.
        context.on("page", tab._close_popup)
        page.on("crash", tab._note_gone)
        page.on("close", tab._note_gone)
        tab._session.on("Fetch.requestPaused", tab._paused)
        return tab

    @property
    def is_gone(self) -> bool:
        return self._gone.done()

    def _note_gone(self, _: object) -> None:
        if not self.is_gone:
            self._gone.set_result(None)

    async def _close_popup(self, popup: Page) -> None:
        with suppress(Error):  # it has closed itself
            await popup.close()

    def leave(self, stays_connected: bool = False) -> None:
        """Its page gets no more answers. A list keeps its WebSockets for the next press."""
        self.traffic = None
        if self._loaded and not stays_connected:
            self._loaded.hang_up()
            self._loaded = None

    async def close(self) -> None:
        self._note_gone(None)
        self.leave()
        with suppress(Error):  # it went with the browser
            await self._context.close()

    async def load(self, traffic: Traffic) -> None:
        url, cookies = traffic.page.url, traffic.cookies()
        if not self._frame:
            await self._send("Fetch.enable")
            self._frame = (await self._send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        elif "#" in url:  # or the page before would only be told of a new fragment
            await self.ask(bool, "stepAside")
        for name, value in set(cookies) - self._cookies:
            with suppress(_Refusal):  # one that Chromium would not have taken from the site either
                await self._send("Network.setCookie", name=name, value=value, url=url, path="/")
        self._cookies = set(cookies)
        self.traffic = self._loaded = traffic
        traffic.begin_load()
        if problem := (await self._send("Page.navigate", url=url)).get("errorText"):
            raise Broken(f"the browser cannot show it: {problem}")
        for _ in range(100):
            if (document := await self.ask(float, "began")) != self._document:
                self._document = document
                return
            await asyncio.sleep(0.05)
        raise Broken("the page before it would not leave")

    async def settle(self, quiet: float) -> None:
        """Wait until the page has had its answers, and has not changed for `quiet` seconds."""
        traffic, restless, scripts = self.traffic, 0, 0
        assert traffic
        while restless < _RESTLESS_LOOKS:
            await traffic.idle(is_patient=quiet >= STARE)
            # The page cannot tell that a script has arrived and is being compiled.
            pause = _COMPILING_SECONDS if len(traffic.scripts) > scripts else 0
            pause = pause or _MESSAGE_SECONDS * bool(traffic.conversations or quiet >= STARE)
            begun, scripts = traffic.begun, len(traffic.scripts)
            is_calm = await self.ask(bool, "settle", quiet * 1000, pause * 1000)
            is_calm = is_calm and not (traffic.conversations and traffic.begun > begun)
            if traffic.is_idle and is_calm and scripts == len(traffic.scripts):
                return
            restless = restless + 1 if begun == traffic.begun else 0

    async def ask(self, kind: type[T], name: str, *arguments: object) -> T:
        """Call a function of page.js. The page can tamper with those, so nothing is trusted."""
        expression = f"""(async () => {{
            const text = await __newscrawler("{name}", {json.dumps(arguments)});
            return typeof text == "string" && text.length <= {self.max_characters} ? text : null;
        }})()"""
        reply = await self._evaluate(expression)
        if "exceptionDetails" in reply:
            raise Broken("its scripts keep it from being read")
        if (text := reply["result"].get("value")) is None:
            raise Failed(f"larger than {self.max_characters / 2**20:.3g} MB once it is drawn")
        try:
            answer: T = _adapter(kind).validate_json(text)  # type: ignore[arg-type]
        except ValidationError:
            raise Broken("its scripts keep it from being read") from None
        return answer

    async def _evaluate(self, expression: str) -> Any:
        for _ in range(10):
            try:
                return await self._send(
                    "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
                )
            except _Refusal as refusal:
                if not any(words in refusal.message for words in _NAVIGATED):
                    raise
        raise Failed("too many redirects")

    async def _send(self, method: str, **parameters: object) -> Any:
        sending = asyncio.ensure_future(self._session.send(method, parameters))
        either: list[asyncio.Future[Any]] = [sending, self._gone]
        try:
            while not (sending.done() or self.is_gone):
                await asyncio.wait(either, timeout=self.timeout, return_when="FIRST_COMPLETED")
                # A synchronous request blocks the page for as long as the host's pace has it wait.
                if not any(f.done() for f in either) and (not self.traffic or self.traffic.is_idle):
                    raise Broken(f"its scripts ran for more than {self.timeout:g} s")
            if not sending.done():
                raise Broken(_CRASHED)
            return sending.result()
        except Error as error:
            raise _Refusal(error.message) from None
        finally:
            sending.cancel()

    def _paused(self, event: dict[str, Any]) -> None:
        self._start(self._serve(event))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._serving.add(task := asyncio.create_task(work))
        task.add_done_callback(self._serving.discard)

    async def _connect(self, route: WebSocketRoute) -> None:
        """The page's end is open once this returns."""
        if (traffic := self.traffic) and (talk := await self._conversation(traffic, route)):
            route.on_message(lambda it: self._start(talk.say(it)) if self.traffic else None)
            route.on_close(lambda *_: talk.close())
            if await talk.open():
                return
        await route.close(code=1006)

    async def _conversation(self, traffic: Traffic, route: WebSocketRoute) -> Conversation | None:
        try:
            cookies = await self._context.cookies(re.sub("^ws", "http", route.url))
        except Error:  # the tab has gone
            return None
        page = urlsplit(traffic.page.url)
        headers = {
            "Origin": f"{page.scheme}://{page.netloc}",
            "Cookie": "; ".join(f"{it['name']}={it['value']}" for it in cookies),
            PROTOCOLS: ", ".join(route.protocols),
        }
        call = Call(route.url, headers={name: it for name, it in headers.items() if it})
        if traffic is not self.traffic:
            return None
        return traffic.converse(call, route.send, lambda: self._start(route.close()))

    async def _serve(self, event: dict[str, Any]) -> None:
        asked, reply = event["request"], {"requestId": event["requestId"]}
        parts = (base64.b64decode(it.get("bytes", "")) for it in asked.get("postDataEntries", ()))
        body = b"".join(parts).decode("latin-1")
        call = Call(asked["url"], asked["method"], asked["headers"], body)
        kind, is_top = event["resourceType"], event.get("frameId") == self._frame
        if self.traffic and (answer := await self.traffic.answer(call, kind, is_top)):
            reply["responseCode"], reply["responsePhrase"] = answer.status, "-"
            reply["responseHeaders"] = [{"name": n, "value": v} for n, v in answer.headers]
            reply["body"] = base64.b64encode(answer.body).decode()
            with suppress(Error):  # headers that Chromium refuses, or a page that has gone
                await self._session.send("Fetch.fulfillRequest", reply)
                return
        with suppress(Error):
            refusal = {"requestId": event["requestId"], "errorReason": "Aborted"}
            await self._session.send("Fetch.failRequest", refusal)


_CRASHED = "it crashed the browser's tab, or needs too much memory"


class _Refusal(Broken):
    def __init__(self, message: str) -> None:
        super().__init__(_CRASHED)
        self.message = message


@cache
def _script() -> str:
    parts = (files(__package__) / f"{name}.js" for name in ("page", "rows", "overlays"))
    return "(() => {\n" + "\n".join(part.read_text("utf-8") for part in parts) + "})();"


_adapter = cache(TypeAdapter)
