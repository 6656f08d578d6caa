"""TLS to MySQL, with the same meaning whichever client library the driver was built on."""

import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal

TLS_ERROR = 2026
MODES = ("disabled", "preferred", "required", "verify_ca", "verify_identity")
_NO_ANSWER, _UNKNOWN_HOST = 2003, 2005
_CLIENT_SSL = 0x800
# Servers log each greeting that goes unanswered, so it is read once, and again after a failure.
_offers: dict[tuple[str, int], bool] = {}


@dataclass(frozen=True)
class Tls:
    mode: str = "preferred"
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None

    @classmethod
    def parse(cls, mode: object, ca: object, cert: object, key: object) -> Self:
        mode = str(mode or ("verify_identity" if ca else "preferred")).lower().replace("-", "_")
        if mode not in MODES:
            raise Fatal(f"The setting MYSQL_SSL_MODE must be one of {', '.join(MODES)}.")
        return cls(mode, _file("CA", ca), _file("CERT", cert), _file("KEY", key))

    def connect(self, dialect: Any, _record: object, _args: object, options: dict[str, Any]) -> Any:
        """For SQLAlchemy's `do_connect` event."""
        driver, server = dialect.loaded_dbapi, (options["host"], options.get("port", 3306))
        # "localhost" is a socket on this machine.
        if self.mode == "disabled" or server[0] == "localhost":
            return driver.connect(**options, ssl_mode="DISABLED")
        try:
            if server not in _offers or self.mode == "required":
                _offers[server] = _offers_tls(server, options["connect_timeout"], driver)
            return self._connect(driver, options, is_offered=_offers[server])
        except driver.OperationalError:
            _offers.pop(server, None)
            raise

    def _connect(self, driver: Any, options: dict[str, Any], *, is_offered: bool) -> Any:
        if self.mode != "preferred":
            if not is_offered:
                raise driver.OperationalError(TLS_ERROR, "the server offers no TLS")
            return driver.connect(**options, **self._files(), ssl_mode=self.mode.upper())
        if is_offered:
            try:
                # MariaDB's library takes PREFERRED to mean no TLS.
                return driver.connect(**options, **self._files(), ssl_mode="REQUIRED")
            except driver.OperationalError as error:
                if error.args[0] != TLS_ERROR:
                    raise
        return driver.connect(**options, ssl_mode="DISABLED")

    def _files(self) -> dict[str, Any]:
        named = {"ca": self.ca, "cert": self.cert, "key": self.key}
        files = {name: str(file) for name, file in named.items() if file}
        if self.mode.startswith("verify") and not self.ca:
            from newscrawler.core.trust import authority_files

            files["ca"] = authority_files()[0]
        return {"ssl": files} if files else {}


def _file(name: str, value: object) -> Path | None:
    file = Path(user_path(str(value))).absolute() if value else None
    if file and not file.is_file():
        raise Fatal(f"The setting MYSQL_SSL_{name} names {file}, which is no file.")
    return file


def _offers_tls(server: tuple[str, int], seconds: float, driver: Any) -> bool:
    """Read the server's greeting.

    Told to require TLS of a server that has none, MariaDB's library goes on without it, and sends
    MySQL the password in the clear.
    """
    try:
        with (
            socket.create_connection(server, seconds) as connection,
            connection.makefile("rb") as stream,
        ):
            greeting = stream.read(int.from_bytes(stream.read(4)[:3], "little") % 1024)
    except (OSError, UnicodeError) as error:
        code = _UNKNOWN_HOST if isinstance(error, socket.gaierror | UnicodeError) else _NO_ANSWER
        raise driver.OperationalError(code, str(error)) from error
    if greeting.startswith(b"\xff"):  # a refusal, such as for too many connections
        code = int.from_bytes(greeting[1:3], "little")
        raise driver.OperationalError(code, greeting[3:].decode(errors="replace"))
    # After the version come a connection id, eight bytes of salt and a filler.
    flags = greeting.partition(b"\0")[2][13:15]
    if len(flags) < 2:
        raise driver.OperationalError(_NO_ANSWER, "the server sent no greeting")
    return bool(int.from_bytes(flags, "little") & _CLIENT_SSL)
