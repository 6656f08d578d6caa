"""Verify certificates against the system's authorities, and a site rule's for its own host."""

from typing import Any

from cachetools import LRUCache
from cryptography.x509 import load_pem_x509_certificates
from OpenSSL.crypto import X509
from twisted.internet.ssl import CertificateOptions, platformTrust
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from newscrawler.downloads import compat


@implementer(IPolicyForHTTPS)
class TrustPolicy:
    """Scrapy's own reads all the authorities again for each connection, on the reactor."""

    def __init__(self, scrapys: Any) -> None:
        self._scrapys = scrapys
        self._options: LRUCache[str, CertificateOptions] = LRUCache(50)
        self._extra: dict[str, str] = {}

    def trust(self, host: str, pem: str | None) -> None:
        """For the next connections to this host."""
        if pem:
            self._extra[host] = pem
        else:
            self._extra.pop(host, None)

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        name = hostname.decode("ascii")
        options = self._options_with(self._extra.get(name.lower(), ""))
        return compat.verifying(name, options)

    def _options_with(self, pem: str) -> CertificateOptions:
        if pem not in self._options:
            chosen = compat.certificate_options(self._scrapys)
            options = self._options[pem] = CertificateOptions(trustRoot=platformTrust(), **chosen)
            store = options.getContext().get_cert_store()
            assert store
            for certificate in load_pem_x509_certificates(pem.encode()) if pem else ():
                store.add_cert(X509.from_cryptography(certificate))
        return self._options[pem]
