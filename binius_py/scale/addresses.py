"""Checks the way to a Dask scheduler: that it is private, and that the scheduler answers on it.

Dask takes most mistakes with TLS for a slow start, and tries again in silence for a minute.
"""

import ipaddress
import socket
import ssl
import time
from typing import Any

from distributed import Security
from distributed.comm.addressing import get_address_host, get_address_host_port, parse_address

from binius_py.core.errors import BackendUnavailable, InputError

PATIENCE_SECONDS = 8.0
"""Enough for a scheduler that was started just before."""

_SECONDS_BETWEEN_TRIES = 0.1


def require_private_channel(address: str) -> None:
    """Looks only at the address's text, so a refusal sends nothing anywhere."""
    try:
        scheme, _ = parse_address(address)
        if scheme in ("tls", "inproc"):
            return
        host = get_address_host(address)
    except (ValueError, ImportError) as error:
        raise InputError(f"{address!r} is not a scheduler's address: {error}") from None
    if not _is_loopback(host):
        raise InputError(
            f"private inputs would travel unencrypted to {address!r}: "
            "a scheduler or worker that is not on loopback needs a tls:// address"
        )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def require_answer(address: str, tls: Security | None) -> None:
    if fault := _fault(address, tls or Security()):
        raise BackendUnavailable(f"cannot reach the scheduler {address!r}: {fault}")


def _fault(address: str, tls: Security) -> str | None:
    scheme, _ = parse_address(address)
    try:
        arguments = tls.get_connection_args("client")
    except OSError as error:
        return f"the TLS files are not an authority, a certificate and its key, in PEM ({error})"
    if scheme == "tcp" and arguments["require_encryption"]:
        return "there are TLS settings, so the address must start with tls://"
    if scheme not in ("tcp", "tls"):
        return None
    if scheme == "tls" and arguments["ssl_context"] is None:
        return "TLS needs an authority's file, a certificate and its key"
    try:
        with _connect(*get_address_host_port(address)) as plain:
            if scheme == "tls":
                return _tls_fault(plain, arguments)
            return None if _greets(plain) else "it is silent; if it uses TLS, write tls://"
    except (OSError, ValueError, OverflowError) as error:
        return str(error)


def _tls_fault(plain: socket.socket, arguments: dict[str, Any]) -> str | None:
    name = (arguments["extra_conn_args"] or {}).get("server_hostname")
    try:
        secure = arguments["ssl_context"].wrap_socket(plain, server_hostname=name)
    except ssl.SSLCertVerificationError as error:
        return f"our authority's file does not vouch for its certificate ({error.verify_message})"
    except OSError as error:
        return f"the TLS handshake failed, so it may not use TLS ({error})"
    with secure:  # in TLS 1.3, a client learns that it was refused only when it reads
        return None if _greets(secure) else "it does not accept our certificate"


def _connect(host: str, port: int) -> socket.socket:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return socket.create_connection((host, port), PATIENCE_SECONDS)
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(_SECONDS_BETWEEN_TRIES)


def _greets(connection: socket.socket) -> bool:
    """A Dask server speaks first."""
    try:
        return bool(connection.recv(1 << 12))
    except OSError:
        return False
