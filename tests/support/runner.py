"""Run the real commands, each in a new process, in a folder of their own."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-c", "from newscrawler.commands import main; main()"]
QUICK = {
    "DOWNLOAD_DELAY": 0,
    "AUTOTHROTTLE_ENABLED": False,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "RETRY_DELAY": 0.05,
}
# Only so that a hang ends: nothing here is timed.
PATIENCE = 120
# Of the commands that are running in the background.
running_logs = []


def wait_until(condition, seconds=PATIENCE, pause=time.sleep):
    deadline = time.perf_counter() + seconds
    while True:
        used = time.thread_time()
        if result := condition():
            return result
        assert time.perf_counter() < deadline, f"it never happened{shown(*running_logs)}"
        # One that runs a command would otherwise take the processor from what it waits for.
        pause(min(max(0.05, 4 * (time.thread_time() - used)), 0.3))


def shown(*logs):
    return "".join(f"\n--- {log}\n{log.read_text(errors='replace')[-20_000:]}" for log in logs)


def child_ids(process_id):
    found = []
    for task in Path(f"/proc/{process_id}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):  # a thread that has just ended
            found += map(int, task.read_text().split())
    return found


def is_running(process_id):
    with suppress(OSError):
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@dataclass
class Result:
    status: int
    output: str


class Runner:
    def __init__(self, folder, environment=()):
        self.folder = Path(folder)
        self.data, self.images = self.folder / "data", self.folder / "images"
        self.settings = dict(QUICK)
        foreign = ("MYSQL_", "SCRAPY_", "DATA_DIR", "IMAGES_STORE", "FORCE_COLOR")
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(foreign) and not name.lower().endswith("_proxy")
        }
        self.environment |= {"PYTHONPATH": str(ROOT), **dict(environment)}
        self.prefix = []
        self.patience = PATIENCE
        self._runs = 0

    def seeds(self, *seeds):
        """Write seeds.txt from sites, or from whole lines."""
        lines = (seed if isinstance(seed, str) else f"站点 {seed.seed}" for seed in seeds)
        (self.folder / "seeds.txt").write_text("\n".join(lines) + "\n", "utf-8")
        return self

    def rule(self, site, text, name="rule.toml"):
        """Write a rule for a site, and return the file's name."""
        (self.folder / name).write_text(f'host = "{site.host}"\n{text}', "utf-8")
        return name

    def says(self, *words, **settings):
        """What a command prints, which must end well."""
        result = self.run(*words, **settings)
        assert result.status == 0, result.output
        assert "Traceback" not in result.output, result.output
        return result.output

    def _words(self, words, settings):
        flags = [f"-s{name}={value}" for name, value in (self.settings | settings).items()]
        return [*map(str, words), *flags]

    def _command(self, words, settings):
        return [*self.prefix, *COMMAND, *self._words(words, settings)]

    def run(self, *words, **settings):
        try:
            done = subprocess.run(
                self._command(words, settings),
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=self.patience,
            )
        except subprocess.TimeoutExpired as late:
            raise AssertionError(f"it never ended\n{(late.output or b'').decode()}") from None
        return Result(done.returncode, done.stdout.decode())

    def attempt(self, *arguments, spider="news", **settings):
        return self.run("crawl", spider, *(f"-a{argument}" for argument in arguments), **settings)

    def crawl(self, *arguments, **options):
        """A crawl that must end well. Returns what it printed."""
        result = self.attempt(*arguments, **options)
        assert result.status == 0, result.output
        assert "Traceback" not in result.output, result.output
        return result.output

    def _start(self, words, settings, log):
        with log.open("wb") as stream:
            return subprocess.Popen(
                self._command(words, settings),
                cwd=self.folder,
                env=self.environment,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
            )

    @contextmanager
    def background(self, *words, log=None, **settings):
        """Leaving the block kills whatever still runs. The process's `log` is its output."""
        self._runs += 1
        log = self.folder / (log or f"run-{self._runs}.log")
        process = self._start(words, settings, log)
        process.log = log
        running_logs.append(log)
        try:
            yield process
        except subprocess.TimeoutExpired as late:
            late.add_note(shown(log))
            raise
        finally:
            running_logs.remove(log)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def running(self, *arguments, spider="news", **settings):
        flags = (f"-a{argument}" for argument in arguments)
        return self.background("crawl", spider, *flags, **settings)

    def watching(self, *arguments, **options):
        return self.running("watch=true", "max_interval=0.3", *arguments, **options)

    def lines(self, name="articles"):
        path = self.data / f"{name}.jsonl"
        content = path.read_bytes() if path.exists() else b""
        return [json.loads(line) for line in content.split(b"\n")[:-1]]

    def urls(self, name="articles"):
        return sorted(row["url"] for row in self.lines(name))

    def table(self, name="articles"):
        result = self.run("export", name, "--format", "jsonl")
        assert result.status == 0, result.output
        return [json.loads(line) for line in result.output.splitlines()]

    def failures(self):
        return {row["url"]: row for row in self.table("failures")}

    def reasons(self):
        return {url: row["reason"] for url, row in self.failures().items()}

    def assert_holds(self, urls, name="articles"):
        """The file and the database each have every one of these once, and nothing else."""
        assert self.urls(name) == sorted(urls)
        assert sorted(row["url"] for row in self.table(name)) == sorted(urls)


def story_urls(*sites):
    return [site.origin + story.path for site in sites for story in site.live()]
