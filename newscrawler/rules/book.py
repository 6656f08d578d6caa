"""Which rule holds for a URL."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from w3lib.url import safe_url_string

from newscrawler.rules.model import ArticleRule, ListRule, RequestRule, Rule

Table = TypeVar("Table", ArticleRule, ListRule, RequestRule)

DEEPEST_PATH = 20


class RuleBook:
    """Finding a rule takes the same time however many there are."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self._hosts: dict[str, dict[tuple[str, ...], Rule]] = {}
        named = {rule.name: rule for rule in rules}
        for rule in sorted(named.values(), key=lambda rule: len(segments_of(rule.path))):
            wider = self._find(rule.host, rule.path)
            paths = self._hosts.setdefault(rule.host, {})
            paths[segments_of(rule.path)] = _narrowed(wider, rule) if wider else rule

    def match(self, url: str) -> Rule | None:
        """The rule with the longest path, filled up from the wider rules of its host."""
        if not self._hosts:
            return None
        try:
            parts = urlsplit(url)
            return self._find(site_of(parts.hostname or ""), parts.path)
        except ValueError:  # no request can be sent there either
            return None

    def _find(self, host: str, path: str) -> Rule | None:
        if paths := self._hosts.get(host):
            segments = segments_of(path)[:DEEPEST_PATH]
            for depth in range(len(segments), -1, -1):
                if rule := paths.get(segments[:depth]):
                    return rule
        return None


@lru_cache(maxsize=1024)
def site_of(hostname: str) -> str:
    """One spelling for a host: lower case, ASCII as a request has it, and without `www.`."""
    if not hostname.isascii():
        hostname = urlsplit(safe_url_string(f"http://{hostname}/")).hostname or ""
    return hostname.lower().removesuffix(".").removeprefix("www.")


def segments_of(path: str) -> tuple[str, ...]:
    return tuple(unquote(segment) for segment in path.split("/") if segment)


def _narrowed(wider: Rule, rule: Rule) -> Rule:
    article = _filled(rule.article, wider.article)._replace(
        remove=tuple(dict.fromkeys(wider.article.remove + rule.article.remove)),
        extra=tuple(dict(wider.article.extra + rule.article.extra).items()),
    )
    headers = {pair[0].lower(): pair for pair in wider.request.headers + rule.request.headers}
    request = _filled(rule.request, wider.request)._replace(headers=tuple(headers.values()))
    listing = _filled(rule.list, wider.list)
    return Rule(rule.host, rule.path, listing, article, request, rule.render or wider.render)


def _filled(table: Table, wider: Table) -> Table:
    values: list[Any] = [b if a is None else a for a, b in zip(table, wider, strict=True)]
    return type(table)(*values)
