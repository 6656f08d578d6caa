"""Put the application together: routes, assets, and what an error looks like."""

import hashlib
from importlib.resources import files

from flask import Flask, Response, abort, request
from jinja2 import PackageLoader, StrictUndefined
from werkzeug.exceptions import HTTPException

from newscrawler.monitor import (
    api,
    articles,
    attachments,
    feed,
    formats,
    listings,
    mentions,
    metrics,
    overview,
    parameters,
    pictures,
    preferences,
    saved_searches,
    story,
)
from newscrawler.monitor.archive import Archive, NoArchive
from newscrawler.monitor.guard import Guard, TurnedAway, restrict
from newscrawler.monitor.rendering import page

_ASSET_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def create_app(archive: Archive, guard: Guard) -> Flask:
    # Flask's own loaders want real files, and the package may be in a zip.
    app = Flask(__name__, static_folder=None)
    app.jinja_loader = PackageLoader("newscrawler.monitor")
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= formats.FILTERS
    app.jinja_env.globals |= {
        "_": preferences.translate,
        "ngettext": preferences.translate_plural,
        "outcome_names": formats.outcome_names,
        "neighbours": parameters.neighbours,
        "here": parameters.here,
        "picture_url": pictures.picture_url,
        "saved_size": attachments.saved_size,
        "thumbnail_url": pictures.thumbnail_url,
    }
    app.extensions["archive"] = archive
    app.before_request(guard.check)
    app.after_request(restrict)
    app.register_error_handler(HTTPException, _explain)
    for module in (
        overview,
        articles,
        mentions,
        saved_searches,
        story,
        attachments,
        listings,
        pictures,
        api,
        feed,
        metrics,
    ):
        app.register_blueprint(module.routes)
    _add_assets(app)
    return app


def _add_assets(app: Flask) -> None:
    contents = {file.name: file.read_bytes() for file in (files(__package__) / "assets").iterdir()}
    version = hashlib.sha256(b"".join(sorted(contents.values()))).hexdigest()[:12]
    app.jinja_env.globals["asset_url"] = lambda name: f"/assets/{name}?v={version}"

    @app.get("/assets/<name>")
    def asset(name: str) -> Response:
        if name not in contents:
            abort(404)
        headers = {"Cache-Control": "private, max-age=86400"}
        return Response(contents[name], 200, headers, _ASSET_TYPES[name.rpartition(".")[2]])


def _explain(error: HTTPException) -> Response:
    status = error.code or 500
    if request.path.startswith("/api/"):
        response = api.json_response({"error": error.description, "status": status})
    elif isinstance(error, TurnedAway) or request.blueprint in ("pictures", "feed", "metrics"):
        response = Response(f"{formats.cause(error.description or '')}\n", mimetype="text/plain")
        response.vary.update(("Accept-Language", "Cookie"))
    elif isinstance(error, NoArchive):
        return page("welcome.html", detail=error.description)
    else:
        response = page("error.html", status=status, detail=error.description)
    response.status_code = status
    response.headers.extend(each for each in error.get_headers() if each[0] != "Content-Type")
    return response
