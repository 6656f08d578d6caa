"""The folder in which a program makes a blog."""

import json
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.site_software.posts import Blog, Post
from tests.support.runner import wait_until

PER_PAGE = 5


@dataclass(frozen=True)
class Project:
    blog: Blog
    folder: Path
    origin: str
    theme: str
    node_modules: Path

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def write_json(self, name: str, /, **values: object) -> None:
        """JSON is YAML too."""
        self.write(name, json.dumps(values, ensure_ascii=False))

    def write_python(self, name: str, **values: object) -> None:
        self.write(name, "".join(f"{key} = {value!r}\n" for key, value in values.items()))

    def write_post(self, name: str, post: Post, heading: str = "", **fields: object) -> None:
        """With YAML front matter, in which a time is not quoted."""
        lines = (
            f"{key}: {value if key == 'date' else json.dumps(value, ensure_ascii=False)}\n"
            for key, value in fields.items()
        )
        self.write(name, f"---\n{''.join(lines)}---\n\n{heading}{post.markdown}\n")

    def link_packages(self, **settings: object) -> None:
        (self.folder / "node_modules").symlink_to(self.node_modules)
        self.write_json("package.json", **settings)

    def run(self, *command: object, typed: str = "") -> None:
        words = list(map(str, command))
        done = subprocess.run(words, cwd=self.folder, input=typed, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")

    @property
    def address(self) -> str:
        return self.origin.removeprefix("http://")

    @contextmanager
    def serving(self, *command: str) -> Iterator[None]:
        quiet = subprocess.DEVNULL
        server = subprocess.Popen(command, cwd=self.folder, stdout=quiet, stderr=quiet)
        try:
            wait_until(lambda: _listens(*self.address.split(":")))
            yield
        finally:
            server.terminate()
            server.wait()


def _listens(host: str, port: str) -> bool:
    with suppress(ConnectionRefusedError), socket.create_connection((host, int(port))):
        return True
    return False


# Returns the path of the list of posts.
Generator = Callable[[Project], str]
