"""WebSockets and event streams work, and get no further than any other request."""

import threading
from functools import partial

import pytest
from wsproto.events import TextMessage

from tests.support.apps import App, assert_collected
from tests.support.runner import PATIENCE, wait_until
from tests.support.server import Reply, Site, redirect
from tests.support.sockets import SocketApp, web_socket
from tests.support.tls import Certificate, tls_site
from tests.support.tunnel import Tunnel

pytestmark = [pytest.mark.usefixtures("browser"), pytest.mark.slow]

OTHER_SOCKETS = """
    const tell = path => fetch(`/told${path}`);
    const paths = ["NEIGHBOUR/live", "/private/live", "/bounce", "/nonsense", "/large"];
    if (id) for (const path of paths) {
      const other = new WebSocket(new URL(path, location).href.replace("http", "ws"));
      other.onopen = () => { tell(`/open${path}`); other.send(new Uint8Array([1, 2])); };
      other.onmessage = async ({data}) => tell(`/got/${data.length ?? data.size}`);
    }
"""
FLOODS = """
    const flood = (path, count) => new Promise(closed => {
      const other = new WebSocket(location.origin.replace("http", "ws") + path);
      other.onopen = () => { for (let n = 0; n < count; n++) other.send(`${n}`); };
      other.onclose = () => closed(fetch(`/closed${path}`));
    });
    if (id) flood("/unfinished", 2).then(() => flood("/endless", 1))
      .then(() => flood("/deaf", 250));
"""


def test_an_app_on_a_web_socket_is_collected_and_watched_with_no_browser(crawler, tmp_path):
    authority = Certificate()
    crawler.environment["SSL_CERT_FILE"] = authority.save(tmp_path)
    site, _ = tls_site(tmp_path, kind=partial(SocketApp, 4), issuer=authority)
    crawler.seeds(site).crawl("recheck=false")
    assert_collected(crawler, site)
    names = "Origin", "Cookie", "Sec-WebSocket-Protocol"
    sent = {tuple(map(hit.headers.get, names)) for hit in site.hits if hit.path == "/live"}
    assert sent == {(site.origin, "reader=7", "news.v1")}

    site.hits.clear()
    crawler.crawl("recheck=false", BROWSER_PATH="/no/browser/is/needed")
    assert site.paths() == ["/robots.txt", "/live"]
    assert not crawler.reasons()
    site.publish()
    output = crawler.attempt("recheck=false", BROWSER_PATH="/no/browser/is/needed").output
    assert "needs a browser" in output


def test_a_secure_socket_goes_through_the_proxys_tunnel(crawler, tmp_path):
    authority = Certificate()
    site, _ = tls_site(tmp_path, kind=partial(SocketApp, 1), issuer=authority)
    proxy = Tunnel(site)
    crawler.environment |= {"SSL_CERT_FILE": authority.save(tmp_path), "https_proxy": proxy.origin}
    crawler.seeds(site).crawl()
    assert_collected(crawler, site)
    assert site.count("/live") and site.connections == len(proxy.asked)
    assert set(proxy.asked) == {f"CONNECT {site.host}:{site.port}"}


def test_sockets_obey_the_address_guard_robots_txt_the_pace_and_the_size_limit(crawler):
    site, neighbour = SocketApp(1), Site()
    site.robots += "Crawl-delay: 0.1\n"
    site.extra = OTHER_SOCKETS.replace("NEIGHBOUR", neighbour.origin)
    site.extra += "if (id) for (const n of [1, 2, 3]) get(`list?page=${n}`);"
    # A page is given only a moment for what a socket may bring.
    site.extra += "if (id) fetch('/wait')"
    site.routes |= {
        "/private/live": web_socket(list),
        "/bounce": redirect(neighbour.origin),
        "/nonsense": Reply(status=101),
        "/large": web_socket(lambda message: [bytes(message) * 2, "x" * 200_000]),
        "/wait": lambda: (
            wait_until(lambda: site.count("/told") >= 2 and len(site.said) >= 5) and Reply()
        ),
    }
    crawler.seeds(site).crawl(DOWNLOAD_MAXSIZE=100_000)
    assert_collected(crawler, site)
    assert neighbour.connections == 0 and not site.count("/private")
    assert site.count("/bounce") and site.count("/nonsense")
    # The page sends the two side by side, so either may arrive first.
    assert sorted(it for it in site.paths() if "told" in it) == ["/told/got/4", "/told/open/large"]
    # From the story's handshake, since the first of its four messages may be heard late.
    opened_at = max(hit.at for hit in site.hits if hit.path == "/live")
    assert len(site.said) == 5 and site.said[-1][0] - opened_at >= 0.3
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in site.hits} == {"newscrawler"}


def test_a_flood_from_either_end_closes_the_socket(crawler, tmp_path):
    authority, is_cut_off = Certificate(), threading.Event()
    crawler.environment["SSL_CERT_FILE"] = authority.save(tmp_path)
    site, _ = tls_site(tmp_path, kind=partial(App, 1), issuer=authority)
    site.robots += "Crawl-delay: 0.05\n"
    site.extra = FLOODS + "if (id) fetch('/wait')"

    def endless(_):
        try:
            while True:
                yield "x" * 1000
        finally:
            is_cut_off.set()

    ends = []

    def wait():
        wait_until(lambda: site.count("/closed/deaf"))
        ends.append(is_cut_off.wait(PATIENCE))

    site.routes |= {
        "/unfinished": web_socket(lambda _: [TextMessage("x" * 60_000, message_finished=False)]),
        "/endless": web_socket(endless),
        "/deaf": web_socket(lambda _: []),
        "/wait": wait,
    }
    crawler.seeds(site).crawl(DOWNLOAD_MAXSIZE=100_000)
    assert_collected(crawler, site)
    assert site.count("/closed") == 3 and ends == [True]


def test_an_app_on_an_event_stream_that_never_ends(crawler):
    class Streaming(App):
        script = App.script.replace(
            'fetch("/api/" + path).then(r => r.json())',
            "new Promise(got => new EventSource(`/api/${path}`).onmessage ="
            " event => got(JSON.parse(event.data)))",
        )

        def get(self, path):
            reply = super().get(path)

            def events():
                yield b"data: " + reply.body + b"\n\n"
                is_over.wait(PATIENCE)

            return Reply(kind="text/event-stream", stream=events) if "/api/" in path else reply

    site, is_over = Streaming(1), threading.Event()
    crawler.seeds(site).crawl()
    is_over.set()
    assert_collected(crawler, site)
    assert {hit.headers["Accept"] for hit in site.hits if "/api/" in hit.path} == {
        "text/event-stream"
    }
