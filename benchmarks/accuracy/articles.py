"""Scores for an extracted article. A field is scored only where its case has a label."""

import re
import unicodedata
from collections import Counter
from datetime import datetime
from statistics import fmean
from typing import Any

Case = dict[str, Any]
Scores = dict[str, float]

# Thai, kana and Han are written without spaces, so each character is a token.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_COLUMNS = ("body", "title", "day", "minute", "authors", "whole")


def tokens(text: str | None) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text or "").replace("\xad", "").casefold())


def score(case: Case, answer: dict[str, Any]) -> Scores:
    row = _body(case, answer.get("body")) if case.get("body") else {}
    if case.get("title"):
        titles = [case["title"], *case.get("other_titles", [])]
        row["title"] = tokens(answer.get("title")) in map(tokens, titles)
    if label := _moment(case.get("published_at")):
        row |= _time(label, _moment(answer.get("published_at")))
    if case.get("authors"):
        named, given = (set(tokens(" ".join(it.get("authors") or []))) for it in (case, answer))
        row["authors"] = 2 * len(named & given) / (len(named) + len(given))
    if {"page_f1", "title", "day"} <= row.keys():
        row["whole"] = row["page_f1"] >= 0.9 and row["title"] and row["day"]
    return row


def summarise(rows: list[Scores]) -> Scores:
    """Means over the pages. The body's F1 is that of the mean precision and the mean recall."""
    names = {name for row in rows for name in row}
    means = {name: fmean(row[name] for row in rows if name in row) for name in names}
    if "recall" in means:
        means["body"] = _f1(means.get("precision", 0.0), means["recall"])
    return {name: means[name] for name in _COLUMNS if name in means}


def _body(case: Case, text: str | None) -> Scores:
    """A case's `optional` text, such as a standfirst, counts neither way."""
    wanted = _shingles(case["body"])
    allowed = _shingles(case.get("optional", "") + "\n" + case["body"]) - wanted
    given = _shingles(text) - allowed
    hits = (wanted & given).total()
    row = {"recall": hits / wanted.total()}
    if given:
        row["precision"] = hits / given.total()
    return row | {"page_f1": _f1(row.get("precision", 0.0), row["recall"])}


def _time(label: datetime, found: datetime | None) -> Scores:
    """The day may be that of the label's zone or of the answer's. A minute needs a zone."""
    days, is_close = {found.date()} if found else set(), False
    if found and found.tzinfo and label.tzinfo:
        days.add(found.astimezone(label.tzinfo).date())
        is_close = abs((found - label).total_seconds()) <= 60
    return {"day": label.date() in days} | ({"minute": is_close} if label.tzinfo else {})


def _shingles(text: str | None) -> Counter[tuple[str, ...]]:
    words = tokens(text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(len(words) - 3, bool(words))))


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _moment(value: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(value))
    except ValueError:
        return None
