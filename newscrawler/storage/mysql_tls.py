"""TLS to MySQL, with the same meaning whichever client library the driver was built on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal

TLS_ERROR = 2026
MODES = ("disabled", "preferred", "required", "verify_ca", "verify_identity")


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
        driver = dialect.loaded_dbapi
        is_socket = options.get("host") == "localhost"
        if self.mode == "disabled" or (self.mode == "preferred" and is_socket):
            return driver.connect(**options, ssl_mode="DISABLED")
        try:
            # MariaDB's library takes PREFERRED to mean no TLS.
            mode = "REQUIRED" if self.mode == "preferred" else self.mode.upper()
            connection = driver.connect(**options, **self._files(), ssl_mode=mode)
        except driver.OperationalError as error:
            if self.mode != "preferred" or error.args[0] != TLS_ERROR:
                raise
            return driver.connect(**options, ssl_mode="DISABLED")
        # And with REQUIRED, it goes on in the clear where the server has none.
        if self.mode != "preferred" and not _is_encrypted(connection):
            connection.close()
            raise driver.OperationalError(TLS_ERROR, "the server offers no TLS")
        return connection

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


def _is_encrypted(connection: Any) -> bool:
    cursor = connection.cursor()
    cursor.execute("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
    return any(cipher for _, cipher in cursor.fetchall())
