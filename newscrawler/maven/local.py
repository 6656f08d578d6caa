"""DATA_DIR/repository: jars in Maven's layout, each whole or absent. All of this blocks."""

import hashlib
import os
import re
import zipfile
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit
from uuid import uuid4

from newscrawler.core.drafts import Draft
from newscrawler.errors import Refused
from newscrawler.maven.checksums import Checksum
from newscrawler.maven.coordinates import Coordinates, coordinates_of
from newscrawler.maven.metadata import artifact_metadata, snapshot_metadata
from newscrawler.maven.paths import METADATA, names_in
from newscrawler.maven.poms import MOST_BYTES, read_pom

OUTSIDE_LAYOUT = "_other"

_DRAFT = ".jars-{}.part"
_UNSAFE = re.compile(
    r"""[<>:"/\\|?*%\x00-\x1f\x7f] | [. ]\Z
    | ^(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³])[ ]*(?:\.|\Z)).""",
    re.IGNORECASE | re.VERBOSE,
)
# File systems allow 255, and a checksum file's name is a little longer than its jar's.
_LONGEST_NAME = 240


def safe_name(name: str) -> str:
    """A file name for any system, which differs for names that differ."""
    safe = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name).encode()
    if len(safe) > _LONGEST_NAME:
        mark = hashlib.sha256(safe).hexdigest()[:16].encode()
        safe = b"%s-%s%s" % (safe[: _LONGEST_NAME - 24], mark, safe[-4:])
    return safe.decode(errors="ignore")


def local_path(url: str, coordinates: Coordinates | None) -> str:
    names = names_in(url)
    if coordinates:
        names = [*coordinates.group_id.split("."), *names[-3:]]
    else:
        names = [OUTSIDE_LAYOUT, urlsplit(url).netloc.lower().replace(":", "_"), *names]
    return "/".join(map(safe_name, names))


class JarDraft(Draft):
    @property
    def checksum(self) -> Checksum:
        return Checksum(self.algorithm, self.digest)

    def check(self, published: Checksum | None, is_pom: bool) -> None:
        """With no checksum to go by, refuse at least an error page and a torn file."""
        if is_pom and self.size > MOST_BYTES:
            raise Refused(f"a POM of more than {MOST_BYTES // 2**20} MB")
        if published:
            if self.checksum != published:
                raise Refused(f"does not match its published {published.algorithm} checksum")
        elif not (read_pom if is_pom else zipfile.is_zipfile)(self.path):
            raise Refused(f"not a whole {'POM' if is_pom else 'jar'}, and no checksum is published")


def files_around(path: str) -> list[str]:
    """All that `LocalRepository.index` may write for a jar, whose own content is synced by then."""
    metadata = [str(folder / METADATA) for folder in PurePosixPath(path).parents[:2]]
    return [*metadata, *(f"{name}.sha1" for name in (path, *metadata))]


class LocalRepository:
    """To be used from one thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def remove_drafts(self) -> None:
        """Clear away what a killed run was in the middle of."""
        for draft in self.folder.glob(_DRAFT.format("*")):
            draft.unlink(missing_ok=True)

    def draft(self, published: Checksum | None, limit: int) -> JarDraft:
        algorithm = published.algorithm if published else "sha256"
        return JarDraft(self._draft_path(), algorithm, limit, "JARS_MAXSIZE")

    def _draft_path(self) -> Path:
        return self.folder / _DRAFT.format(uuid4().hex)

    def has(self, path: str) -> bool:
        # Unlike Path's, this takes a path that is too long for one that is absent.
        return os.path.isfile(self.folder / path)  # noqa: PTH113

    def holds(self, path: str, checksum: Checksum) -> bool:
        return self._digest(path, checksum.algorithm) == checksum.digest

    def _digest(self, path: str, algorithm: str) -> str:
        digest = hashlib.new(algorithm, usedforsecurity=False)
        with (self.folder / path).open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest()

    def place(self, draft: JarDraft, path: str) -> None:
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.with_name(f"{target.name}.sha1").unlink(missing_ok=True)
        draft.path.replace(target)

    def index(self, path: str, jar: Coordinates | None, verified: Checksum | None) -> int:
        """Write what Maven looks for around a jar, and return the jar's size.

        Only a verified jar gets a checksum file, or Maven would take any for verified.
        """
        if verified:
            sha1 = verified.digest if verified.algorithm == "sha1" else self._digest(path, "sha1")
            self._write(f"{path}.sha1", sha1.encode())
        if jar:
            self._write_metadata(path.split("/")[:-1], jar)
        return (self.folder / path).stat().st_size

    def _write_metadata(self, folder: list[str], jar: Coordinates) -> None:
        artifact, version = folder[:-1], folder[-1]
        with os.scandir(self.folder.joinpath(*artifact)) as entries:
            self._describe(
                artifact, artifact_metadata(jar, (e.name for e in entries if e.is_dir()))
            )
        files = list(self.folder.joinpath(*folder).iterdir())

        def builds(suffix: str) -> list[Coordinates]:
            found = (
                coordinates_of([*folder, f"{it.stem}.jar"]) for it in files if it.suffix == suffix
            )
            return [each for each in found if each and each.version != version]

        jars, poms = builds(".jar"), builds(".pom")
        if jars or poms:
            self._describe(folder, snapshot_metadata(version, jars, poms))

    def _describe(self, folder: list[str], metadata: bytes) -> None:
        path = "/".join([*folder, METADATA])
        self._write(path, metadata)
        digest = hashlib.sha1(metadata, usedforsecurity=False).hexdigest()
        self._write(f"{path}.sha1", digest.encode())

    def _write(self, path: str, content: bytes) -> None:
        draft = self._draft_path()
        try:
            draft.write_bytes(content)
            draft.replace(self.folder / path)
        finally:
            draft.unlink(missing_ok=True)
