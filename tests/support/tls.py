"""Sites that speak https."""

import datetime
import ipaddress
import ssl

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from .sites import Desk


def tls_site(folder, certified_host=None):
    """A site with a certificate of its own making, and the file that a client can trust it by."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    site, key = Desk(tls=context), ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=test"), datetime.datetime.now(datetime.UTC)
    address = x509.IPAddress(ipaddress.ip_address(certified_host or site.host))
    day = datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, folder / "site.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    context.load_cert_chain(file)
    return site, str(file)
