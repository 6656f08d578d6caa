"""An explanation as plain text for a terminal."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len, set_cell_size

from newscrawler.errors import printable

_LABEL = 15
_VALUE = 100
_LEFT_SHOWN = 5
_TAKEN_SHOWN = 100
_FORMATS = {"page": "a list page", "json": "a JSON list", "feed": "a feed", "sitemap": "a sitemap"}


def render(explanation: dict[str, Any]) -> str:
    """Long lists are cut short, and say so. No character of a site's can steer the terminal."""
    lines = [_row("url", explanation["url"])]
    if explanation["rule"]:
        lines.append(_row("rule", explanation["rule"]))
    if explanation["missed"]:
        lines.append(_row("found nothing", ", ".join(explanation["missed"])))
    if explanation["refused"]:
        kind = "an article" if explanation["kind"] == "article" else "a list"
        lines.append(_row("refused", f"as {kind}: {explanation['refused']}"))
    else:
        lines += (_article if explanation["kind"] == "article" else _list)(explanation)
    return "".join(f"{printable(line).rstrip()}\n" for line in lines)


def clip(text: str, cells: int) -> str:
    """On one line of at most this width, at which a Chinese character counts twice."""
    line = " ".join(printable(text[: 20 * cells]).split())
    return line if cell_len(line) <= cells else f"{set_cell_size(line, cells - 1).rstrip()}…"


def _row(label: str, text: str) -> str:
    return f"{label}{' ' * max(_LABEL - cell_len(label), 1)}{text}"


def _shown(value: Any) -> str:
    if value in (None, "", []):
        return "(none)"
    text = ", ".join(value) if isinstance(value, list) else str(value)
    # An address that is cut short cannot be opened.
    return clip(text, 2000 if text.startswith("http") else _VALUE)


def _article(explanation: dict[str, Any]) -> Iterator[str]:
    yield _row("read as", "an article")
    yield ""
    for key, field in explanation["fields"].items():
        yield from _body(field["value"]) if key == "body" else [_row(key, _shown(field["value"]))]
        if field["origin"]:
            written = field.get("written")
            spelling = f', written "{clip(written, 60)}"' if written else ""
            yield _row("", f"  from {clip(field['origin'], 200)}{spelling}")
        for other in field["lost"]:
            value = "the same" if other["value"] == field["value"] else _shown(other["value"])
            yield _row("", f"  over {clip(other['origin'], 200)}: {value}")
        left_out = field.get("left_out", [])
        for line in left_out[: 2 * _LEFT_SHOWN]:
            yield _row(
                "", f"  left out {line['element']} ({line['why']}): {clip(line['text'], 50)}"
            )
        yield from _more(left_out, 2 * _LEFT_SHOWN, _LABEL + 2)
    for name, field in explanation["extra"].items():
        yield _row(f"extra.{name}", _shown(field["value"]))
        yield _row("", f"  from {field['origin']}, as {field['type']}: {_shown(field['found'])}")


def _body(text: str) -> Iterator[str]:
    """Where a body starts and ends is what most often goes wrong."""
    lines = text.split("\n") if text else []
    plural = "" if len(lines) == 1 else "s"
    yield _row("body", f"{len(text):,} characters in {len(lines):,} paragraph{plural}")
    for line in lines if len(lines) <= 5 else [*lines[:2], "…", *lines[-2:]]:
        yield _row("", f"| {clip(line, _VALUE - 2)}")


def _list(explanation: dict[str, Any]) -> Iterator[str]:
    yield _row("read as", _FORMATS[explanation["format"]])
    if explanation["list_url"]:
        yield _row("list is at", f"{explanation['list_url']} (read in place of this page)")
    following = explanation["next_page"]
    yield _row("next page", _shown(following["value"]))
    if following["origin"]:
        yield _row("", f"  from {following['origin']}")
    for label, key in (("feed", "feeds"), ("sitemap", "sitemaps")):
        yield from (_row(label, url) for url in explanation[key][:_TAKEN_SHOWN])
        yield from _more(explanation[key], _TAKEN_SHOWN, _LABEL)
    taken, origin = explanation["taken"], explanation["origin"]
    yield ""
    yield f"Taken: {len(taken):,}" + (f", from {origin}" if origin else "")
    for link in taken[:_TAKEN_SHOWN]:
        yield f"  {link['url']}"
        if facts := [clip(link[key], _VALUE) for key in ("published_at", "title") if link[key]]:
            yield f"      {'  '.join(facts)}"
    yield from _more(taken, _TAKEN_SHOWN, 2)
    by_reason = defaultdict(list)
    for link in explanation["left"]:
        by_reason[link["why"]].append(link)
    for why, links in by_reason.items():
        yield ""
        yield f"Left: {len(links):,}, {why}"
        yield from (f"  {it['url']}  {clip(it['text'] or '', 50)}" for it in links[:_LEFT_SHOWN])
        yield from _more(links, _LEFT_SHOWN, 2)


def _more(entries: list[Any], shown: int, indent: int) -> list[str]:
    return [f"{' ' * indent}and {len(entries) - shown:,} more"] if len(entries) > shown else []
