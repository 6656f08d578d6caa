"""WebSockets work, and get no further than any other request."""

from functools import partial

import pytest

from tests.support.apps import SocketApp, assert_collected, web_socket
from tests.support.server import Reply, Site, redirect
from tests.support.tls import Certificate, tls_site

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


def test_sockets_obey_the_address_guard_robots_txt_the_pace_and_the_size_limit(crawler):
    site, neighbour = SocketApp(1), Site()
    site.robots += "Crawl-delay: 0.1\n"
    site.extra = OTHER_SOCKETS.replace("NEIGHBOUR", neighbour.origin)
    site.extra += "if (id) for (const n of [1, 2, 3]) get(`list?page=${n}`)"
    site.routes |= {
        "/private/live": web_socket(list),
        "/bounce": redirect(neighbour.origin),
        "/nonsense": Reply(status=101),
        "/large": web_socket(lambda message: [bytes(message) * 2, "x" * 200_000]),
    }
    crawler.seeds(site).crawl(DOWNLOAD_MAXSIZE=100_000)
    assert_collected(crawler, site)
    assert neighbour.connections == 0 and not site.count("/private")
    assert site.count("/bounce") and site.count("/nonsense")
    assert [it for it in site.paths() if "told" in it] == ["/told/open/large", "/told/got/4"]
    times = [at for at, _ in site.said]
    assert len(times) == 5 and times[-1] - times[1] > 0.25
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in site.hits} == {"newscrawler"}
