"""Checksum files, as the many tools that publish them write them."""

import hashlib
import re
from dataclasses import dataclass

from w3lib.encoding import html_to_unicode

ALGORITHMS = ("sha512", "sha256", "sha1", "md5")
# For a listing that hides checksum files, as Artifactory's does.
MOST_USUAL_FIRST = ("sha1", "md5", "sha256", "sha512")
_LONGEST_FILE = 4096


@dataclass(frozen=True)
class Checksum:
    algorithm: str
    digest: str

    def __str__(self) -> str:
        return f"{self.algorithm}:{self.digest}"


def read_checksum(content: bytes, algorithm: str) -> Checksum | None:
    size = hashlib.new(algorithm, usedforsecurity=False).digest_size
    if len(content) == size and not content.isascii():
        return Checksum(algorithm, content.hex())
    text = html_to_unicode(None, content[:_LONGEST_FILE])[1].strip().lower()
    if not text or text.startswith(("<", "{")):
        return None  # an error page, which may hold an id of just this length
    spellings = (
        text.split()[0].removeprefix("\\"),  # alone, or before the name as sha1sum has it
        text.rpartition("=")[2].split()[-1:],  # SHA1(name)= digest, or after the name
        text.rpartition(":")[2].split(),  # gpg's groups of digits
        text.partition("\n")[2].split("certutil")[0].split(),  # Windows, under a heading
    )
    for spelling in map("".join, spellings):
        if len(spelling) == 2 * size and re.fullmatch("[0-9a-f]+", spelling):
            return Checksum(algorithm, spelling)
    return None
