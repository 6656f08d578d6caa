"""A throwaway MariaDB or MySQL server. Its default character set is latin1, on purpose."""

import getpass
import importlib.util
import itertools
import os
import shutil
import socket
import subprocess
from contextlib import closing, suppress
from pathlib import Path

from .runner import wait_until

USER, PASSWORD = "crawler", "p@ss/w0rd%密"
# Each test makes some fifty tables. What is committed still outlasts a kill of the server.
_UNSYNCED = ["--innodb-file-per-table=0", "--debug-no-sync", "--innodb-log-file-size=16M"]
_UNSYNCED += ["--innodb-flush-log-at-trx-commit=2", "--innodb-doublewrite=0"]
_databases = itertools.count(1)
# Below those that the system hands to any socket, and apart from those of the other test processes.
_PORTS_A_PROCESS = 40
_FIRST_PORT = 11_000 + os.getpid() % 523 * _PORTS_A_PROCESS
_ports = itertools.cycle(range(_FIRST_PORT, _FIRST_PORT + _PORTS_A_PROCESS))


def find_program(*names):
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/libexec"])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def server_program():
    return os.environ.get("TEST_MYSQLD") or find_program("mariadbd", "mysqld")


def whats_missing():
    if not server_program():
        return "no MariaDB or MySQL server is installed"
    if not importlib.util.find_spec("MySQLdb"):
        return "mysqlclient is not installed: add the client headers and run `make setup`"
    return None


def free_port():
    """One that stays free until its server starts, and while that is down."""
    for port in itertools.islice(_ports, _PORTS_A_PROCESS):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


class Server:
    def __init__(self, folder, is_unsynced=False):
        self.folder = Path(folder)
        self.port = free_port()
        self._process = None
        self._options = [
            "--no-defaults",
            f"--datadir={self.folder / 'data'}",
            f"--user={getpass.getuser()}",
            f"--tmpdir={self.folder}",
        ]
        version = subprocess.check_output([server_program(), "--version"], text=True)
        self.is_mariadb = "MariaDB" in version
        if self.is_mariadb:
            self._options += _UNSYNCED if is_unsynced else []
            installer = find_program("mariadb-install-db", "mysql_install_db")
            create = [installer, *self._options, "--auth-root-authentication-method=normal"]
            create += ["--skip-test-db", "--innodb-log-file-size=16M"]
        else:
            create = [server_program(), *self._options, "--initialize-insecure"]
            self._options.append("--mysqlx=OFF")
        subprocess.run(create, check=True, capture_output=True)
        self.start()
        self.execute(f"CREATE USER {USER}@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'")

    def start(self, *options):
        command = [server_program(), *self._options, *options, f"--port={self.port}"]
        command += ["--bind-address=127.0.0.1", f"--socket={self.folder / 'socket'}"]
        command += ["--character-set-server=latin1", "--skip-name-resolve"]
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(self._answers)

    def _answers(self):
        import MySQLdb

        assert self._process.poll() is None, (self.folder / "log").read_text()
        with suppress(MySQLdb.OperationalError):
            return self.execute("SELECT 1")

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def execute(self, statement, database=""):
        import MySQLdb

        options = {"user": "root", "unix_socket": str(self.folder / "socket"), "charset": "utf8mb4"}
        with closing(MySQLdb.connect(database=database, autocommit=True, **options)) as connection:
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall()

    def new_database(self):
        """An empty database, as the settings that name it."""
        name = f"news{next(_databases)}"
        self.execute(f"CREATE DATABASE {name}")
        self.execute(f"GRANT ALL ON {name}.* TO {USER}@'127.0.0.1'")
        return {
            "MYSQL_HOST": "127.0.0.1",
            "MYSQL_PORT": str(self.port),
            "MYSQL_DBNAME": name,
            "MYSQL_USER": USER,
            "MYSQL_PASSWORD": PASSWORD,
        }
