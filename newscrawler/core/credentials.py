"""Where logins come from, and which way a secret may travel."""

import logging
import netrc
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from newscrawler.core.addresses import is_plainly_private, resolves_privately

logger = logging.getLogger(__name__)


def must_bypass_proxy(url: str) -> bool:
    """Whether a secret for this URL is to be kept from the environment's proxy.

    The proxy could read it, and is not needed to reach this machine or its network. It blocks.
    """
    parts = urlsplit(url)
    if parts.scheme != "http" or "http" not in getproxies():
        return False
    return is_plainly_private(host := parts.hostname or "") or resolves_privately(host)


def proxy_for_secret(url: str) -> str | None:
    """The environment's proxy for a URL that holds a secret, if it is to go through one."""
    parts = urlsplit(url)
    named = getproxies().get(parts.scheme)
    if not named or must_bypass_proxy(url) or proxy_bypass(parts.hostname or ""):
        return None
    return named if "://" in named else f"http://{named}"


def read_netrc(environment: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Only entries that name a host: `default` would go to every server."""
    named = environment.get("NETRC")
    usual = (Path.home() / name for name in (".netrc", "_netrc"))
    file = Path(named) if named else next(filter(Path.is_file, usual), None)
    try:
        hosts = netrc.netrc(file).hosts if file else {}
    except OSError as error:
        logger.warning("Going on without %s: %s.", file, error.strerror)
    except (netrc.NetrcParseError, UnicodeError):
        # Not the parser's own words, which quote the file.
        logger.warning("Going on without %s: it is not a valid netrc file in plain UTF-8.", file)
    else:
        return {host.lower(): (user, secret or "") for host, (user, _, secret) in hosts.items()}
    return {}
