"""What a worker does with an alert. It imports little, so that it is soon ready.

A *courier* is a worker that outlives a killed crawl: it ends its send, and notes the outcome.
"""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

from newscrawler.monitor.alerts.destinations import Destination, Failure
from newscrawler.workers import wills

Send = Callable[[], Failure | None]


def carry(send: Send, pickled_note: bytes) -> Failure | None:
    """The crawl notes the outcome, but may die first. Only then are the database's parts loaded."""
    failure = send()
    wills.leave(partial(_note, pickled_note, failure))
    return failure


def _note(pickled: bytes, failure: Failure | None) -> None:
    pickle.loads(pickled)(failure)


def post(to: Destination, *message: Any) -> Failure | None:
    from newscrawler.monitor.alerts import posting

    return posting.post(to, *message)


def notify(to: Destination, *message: str) -> Failure | None:
    from newscrawler.monitor.alerts import services

    return services.notify(to, *message)
