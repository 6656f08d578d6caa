"""The pages of failures, jars and pictures."""

import re

from flask import Blueprint, Response, abort, request

from newscrawler.monitor import parameters
from newscrawler.monitor.archive import archive
from newscrawler.monitor.rendering import page
from newscrawler.storage import browsing, schema, statistics
from newscrawler.storage.connection import Row

routes = Blueprint("listings", __name__)

ROWS_A_PAGE = 50
CAUSES_A_PAGE = 20
PICTURES_A_PAGE = 60


@routes.get("/failures")
def failures() -> Response:
    with archive().reading() as connection:
        causes = archive().summary(connection, browsing.causes)
        shown = parameters.sheet(causes, CAUSES_A_PAGE)
        reason = request.args.get("cause") or (shown.rows[0].reason if causes else "")
        found = browsing.failed_for(connection, reason, ROWS_A_PAGE, parameters.number("before"))
    total = sum(cause.count for cause in causes)
    return page("failures.html", causes=shown, total=total, reason=reason, failures=found)


@routes.get("/jars")
def jars() -> Response:
    with archive().reading() as connection:
        everything = archive().summary(connection, browsing.artifacts)
    text = request.args.get("find", "").strip().casefold()
    found = [each for each in everything if text in each.name.casefold()] if text else everything
    return page(
        "jars.html",
        artifacts=parameters.sheet(found, ROWS_A_PAGE),
        artifact_count=len(everything),
        jar_count=sum(each.jars for each in everything),
    )


@routes.get("/jars/artifact")
def artifact() -> Response:
    group, name = (request.args.get(part) or None for part in ("group", "name"))
    with archive().reading() as connection:
        found = browsing.jars_of(connection, group, name) or abort(404)
    found.sort(key=lambda jar: jar["classifier"] or "")
    found.sort(key=_version_order, reverse=True)
    shown = parameters.sheet(found, ROWS_A_PAGE)
    return page("artifact.html", group=group, name=name, jars=shown, jar_count=len(found))


def _version_order(jar: Row) -> list[tuple[int, int, str]]:
    """1.10 comes after 1.9, and 2.0 after 2.0-rc1."""
    parts = re.findall(r"([0-9]{1,18})|([^\W0-9]+)", (jar["version"] or "").lower())
    return [
        *((2, int(digits), "") if digits else (0, 0, word) for digits, word in parts),
        (1, 0, ""),
    ]


@routes.get("/pictures")
def pictures() -> Response:
    before = parameters.number("before")
    with archive().reading() as connection:
        return page(
            "pictures.html",
            pictures=browsing.latest(connection, schema.images, PICTURES_A_PAGE, before),
            total=statistics.total(connection, schema.images),
            in_bucket=archive().pictures is None,
        )
