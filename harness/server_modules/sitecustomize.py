"""Loaded into every server that the harness starts, to keep it off the network.

Galaxy has no setting for some of its calls, such as the one that looks up each citation's DOI.
"""

import socket

_resolve = socket.getaddrinfo


def _resolve_loopback(host, *arguments, **settings):
    if host not in ("127.0.0.1", b"127.0.0.1", "localhost", None):
        raise socket.gaierror(socket.EAI_NONAME, f"this server is kept offline, so it does not look up {host}")
    return _resolve(host, *arguments, **settings)


socket.getaddrinfo = _resolve_loopback
