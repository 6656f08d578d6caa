"""IMAGES_STORE on stand-ins for Aliyun OSS and Tencent COS, which take less than Amazon does."""

import threading
from types import SimpleNamespace

import pytest
from botocore.session import get_session

from newscrawler.pipelines.buckets import suit_other_vendors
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


def test_a_private_store_is_reached_past_the_proxy(crawler):
    store, proxy = Store(), Store()
    put, path = upload(crawler, store, AWS_ENDPOINT_URL=store.origin, http_proxy=proxy.origin)
    assert put.path == f"/pictures/{path}"
    assert not proxy.hits


@pytest.mark.parametrize("host", ["s3.oss-cn-hangzhou.aliyuncs.com", "cos.ap-beijing.myqcloud.com"])
def test_aliyun_and_tencent_are_such_vendors(host):
    keys = {"aws_access_key_id": "key", "aws_secret_access_key": "secret"}
    made = get_session().create_client("s3", "r", endpoint_url=f"https://{host}", **keys)
    store = SimpleNamespace(s3_client=made, AWS_SESSION_TOKEN=None, AWS_VERIFY=None)
    vars(store).update({name.upper(): value for name, value in keys.items()})
    suit_other_vendors(store)
    # Signing a URL sends nothing.
    url = store.s3_client.generate_presigned_url("put_object", {"Bucket": "pictures", "Key": "a"})
    assert url.startswith(f"https://pictures.{host}/a?")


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
