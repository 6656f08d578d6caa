"""The saved searches, each with its latest matches."""

from flask import Blueprint, Response

from newscrawler.monitor import parameters
from newscrawler.monitor.alerts import searches
from newscrawler.monitor.archive import archive
from newscrawler.monitor.rendering import page
from newscrawler.search import queries
from newscrawler.storage.filters import Filters

routes = Blueprint("saved_searches", __name__)

# Few, since each is a search of the whole archive.
PAGE_SIZE, LATEST = 10, 3


@routes.get("/alerts")
def alerts() -> Response:
    with archive().reading() as connection:
        saved = searches.stored(connection)
        sheet, latest = parameters.sheet(saved, PAGE_SIZE), {}
        for search in sheet.rows:
            filters = Filters.parse(**search.filters)
            found = queries.newest(connection, filters, LATEST).articles
            latest[search.id] = queries.as_hits(found, filters, connection)
    return page("alerts.html", total=len(saved), sheet=sheet, latest=latest)
