"""Scores for the links that were found on a list page."""

from statistics import fmean
from urllib.parse import parse_qsl, unquote, urlsplit

from benchmarks.accuracy.articles import Case, Scores


def score(case: Case, urls: list[str], next_page: str | None) -> Scores:
    """A case's `optional` links, such as a sidebar's stories, count neither way."""
    wanted = set(map(_key, case["articles"]))
    given = set(map(_key, urls)) - (set(map(_key, case["optional"])) - wanted)
    return {
        "recall": len(wanted & given) / len(wanted),
        "precision": len(wanted & given) / len(given) if given else 0.0,
        "next": _key(next_page) == _key(case["next"]),
    }


def summarise(rows: list[Scores]) -> Scores:
    return {name: fmean(row[name] for row in rows) for name in rows[0]}


def _key(url: str | None) -> tuple[object, ...] | None:
    if not url:
        return None
    parts = urlsplit(url)
    query = sorted(pair for pair in parse_qsl(parts.query) if not pair[0].startswith("utm_"))
    return parts.netloc.lower(), unquote(parts.path).rstrip("/"), *query
