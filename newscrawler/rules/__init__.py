"""Site rules: what a user says about one site, in place of what the crawler would work out.

This much is plain data, cheap to import and to pickle. `rules.parsing` reads a rule's text and
`rules.writing` writes it.
"""

from newscrawler.rules.book import RuleBook
from newscrawler.rules.model import (
    ArticleRule,
    Extra,
    ListRule,
    RequestRule,
    Rule,
    Secret,
    Selector,
)

__all__ = [
    "ArticleRule",
    "Extra",
    "ListRule",
    "RequestRule",
    "Rule",
    "RuleBook",
    "Secret",
    "Selector",
]
