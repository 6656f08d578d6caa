"""Run a command in this process as if it had one of its own, and put everything back afterwards."""

import asyncio
import gc
import importlib
import logging
import os
import pickle
import signal
import sys
import threading
import traceback
import warnings
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from functools import cache, partial
from importlib.metadata import entry_points, version
from pathlib import Path
from unittest.mock import Mock, patch

import twisted.internet
from scrapy.settings import BaseSettings
from twisted.python import log as twisted_log
from twisted.python.threadpool import ThreadPool

from newscrawler.commands import main
from newscrawler.workers import child, pool

from .loop import clocked_loop

_GRACE_SECONDS = 10
_UNCHANGING = {str, int, float, bool, type(None)}
# They read the metadata of installed packages.
_entry_points, _version = cache(entry_points), cache(version)


class OutOfPatience(SystemExit):
    """asyncio lets no other kind of exception out of a task."""


class ThreadWorker:
    """Stands in for a worker process. Jobs and replies are still pickled, and run one at a time."""

    _turn = threading.Lock()

    def __init__(self, outliving_seconds=0):
        # A courier waits for its receiver, and must not keep the others waiting.
        self._turn = threading.Lock() if outliving_seconds else self._turn
        self.process = Mock(**{"poll.return_value": None})

    def call(self, job):
        with self._turn:
            result, error, _ = pickle.loads(child._answer(pickle.loads(pickle.dumps(job))))
        return result, error, True

    def end(self):
        pass


def _copied_settings(settings, memo):
    """What `deepcopy` makes of them, in a fraction of the time. A crawl does it three times."""
    copy = object.__new__(type(settings))
    vars(copy).update(deepcopy(vars(settings) | {"attributes": {}}, memo))
    for name, setting in settings.attributes.items():
        own = copy.attributes[name] = object.__new__(type(setting))
        own.value, own.priority = setting.value, setting.priority
        if type(own.value) not in _UNCHANGING:
            own.value = deepcopy(own.value, memo)
    return copy


@contextmanager
def surroundings(folder, environment, log):
    """What a new process gets from its parent, and what Python then sets up."""
    path = [str(folder), *environment.get("PYTHONPATH", "").split(os.pathsep), *sys.path]
    with (
        chdir(folder),
        patch.dict(os.environ, environment, clear=True),
        patch.object(sys, "path", path),
        log.open("a", encoding="utf-8") as output,
        log.open("a", 1, "utf-8", "backslashreplace") as errors,
        redirect_stdout(output),
        redirect_stderr(errors),
        patch.object(sys, "unraisablehook", sys.__unraisablehook__),
        patch.object(threading, "excepthook", threading.__excepthook__),
        patch.object(pool, "_Worker", ThreadWorker),
        patch("scrapy.cmdline.entry_points", _entry_points),
        patch("scrapy.utils.versions.version", _version),
        patch.object(BaseSettings, "__deepcopy__", _copied_settings, create=True),
    ):
        importlib.invalidate_caches()
        yield


def import_anew():
    """Change to the package that is first on the path, for good: only a fork may do this."""
    global main, child, pool
    for name in [name for name in sys.modules if name.partition(".")[0] == "newscrawler"]:
        del sys.modules[name]
    from newscrawler.commands import main
    from newscrawler.workers import child, pool

    pool._Worker = ThreadWorker


def call_main(words):
    """The exit status, with whatever Python would print on its way out."""
    sys.modules.pop("newscrawler.settings", None)
    try:
        with patch.object(sys, "argv", ["newscrawler", *words]):
            main()
    except OutOfPatience:
        raise
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    return 1


def run(words, folder, environment, log, patience, skips_waits):
    """Raises `OutOfPatience` after so many seconds, whether they are real or skipped."""
    with ExitStack() as stack:
        stack.enter_context(surroundings(folder, environment, log))
        stack.enter_context(_interpreter_restored())
        stack.enter_context(_fresh_logging())
        # Or those of a command that was broken off would keep pytest from ending.
        daemons = partial(threading.Thread, daemon=True)
        stack.enter_context(patch.object(ThreadPool, "threadFactory", staticmethod(daemons)))
        stack.callback(_forget_modules, folder, set(sys.modules))
        deadline = _Deadline(patience)
        may_skip = deadline.may_skip if skips_waits else lambda _: False
        stack.callback(_discard, stack.enter_context(clocked_loop(may_skip)))
        stack.enter_context(deadline)
        return call_main(words)


class _Deadline:
    """Asks a command that is late to stop, as a user would, and a little later breaks it off."""

    def __init__(self, seconds):
        self._seconds = seconds
        self._skipped = 0
        self._is_late = False

    def __enter__(self):
        signal.signal(signal.SIGTERM, self._break_off)
        signal.signal(signal.SIGALRM, self._ring)
        signal.setitimer(signal.ITIMER_REAL, self._seconds)

    def __exit__(self, *_):
        signal.setitimer(signal.ITIMER_REAL, 0)
        if self._is_late:
            raise OutOfPatience

    def may_skip(self, seconds):
        self._skipped += seconds
        if self._skipped > self._seconds and not self._is_late:
            self._ring()
        return not self._is_late

    def _ring(self, *_):
        self._is_late = True
        signal.signal(signal.SIGALRM, self._break_off)
        # Again and again, since Twisted catches whatever a callback raises.
        signal.setitimer(signal.ITIMER_REAL, _GRACE_SECONDS, 1)
        signal.raise_signal(signal.SIGTERM)

    def _break_off(self, *_):
        raise OutOfPatience


@contextmanager
def _interpreter_restored():
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD, signal.SIGPIPE, signal.SIGALRM)
    handlers = {number: signal.getsignal(number) for number in numbers}
    threshold, callbacks, interval = gc.get_threshold(), gc.callbacks[:], sys.getswitchinterval()
    # So that the collection below, which closes what the command left open, has little to look at.
    gc.freeze()
    try:
        with patch.object(gc, "freeze", lambda: None):
            yield
    finally:
        # A process that ends says nothing of the tasks and sockets that go with it.
        logging.disable()
        with warnings.catch_warnings(action="ignore"), patch("sys.unraisablehook", lambda _: None):
            gc.collect()
        logging.disable(logging.NOTSET)
        gc.unfreeze()
        gc.callbacks[:] = callbacks
        gc.set_threshold(*threshold)
        sys.setswitchinterval(interval)
        signal.set_wakeup_fd(-1)
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _loggers():
    named = logging.root.manager.loggerDict.values()
    return [logging.root, *(each for each in named if isinstance(each, logging.Logger))]


@contextmanager
def _fresh_logging():
    before = {each: (each.level, each.filters[:]) for each in _loggers()}
    observers = twisted_log.theLogPublisher.observers
    with patch.object(logging.root, "handlers", []), warnings.catch_warnings():
        warnings.resetwarnings()
        for kind in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
            warnings.simplefilter("ignore", kind)
        try:
            yield
        finally:
            logging.captureWarnings(False)
            for handler in logging.root.handlers:
                handler.close()
            for observer in set(twisted_log.theLogPublisher.observers) - set(observers):
                twisted_log.removeObserver(observer)
            for logger in _loggers():
                level, logger.filters = before.get(logger, (logging.NOTSET, []))
                logger.level = level
            logging.root.setLevel(logging.root.level)  # which clears every logger's cache


def _forget_modules(folder, known):
    """Another test may write a spider or pipeline of the same name."""
    for name in sys.modules.keys() - known:
        if Path(getattr(sys.modules[name], "__file__", None) or "/").is_relative_to(folder):
            del sys.modules[name]


def _discard(loop):
    """A reactor runs only once, so each command installs its own."""
    if reactor := sys.modules.pop("twisted.internet.reactor", None):
        del twisted.internet.reactor
        for waker in reactor.getReaders():
            if not hasattr(waker, "protocol"):
                reactor.removeReader(waker)
                waker.connectionLost(None)
    loop.close()
    asyncio.set_event_loop(None)
