"""Keep passwords and tokens out of logs and messages."""

import re

_SECRET_NAME = re.compile(r"(?:^|_)(?:PASS|PASSWORD|SECRET|TOKEN|WEBHOOK_URL)(?:_|$)")
_ORIGIN = re.compile(r"([a-z][a-z\d+.-]*://)(?:.*@)?([^/?#]*)(.*)", re.I | re.S)
HIDDEN = "***"


def origin_only(url: str) -> str:
    """A token may stand anywhere after the host: a shared document's is in its path."""
    found = _ORIGIN.match(url.strip())
    # With an @ further on, what looks like the host may be part of a password, or the reverse.
    if not found or "@" in re.sub(r"^[^/]*//[^/?#]*", "", url):
        return "(a URL)"
    return f"{found[1]}{found[2]}/{'...' if found[3].strip('/') else ''}"


def without_login(place: object) -> str:
    return re.sub(r"(?<=://).*@", f"{HIDDEN}@", str(place))


def shown_setting(name: str, value: object) -> object:
    if value and _SECRET_NAME.search(name):
        return HIDDEN
    return without_login(value) if isinstance(value, str) else value
