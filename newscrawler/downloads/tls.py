"""Verify certificates against the usual authorities, and a site rule's for its own host."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache
from cryptography import x509
from OpenSSL import SSL
from OpenSSL.crypto import X509, X509Store, X509StoreContext, X509StoreContextError
from twisted.internet.ssl import CertificateOptions
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from newscrawler.core import trust
from newscrawler.downloads import compat

_NO_ISSUER = SSL.X509VerificationCodes.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY


@dataclass(frozen=True)
class BrokenChain:
    """The last certificate that a server sent, which no known authority has signed."""

    last: x509.Certificate
    store: X509Store

    def mend(self, issuers: list[x509.Certificate]) -> bool:
        """Keep those that lead to a trusted root. Anyone may have sent them, so no others."""
        offered = [X509.from_cryptography(each) for each in issuers]
        check = X509StoreContext(self.store, X509.from_cryptography(self.last), offered)
        with suppress(X509StoreContextError):
            for issuer in check.get_verified_chain()[1:-1]:
                self.store.add_cert(issuer)
            return True
        return False


@implementer(IPolicyForHTTPS)
class TrustPolicy:
    """Scrapy's own reads all the authorities again for each connection, on the reactor."""

    def __init__(self, scrapys: Any) -> None:
        self._scrapys = scrapys
        self._options: LRUCache[str, CertificateOptions] = LRUCache(50)
        self._extra: dict[str, str] = {}
        # By host, how its latest handshake that lacked an issuer ended.
        self.broken_chains: LRUCache[str, BrokenChain] = LRUCache(1000)

    def trust(self, host: str, pem: str | None) -> None:
        """For the next connections to this host."""
        if pem:
            self._extra[host] = pem
        else:
            self._extra.pop(host, None)

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        name = hostname.decode("ascii")
        options = self._options_with(self._extra.get(name.lower(), ""))

        def note_fault(certificate: X509, code: int) -> None:
            self.broken_chains.pop(name.lower(), None)
            if code == _NO_ISSUER:
                with suppress(ValueError):  # too malformed to say where its issuer is
                    chain = BrokenChain(certificate.to_cryptography(), _store_of(options))
                    self.broken_chains[name.lower()] = chain

        return compat.verifying(name, options, note_fault)

    def _options_with(self, pem: str) -> CertificateOptions:
        if pem not in self._options:
            chosen = compat.certificate_options(self._scrapys)
            options = CertificateOptions(trustRoot=compat.NO_AUTHORITIES, **chosen)
            # Browsers still open servers that are older than RFC 5746.
            options.getContext().set_options(SSL.OP_LEGACY_SERVER_CONNECT)
            _add_authorities(_store_of(options), pem)
            self._options[pem] = options
        return self._options[pem]


def _store_of(options: CertificateOptions) -> X509Store:
    store: X509Store | None = options.getContext().get_cert_store()
    assert store
    return store


def _add_authorities(store: X509Store, pem: str) -> None:
    for file in trust.authority_files():
        store.load_locations(file)
    for folder in trust.authority_folders():
        store.load_locations(None, folder)
    own = x509.load_pem_x509_certificates(pem.encode()) if pem else []
    for encoded in trust.windows_authorities():
        with suppress(ValueError):  # OpenSSL has taken it, but this parser is stricter
            own.append(x509.load_der_x509_certificate(encoded))
    for certificate in own:
        store.add_cert(X509.from_cryptography(certificate))
