"""Whether this machine has what rendering needs, and the command that brings it."""

import shutil
from importlib.util import find_spec
from pathlib import Path

from newscrawler.errors import NoBrowser

# The headless shell is the same engine without the rest of a browser, and much lighter.
_PROGRAMS = (
    *("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser"),
    *("google-chrome-stable", "google-chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def system_chromium() -> str | None:
    found = filter(None, map(shutil.which, _PROGRAMS))
    # Ubuntu's is a snap, or a script that starts one. A snap cannot be confined from outside.
    return next((path for path in found if not _is_snap(path)), None)


def _is_snap(path: str) -> bool:
    with Path(path).open("rb") as program:
        return path.startswith("/snap/") or b"/snap/bin/" in program.read(4096)


def has_playwright() -> bool:
    return find_spec("playwright") is not None


def is_at_hand() -> bool:
    """Playwright's own Chromium does not count: only its driver can say where that is."""
    return has_playwright() and system_chromium() is not None


def missing() -> NoBrowser:
    steps = [] if has_playwright() else ["pip install playwright"]
    steps += [] if system_chromium() else ["playwright install --with-deps chromium"]
    return NoBrowser(f"install one with `{' && '.join(steps)}`")
