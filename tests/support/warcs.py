"""WARC records, written by hand so that a test can make them odd or damage them."""

import gzip
from datetime import UTC, datetime

CAPTURED = datetime(2021, 3, 4, 12, tzinfo=UTC)


def record(url, block, at=CAPTURED, kind="response", **fields):
    head = {"WARC-Type": kind, "WARC-Target-URI": url, "WARC-Date": f"{at:%Y-%m-%dT%H:%M:%SZ}"}
    head |= {"Content-Length": len(block)} | {n.replace("_", "-"): v for n, v in fields.items()}
    return f"WARC/1.0\r\n{_lines(head)}\r\n".encode() + block + b"\r\n\r\n"


def response(url, body, at=CAPTURED, headers=None, status=200, **fields):
    head = _lines({"Content-Type": "text/html"} | (headers or {}))
    return record(url, f"HTTP/1.1 {status} OK\r\n{head}\r\n".encode() + body, at, **fields)


def _lines(fields):
    return "".join(f"{name}: {value}\r\n" for name, value in fields.items())


def zipped(records):
    return b"".join(gzip.compress(each, 6) for each in records)


def saved(crawler, records, name="saved.warc.gz"):
    (crawler.folder / name).write_bytes(zipped(records))
    return name
