"""The response that is explained, and the two ways to read it."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Literal

from newscrawler.core.models import Article, DateHabits, KnownSheets, Link, Listing
from newscrawler.discovery.content import Format, identify
from newscrawler.discovery.formats import read_list
from newscrawler.discovery.pages import Reading as ListReading
from newscrawler.discovery.values import Clock
from newscrawler.errors import A_LIST, NO_TEXT, Refused
from newscrawler.extraction.articles import Reading, read_page
from newscrawler.extraction.metadata import Evidence
from newscrawler.rules import ListRule, Rule
from newscrawler.rules.paging import page_number

Kind = Literal["article", "list"]
_FEWEST_ROWS = 5


@dataclass(frozen=True)
class Subject:
    body: bytes | str
    url: str
    content_type: str | None
    zone: tzinfo | None
    # Fixed, so that "3 hours ago" is the same in every reading.
    now: datetime
    hint: Link | None
    habits: DateHabits | None
    sheets: KnownSheets | None

    def as_article(self, rule: Rule | None, evidence: Evidence | None = None) -> Reading:
        return read_page(
            self.body,
            self.url,
            content_type=self.content_type,
            zone=self.zone,
            now=self.now,
            hint=self.hint,
            habits=self.habits,
            sheets=self.sheets,
            rule=rule,
            evidence=evidence,
        )

    def as_list(self, rule: Rule | None, readings: list[ListReading]) -> Listing:
        clock = Clock(self.zone, self.now)
        return read_list(self.body, self.url, self.content_type, clock, rule, readings)

    def kind(self, rule: Rule | None) -> Kind:
        """The crawl knows this from how it came to a page. Here the page has to tell."""
        keys = rule.list if rule else ListRule()
        try:
            form = identify(self.body, self.url, self.content_type, jsonp=bool(keys.link)).format
        except Refused:
            return "article"
        if form is not Format.PAGE or page_number(keys, self.url) is not None:
            return "list"
        readings: list[ListReading] = []
        try:
            listing = self.as_list(rule, readings)
        except Refused:
            return "article"
        is_ruled = bool(keys.articles) and "list.articles" not in listing.missed
        try:
            # Without the rule, since a section may well have a box that its `body` matches.
            article = self.as_article(None).article
        except Refused as refusal:
            has_links = listing.articles and str(refusal) in (A_LIST, NO_TEXT)
            is_list = is_ruled or (
                (has_links or listing.list_url) and not self._has_ruled_body(rule)
            )
            return "list" if is_list else "article"
        if readings and _is_made_of_rows(readings[0], article) and not self._has_ruled_body(rule):
            return "list"
        return "list" if is_ruled and article.published_at is None else "article"

    def _has_ruled_body(self, rule: Rule | None) -> bool:
        try:
            return bool(rule and rule.article.body) and (
                "article.body" not in self.as_article(rule).article.missed
            )
        except Refused:
            return False


def _is_made_of_rows(reading: ListReading, article: Article) -> bool:
    """Whether what passed for a story is a home page, or the teasers of a list."""
    outline = reading.outline
    rows = {entry.row.box for block in reading.chosen for entry in block.entries}
    if outline.address.is_home or len(rows) < _FEWEST_ROWS:
        return outline.address.is_home and bool(rows)
    shown = {text for row in rows for text in outline.texts[row.first_text : row.end_text]}
    quoted = sum(len(text) for text in shown if len(text) > 20 and text in article.body)
    return article.published_at is None and 2 * quoted > len(article.body)
