"""Start a Scrapyd on 127.0.0.1 that has only the project's dependencies, and deploy to it."""

import argparse
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import requests

ROOT = Path(__file__).resolve().parents[1]
PROJECT = "newscrawler"


def python_without_project(folder: Path) -> Path:
    """A virtual environment with links to this one's packages. The project's own would shadow
    the egg, or stand in for whatever the egg lacks."""
    shutil.rmtree(folder, ignore_errors=True)
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if PROJECT not in entry.name:
            (packages / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def scrapyd(
    folder: Path, port: int, environment: Mapping[str, str], **options: object
) -> Iterator[subprocess.Popen[bytes]]:
    """Leaving the block stops the daemon, and its jobs as Ctrl-C would."""
    if _answers(port):
        sys.exit(f"Port {port} is in use: stop what is there, or run `make scrapyd PORT=...`.")
    folder.mkdir(exist_ok=True)
    options = {"bind_address": "127.0.0.1", "http_port": port, "poll_interval": 0.5} | options
    lines = (f"{name} = {value}\n" for name, value in options.items())
    # The file that Scrapyd reads last. It would otherwise find the project's, further up.
    (folder / "scrapy.cfg").write_text("[scrapyd]\n" + "".join(lines))
    overriding = ("PYTHONPATH", "SCRAPYD_", "SCRAPY_")
    log = folder / "scrapyd.log"
    with log.open("wb") as output:
        daemon = subprocess.Popen(
            [python_without_project(folder / "venv"), "-m", "scrapyd", "--pidfile="],
            cwd=folder,
            env={k: v for k, v in environment.items() if not k.startswith(overriding)},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while not _answers(port):
            if daemon.poll() is not None:
                sys.exit(f"Scrapyd did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield daemon
    finally:
        if daemon.poll() is None:
            os.killpg(daemon.pid, signal.SIGTERM)
            daemon.wait()


def deploy(port: int) -> None:
    with tempfile.TemporaryDirectory() as folder, requests.Session() as session:
        egg = Path(folder, "project.egg")
        build = [sys.executable, "-m", "scrapyd_client.deploy", "--build-egg", str(egg)]
        subprocess.run(build, cwd=ROOT, check=True, env=os.environ | {"TMPDIR": folder})
        session.trust_env = False  # no proxy
        answer = session.post(
            f"http://127.0.0.1:{port}/addversion.json",
            {"project": PROJECT, "version": str(int(time.time()))},
            files={"egg": egg.read_bytes()},
        ).json()
    if answer["status"] != "ok":
        sys.exit(f"Scrapyd refused the egg: {answer['message']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=6800)
    port, folder = parser.parse_args().port, ROOT / ".scrapyd"
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    with scrapyd(folder, port, os.environ) as daemon:
        deploy(port)
        url = f"http://127.0.0.1:{port}"
        print(f"Scrapyd is at {url}/, with its data and logs in {folder}. Ctrl-C stops it.")
        print(f"  curl {url}/schedule.json -d project={PROJECT} -d spider=news", flush=True)
        daemon.wait()
    sys.exit(f"Scrapyd has ended: see {folder / 'scrapyd.log'}.")


if __name__ == "__main__":
    main()
