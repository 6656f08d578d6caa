"""When Python's collector of cycles runs. As it comes, it takes a sixth of a short command."""

import atexit
import gc

# In objects that have been made and not freed. All the imports of a crawl stay below the first.
_FIRST_AFTER, _THEN_AFTER = 150_000, 20_000


def put_off_collection() -> None:
    """Imports make many objects and no garbage. Only the next collection comes late."""
    gc.freeze()
    gc.set_threshold(_FIRST_AFTER)
    if _collect_as_usual not in gc.callbacks:
        gc.callbacks.append(_collect_as_usual)
        atexit.register(gc.freeze)


def end_imports() -> None:
    """Modules stay for good, and a response that is caught in a cycle holds its page."""
    gc.freeze()
    _collect_as_usual()


def _collect_as_usual(*_: object) -> None:
    gc.set_threshold(_THEN_AFTER, 5, 5)
