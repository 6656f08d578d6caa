"""From a response to its explanation."""

from datetime import UTC, datetime, tzinfo
from typing import Any

from newscrawler.core.models import DateHabits, KnownSheets, Link
from newscrawler.errors import NotAnArticle, Refused
from newscrawler.explaining.articles import explain_article
from newscrawler.explaining.lists import explain_list
from newscrawler.explaining.subject import Kind, Subject
from newscrawler.rules import Rule

__all__ = ["Explanation", "Kind", "explain"]

# Only what JSON has. docs/rules.md describes the keys.
Explanation = dict[str, Any]


def explain(
    body: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
    habits: DateHabits | None = None,
    sheets: KnownSheets | None = None,
    rule: Rule | None = None,
    kind: Kind | None = None,
) -> Explanation:
    """Takes what `read_article` and `discover` take. Without `kind`, the page decides which.

    A page that cannot be read raises nothing: `refused` has the reason.
    """
    subject = Subject(body, url, content_type, zone, now or datetime.now(UTC), hint, habits, sheets)
    kind = kind or subject.kind(rule)
    head = {"url": url, "kind": kind, "rule": rule.name if rule else None, "refused": None}
    try:
        return head | (explain_article if kind == "article" else explain_list)(subject, rule)
    except Refused as refusal:
        missed = refusal.missed if isinstance(refusal, NotAnArticle) else []
        return head | {"refused": str(refusal), "missed": missed}
