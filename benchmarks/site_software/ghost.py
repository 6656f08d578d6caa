"""Ghost on SQLite, filled through its Admin API."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from benchmarks.site_software.project import Project
from tests.support.runner import wait_until


class Admin:
    def __init__(self, origin: str) -> None:
        self._origin = origin
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def call(self, method: str, path: str, **values: object) -> Any:
        headers = {"Content-Type": "application/json", "Origin": self._origin}
        data = json.dumps(values).encode() if values else None
        request = Request(f"{self._origin}/ghost/api/admin/{path}", data, headers, method=method)
        with self._opener.open(request) as reply:
            body = reply.read()
            return json.loads(body) if "json" in reply.headers.get_content_type() else None

    def is_ready(self) -> bool:
        with suppress(HTTPError):
            return bool(self.call("GET", "authentication/setup/"))
        return False


@contextmanager
def ghost(project: Project) -> Iterator[str]:
    installed, content = project.node_modules / ".ghost", project.folder / "content"
    shutil.copytree(installed / "content", content)
    host, port = project.address.split(":")
    settings = {
        "NODE_ENV": "production",
        "url": project.origin,
        "server__host": host,
        "server__port": port,
        "paths__contentPath": content,
        "database__client": "sqlite3",
        "database__connection__filename": content / "ghost.db",
        "security__staffDeviceVerification": "false",
        "mail__transport": "stub",
    }
    variables = (f"{name}={value}" for name, value in settings.items())
    with project.serving("env", "-C", str(installed), *variables, "node", "index.js"):
        admin = Admin(project.origin)
        wait_until(admin.is_ready)
        _fill(admin, project)
        yield "/"


def _fill(admin: Admin, project: Project) -> None:
    blog, email, password = project.blog, "owner@example.org", "a ferry and its winter refit"
    owner = {"name": blog.posts[0].author, "email": email, "password": password}
    admin.call("POST", "authentication/setup/", setup=[owner | {"blogTitle": blog.name}])
    admin.call("POST", "session/", username=email, password=password)
    values = {"timezone": blog.zone, "locale": blog.language}
    admin.call("PUT", "settings/", settings=[{"key": k, "value": v} for k, v in values.items()])
    admin.call("PUT", f"themes/{project.theme}/activate/")
    for sample in admin.call("GET", "posts/")["posts"]:
        admin.call("DELETE", f"posts/{sample['id']}/")
    for post in blog.posts:
        fields = {"title": post.title, "slug": post.slug, "html": post.html, "tags": post.tags}
        time = post.time.astimezone(UTC).isoformat()
        fields |= {"status": "published", "published_at": time}
        admin.call("POST", "posts/?source=html", posts=[fields])
