"""Certificates, and sites that speak https."""

import ctypes
import ctypes.util
import datetime
import ipaddress
import socket
import ssl
import threading
import uuid

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import AuthorityInformationAccessOID

from .sites import Desk


class Certificate:
    """A server's if it has a host, else an authority's. With no issuer, it signs itself."""

    def __init__(self, host=None, issuer=None, issuer_url=None):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name.from_rfc4514_string(f"CN={uuid.uuid4().hex}")
        signer, now, day = (
            issuer or self,
            datetime.datetime.now(datetime.UTC),
            datetime.timedelta(1),
        )
        extensions = [x509.BasicConstraints(ca=True, path_length=None)]
        if host:
            extensions = [x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(host))])]
        if issuer_url:
            place = x509.UniformResourceIdentifier(issuer_url)
            access = x509.AccessDescription(AuthorityInformationAccessOID.CA_ISSUERS, place)
            extensions.append(x509.AuthorityInformationAccess([access]))
        builder = x509.CertificateBuilder(
            signer.name, self.name, self.key.public_key(), 1, now - 400 * day, now + day
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        self.signed = builder.sign(signer.key, hashes.SHA256())
        self.der = self.signed.public_bytes(serialization.Encoding.DER)

    def save(self, folder):
        """A file with the certificate and its key."""
        pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
        secret = self.key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
        file = folder / f"{uuid.uuid4().hex}.pem"
        file.write_bytes(self.signed.public_bytes(pem) + secret)
        return str(file)


def tls_site(folder, certified_host=None, kind=Desk, **signing):
    """A site that sends only its own certificate, and the file of that."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    site = kind(tls=context)
    file = Certificate(certified_host or site.host, **signing).save(folder)
    context.load_cert_chain(file)
    return site, file


def gnutls_is_missing():
    return None if ctypes.util.find_library("gnutls") else "the GnuTLS library is not installed"


def legacy_site(file, page):
    """The URL of a server without secure renegotiation, which OpenSSL can no longer play."""
    gnutls, credentials = ctypes.CDLL(ctypes.util.find_library("gnutls")), ctypes.c_void_p()
    server = certificates = pem = 1
    path = file.encode()
    gnutls.gnutls_certificate_allocate_credentials(ctypes.byref(credentials))
    assert gnutls.gnutls_certificate_set_x509_key_file(credentials, path, path, pem) >= 0
    listener = socket.create_server(("127.0.0.1", 0))
    priorities = b"NORMAL:-VERS-TLS1.3:%DISABLE_SAFE_RENEGOTIATION"
    reply = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n" % len(page) + page

    def serve():
        while True:
            with listener.accept()[0] as client:
                session, request = ctypes.c_void_p(), ctypes.create_string_buffer(9999)
                gnutls.gnutls_init(ctypes.byref(session), server)
                gnutls.gnutls_priority_set_direct(session, priorities, None)
                gnutls.gnutls_credentials_set(session, certificates, credentials)
                gnutls.gnutls_transport_set_int2(session, client.fileno(), client.fileno())
                if gnutls.gnutls_handshake(session) == 0:
                    gnutls.gnutls_record_recv(session, request, ctypes.c_size_t(len(request)))
                    gnutls.gnutls_record_send(session, reply, ctypes.c_size_t(len(reply)))
                gnutls.gnutls_deinit(session)

    threading.Thread(target=serve, daemon=True).start()
    return f"https://127.0.0.1:{listener.getsockname()[1]}/"
