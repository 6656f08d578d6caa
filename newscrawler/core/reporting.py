"""Tell a story's own lines from a site's, by the words that quote someone."""

import re

_REPORTED = re.compile(
    r"\b(?:said|says|told|wrote|reads|according to)\b|表示|[说說称稱][，：,:]|指出|法院"
)


def is_reported(text: str) -> bool:
    """Whether a line reports what someone says, which the site's own notices never do."""
    return bool(_REPORTED.search(text))
