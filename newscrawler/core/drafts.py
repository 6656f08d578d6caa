"""A file that is being downloaded. All of this blocks."""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from newscrawler.errors import Refused

_BLOCK = 2**20


class Draft:
    """A download on its way to the disk, hashed as it comes."""

    def __init__(self, path: Path, algorithm: str, limit: int, setting: str) -> None:
        """`setting` is the name of the one that gives the `limit`."""
        self.path = path
        self.algorithm = algorithm
        self._limit, self._setting = limit, setting
        self._file: BinaryIO | None = None

    def begin(self, gzipped: bool) -> None:
        """Again for each try."""
        self.discard()
        self.size = 0
        self._hash = hashlib.new(self.algorithm, usedforsecurity=False)
        self._unpacker = zlib.decompressobj(wbits=31) if gzipped else None
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._file = self.path.open("wb")

    def write(self, data: bytes) -> None:
        if not self._unpacker:
            self._append(data)
            return
        try:
            while block := self._unpacker.decompress(data, _BLOCK):
                self._append(block)
                data = self._unpacker.unconsumed_tail
        except zlib.error:
            raise Refused("a damaged response") from None

    def _append(self, block: bytes) -> None:
        assert self._file
        self.size += len(block)
        if 0 < self._limit < self.size:
            raise too_large(self._limit, self._setting)
        self._file.write(block)
        self._hash.update(block)

    def end(self) -> None:
        assert self._file
        self._file.flush()
        os.fsync(self._file.fileno())
        self._file.close()

    def discard(self) -> None:
        if self._file:
            with suppress(OSError):  # closing writes, and a full disk is why it is discarded
                self._file.close()
            self.path.unlink(missing_ok=True)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()


def too_large(limit: int, setting: str) -> Refused:
    return Refused(f"larger than {limit / 2**20:.4g} MB ({setting})")
