"""The list of articles, its search, and the reading view."""

from itertools import islice
from typing import Any

from flask import Blueprint, Response, abort, request
from markupsafe import Markup
from sqlalchemy import Connection

from newscrawler.errors import Fatal
from newscrawler.monitor import bodies, parameters, pictures
from newscrawler.monitor.archive import archive
from newscrawler.monitor.guard import POLICY
from newscrawler.monitor.rendering import page
from newscrawler.search import index, queries
from newscrawler.storage.filters import Filters, StoredSeed, article_seeds

routes = Blueprint("articles", __name__)

PAGE_SIZE = 20
# With more seeds than this, the filter is a text field.
MOST_IN_MENU = 300
# Reading through so many takes about half a second.
NOTABLE_BACKLOG = 2000


@routes.get("/articles")
def articles() -> Response:
    written = parameters.written_filters()
    with archive().reading() as connection:
        form = {"written": written, "menu": archive().summary(connection, _seed_menu)}
        try:
            filters = Filters.parse(**written)
            found = _find(connection, filters)
        except Fatal as error:
            # With the form, so that what was typed can be mended.
            response = page("articles.html", problem=str(error), **form)
            response.status_code = 400
            return response
        waiting = index.waiting(connection) if filters.q else 0
    backlog = waiting if waiting >= NOTABLE_BACKLOG else 0
    return page("articles.html", problem=None, backlog=backlog, **form, **found)


def _seed_menu(connection: Connection) -> list[StoredSeed] | None:
    seeds = list(islice(article_seeds(connection), MOST_IN_MENU + 1))
    seeds.sort(key=lambda seed: (seed.title or seed.url).casefold())
    return seeds if len(seeds) <= MOST_IN_MENU else None


def _find(connection: Connection, filters: Filters) -> dict[str, Any]:
    if filters.q and request.args.get("sort") != "newest":
        deepest = queries.MAX_RESULTS // PAGE_SIZE
        number = parameters.number("page", deepest) or 1
        results = queries.search(connection, filters, PAGE_SIZE, (number - 1) * PAGE_SIZE)
        last = min(-(-results.counted // PAGE_SIZE), deepest)
        ranked = parameters.Sheet(results.hits, number, last)
        counts = {"total": results.counted, "most": queries.MAX_RESULTS}
        return {"hits": results.hits, "ranked": ranked, **counts}
    newest = queries.newest(connection, filters, PAGE_SIZE, request.args.get("cursor"))
    hits = queries.as_hits(newest.articles, filters, connection)
    return {"hits": hits, "ranked": None, "following": newest.cursor}


@routes.get("/articles/<url_id>")
def article(url_id: str) -> Response:
    with archive().reading() as connection:
        found = queries.article(connection, url_id) or abort(404)
    with_remote = request.args.get("pictures") == "remote"
    is_stored = pictures.is_stored(found["front_image_path"])
    body = bodies.for_reading(found, found["front_image_url"] if is_stored else None, with_remote)
    response = page(
        "article.html",
        article=found,
        has_picture=is_stored,
        body=Markup(body.html),
        remote_pictures=body.remote_pictures,
        with_remote=with_remote,
    )
    if with_remote:
        policy = POLICY.replace("img-src 'self'", "img-src 'self' https: http:")
        response.headers["Content-Security-Policy"] = policy
    return response
