"""Checks the addresses in a rule. The message of each ValueError goes on from the key's name."""

import re
import unicodedata
from urllib.parse import quote, urlsplit

from newscrawler.core.urls import absolute_url
from newscrawler.rules.book import DEEPEST_PATH, segments_of, site_of
from newscrawler.rules.paging import PAGE
from newscrawler.rules.toml_files import stray_character

_HOST = re.compile(r"(?:[a-z\d_](?:[a-z\d_-]{0,61}[a-z\d_])?(?:\.|$))+|[\da-f]*:[\da-f:.]+")


def split_place(written: str) -> tuple[str, str]:
    plain = unicodedata.normalize("NFKC", written).replace("。", ".")
    plain = "".join(char for char in plain if unicodedata.category(char) != "Cf").strip()
    host, slash, path = re.sub(r"(?i)^(?:https?:)?//", "", plain).partition("/")
    return host, slash + path


def parse_host(value: str) -> str:
    written, path = split_place(value)
    if "@" in written:
        raise ValueError("must not hold a user name or password")
    if "*" in written:
        raise ValueError("cannot have a *: each host takes a rule of its own")
    url = absolute_url("", f"http://[{written}]/" if _is_ipv6(written) else f"http://{written}/")
    host = site_of(urlsplit(url).hostname or "") if url else ""
    if not _HOST.fullmatch(host) or len(host) > 253 or path.startswith("//"):
        raise ValueError("must be one host name, such as news.example.org")
    if path.strip("/"):
        raise ValueError(f'has a path: write host = "{host}", and path = "/…/" to narrow the rule')
    return host


def _is_ipv6(written: str) -> bool:
    return written.count(":") > 1 and "[" not in written


def parse_path(value: str) -> str:
    written = value.strip()
    if stray := stray_character(written):
        raise ValueError(f"has {stray}")
    segments = segments_of(written)
    if re.search(r"[?#*\\]|://", written) or len(segments) > DEEPEST_PATH or len(written) > 300:
        raise ValueError("must be the start of a URL's path, such as /city/, with no query or *")
    path = "".join(f"/{re.sub(r'[^-~.,:=@+_0-9A-Za-z]', _escaped, it)}" for it in segments)
    return path if segments and "." in segments[-1] else f"{path}/"


def _escaped(found: re.Match[str]) -> str:
    return found[0] if found[0].isalpha() else quote(found[0], safe="")


def parse_page_url(value: str) -> str:
    template = value.strip()
    if PAGE not in template.partition("#")[0]:
        raise ValueError(f"must have {PAGE} where the page's number goes")
    url = absolute_url("http://example.org/", template.replace(PAGE, "1"))
    if not url or not template.isprintable() or len(template) > 2000:
        raise ValueError("must be an http or https URL, or a path from the section's page")
    if re.match(r"(?:\w+:)?//[^/?]*(?:@|\{page\})", template):
        raise ValueError(f"cannot have a login or {PAGE} in its host")
    if re.search("[：／？＝＆]", template.partition("?")[0]):
        raise ValueError("has full-width punctuation, which must be typed in plain ASCII")
    return template
