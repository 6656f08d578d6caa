"""A Maven repository, served in the manner of several servers."""

import hashlib
import io
import zipfile
from urllib.parse import quote, unquote

from .server import NOT_FOUND, Reply, Site

BROWSE_VIEW = "/service/rest/repository/browse/"
FORBIDDEN = Reply(b"<h1>Forbidden</h1>", status=403)


def jar_bytes(text: str, padding: bytes = b"") -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo("about.txt"), text.encode() + padding)
    return content.getvalue()


def index_page(rows: dict[str, int | str], time: str = "05-Mar-2024 09:30") -> Reply:
    """As nginx writes it, with httpd's sort link. `rows` has a size for each href."""
    lines = "".join(
        f'<a href="{href}">{href if len(href) < 50 else href[:47] + "..&gt;"}</a>  {time}  {size}\n'
        for href, size in rows.items()
    )
    head = '<h1>Index of here</h1><hr><pre><a href="?C=N;O=D">Name</a>\n<a href="../">../</a>\n'
    return Reply(f"<html><body>{head}{lines}</pre><hr></body></html>".encode())


def metadata_xml(group: str, artifact: str, versions=(), more: str = "") -> bytes:
    listed = "".join(f"<version>{version}</version>" for version in versions)
    return (
        f"<metadata><groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
        f"<versioning><versions>{listed}</versions></versioning>{more}</metadata>"
    ).encode()


class Repository(Site):
    """`files` holds everything by its path below the root."""

    etags = False
    time = "05-Mar-2024 09:30"
    # What a folder answers in place of its listing, and what a path with nothing there answers.
    no_listing: Reply | None = None
    absent = NOT_FOUND

    def __init__(self, root: str = "/maven2/") -> None:
        super().__init__()
        self.seed_path = root
        self.files: dict[str, bytes] = {}

    def url(self, path: str) -> str:
        return self.seed + quote(path)

    def add(self, path: str, content: bytes | None = None, checksum: str | None = "sha1") -> str:
        """A jar, its checksum, a bare POM, and the files beside it that nobody should ask for."""
        self.files[path] = content = jar_bytes(path) if content is None else content
        if checksum:
            self.files[f"{path}.{checksum}"] = hashlib.new(checksum, content).hexdigest().encode()
        self.files[path.removesuffix(".jar") + ".pom"] = b"<project/>"
        for suffix in (".jar.asc", ".zip", ".tar.gz"):
            self.files[path.removesuffix(".jar") + suffix] = b"unwanted"
        return self.url(path)

    def add_pom(
        self, name: str, version: str, inner: str = "", build: str = "", group: str = "org.acme"
    ) -> str:
        """With its checksum. `build` is that of a snapshot."""
        path = f"{group.replace('.', '/')}/{name}/{version}/{name}-{build or version}.pom"
        ids = (
            f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
        )
        self.files[path] = (
            f"<project><modelVersion>4.0.0</modelVersion>{ids}{inner}</project>".encode()
        )
        self.files[f"{path}.sha1"] = hashlib.sha1(self.files[path]).hexdigest().encode()
        return path

    def describe(self, group: str, artifact: str, *versions: str) -> None:
        path = f"{group.replace('.', '/')}/{artifact}/maven-metadata.xml"
        self.files[path] = metadata_xml(group, artifact, versions)

    def jar_requests(self) -> list[str]:
        return [path for path in self.paths() if path.endswith(".jar")]

    def names_in(self, folder: str) -> dict[str, int | str]:
        below = (path.removeprefix(folder) for path in self.files if path.startswith(folder))
        names = sorted({"".join(path.partition("/")[:2]) for path in below})
        return {n: "-" if n.endswith("/") else len(self.files[folder + n]) for n in names}

    def get(self, path: str) -> Reply:
        if not path.startswith(self.seed_path):
            return self.absent
        path = unquote(path.removeprefix(self.seed_path))
        if path in self.files:
            return Reply(self.files[path], "application/octet-stream")
        if path[-1:] not in ("", "/") or not (names := self.names_in(path)):
            return self.absent
        rows = {quote(name): size for name, size in names.items()}
        return self.no_listing or index_page(rows, self.time)


class Nexus3(Repository):
    """Lists folders only in its browse view, whose file links lead back to /repository/."""

    no_listing = NOT_FOUND

    def __init__(self) -> None:
        super().__init__("/repository/releases/")

    def get(self, path: str) -> Reply:
        if not path.startswith(BROWSE_VIEW):
            return super().get(path)
        folder = unquote(path.removeprefix(f"{BROWSE_VIEW}releases/"))
        rows = "".join(
            f'<tr><td><a href="{quote(name) if size == "-" else self.url(folder + name)}">'
            f"{name.rstrip('/')}</a></td><td>Tue Mar 05 09:30:00 Z 2024</td><td>{size}</td></tr>"
            for name, size in self.names_in(folder).items()
        )
        return Reply(f"<h1>Index of /{folder}</h1><table>{rows}</table>".encode())
