"""Articles as JSON, in the order stored."""

import json
from typing import Any

from flask import Blueprint, Response, request

from newscrawler.core.safe_html import sanitised
from newscrawler.monitor import parameters
from newscrawler.monitor.archive import archive
from newscrawler.search import queries
from newscrawler.storage import records, schema
from newscrawler.storage.connection import Row

routes = Blueprint("api", __name__)

USUAL_LIMIT, MAX_LIMIT = 100, 1000


def json_response(content: dict[str, Any]) -> Response:
    # Half a surrogate pair comes out as the escape that JSON has for it.
    text = json.dumps(content, ensure_ascii=False).encode(errors="backslashreplace")
    return Response(text + b"\n", mimetype="application/json")


@routes.get("/api/articles")
def articles() -> Response:
    parameters.allow_only(*parameters.FILTERS, "limit", "cursor")
    filters, limit = parameters.filters(), parameters.number("limit", MAX_LIMIT) or USUAL_LIMIT
    with archive().reading() as connection:
        found = queries.arrived(connection, filters, limit, request.args.get("cursor"))
    return json_response(
        {
            "articles": [_record(each, filters.fold) for each in found.articles],
            "cursor": found.cursor,
            "more": found.more,
            "next": parameters.here(cursor=found.cursor),
        }
        | ({"ungrouped": found.is_held} if filters.fold else {})
    )


def _record(article: Row, is_folded: bool | None) -> Row:
    record = records.as_record(schema.articles, article, is_folded)
    return record | {"body_html": record["body_html"] and sanitised(record["body_html"])}
