"""Errors whose message is written for the user."""

import errno
from collections.abc import Sequence


def printable(text: str) -> str:
    """Text from a file or a site may hold a terminal's escape codes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


class Fatal(Exception):
    """Ends the command with this one sentence and no traceback."""

    @classmethod
    def cannot_write(cls, place: object, error: OSError) -> "Fatal":
        cause = "the disk is full" if error.errno == errno.ENOSPC else error.strerror or error
        return cls(f"Cannot write to {place}: {cause}.")


class NoArchive(Fatal):
    """No crawl has run on this database yet."""


class Stopped(Exception):
    """The crawl is ending. Whatever was under way stays in the queue for the next run."""


class Refused(Exception):
    """A URL cannot be used. The message is the reason recorded for it; the crawl goes on."""


# Some of the reasons for which a page is no article.
A_LIST, NO_TEXT = "a list page", "no article text"
LED_AWAY = "its scripts lead away from the site"
PART_GONE = "its part of the page is not found"
A_LOGIN = "a login page"
ROW_GONE = "its row is no longer in the list"


class NotAnArticle(Refused):
    """A page that holds no story: a list, a consent wall, a login form, a bot challenge."""

    def __init__(self, reason: str, missed: Sequence[str] = ()) -> None:
        super().__init__(reason)
        # The keys of the page's site rule that found nothing.
        self.missed = list(missed)


class AlreadyStored(Exception):
    """The archive has the record already: another node may have been quicker."""


# The statuses by which a site says that there is no such page.
MISSING = (404, 410)


class Failed(Exception):
    """Why a URL gave nothing, in the form that is recorded."""

    # The site answered, but the page is not believed yet.
    is_doubt = False
    # The seconds after which another look could settle that.
    settles_in: float | None = None

    def __init__(
        self, reason: str, status: int | None = None, *, transient: bool = False, wait: float = 0
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.status = status
        # A time-out or a 5xx is likely to be gone on a later visit; a 404 is not.
        self.transient = transient
        # Seconds for which the host is left alone. The URL itself was not to blame.
        self.wait = wait

    @property
    def is_missing(self) -> bool:
        return self.status in MISSING

    def detached(self) -> "Failed":
        """A copy with no traceback, which would keep a response alive for as long as it is kept."""
        return Failed(self.reason, self.status, transient=self.transient, wait=self.wait)


class NoBrowser(Failed):
    """The URL stays queued, and works once the user has done what `advice` says."""

    def __init__(self, advice: str) -> None:
        super().__init__(f"needs a browser: {advice}", transient=True)


class Broken(Failed):
    """A page has made its tab in the browser unusable."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, transient=True)
