"""The seed file: which URLs to collect from, for which spider."""

import logging
import re
import unicodedata
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit, urlunsplit
from zoneinfo import ZoneInfo, available_timezones

from newscrawler.core import opml
from newscrawler.core.render_modes import RenderMode, parse_render_mode
from newscrawler.core.seed_columns import OPTIONS_NAME, TITLE_NAMES, URL_NAMES, Columns, columns_in
from newscrawler.core.text import one_line
from newscrawler.core.typed_files import typed_text
from newscrawler.core.urls import absolute_url, story_fragment, url_id
from newscrawler.core.utils import md5, user_path
from newscrawler.errors import Fatal, printable

SECTIONS = ("news", "maven_jars", "images")
MAX_FILE_BYTES = 50 * 2**20
MAX_PRIORITY = 1000

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u202a\u202c\x1a"))
# What a spreadsheet or a Chinese keyboard leaves between and around cells.
_GAPS = re.compile(r"[\s,;，；\"“”]+")
_COMMENT = re.compile(r"(?:^|(?<=[\s,;\"]))[#＃]")
_HEADER = re.compile(r"[\[［【]([^\[\]［］【】]*)[\]］】]")
_URL = re.compile(
    r"https?://(?:(?![,;](?:(?:priority|timezone|root|render)\b|#))[^\s\"<>“”，；])*", re.I
)
_NEXT_CELL = re.compile(r"(?<=/)[,;](?!jsessionid)|[,;](?=https?://)|(?<=[!-~])[,;](?![!-~])", re.I)
_CLOSERS = dict(zip("<(（[【「《'‘", ">)）]】」》'’", strict=True))
_PASSWORD = re.compile(r"(?<=://)[^/\s]*@")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", re.I)


@dataclass(frozen=True)
class Seed:
    url: str
    title: str | None = None
    priority: int = 0
    timezone: tzinfo | None = None
    # Where a Maven repository begins, if the crawler should not work it out.
    root: str | None = None
    section: str = "news"
    render: RenderMode | None = None

    @cached_property
    def id(self) -> str:
        """Each spider remembers a URL for itself."""
        key = f"{self.section} {url_id(self.url)}"
        return md5(key)

    @property
    def label(self) -> str:
        return self.title or self.url


def seed_file(named: str | None) -> Path | Traversable:
    """The file that the user named, else ./seeds.txt, else the packaged copy."""
    if named is not None:
        return user_path(named)
    local = Path("seeds.txt")
    return local if local.exists() else files("newscrawler") / "seeds.txt"


def read_seeds(file: Path | Traversable, spider: str, *, named: bool) -> list[Seed]:
    """A spider's seeds, highest priority first. A file that the user named may lack a header."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Fatal(f"Cannot read the seed file {file}: {error.strerror}.") from error
    return seeds_in(content, str(file), spider, named=named)


def local_news_seeds() -> dict[str, Seed]:
    """By id, those of ./seeds.txt if there is one, for commands that only want their options."""
    if not (file := Path("seeds.txt")).is_file():
        return {}
    try:
        return {seed.id: seed for seed in read_seeds(file, "news", named=False)}
    except Fatal as error:
        logging.getLogger(__name__).warning("%s No timezone is taken from it.", error)
        return {}


def seeds_in(content: bytes, file: str, spider: str, *, named: bool) -> list[Seed]:
    if len(content) > MAX_FILE_BYTES:
        raise Fatal(f"The seed file {file} is larger than {MAX_FILE_BYTES // 2**20} MB.")
    try:
        text = typed_text(content, file)
    except ValueError as error:
        raise Fatal(f"The seed file {file} {error}.") from None
    notes: list[str] = []
    sections = parse_seeds(text, file, spider if named else "news", notes)
    for note in notes:
        logging.getLogger(__name__).warning("%s", printable(note))
    if not sections.get(spider):
        raise Fatal(f"The seed file {file} has no seeds for {spider}.")
    return sorted(sections[spider], key=lambda seed: -seed.priority)


def parse_seeds(
    text: str, name: str, headless: str = "news", notes: list[str] | None = None
) -> dict[str, list[Seed]]:
    """Seeds by section. Those of a file with no header at all go to `headless`.

    `notes` is filled with what the user should know to have been left out.
    """
    parse = _parse_opml if opml.is_opml(text) else _parse_lines
    return parse(text, name, headless, [] if notes is None else notes)


def _parse_lines(text: str, name: str, headless: str, notes: list[str]) -> dict[str, list[Seed]]:
    sections: dict[str, dict[str, Seed]] = {}
    lines = [line.translate(_INVISIBLE) for line in re.split(r"\r*\n|\r", text)]
    section = "news" if any(map(_header_text, lines)) else headless
    columns: Columns | None = None
    unread: dict[str, None] = {}
    for number, line in enumerate(lines, 1):
        try:
            if header := _header(line):
                section = header
            elif _is_filler(line):
                continue
            elif named := columns_in(line):
                columns = named
            elif columns and (row := columns.row(line, _OPTIONS)):
                seed = _seed(row.url, _one_title(row.title), row.options, section)
                _add(sections.setdefault(section, {}), seed)
                unread |= dict.fromkeys(row.unread)
            elif not _is_names_with_spaces(line):
                _add(sections.setdefault(section, {}), parse_seed(line.strip(), section))
        except ValueError as error:
            shown = " ".join(_PASSWORD.sub("***@", line)[:300].split())
            raise Fatal(printable(f'{name}, line {number}, "{shown}": {error}.')) from None
    known = ", ".join(("title", "url", *_OPTIONS))
    notes += (f'{name}: the column "{it}" is left out: it is not one of {known}.' for it in unread)
    return {section: list(seeds.values()) for section, seeds in sections.items()}


def _parse_opml(text: str, name: str, section: str, notes: list[str]) -> dict[str, list[Seed]]:
    """A reader also subscribes to what is no web address, which must not cost the user the rest."""
    seeds: dict[str, Seed] = {}
    try:
        found = list(opml.subscriptions(text))
    except ValueError as error:
        raise Fatal(f"Cannot read the seed file {name}: {error}.") from None
    for each in found:
        title = _one_title((each.title or "").translate(_INVISIBLE))
        try:
            if each.is_inclusion:
                raise ValueError("it is another OPML file, which has to be given by itself")
            if not _URL.match(url := each.url.translate(_INVISIBLE)):
                raise ValueError("its URL does not start with http:// or https://")
            _add(seeds, Seed(_checked_url(url), title, section=section))
        except ValueError as error:
            shown = _PASSWORD.sub("***@", title or each.url)[:100]
            notes.append(f'{name}, line {each.line}, "{shown}" is left out: {error}.')
    return {section: list(seeds.values())}


def parse_seed(line: str, section: str) -> Seed:
    """One line of a seed file. The message of its ValueError names the cause."""
    found = _URL.search(line)
    if not found:
        raise ValueError("there is no URL that starts with http:// or https://")
    before, written = line[: found.start()], found[0]
    if re.search(r"[\s,;][#＃]\s", before):
        raise ValueError("the URL comes after a #, which starts a comment")
    written = _in_its_cell(written, before).rstrip(",;。")
    after = line[found.start() + len(written) :].lstrip("。")
    if closer := _CLOSERS.get(before[-1:]):
        before = before[:-1]
        if closer in written:
            written, _, rest = written.rpartition(closer)
            after = rest + after
        else:
            after = after.removeprefix(closer)
    return _seed(written, _title(before), after, section)


def _seed(written: str, title: str | None, options: str, section: str) -> Seed:
    url = _checked_url(written)
    seed = Seed(url, title, section=section, **_options(options))
    if seed.render and section == "maven_jars":
        raise ValueError("render is an option of the [news] and [images] sections")
    if seed.root and section != "maven_jars":
        raise ValueError("root is an option of the [maven_jars] section")
    if seed.root and not f"{url}/".startswith(seed.root):
        raise ValueError("root must be the start of the seed's URL")
    return seed


def _in_its_cell(written: str, before: str) -> str:
    """A URL may hold commas, but not where they plainly begin a row's next cell."""
    if before.endswith('"'):
        return written
    if before.endswith((",", ";")):
        return written.partition(before[-1])[0]
    return _NEXT_CELL.split(written, 1)[0]


def _words(text: str) -> list[str]:
    return [word for word in _GAPS.split(_COMMENT.split(text, 1)[0]) if word]


def _header_text(line: str) -> re.Match[str] | None:
    return _HEADER.fullmatch("".join(_words(line)))


def _header(line: str) -> str | None:
    found = _header_text(line)
    if not found:
        return None
    name = unicodedata.normalize("NFKC", found[1]).lower().replace("-", "_")
    if name not in SECTIONS:
        raise ValueError(f"the section must be one of {', '.join(SECTIONS)}")
    return name


def _is_filler(line: str) -> bool:
    """A comment, an empty row, or Excel's `sep=` line."""
    return [word.lower() for word in _words(line)] in ([], ["sep="])


def _is_names_with_spaces(line: str) -> bool:
    words = {word.lower() for word in _words(line)}
    return words <= URL_NAMES | TITLE_NAMES | {OPTIONS_NAME} and not URL_NAMES.isdisjoint(words)


def _add(seeds: dict[str, Seed], seed: Seed) -> None:
    first = seeds.setdefault(seed.id, seed)
    if any(getattr(first, option) != getattr(seed, option) for option in _OPTIONS):
        raise ValueError("an earlier line has the same URL with other options")


def _checked_url(written: str) -> str:
    # As it was typed, since that is how every record names its seed.
    url = absolute_url("", written) and urlunsplit(urlsplit(written)._replace(fragment=""))
    host = (urlsplit(url).hostname or "") if url else ""
    if not url or not re.fullmatch(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|[\da-f.]*:[\da-f:.]+", host):
        raise ValueError("the URL has no valid host name and port")
    if "@" in urlsplit(url).netloc:
        raise ValueError("a user name or password in the URL would end up in the archive")
    if "\ufffd" in url:
        raise ValueError("the URL has damaged characters: save the file as UTF-8")
    netloc = urlsplit(url).netloc
    return url.replace(netloc, netloc.lower(), 1) + story_fragment(written)


def _one_title(text: str) -> str | None:
    return one_line(unicodedata.normalize("NFC", text))


def _title(text: str) -> str | None:
    """From all that a line has before its URL."""
    title = " ".join(unicodedata.normalize("NFC", text).split()).rstrip("“").strip(" ,;，；:：")
    if title.count('"') % 2:  # the quote that opens the URL's cell
        title = title.removesuffix('"').rstrip(" ,;")
    if len(title) > 1 and title[0] == title[-1] == '"':
        title = title[1:-1].replace('""', '"').strip()
    return title or None


def _options(text: str) -> dict[str, Any]:
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    options: dict[str, Any] = {}
    for word in _words(re.sub(" ?= ?", "=", plain)):
        if _URL.match(word):
            raise ValueError("there are two URLs, and each needs a line of its own")
        name, equals, value = word.partition("=")
        name = name.lower()
        if not equals:
            raise ValueError(
                f'"{word}" is not an option such as priority=5 (the title goes before the URL)'
            )
        if name not in _OPTIONS:
            raise ValueError(f'"{name}" is not one of the options {", ".join(_OPTIONS)}')
        if name in options:
            raise ValueError(f"{name} is given twice")
        options[name] = _OPTIONS[name](value)
    return options


def _priority(value: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,4}", value) or abs(int(value)) > MAX_PRIORITY:
        raise ValueError(f"priority must be a whole number from -{MAX_PRIORITY} to {MAX_PRIORITY}")
    return int(value)


def parse_timezone(value: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(value):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    if name := _zone_names().get(value.lower()):
        return ZoneInfo(name)
    raise ValueError("timezone must be a name such as Asia/Shanghai or an offset such as +08:00")


def _root(value: str) -> str:
    if not _URL.match(value):
        raise ValueError("root must be the URL at which the repository begins")
    return _checked_url(value).rstrip("/") + "/"


def _render(value: str) -> RenderMode:
    try:
        return parse_render_mode(value)
    except ValueError as error:
        raise ValueError(f"render {error}") from None


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


_OPTIONS = {"priority": _priority, "timezone": parse_timezone, "root": _root, "render": _render}
