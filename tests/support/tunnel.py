"""A proxy that answers CONNECT, and leads every tunnel to one site."""

import socket
import threading
from contextlib import suppress


class Tunnel:
    def __init__(self, site):
        self.asked = []
        self._target = site.host, site.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        _in_background(self._accept)

    def _accept(self):
        while True:
            _in_background(self._serve, self._listener.accept()[0])

    def _serve(self, client):
        with client, socket.create_connection(self._target) as server:
            self.asked.append(client.recv(4096).decode().rpartition(" HTTP/")[0])
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            _in_background(_pass_on, server, client)
            _pass_on(client, server)


def _pass_on(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def _in_background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()
