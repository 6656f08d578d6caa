"""Which of a page's requests are served, and how many."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from newscrawler.core.calls import Answer, Call, Message
from newscrawler.core.sites import is_same_site
from newscrawler.downloads.browser.conversations import Conversation
from newscrawler.downloads.browser.network import Network
from newscrawler.downloads.handler import SentBy
from newscrawler.errors import Failed
from newscrawler.workers.jobs import Fetched

Answers = dict[object, tuple[Call, Answer]]

# For a page's load, and again for each press.
MAX_REQUESTS, MAX_BYTES = 300, 64 * 2**20

# Chromium's names for them. Not pictures, media, fonts, beacons or prefetches.
_SHARED = ("Script", "Stylesheet")
_KINDS = ("Document", "XHR", "Fetch", "Preflight", "Other", "EventSource", "WebSocket", *_SHARED)
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")
_NOT_NEEDED = re.compile(
    r"/favicon\.ico$|/cdn-cgi/challenge-platform/|_Incapsula_|/(?:re|h)?captcha[/.-]|/turnstile/"
)
_MAX_REPEATS, _MAX_SOCKETS = 3, 10
# For a reply over a WebSocket.
_REPLY_SECONDS, _PATIENT_SECONDS = 0.5, 6
# Leaves the page where it is, while a failed navigation would replace it with an error page.
_STAY = Answer(204, [], b"")


class Traffic:
    """The requests of one page."""

    def __init__(self, network: Network, page: Fetched) -> None:
        self._network, self.page = network, page
        # What scripts were told, which a second load of the page is told again.
        self.answers: Answers = {}
        self.scripts: dict[str, tuple[Call, Answer]] = {}
        self.conversations: list[Conversation] = []
        self.begun = self._pending = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self._answered_by: set[str] = set()
        # While rows are clicked to learn their addresses, the stories behind them are not needed.
        self.is_offline = False
        self.missed: list[Call] = []
        self.begin_load()

    def begin_load(self) -> None:
        self.hang_up()
        self.conversations = []
        self._streams: list[asyncio.Task[object]] = []
        self.begin_press()
        self._is_pressed, self._has_page = False, False
        self._earlier = dict(self.answers)

    def begin_press(self) -> None:
        self._is_pressed = True
        self._asked: Counter[object] = Counter()
        self._bytes = 0
        # Why the page may lack something that it needs.
        self.trouble: Failed | None = None

    @property
    def is_idle(self) -> bool:
        return not self._pending

    def has_missed_its_own(self) -> bool:
        """Whether it was refused a request like those that drew it, and may have lost its place."""
        paths = {call.url.partition("?")[0] for call, _ in self.answers.values()}
        return any(call.url.partition("?")[0] in paths for call in self.missed)

    def cookies(self) -> list[tuple[str, str]]:
        return self._network.cookies(self.page.url)

    def exchanges(self) -> list[tuple[Call, Answer]]:
        said = (conversation.exchange() for conversation in self.conversations)
        return [*self.answers.values(), *said, *self.scripts.values()]

    async def idle(self, is_patient: bool) -> None:
        """Most WebSockets and event streams bring nothing that a first look would miss."""
        await self._idle.wait()
        for conversation in self.conversations:
            await conversation.reply(_PATIENT_SECONDS if is_patient else _REPLY_SECONDS)
        if is_patient and self._streams:
            await asyncio.wait(self._streams)

    def converse(
        self, call: Call, tell: Callable[[Message], None], on_end: Callable[[], object]
    ) -> Conversation | None:
        """For a WebSocket that the page opens. None refuses it."""
        if len(self.conversations) >= _MAX_SOCKETS:
            return None

        async def send(each: Call, sent_by: SentBy) -> bool:
            return bool(await self._serve(each, "WebSocket", sent_by))

        def hear(message: Message) -> None:
            self._bytes += len(message)
            if self._is_within_limits():
                tell(message)
            else:
                conversation.close()

        def end(failure: Failed | None) -> None:
            if failure:
                self._noted(call, "WebSocket", failure)
            on_end()

        conversation = Conversation(call, send, self._network.max_size, hear, end)
        self.conversations.append(conversation)
        return conversation

    def hang_up(self) -> None:
        for conversation in self.conversations:
            conversation.close()

    async def answer(self, call: Call, kind: str, is_top: bool) -> Answer | None:
        """None refuses it."""
        if kind != "Document":
            return await self._serve(call, kind)
        if is_top and not self._has_page:
            self._has_page = True
            return Answer(200, [("Content-Type", self.page.content_type or "")], self.page.body)
        if not is_same_site(call.url, self.page.url):
            return _STAY
        if (
            not self._is_pressed
            and is_top
            and urlsplit(call.url).path == urlsplit(self.page.url).path
        ):
            # That is how a challenge ends: it computes a cookie, and asks for the page again.
            self.trouble = Failed("a bot challenge, or a page that reloads itself", transient=True)
            return _STAY
        answer = await self._serve(call, kind)
        is_page = answer and "html" in (answer.header("content-type") or "html")
        return answer if answer and (is_page or 300 <= answer.status < 400) else _STAY

    async def _serve(self, call: Call, kind: str, sent_by: SentBy | None = None) -> Answer | None:
        is_shared = kind in _SHARED and call.method == "GET"
        if not _is_needed(call, kind):
            return None
        if self.is_offline and not is_shared:
            self.missed.append(call)
            return None
        key = call.identity
        self._asked[key] += 1
        if not self._is_within_limits() or (not is_shared and self._asked[key] > _MAX_REPEATS):
            return None
        if earlier := self._earlier.pop(key, None):
            return earlier[1]
        # A page that polls is never idle, so only the first time is waited for.
        weight = self._asked[key] == 1 and not call.is_for_events
        self._count(weight)
        if call.is_for_events and self._asked[key] == 1 and (task := asyncio.current_task()):
            self._streams.append(task)
        try:
            if is_shared:
                answer = await self._network.send_once(call, self.page.url)
            else:
                answer = await self._network.send(call, self.page.url, sent_by=sent_by)
        finally:
            self._count(-weight)
        return self._noted(call, kind, answer)

    def _is_within_limits(self) -> bool:
        if self._asked.total() <= MAX_REQUESTS and self._bytes <= MAX_BYTES:
            return True
        limits = f"{MAX_REQUESTS} requests or {MAX_BYTES >> 20} MB"
        self.trouble = Failed(f"its scripts ask for more than {limits}")
        return False

    def _count(self, change: int) -> None:
        self.begun += change > 0
        self._pending += change
        if self._pending:
            self._idle.clear()
        else:
            self._idle.set()

    def _noted(self, call: Call, kind: str, answer: Answer | Failed) -> Answer | None:
        host = urlsplit(call.url).netloc
        if isinstance(answer, Failed):
            # Not a tracker's failure, which the page does well without.
            is_its_own = is_same_site(call.url, self.page.url) or host in self._answered_by
            matters = is_its_own or answer.status or (kind == "Script" and not self.scripts)
            if matters and not (self.trouble and self.trouble.transient):
                reason = f"a request of its scripts failed: {answer.reason}"
                self.trouble = Failed(reason, transient=answer.transient, wait=answer.wait)
            return None
        self._answered_by.add(host)
        self._bytes += len(answer.body)
        if kind == "WebSocket":
            return answer
        if kind not in _SHARED:
            self.answers[call.identity] = call, answer
            return answer
        if kind == "Script":
            self.scripts[call.url] = call, answer
        # So that a tab keeps it compiled for the site's next page.
        headers = [pair for pair in answer.headers if pair[0].lower() not in _ABOUT_CACHING]
        return replace(answer, headers=[*headers, ("Cache-Control", "max-age=3600")])


_ABOUT_CACHING = ("cache-control", "pragma", "expires", "age", "date", "vary")


def _is_needed(call: Call, kind: str) -> bool:
    is_web = call.url.startswith(("http://", "https://", "ws://", "wss://"))
    is_wanted = kind in _KINDS and call.method in _METHODS
    return is_web and is_wanted and not _NOT_NEEDED.search(call.url.partition("?")[0])
