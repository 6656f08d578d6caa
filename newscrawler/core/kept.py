"""A page's fetched bytes, compressed for keeping."""

import sys
from dataclasses import dataclass
from datetime import datetime

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def pack(body: bytes) -> bytes:
    return zstd.compress(body, level=1)


@dataclass(frozen=True)
class KeptPage:
    url: str
    headers: dict[str, str]
    fetched_at: datetime
    packed: bytes

    def body(self) -> bytes:
        return zstd.decompress(self.packed)
