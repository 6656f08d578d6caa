"""Write a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4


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
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target, folder, writer_id) as file:
        file.write(content)


def remove_drafts(folder: Path, writer_id: str) -> None:
    """Clear away what this writer was in the middle of when it was killed."""
    for draft in folder.glob(f".{writer_id}-*.part"):
        draft.unlink(missing_ok=True)
