"""Speak the S3 that stores other than Amazon's understand."""

from urllib.parse import urlsplit

from scrapy.pipelines.files import S3FilesStore

from newscrawler.core.credentials import must_bypass_proxy

_AMAZON = (".amazonaws.com", ".amazonaws.com.cn")
# Aliyun OSS, Tencent COS, Huawei OBS and Volcengine TOS want the bucket in the host name. A server
# of one's own seldom has names for its buckets.
_BUCKET_IN_HOST = (".aliyuncs.com", ".myqcloud.com", ".myhuaweicloud.com", ".volces.com")


def suit_other_vendors(store: S3FilesStore) -> None:
    """Scrapy has no setting for its client's configuration, so the store gets another client."""
    import botocore.session
    from botocore.config import Config

    made = store.s3_client.meta
    host = urlsplit(made.endpoint_url).hostname or ""
    if host.endswith(_AMAZON):
        return
    config = Config(
        # By default the body would go in aws-chunked framing, with a checksum in a trailer.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
        s3={"addressing_style": "virtual"} if host.endswith(_BUCKET_IN_HOST) else None,
        proxies={} if must_bypass_proxy(made.endpoint_url) else None,
        max_pool_connections=made.config.max_pool_connections,
    )
    store.s3_client = botocore.session.get_session().create_client(
        "s3",
        aws_access_key_id=store.AWS_ACCESS_KEY_ID,
        aws_secret_access_key=store.AWS_SECRET_ACCESS_KEY,
        aws_session_token=store.AWS_SESSION_TOKEN,
        endpoint_url=made.endpoint_url,
        region_name=made.region_name,
        verify=store.AWS_VERIFY,
        config=config,
    )
