"""Serve the image store's pictures, and nothing else on the disk."""

import re
from pathlib import Path

from flask import Blueprint, Response, abort, request, send_file, url_for

from newscrawler.monitor.archive import archive
from newscrawler.monitor.thumbnails import thumbnail_of

routes = Blueprint("pictures", __name__)

_TYPES = {f".{name}": f"image/{name}" for name in ("jpeg", "png", "gif", "webp", "avif", "bmp")}
_TYPES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}
# No part of it starts with a dot.
_PATH = re.compile(r"(?:[\w-][\w.-]*/)*[\w-][\w.-]*")
# An SVG file is a document when it is opened by itself. It gets no script, origin or network.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
_LARGEST_SVG_THUMBNAIL = 100_000
_KEPT_SECONDS = 30 * 86400


def _locate(path: str | None) -> Path | None:
    store = archive().pictures
    if not (store and path and _PATH.fullmatch(path)):
        return None
    try:
        file = (store / path).resolve(strict=True)
        is_inside = file.is_relative_to(store.resolve())
        return file if is_inside and file.suffix in _TYPES and file.is_file() else None
    except (OSError, RuntimeError):  # the latter for a loop of links
        return None


def is_stored(path: str | None) -> bool:
    return _locate(path) is not None


def picture_url(path: str | None) -> str | None:
    return url_for("pictures.original", path=path) if is_stored(path) else None


def thumbnail_url(path: str | None) -> str | None:
    return url_for("pictures.thumbnail", path=path) if is_stored(path) else None


@routes.get("/images/<path:path>")
def original(path: str) -> Response:
    file = _locate(path) or abort(404)
    try:
        response = send_file(file, _TYPES[file.suffix], as_attachment=file.suffix == ".svg")
    except OSError:
        abort(404)
    return _as_picture(response)


@routes.get("/thumbnails/<path:path>")
def thumbnail(path: str) -> Response:
    file = _locate(path) or abort(404)
    facts = file.stat()
    if file.suffix == ".svg" and facts.st_size <= _LARGEST_SVG_THUMBNAIL:
        return original(path)
    version = f"{facts.st_mtime_ns:x}-{facts.st_size:x}"
    if version in request.if_none_match:
        response = Response(status=304)
    elif content := thumbnail_of(file, version):
        response = Response(content, mimetype="image/webp")
    else:
        return Response(status=302, headers={"Location": "/assets/no-picture.svg"})
    response.set_etag(version)
    return _as_picture(response)


def _as_picture(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["Cache-Control"] = f"private, max-age={_KEPT_SECONDS}"
    return response
