"""A site rule at work on one page."""

from collections.abc import Callable
from typing import TypeVar

from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.page import Page
from newscrawler.rules import ArticleRule, Selector
from newscrawler.rules.selecting import Match, select

Value = TypeVar("Value")

RULE_WEIGHT = float("inf")


class AppliedRule:
    def __init__(self, page: Page, rule: ArticleRule) -> None:
        self.page = page
        self.rule = rule
        self.missed: list[str] = []

    def candidates(
        self, key: str, read: Callable[[list[Match]], Value | None], *, optional: bool = False
    ) -> list[Candidate[Value]]:
        """What the rule says under this key, if anything, weighted to beat all else."""
        selector: Selector | None = getattr(self.rule, key)
        if selector is None:
            return []
        if value := read(select(self.page.document, selector)):
            return [Candidate(value, f"rule {selector}", RULE_WEIGHT)]
        if not optional:
            self.missed.append(f"article.{key}")
        return []
