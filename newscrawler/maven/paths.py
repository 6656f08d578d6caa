"""The URLs of a repository, taken as folders and names."""

import re
from urllib.parse import quote, unquote, urljoin, urlsplit

METADATA = "maven-metadata.xml"

_CENTRAL = re.compile(r"(?:repo\d?|central)\.maven\.org|repo\.maven\.apache\.org")
_MOST_OF_CENTRAL = ("", "com", "io", "net", "org")
# Nexus 3 lists folders under one path and serves their files under another.
_BROWSE_VIEW = "/service/rest/repository/browse/"
_FILES_VIEW = "/repository/"


def decoded(name: str) -> str:
    return unquote(name, errors="backslashreplace")


def names_in(url: str) -> list[str]:
    return [decoded(name) for name in urlsplit(url).path.split("/") if name]


def as_folder(url: str) -> str:
    """With a closing slash and no query, and without the name of the folder's own index."""
    parts = urlsplit(url)
    path = parts.path.removesuffix(f"/{METADATA}").removesuffix("/index.html").rstrip("/")
    return urljoin(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}/", ".")


def child(folder: str, name: str) -> str:
    return folder + quote(name, safe="")


def above(url: str, levels: int) -> str:
    """The folder so many levels up. A file's own folder is one level up."""
    return url.rstrip("/").rsplit("/", levels)[0] + "/"


def files_view(url: str) -> str:
    return url.replace(_BROWSE_VIEW, _FILES_VIEW, 1)


def browse_view(url: str) -> str | None:
    """Where the folder would be listed, if the server is a Nexus 3."""
    start, view, rest = url.partition(_FILES_VIEW)
    return start + _BROWSE_VIEW + rest if view and rest and _BROWSE_VIEW not in url else None


def is_central(url: str) -> bool:
    return bool(_CENTRAL.fullmatch((urlsplit(url).hostname or "").rstrip(".")))


def bulk_refusal(url: str) -> str | None:
    """Why this folder must not be walked, if it is all or much of Maven Central."""
    if is_central(url) and "/".join(names_in(url)[1:]) in _MOST_OF_CENTRAL:
        return (
            "Maven Central forbids bulk crawling: name a group or an artifact, or use its "
            "published index, https://repo.maven.apache.org/maven2/.index/"
        )
    return None
