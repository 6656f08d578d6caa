import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def receiver():
    """A webhook. `taken` holds what it has accepted, `tries` counts every POST."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = server.status
            if status == 200:
                server.taken.append(body)
            server.tries += 1
            self.send_response(status)
            self.end_headers()
            self.wfile.write(server.answer)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.taken, server.tries, server.status, server.answer = [], 0, 200, b"ok"
        server.url = f"http://127.0.0.1:{server.server_port}/hook/s3cr3t"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
