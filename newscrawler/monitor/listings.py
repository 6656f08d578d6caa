"""The pages of failures, jars and pictures."""

import re

from flask import Blueprint, Response, abort, request

from newscrawler.maven.versions import version_key
from newscrawler.monitor import formats, parameters, seed_names
from newscrawler.monitor.archive import archive
from newscrawler.monitor.rendering import page
from newscrawler.storage import browsing, schema, statistics
from newscrawler.storage.filters import MAX_VALUES

routes = Blueprint("listings", __name__)

ROWS_A_PAGE = 50
CAUSES_A_PAGE = 20
PICTURES_A_PAGE = 60


@routes.get("/failures")
def failures() -> Response:
    seeds = parameters.written_filters().get("seed", [])[:MAX_VALUES]
    words = request.args.get("find", "").strip().casefold()
    with archive().reading() as connection:
        if seeds:
            causes = browsing.causes(connection, seeds)
        else:
            causes = archive().summary(connection, browsing.causes)
        if words:
            causes = [
                c for c in causes if words in f"{c.reason} {formats.cause(c.reason)}".casefold()
            ]
        shown = parameters.sheet(causes, CAUSES_A_PAGE)
        reason = request.args.get("cause") or (shown.rows[0].reason if causes else "")
        before = parameters.number("before")
        return page(
            "failures.html",
            causes=shown,
            total=sum(cause.count for cause in causes),
            reason=reason,
            failures=browsing.failed_for(connection, reason, seeds, ROWS_A_PAGE, before),
            seeds=seeds,
            is_narrowed=bool(seeds or words),
            names=archive().summary(connection, seed_names.of_all_spiders),
        )


@routes.get("/jars")
def jars() -> Response:
    with archive().reading() as connection:
        everything = archive().summary(connection, browsing.artifacts)
    text = request.args.get("find", "").strip().casefold()
    found = [each for each in everything if _is_named(each, text)] if text else everything
    return page(
        "jars.html",
        artifacts=parameters.sheet(found, ROWS_A_PAGE),
        artifact_count=len(everything),
        jar_count=sum(each.jars for each in everything),
    )


def _is_named(artifact: browsing.Artifact, typed: str) -> bool:
    """By a part of its name; or by coordinates, a purl, a path or a file's name, with a version."""
    name, short = artifact.name.casefold(), (artifact.artifact_id or "").casefold()
    text = re.sub(r"\s*[:/@]\s*", ":", typed.strip("\"'"))
    if text in name or not short:
        return text in name
    if (artifact.group_id or "").casefold().replace(".", ":") in text.replace(".", ":"):
        return f":{short}:" in f"{text}:"
    return text.startswith(short) and bool(re.match(r"[-: ][rv]?[0-9]", text[len(short) :]))


@routes.get("/jars/artifact")
def artifact() -> Response:
    group, name = (request.args.get(part) or None for part in ("group", "name"))
    with archive().reading() as connection:
        found = browsing.jars_of(connection, group, name) or abort(404)
    found.sort(key=lambda jar: jar["classifier"] or "")
    found.sort(key=lambda jar: version_key(jar["version"] or ""), reverse=True)
    shown = parameters.sheet(found, ROWS_A_PAGE)
    return page("artifact.html", group=group, name=name, jars=shown, jar_count=len(found))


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
