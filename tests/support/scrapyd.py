"""A real Scrapyd, and a copy of the project that deploys to it with scrapyd-deploy."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

import requests

from deploy import local

from .mysql import free_port
from .runner import QUICK, ROOT, wait_until
from .warm import WarmRunner


def checkout(folder):
    """What a build needs of a fresh clone."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "newscrawler", folder / "newscrawler", symlinks=True, ignore=ignored)
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "seeds.txt", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


class Scrapyd:
    def __init__(self, runner, port):
        # Reads what the jobs have stored, since it has the daemon's folder and environment.
        self.runner = runner
        self.url = f"http://127.0.0.1:{port}/"
        self._session = requests.Session()
        self._session.trust_env = False

    def deploy(self, project, version, *options):
        configuration = (ROOT / "scrapy.cfg").read_text()
        (project / "scrapy.cfg").write_text(
            configuration.replace("http://127.0.0.1:6800/", self.url)
        )
        command = [sys.executable, "-m", "scrapyd_client.deploy", "--version", version, *options]
        environment = self.runner.environment | {"PYTHONPATH": ""}
        output = subprocess.check_output(command, cwd=project, env=environment, text=True)
        assert '"status": "ok"' in output, output

    def get(self, name):
        return self._session.get(f"{self.url}{name}.json?project={local.PROJECT}").json()

    def post(self, name, **fields):
        fields["project"] = local.PROJECT
        answer = self._session.post(f"{self.url}{name}.json", fields).json()
        assert answer["status"] == "ok", answer
        return answer

    def schedule(self, spider, settings=(), **arguments):
        settings = QUICK | {"WORKERS": 1} | dict(settings)
        pairs = [f"{name}={value}" for name, value in settings.items()]
        return self.post("schedule", spider=spider, setting=pairs, **arguments)["jobid"]

    def finish(self, job):
        """Wait for a job to end. Returns its log."""
        [ended] = wait_until(
            lambda: [each for each in self.get("listjobs")["finished"] if each["id"] == job]
        )
        return self._session.get(self.url + ended["log_url"].lstrip("/")).content.decode()

    def own_log(self):
        return (self.runner.folder / "scrapyd.log").read_text()


@contextmanager
def running(folder, environment=(), **options):
    runner, port = WarmRunner(folder, environment), free_port()
    with local.scrapyd(folder, port, runner.environment, **options):
        yield Scrapyd(runner, port)
