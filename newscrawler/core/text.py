"""Text as it is stored."""

import re
from datetime import datetime

from newscrawler.core.models import Moment
from newscrawler.core.plain_text import tidy

# Control characters, and the halves of surrogate pairs that escapes in JSON can leave behind.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


def writable(text: str) -> str:
    return _UNWRITABLE.sub("", text)


def one_line(text: str) -> str | None:
    return tidy(writable(text)) or None


def iso_text(moment: Moment) -> str:
    return moment.isoformat(timespec="seconds") if isinstance(moment, datetime) else str(moment)
