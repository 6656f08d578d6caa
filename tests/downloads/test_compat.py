"""What downloads/compat.py relies on. After an upgrade, a failure here names what has moved."""

import inspect
import re
from pkgutil import resolve_name

import pytest

from newscrawler.downloads import compat
from tests.support.private_names import names_in

DOWNLOADER = "scrapy.core.downloader:Downloader"
HTTP = "scrapy.core.downloader.handlers.http11"
IMAGES = "scrapy.pipelines.images:ImagesPipeline"
REDIRECTS = "scrapy.downloadermiddlewares.redirect:BaseRedirectMiddleware"
POOL = "twisted.web.client:HTTPConnectionPool"
POLICY = "scrapy.core.downloader.contextfactory:_ScrapyClientContextFactory"

# With the arguments that are passed. Any others must have defaults.
CALLED = {
    f"{DOWNLOADER}._process_queue": "self slot",
    f"{HTTP}:_ScrapyAgent": "contextFactory bindAddress pool crawler",
    f"{HTTP}:_ScrapyAgent.download_request": "self request",
    f"{REDIRECTS}._redirect": "self redirected request reason",
    f"{REDIRECTS}._redirect_request_using_get": "self request response redirect_url",
    f"{POLICY}._get_cert_options_kwargs": "self",
    f"{POOL}._removeConnection": "self key connection",
    "scrapy.utils._download_handlers:wrap_twisted_exceptions": "",
    "twisted.internet._sslverify:OpenSSLDefaultPaths._addCACertsToContext": "self context",
    "twisted.internet.endpoints:HostnameEndpoint._hostAsBytesAndText": "host",
    "twisted.internet._sslverify:ClientTLSOptions": "createConnection hostname",
}
# With their parameters (`*` for any that are just passed on), and the method that calls them.
OVERRIDDEN = {
    f"{DOWNLOADER}._wait_for_download": ("self slot request queue_dfd", "_process_queue"),
    f"{HTTP}:_ScrapyAgent._cb_bodyready": ("self txresponse request *", "download_request"),
    f"{POOL}._putConnection": ("self key connection", "_newConnection"),
    f"{IMAGES}._get_store": ("self uri", "__init__"),
}
# With code that shows each to mean what it did.
USED = [
    (DOWNLOADER, 'slot_settings.get("delay", self._delay)'),
    (f"{HTTP}:HTTP11DownloadHandler", "pool=self._pool"),
    (f"{HTTP}:HTTP11DownloadHandler", "contextFactory=self._contextFactory"),
    (f"{HTTP}:HTTP11DownloadHandler", "bindAddress=self._bind_address"),
    (f"{HTTP}:_ScrapyAgent", "self._timeout_cl = reactor.callLater("),
    (f"{HTTP}:_ScrapyAgent", "txresponse.deliverBody("),
    (f"{HTTP}:_ResponseReader", "self._bodybuf.write(data)"),
    (f"{HTTP}:_LenientHTTPClientParser", "self.headerReceived(name, value.strip())"),
    (f"{HTTP}:_ResponseReader", "self._finished.cancel()"),
    (f"{POOL}._putConnection", "self._removeConnection, key, connection"),
    (f"{POOL}._putConnection", "self._timeouts[connection] = cid"),
    ("scrapy.utils.deprecate", "frm = inspect.stack()[1]"),
    ("scrapy.utils.deprecate", "inspect.getmodule(frm[0])"),
    ("scrapy.core.scraper", "await _parallel_asyncio("),
    ("scrapy.core.scraper", "it, self.concurrent_items, self._process_spidermw_output_async, "),
    ("scrapy.downloadermiddlewares.httpproxy", 'request.meta["_scheme_proxy"] = True'),
    ("scrapy.downloadermiddlewares.cookies", "_split_domain(domain)"),
]


def find(name):
    try:
        return resolve_name(name)
    except (ImportError, AttributeError) as error:
        pytest.fail(f"{name} is gone: {error}", pytrace=False)


def source_of(owner):
    if not inspect.isclass(owner):
        return inspect.getsource(owner)
    return "".join(inspect.getsource(part) for part in owner.__mro__ if "scrapy" in repr(part))


@pytest.mark.parametrize("name", CALLED)
def test_what_is_called_takes_the_same_arguments(name):
    parameters = inspect.signature(find(name)).parameters.values()
    passed = CALLED[name].split()
    needed = [each.name for each in parameters if each.name in passed or each.default is each.empty]
    assert needed == passed, f"the parameters of {name} have changed"


@pytest.mark.parametrize("name", OVERRIDDEN)
def test_what_is_overridden_is_still_called_in_the_same_way(name):
    parameters, caller = OVERRIDDEN[name]
    owner, _, method = name.rpartition(".")
    found = list(inspect.signature(find(name)).parameters)
    expected = parameters.removesuffix("*").split()
    found = found[: len(expected)] if parameters.endswith("*") else found
    assert found == expected, f"the parameters of {name} have changed"
    callers = [vars(base)[caller] for base in find(owner).__mro__[:-1] if caller in vars(base)]
    is_called = any(f"self.{method}" in inspect.getsource(each) for each in callers)
    assert is_called, f"{owner}.{caller} no longer calls {method}"


@pytest.mark.parametrize(("owner", "code"), USED)
def test_attributes_are_still_used_in_the_same_way(owner, code):
    is_there = code in source_of(find(owner))
    assert is_there, f"{owner} no longer has `{code}`"


def test_the_reader_asks_no_more_of_its_buffer_than_a_sink_has():
    asked = set(re.findall(r"_bodybuf\.(\w+)", source_of(find(f"{HTTP}:_ResponseReader"))))
    assert asked <= set(vars(compat.Sink))


def test_every_private_name_in_compat_is_watched_here():
    watched = set(re.findall(r"\w+", repr([CALLED, OVERRIDDEN, USED])))
    used = {name for _, name in names_in(compat)}
    assert len(used) > 10
    assert used <= watched
