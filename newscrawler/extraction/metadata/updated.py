"""The time of the story's last update."""

import re
from collections.abc import Iterator
from datetime import datetime

from turbohtml import Node

from newscrawler.core.dates import day_of
from newscrawler.core.dates.clocks import in_zone
from newscrawler.core.dates.labels import UPDATED
from newscrawler.core.json_ld import as_list
from newscrawler.core.models import Moment
from newscrawler.extraction.metadata.candidates import Candidate
from newscrawler.extraction.metadata.lines import Line, Surroundings
from newscrawler.extraction.metadata.microdata import own_properties, property_value
from newscrawler.extraction.metadata.published import Times, credible, read_declared
from newscrawler.extraction.metadata.shown_times import shown_updates
from newscrawler.extraction.metadata.site_clock import SiteClock
from newscrawler.extraction.page import Page

# Not `last-modified`, which is the file's time.
_TAG = re.compile(r"(?:modified|updated?)[-_.]?(?:time|date|at)$|[.:]modified$|^lastmod$")


def update_time(
    page: Page,
    headline: Node | None,
    around: Surroundings,
    clock: SiteClock,
    published: Moment | None,
) -> Moment | None:
    """The most trusted one that is not before the publication."""
    for found in _candidates(page, headline, around, clock):
        for candidate in credible(found, clock):
            moment = clock.sure_moment(candidate.value)
            if moment and (moment := _not_before(moment, published)):
                return moment
    return None


def _candidates(
    page: Page, headline: Node | None, around: Surroundings, clock: SiteClock
) -> Iterator[Times]:
    def declared(values: list[object] | list[str]) -> Times:
        written = [Candidate(str(it), "update", 1.0) for it in values if isinstance(it, str | int)]
        return read_declared(written, clock)

    def shown(lines: list[Line]) -> Times:
        return [Candidate(it, "update", 1.0) for it in shown_updates(lines, around, clock.read)]

    yield declared([as_list(node.get("dateModified") or "")[0] for node in page.own_nodes[:2]])
    yield declared([values[0] for name, values in page.metas.items() if _TAG.search(name[-20:])])
    yield declared([property_value(it) for it in own_properties(page, headline, "dateModified")])
    yield shown(around.below + around.above[:2])
    # Outside the story's article element, the time is that of the site's last change.
    if (
        headline
        and (article := headline.closest("article"))
        and UPDATED.search(article.text.rstrip()[-300:])
    ):
        yield shown(
            [it for it in around.foot if it.pieces[0].element.closest("article") == article]
        )


def _not_before(moment: Moment, published: Moment | None) -> Moment | None:
    """On the publication's clock, where it has none of its own or only the machine's."""
    if isinstance(moment, datetime) and isinstance(published, datetime) and published.tzinfo:
        moment = moment if moment.utcoffset() else in_zone(moment, published.tzinfo)
        return moment if moment >= published.replace(second=0) else None
    return None if published and day_of(moment) < day_of(published) else moment
