"""Two calls of the standard library, as the project needs them."""

import hashlib
import os
from pathlib import Path


def md5(content: str | bytes) -> str:
    """For naming things, and never for security."""
    raw = content.encode() if isinstance(content, str) else content
    return hashlib.md5(raw, usedforsecurity=False).hexdigest()


def user_path(typed: str | Path) -> Path:
    """With `~` expanded. `Path.expanduser` would raise for a name such as `~draft.txt`."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111
