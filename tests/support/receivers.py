"""What alerts are sent to."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def receiver():
    """A webhook. `taken` holds what it has accepted, `tries` the time of every POST.

    `reply(body)` may give a status, headers and an answer in place of `status` and "ok".
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.tries.append(time.monotonic())
            special = server.reply(body)
            status, headers, answer = special or (server.status, {}, b"ok")
            if status == 200 and not special:
                server.taken.append(body)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.taken, server.tries, server.status, server.reply = [], [], 200, lambda body: None
        server.url = f"http://127.0.0.1:{server.server_port}/hook/s3cr3t"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
