"""A page's fetched bytes, compressed for keeping."""

import sys
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["DICTIONARY_BYTES", "HEADERS", "Dictionary", "KeptPage", "pack", "zstd"]

# Those that say something of the page, and not of its transfer.
HEADERS = (
    "Content-Type",
    "Content-Language",
    "Date",
    "Last-Modified",
    "ETag",
    "Content-Disposition",
)

# Compressed. It goes to a worker with every page of its site.
DICTIONARY_BYTES = range(200, 400_000)

_PARAMETER = zstd.CompressionParameter
# The usual window and table would not reach back over a whole dictionary.
_OPTIONS: dict[int, int] = {
    _PARAMETER.compression_level: 1,
    _PARAMETER.window_log: 22,
    _PARAMETER.hash_log: 19,
}


@dataclass(frozen=True)
class Dictionary:
    """Another page of the same site, which has most of what a page holds besides its story."""

    id: str
    made_at: float
    packed: bytes = field(compare=False)


@lru_cache(maxsize=16)
def _unpacked(dictionary: Dictionary) -> zstd.ZstdDict:
    return zstd.ZstdDict(zstd.decompress(dictionary.packed), is_raw=True)


def pack(body: bytes, dictionary: Dictionary | None = None) -> bytes:
    if not dictionary:
        return zstd.compress(body, level=1)
    return zstd.compress(body, options=_OPTIONS, zstd_dict=_unpacked(dictionary).as_prefix)


@dataclass(frozen=True)
class KeptPage:
    url: str
    headers: dict[str, str]
    fetched_at: datetime
    # Empty for the page that is the dictionary.
    packed: bytes
    dictionary: Dictionary | None = None

    def body(self) -> bytes:
        if not self.dictionary:
            return zstd.decompress(self.packed)
        shared = _unpacked(self.dictionary)
        if not self.packed:
            return shared.dict_content
        return zstd.decompress(self.packed, zstd_dict=shared.as_prefix)
