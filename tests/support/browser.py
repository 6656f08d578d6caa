"""A real headless Chromium, driven through ChromeDriver's WebDriver protocol."""

import base64
import json
import os
import shutil
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from tests.support.mysql import free_port
from tests.support.runner import PATIENCE

TAB, ENTER = "\ue004", "\ue007"

_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server""".split()
# Going back shows a page from memory, as in a whole Chromium.
_FLAGS += ["--enable-bfcache"]
# It makes a new frame for each page, which is slow.
_FLAGS += ["--disable-features=RenderDocument"]
# No name resolves, so the browser can reach nothing but the tests' own servers.
_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*"


def _chromium():
    """The headless shell is the same engine, and starts in a fraction of the time."""
    shell = shutil.which("chromium-headless-shell")
    return os.environ.get("TEST_CHROMIUM") or shell or shutil.which("chromium")


def whats_missing():
    if not (_chromium() and shutil.which("chromedriver")):
        return "Chromium and ChromeDriver are not installed"
    return None


class Browser:
    def __init__(self, port, profile, program):
        self._port, self._session = port, "/session"
        flags = [*_FLAGS, _LOOPBACK_ONLY, f"--user-data-dir={profile}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium does not start as root otherwise
        wanted = {
            "goog:chromeOptions": {"binary": program, "args": flags},
            "goog:loggingPrefs": {"performance": "ALL"},
        }
        if "headless-shell" in program:
            wanted["browserName"] = "chrome-headless-shell"
        self._session += (
            "/" + self._call("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
        )

    def _call(self, path, body=None, method="POST"):
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE)) as connection:
            connection.request(method, self._session + path, body and json.dumps(body))
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def open(self, url):
        """Returns once the page has loaded."""
        self._call("/url", {"url": url})

    def requests_of(self, url):
        """Go there from a blank page, and return every URL that it asked for."""
        self.open("about:blank")
        self._requests()
        self.open(url)
        return self._requests()

    def _requests(self):
        entries = self._call("/se/log", {"type": "performance"})
        events = (json.loads(entry["message"])["message"] for entry in entries)
        sent = (event for event in events if event["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def evaluate(self, expression):
        return self._call("/execute/sync", {"script": f"return {expression}", "args": []})

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.innerText.trim())"
        )

    def click(self, selector):
        found = self._call("/element", {"using": "css selector", "value": selector})
        self._call(f"/element/{next(iter(found.values()))}/click", {"button": 0})

    def press(self, keys):
        """Types into whatever has the focus."""
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._call("/actions", {"actions": [{"type": "key", "id": "keys", "actions": steps}]})

    def devtools(self, command, **parameters):
        return self._call("/goog/cdp/execute", {"cmd": command, "params": parameters})

    def emulate(self, width=1280, height=900, scheme="light", scripts=True):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.devtools("Emulation.setEmulatedMedia", features=features)
        self.devtools("Emulation.setScriptExecutionDisabled", value=not scripts)

    def screenshot(self):
        """A PNG of the window."""
        return base64.b64decode(self._call("/screenshot", method="GET"))

    def close(self):
        self._call("", method="DELETE")


@contextmanager
def opened(profile):
    port = free_port()
    with subprocess.Popen(["chromedriver", f"--port={port}"], stdout=subprocess.PIPE) as driver:
        try:
            assert any(b"started successfully" in line for line in driver.stdout)
            with closing(Browser(port, profile, _chromium())) as browser:
                yield browser
        finally:
            driver.terminate()
