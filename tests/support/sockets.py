"""The server's end of a WebSocket, and an app that lives on one."""

import json
import re
import time

from wsproto import ConnectionType, WSConnection, events

from .apps import SOURCES, App
from .server import Reply


def web_socket(answer):
    """`answer` takes each message, and gives those that are sent back."""

    def talk(handler):
        wire = WSConnection(ConnectionType.SERVER)
        headers = [(name.encode(), value.encode()) for name, value in handler.headers.items()]
        wire.initiate_upgrade_connection(headers, handler.path)
        while True:
            for event in wire.events():
                if isinstance(event, events.Request):
                    accepted = events.AcceptConnection(next(iter(event.subprotocols), None))
                    handler.wfile.write(wire.send(accepted) + wire.send(events.Ping()))
                elif isinstance(event, events.Message):
                    for message in answer(event.data):
                        is_event = isinstance(message, events.Event)
                        handler.wfile.write(
                            wire.send(message if is_event else events.Message(message))
                        )
                elif isinstance(event, events.CloseConnection):
                    return
            wire.receive_data(handler.rfile.read1() or None)

    return Reply(status=101, upgrade=talk)


class SocketApp(App):
    """All its data comes over a WebSocket. `said` has each message's time and text."""

    script = re.sub(
        r", get = .*", ";\n" + (SOURCES / "socket.js").read_text("utf-8"), App.script, count=1
    )

    def __init__(self, count, **options):
        self.said = []
        super().__init__(count, **options)

    def get(self, path):
        return web_socket(self.reply_to) if path == "/live" else super().get(path)

    def reply_to(self, message):
        self.said.append((time.monotonic(), message))
        number, path = json.loads(message)
        return [f"[{number}, {self.get(f'/api/{path}').body.decode()}]"]
