"""The list of articles, its search, and its download."""

from tempfile import TemporaryFile
from typing import Any

from flask import Blueprint, Response, abort, redirect, request, send_file
from sqlalchemy import Connection
from werkzeug.exceptions import BadRequest

from newscrawler.errors import Fatal
from newscrawler.monitor import formats, parameters, seed_names
from newscrawler.monitor.archive import archive
from newscrawler.monitor.preferences import translate as _
from newscrawler.monitor.rendering import page
from newscrawler.search import index, queries
from newscrawler.storage import exports, known_seeds, schema, statistics
from newscrawler.storage.exports.selection import Selection
from newscrawler.storage.filters import BadFilter, Filters, all_of

routes = Blueprint("articles", __name__)

PAGE_SIZE = 20
# Reading through so many takes about half a second.
NOTABLE_BACKLOG = 2000
# The file is made before it is sent, while the browser waits.
MOST_DOWNLOADED = 100_000


@routes.get("/articles")
def articles() -> Response:
    written = parameters.written_filters()
    with archive().reading() as connection:
        form = {
            "written": written,
            "words": all_of(written.get("q")),
            "names": archive().summary(connection, seed_names.of_articles),
            "languages": statistics.latest_languages(connection),
        }
        try:
            filters = Filters.parse(**written)
            is_ranked = filters.q and request.args.get("sort") != "newest"
            found = (_best if is_ranked else _newest)(connection, filters)
        except Fatal as error:
            # With the form, so that what was typed can be mended.
            response = page("articles.html", problem=_in_the_forms_words(error), **form)
            response.status_code = 400
            return response
        waiting = index.waiting(connection) if filters.q else 0
        unknown = known_seeds.unknown(connection, filters.seeds)
    return page(
        "articles.html",
        problem=None,
        filters=filters,
        unknown=unknown,
        backlog=waiting if waiting >= NOTABLE_BACKLOG else 0,
        **form,
        **found,
    )


def _in_the_forms_words(error: Fatal) -> str:
    if not isinstance(error, BadFilter):
        return formats.cause(str(error))
    if error.name == "order":
        return _("“From” must not be later than “To”.")
    field = _("From") if error.name == "since" else _("To")
    return _("“{field}” must be a day such as 2024-05-31.", field=field)


def _best(connection: Connection, filters: Filters) -> dict[str, Any]:
    """Each further page is of the articles that the first one was of."""
    deepest = queries.MAX_RESULTS // PAGE_SIZE
    number, up_to = parameters.number("page", deepest) or 1, parameters.number("up_to")
    results = queries.search(connection, filters, PAGE_SIZE, (number - 1) * PAGE_SIZE, up_to)
    last = min(max(1, -(-results.counted // PAGE_SIZE)), deepest)
    if number > last:
        abort(redirect(parameters.here(page=last)))
    sheet = parameters.Sheet(results.hits, number, last, {"up_to": results.up_to})
    return {"hits": results.hits, "ranked": sheet, "total": _total_of(results)}


def _total_of(results: queries.Results) -> statistics.Total:
    return statistics.Total(results.counted, is_exact=not results.has_more)


def _newest(connection: Connection, filters: Filters) -> dict[str, Any]:
    cursor = request.args.get("cursor")
    newest = queries.newest(connection, filters, PAGE_SIZE, cursor)
    if cursor and not newest.articles:
        abort(redirect(parameters.here(cursor=None, trail=None)))
    if filters.q:
        total = _total_of(queries.search(connection, filters, 1))
    else:
        total = statistics.count_articles(connection, filters, queries.MAX_RESULTS)
    hits = queries.as_hits(newest.articles, filters, connection)
    return {"hits": hits, "ranked": None, "following": newest.cursor, "total": total}


@routes.get("/articles.csv")
def download() -> Response:
    parameters.allow_only(*parameters.FILTERS)
    filters, file = parameters.filters(), TemporaryFile()  # noqa: SIM115 - the response closes it
    try:
        with archive().reading() as connection:
            exports.writer("csv")(_selection(connection, filters), file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return send_file(file, "text/csv", as_attachment=True, download_name="articles.csv")


def _selection(connection: Connection, filters: Filters) -> Selection:
    matching = queries.matching_ids(connection, filters) if filters.q else None
    if matching is None:
        count = statistics.count_articles(connection, filters, MOST_DOWNLOADED + 1).count
    else:
        count = len(matching)
    if count > MOST_DOWNLOADED:
        raise BadRequest(
            f"A download holds at most {MOST_DOWNLOADED:,} articles: narrow the list, "
            "or run `scrapy export articles -o articles.csv`."
        )
    return Selection(connection, schema.articles, filters, matching)
