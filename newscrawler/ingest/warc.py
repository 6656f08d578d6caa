"""The records of a WARC file (ISO 28500).

warcio reads no file that is gzipped as a whole, and cannot go on after a damaged record.
"""

import base64
import hashlib
import re
from collections import deque
from collections.abc import Iterator
from typing import IO, NamedTuple

from newscrawler.ingest import unpacking
from newscrawler.ingest.unpacking import Damage, Place

_START = re.compile(rb"WARC/[01]\.\d{1,2}\r?\n")
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
# Some writers are a line end short.
_END = re.compile(rb"\r\n\r\n|[\r\n]*(?:WARC/|\Z)")
_LONGEST_HEAD = 2**17
_DIGESTS = {"sha1": 20, "sha256": 32}


class Record(NamedTuple):
    place: Place
    # By their names in lower case.
    fields: dict[str, str]
    # Only its start, if it is too large.
    block: bytes
    is_too_large: bool


def split_head(data: bytes | bytearray, encoding: str) -> tuple[str, dict[str, str], int] | None:
    """The first line, fields and length of a WARC or HTTP header. None if it has no end."""
    if not (end := _BLANK_LINE.search(data, 0, _LONGEST_HEAD)):
        return None
    text = re.sub(r"\r?\n[ \t]+", " ", data[: end.start()].decode(encoding, "replace"))
    first, *lines = text.split("\n")
    pairs = (line.partition(":") for line in lines)
    return first, {name.strip().lower(): value.strip() for name, _, value in pairs}, end.end()


def fits_its_digest(record: Record) -> bool:
    """True as well where it has none that can be checked."""
    name, _, stated = record.fields.get("warc-block-digest", "").lower().partition(":")
    if name not in _DIGESTS:
        return True
    digest = hashlib.new(name, record.block, usedforsecurity=False).digest()
    spellings = (digest.hex(), base64.b32encode(digest).decode().lower().rstrip("="))
    stated = stated.rstrip("=")
    return stated in spellings or len(stated) not in map(len, spellings)


class _Stream:
    """A window on the unpacked bytes, which ends at the file's end or at damage."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._is_gzipped = unpacking.is_gzipped(file)
        self.go_to(Place(0))

    def go_to(self, place: Place) -> None:
        read = unpacking.gzipped_pieces if self._is_gzipped else unpacking.plain_pieces
        self._pieces = read(self._file, place.offset)
        self.data = bytearray()
        self.damage: Damage | None = None
        self._position = 0
        self._starts: deque[tuple[int, Place]] = deque()
        self.skip(place.within)

    @property
    def place(self) -> Place:
        position, start = self._starts[0]
        ahead = self._position - position
        if self._is_gzipped:
            return Place(start.offset, start.within + ahead)
        return Place(start.offset + ahead)

    def fill(self, size: int) -> bool:
        while len(self.data) < size and not self.damage and (piece := next(self._pieces, None)):
            if isinstance(piece, Damage):
                self.damage = piece
            else:
                self._starts.append((self._position + len(self.data), piece.place))
                self.data += piece.data
        while len(self._starts) > 1 and self._starts[1][0] <= self._position:
            self._starts.popleft()
        return len(self.data) >= size

    def skip(self, size: int) -> bool:
        while size and self.fill(1):
            step = min(size, len(self.data))
            del self.data[:step]
            self._position, size = self._position + step, size - step
        self.fill(1)
        return not size

    def skip_to_a_record(self) -> bool:
        while self.fill(_LONGEST_HEAD) or self.data:
            if found := _START.search(self.data):
                return self.skip(found.start())
            self.skip(len(self.data) - 16 if len(self.data) > 16 else len(self.data))
        return False


def read_records(file: IO[bytes], largest: int) -> Iterator[Record | Damage]:
    """A block of more than `largest` bytes is never held in memory."""
    stream = _Stream(file)
    while stream.fill(1) or stream.damage:
        if stream.damage and not stream.data:
            yield stream.damage
            stream.damage = None
        elif blank := len(start := stream.data[:64]) - len(start.lstrip(b"\r\n")):
            stream.skip(blank)
        else:
            place = stream.place
            try:
                yield _read_record(stream, largest)
            except ValueError as error:
                reason = str(error)
                stream.skip(1)
                if not stream.skip_to_a_record() and stream.damage:
                    reason, stream.damage = stream.damage.reason, None
                yield Damage(place, reason)


def _read_record(stream: _Stream, largest: int) -> Record:
    """Where it raises ValueError, the stream is still at the record's start."""
    place = stream.place
    stream.fill(_LONGEST_HEAD)
    if not _START.match(stream.data):
        raise ValueError("no WARC record starts here")
    if not (head := split_head(stream.data, "utf-8")):
        raise ValueError("its header has no end")
    _, fields, start = head
    if not re.fullmatch(r"[0-9]{1,18}", fields.get("content-length", "")):
        raise ValueError("it has no valid Content-Length")
    end = start + int(fields["content-length"])
    if end - start <= largest:
        stream.fill(end + 16)
        if fault := _fault_of_end(stream, end, len(stream.data) >= end):
            raise ValueError(fault)
        record = Record(place, fields, bytes(stream.data[start:end]), False)
        stream.skip(end)
        return record
    record = Record(place, fields, bytes(stream.data[start:_LONGEST_HEAD]), True)
    is_reached = stream.skip(end)
    stream.fill(16)
    if fault := _fault_of_end(stream, 0, is_reached):
        stream.go_to(place)
        raise ValueError(fault)
    return record


def _fault_of_end(stream: _Stream, end: int, is_reached: bool) -> str | None:
    if not is_reached:
        return "the file ends in the middle of it"
    return None if _END.match(stream.data, end) else "its Content-Length is wrong"
