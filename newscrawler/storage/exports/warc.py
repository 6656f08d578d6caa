"""The kept pages of articles or failures, as a Web ARChive."""

import sys
from io import BytesIO
from typing import BinaryIO

from sqlalchemy import select
from w3lib.url import safe_url_string
from warcio import StatusAndHeaders, WARCWriter

from newscrawler.core.kept import KeptPage
from newscrawler.errors import Fatal
from newscrawler.storage import pages, schema
from newscrawler.storage.exports.selection import Selection


def write(selection: Selection, file: BinaryIO, *, gzip: bool = False) -> None:
    if selection.table.name not in ("articles", "failures"):
        raise Fatal("Only articles and failures have pages to write as WARC.")
    writer, left_out = WARCWriter(file, gzip=gzip), 0
    about = {"software": "newscrawler", "format": "WARC File Format 1.0"}
    writer.write_record(writer.create_warcinfo_record("", about))
    owner = schema.pages.c.owner_id
    for url_ids in selection.url_ids():
        # Only the latest stories' pages are kept, so most have none to ask for.
        owners = set(selection.connection.scalars(select(owner).where(owner.in_(url_ids))))
        for url_id in url_ids:
            kept = pages.load(selection.connection, url_id) if url_id in owners else None
            left_out += kept is None
            for page in kept.pages if kept else ():
                _write_page(writer, page)
    if left_out:
        print(f"Left out {left_out:,} whose pages are not kept.", file=sys.stderr)


def _write_page(writer: WARCWriter, page: KeptPage) -> None:
    body = page.body()
    headers = [(name, " ".join(value.split())) for name, value in page.headers.items()]
    headers.append(("Content-Length", str(len(body))))
    record = writer.create_warc_record(
        safe_url_string(page.url),
        "response",
        payload=BytesIO(body),
        length=len(body),
        warc_headers_dict={"WARC-Date": f"{page.fetched_at:%Y-%m-%dT%H:%M:%SZ}"},
        http_headers=StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
    )
    writer.write_record(record)
