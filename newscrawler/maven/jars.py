"""Jars and folders as a walk finds them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from newscrawler.core.models import Moment
from newscrawler.maven.coordinates import Coordinates
from newscrawler.maven.paths import child


@dataclass(slots=True)
class Jar:
    url: str
    size: int | None = None
    modified_at: Moment | None = None
    # The algorithms of the checksum files that are seen to lie beside it, strongest first.
    checksums: tuple[str, ...] = ()
    # None outside Maven's layout, and until the repository's root is known.
    coordinates: Coordinates | None = None
    # The `checksums` of each POM in its listing, by name. None where there is no listing.
    poms: Mapping[str, tuple[str, ...]] | None = field(default=None, compare=False)

    @property
    def folder(self) -> str:
        return self.url[: self.url.rindex("/") + 1]

    @property
    def release(self) -> str | None:
        found = self.coordinates
        return f"{found.group_id}:{found.artifact_id}:{found.version}" if found else None

    def pom(self) -> "Jar | None":
        """Its POM, as a file to be saved in the same way."""
        if not self.coordinates:
            return None
        name = f"{self.coordinates.artifact_id}-{self.coordinates.version}.pom"
        if self.poms is not None and name not in self.poms:
            return None
        checksums = self.poms[name] if self.poms else ()
        own = replace(self.coordinates, classifier=None)
        return Jar(child(self.folder, name), checksums=checksums, coordinates=own)

    def identity(self) -> dict[str, str | None]:
        """The fields of its record that follow from the coordinates."""
        names = ("group_id", "artifact_id", "version", "classifier", "purl")
        return {name: getattr(self.coordinates, name, None) for name in names}


@dataclass
class Listing:
    folders: list[str] = field(default_factory=list)
    jars: list[Jar] = field(default_factory=list)
    # False for a page that shows no sign of being a listing, such as a login form.
    recognised: bool = False
    has_metadata: bool = False

    def moved(self, old: str, new: str) -> "Listing":
        """The same entries, under the address that redirected to their folder."""
        folders = [url.replace(old, new, 1) for url in self.folders]
        jars = [replace(jar, url=jar.url.replace(old, new, 1)) for jar in self.jars]
        return replace(self, folders=folders, jars=jars)
