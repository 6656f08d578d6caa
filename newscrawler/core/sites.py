"""Which hosts are one site, for telling its own links from those that lead away."""

_SECOND_LEVELS = {"ac", "co", "com", "edu", "go", "gob", "gov", "lg", "ne", "net", "or", "org"}


def site_of(host: str) -> str:
    """The name that sibling subdomains share."""
    labels = host.split(".")
    if labels[-1].isdigit():
        return host
    under_country = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
    return ".".join(labels[-3 if under_country else -2 :])
