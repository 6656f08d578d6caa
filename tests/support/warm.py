"""Run the real commands without paying for a new Python each time, on the tests' clock.

A command that a test waits for runs in the test's own process. One that runs in the background, to
be signalled or killed, is forked from a parent that has done the imports and one crawl.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from . import clock, statements
from .runner import ROOT, Result, Runner, running_logs, shown, wait_until

clock.install()
statements.install()
# Not from pytest's own process: its threads hold locks, and its sockets would stay open.
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([__name__, "tests.support.preload"])


def hurry_until(condition, gain=20):
    """`wait_until`, for what a crawl in the background does only every few seconds.

    The clock runs at four times its speed, until it has gained so many seconds. The default is
    shorter than a download's time-out and a lease, so a busy machine cannot make them run out.
    """
    steps = iter([0.15] * int(gain / 0.15))

    def pause(seconds):
        for _ in range(round(seconds / 0.05)):
            clock.jump(next(steps, 0))
            time.sleep(0.05)

    return wait_until(condition, pause=pause)


class WarmRunner(Runner):
    # Whether a command in the background takes the package from its PYTHONPATH.
    imports_anew = False

    def __init__(self, folder, environment=()):
        super().__init__(folder, environment)
        # For commands in the background: values for the project's constants, by dotted name.
        self.constants = {}

    def run(self, *words, **settings):
        if self.prefix:
            return super().run(*words, **settings)
        from . import inprocess

        with tempfile.NamedTemporaryFile() as file:
            log = Path(file.name)
            command = self._words(words, settings), self.folder, self.environment, log
            try:
                # Time that is skipped here would pass for the commands in the background too.
                status = inprocess.run(*command, self.patience, skips_waits=not running_logs)
            except inprocess.OutOfPatience:
                raise AssertionError(f"it never ended{shown(log, *running_logs)}") from None
            return Result(status, log.read_bytes().decode())

    def _start(self, words, settings, log):
        if self.prefix:
            return super()._start(words, settings, log)
        log.write_bytes(b"")
        surroundings = self.folder, self.environment, log, self.constants, self.imports_anew
        return Fork(self._words(words, settings), *surroundings)


class ForkingRunner(WarmRunner):
    """For commands that would leave something behind in the test's process."""

    def run(self, *words, **settings):
        with self.background(*words, log="forked.log", **settings) as process:
            return Result(process.wait(self.patience), process.log.read_text())


class Fork:
    """As much of `subprocess.Popen` as tests use. It leads a process group of its own."""

    def __init__(self, words, *surroundings):
        self.args = words
        self._process = _forks.Process(target=_serve, args=(clock.offsets, words, *surroundings))
        with patch.dict(os.environ, PYTHONPATH=str(ROOT)):
            self._process.start()
        self.pid = self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill
        wait_until(self._has_its_group)

    def _has_its_group(self):
        try:
            return os.getpgid(self.pid) == self.pid
        except ProcessLookupError:
            return True

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)


def _serve(offsets, words, folder, environment, log, constants, imports_anew):
    from . import inprocess
    from .loop import clocked_loop

    os.setsid()
    clock.offsets = offsets
    for name, value in constants.items():
        patch(name, value).start()
    with inprocess.surroundings(folder, environment, log), clocked_loop(lambda _: False):
        os.dup2(sys.stdout.fileno(), 1)
        os.dup2(sys.stderr.fileno(), 2)
        if imports_anew:
            inprocess.import_anew()
        sys.exit(inprocess.call_main(words))
