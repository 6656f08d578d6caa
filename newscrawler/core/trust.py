"""The certificate authorities that every connection trusts."""

import logging
import os
import ssl
import sys
from functools import lru_cache
from pathlib import Path

import certifi

logger = logging.getLogger(__name__)

# Debian and Arch, Fedora, openSUSE, and Alpine and the BSDs. OpenSSL's own default is wherever it
# was built, and is dropped once SSL_CERT_FILE is set.
SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def authority_files() -> tuple[str, ...]:
    """The system's bundle, or else Mozilla's, and the user's SSL_CERT_FILE."""
    files = [file for file in SYSTEM_BUNDLES if Path(file).is_file()][:1]
    # macOS has such a file too, but does not keep it current.
    if not files or sys.platform == "darwin":
        files.append(certifi.where())
    own = os.environ.get("SSL_CERT_FILE")
    return (*files, own) if own and own not in files and _is_bundle(own) else tuple(files)


def authority_folders() -> list[str]:
    named = os.environ.get("SSL_CERT_DIR", "").split(os.pathsep)
    return [folder for folder in ("/etc/ssl/certs", *named) if folder and Path(folder).is_dir()]


def windows_authorities() -> list[bytes]:
    """In DER. Windows fetches its roots as it needs them, so these are not enough by themselves."""
    if sys.platform == "win32":
        return ssl.create_default_context().get_ca_certs(binary_form=True)
    return []


@lru_cache(maxsize=1)
def _is_bundle(file: str) -> bool:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        logger.warning("Going on without SSL_CERT_FILE, %s: %s.", file, cause)
        return False
    return True


def client_context() -> ssl.SSLContext:
    """For clients that use Python's own TLS."""
    return _context(authority_files())


@lru_cache(maxsize=1)
def _context(files: tuple[str, ...]) -> ssl.SSLContext:
    context = ssl.create_default_context()
    # From 3.13 on, Python refuses home-made authorities that browsers and the crawl accept.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    for file in files:
        context.load_verify_locations(file)
    return context
