"""IMAGES_STORE on stand-ins for Aliyun OSS and Tencent COS, which take less than Amazon does."""

import threading

from tests.support.server import Reply, Site, png
from tests.support.tls import tls_site

KEYS = {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_MAX_ATTEMPTS": "1"}


class Store(Site):
    def get(self, path):
        return Reply()


def upload(crawler, store, **environment):
    gallery = Site()
    gallery.routes |= {"/": Reply(b'<img src="/a.png">'), "/a.png": png("a")}
    crawler.environment |= KEYS | environment | {"no_proxy": gallery.host}
    crawler.environment |= {"IMAGES_STORE": "s3://pictures/", "AWS_EC2_METADATA_DISABLED": "true"}
    crawler.seeds("[images]", gallery).crawl(spider="images")
    [put], [row] = store.hits, crawler.lines("images")
    return put, row["path"]


def test_a_picture_is_sent_plain_with_no_checksum_trailer(crawler, tmp_path):
    store, authority = tls_site(tmp_path, kind=Store)
    put, path = upload(crawler, store, AWS_ENDPOINT_URL=store.origin, AWS_CA_BUNDLE=authority)
    assert put.path == f"/pictures/{path}"
    assert put.headers["Content-Length"] == str(len(png("a").body))
    assert not [name for name in put.headers if "checksum" in name.lower() or "Trailer" in name]


def test_the_bucket_is_in_the_host_name_where_the_vendor_wants_it(crawler, monkeypatch):
    monkeypatch.setattr("newscrawler.pipelines.buckets._BUCKET_IN_HOST", (".vendor.invalid",))
    proxy, endpoint = Store(), "http://oss.vendor.invalid"
    put, path = upload(crawler, proxy, AWS_ENDPOINT_URL=endpoint, http_proxy=proxy.origin)
    assert put.path == f"http://pictures.oss.vendor.invalid/{path}"


def test_the_stores_name_is_not_looked_up_on_the_reactor(crawler, monkeypatch):
    threads = []

    def resolves_privately(host):
        threads.append(threading.current_thread())
        return False

    monkeypatch.setattr("newscrawler.core.credentials.resolves_privately", resolves_privately)
    proxy = Store()
    upload(crawler, proxy, AWS_ENDPOINT_URL="http://store.vendor.invalid", http_proxy=proxy.origin)
    assert threads
    assert threading.main_thread() not in threads
