"""Markdown, for notes and language models: each story's headline, its facts and its text."""

from html import escape
from typing import BinaryIO

import turbohtml
from turbohtml import Markdown

from newscrawler.core.safe_html import full_text, sanitised
from newscrawler.errors import Fatal
from newscrawler.storage.connection import Row
from newscrawler.storage.exports.selection import Selection

_FACTS = {
    "published_at": "Published",
    "updated_at": "Updated",
    "authors": "Authors",
    "source": "Source",
    "tags": "Tags",
    "language": "Language",
    "seed_title": "Seed",
    "partial": "Incomplete",
    "removed_at": "Removed",
    "original_url": "First published at",
    "revision": "Revision",
    "captured_at": "Captured",
    "stored_at": "Stored",
    "replaced_at": "Replaced",
    "body_sha256": "Text SHA-256",
    "crawler_version": "Read by newscrawler",
}
# Markdown has no marks for these, and 10<sup>6</sup> must not become 106.
_STYLE = Markdown(
    converters={
        "sup": lambda _, text: f"<sup>{text}</sup>",
        "sub": lambda _, text: f"<sub>{text}</sub>",
    }
)


def write(selection: Selection, file: BinaryIO) -> None:
    if selection.table.name not in ("articles", "revisions"):
        raise Fatal("Only articles and revisions have a text to write as Markdown.")
    for number, record in enumerate(selection.records()):
        file.write((b"\n---\n\n" if number else b"") + _document(record).encode())


def _document(record: Row) -> str:
    """All of it is built as HTML, so that the converter escapes whatever a site wrote."""
    url = escape(record["url"])
    facts = "".join(
        f"<li>{label}: {_text(record[name])}</li>"
        for name, label in _FACTS.items()
        if record.get(name)
    )
    link = sanitised(f'<a href="{url}">{url}</a>')
    head = f"<h1>{_text(record['title'] or record['url'])}</h1><ul><li>URL: {link}</li>{facts}</ul>"
    parts = (turbohtml.parse(html).to_markdown(_STYLE) for html in (head, full_text(record)))
    # A list that begins the text would run on from the facts.
    return "\n\n<!-- text -->\n\n".join(filter(None, parts)) + "\n"


def _text(value: object) -> str:
    return escape("; ".join(map(str, value)) if isinstance(value, list) else str(value))
