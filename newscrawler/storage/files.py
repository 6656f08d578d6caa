"""Write a file whole or not at all, and make it outlast a power cut."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

# It is not there, as a log that was rotated, or its file system has no such thing as a sync.
_NOTHING_TO_SYNC = (errno.ENOENT, errno.EINVAL, errno.ENOTSUP)


@contextmanager
def replacing(target: Path, draft_folder: Path, writer_id: str) -> Iterator[BinaryIO]:
    """A draft that takes the target's place once it is complete."""
    if target.is_symlink() or (target.exists() and not target.is_file()):
        # A link, a pipe or a device is written through, not replaced.
        with target.open("wb") as file:
            yield file
        return
    draft = draft_folder / f".{writer_id}-{uuid4().hex}.part"
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(folder: Path, name: str, content: bytes, writer_id: str) -> None:
    """A file that has this content is left alone, since it may be synced and a new one is not."""
    target = folder / name
    if target.is_file() and target.read_bytes() == content:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target, folder, writer_id) as file:
        file.write(content)


def sync(folder: Path, names: Iterable[str]) -> None:
    """Wait until the disk has these files, and the entries that lead to them from `folder`."""
    files = set(map(Path, names))
    # Windows cannot open a folder, and syncs only what is open for writing.
    is_windows = os.name == "nt"
    folders = set() if is_windows else {parent for file in files for parent in file.parents}
    for name in (*files, *folders):
        try:
            descriptor = os.open(folder / name, os.O_RDWR if is_windows else os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            if error.errno not in _NOTHING_TO_SYNC:
                raise


def remove_drafts(folder: Path, writer_id: str) -> None:
    """Clear away what this writer was in the middle of when it was killed."""
    for draft in folder.glob(f".{writer_id}-*.part"):
        draft.unlink(missing_ok=True)
