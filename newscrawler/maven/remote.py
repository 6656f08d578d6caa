"""What a walk asks of a repository besides its listings."""

from typing import Protocol

from newscrawler.errors import Failed
from newscrawler.maven.checksums import Checksum
from newscrawler.maven.metadata import Metadata


class Client(Protocol):
    """A file that is not there is None. Any other trouble raises `Failed`."""

    # Whether 403 is this server's word for "not there", as it is S3's.
    hides_files: bool
    # Why the walk has to end early, once the server has refused us or asked for a long pause.
    halt: Failed | None

    async def metadata(self, folder: str, *, is_guess: bool = False) -> Metadata | None: ...

    async def checksum(self, url: str, algorithm: str) -> Checksum | None: ...

    async def exists(self, url: str) -> bool: ...

    def visited(self, failure: Failed | None) -> None:
        """The seed's own folder has been read, or cannot be."""

    async def missed(self, folder: str, failure: Failed, referrer: str | None) -> None: ...

    async def succeeded(self, url: str) -> None: ...
