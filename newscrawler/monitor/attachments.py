"""Serve attached files, and only as downloads: a browser must never open a stranger's file here."""

import re
from pathlib import Path

from flask import Blueprint, Response, abort, send_file

from newscrawler.core.documents import ending_of
from newscrawler.monitor.archive import archive
from newscrawler.search import queries
from newscrawler.storage.attachments import PATH
from newscrawler.storage.connection import Row

routes = Blueprint("attachments", __name__)

# Also the marks that would turn a name's ending around.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|\u200e\u200f\u202a-\u202e\u2066-\u2069]')


def _locate(file: Row) -> Path | None:
    folder, path = archive().folder, str(file.get("path"))
    if not (folder and PATH.fullmatch(path)):
        return None
    return folder / path if (folder / path).is_file() and not (folder / path).is_symlink() else None


def saved_size(file: Row) -> int | None:
    """None for a file that is not on this machine."""
    return place.stat().st_size if (place := _locate(file)) else None


@routes.get("/articles/<url_id>/files/<int:number>")
def download(url_id: str, number: int) -> Response:
    with archive().reading() as connection:
        listed = (queries.article(connection, url_id) or abort(404))["attachments"]
    file = listed[number - 1] if 0 < number <= len(listed) else abort(404)
    place = _locate(file) or abort(404)
    # It ends as its content says, whatever the site has called it.
    name = _UNSAFE.sub("_", file.get("name") or "").strip(". ") or place.stem[:12]
    name = (name.rpartition(".")[0] if ending_of(name, or_plain=True) else name) + place.suffix
    response = send_file(place, "application/octet-stream", as_attachment=True, download_name=name)
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response
