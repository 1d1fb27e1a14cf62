"""The bytes that TCP connections have carried, from Linux's sock_diag, which needs no rights.

/proc/PID/io leaves out what a process receives with `recv`, which is most of any download.
"""

from __future__ import annotations

import socket
import struct
from collections.abc import Iterator
from contextlib import suppress

_NETLINK_SOCK_DIAG, _BY_FAMILY, _DUMP = 4, 20, 0x301
_INET_DIAG_INFO = 2
_ESTABLISHED = 1 << 1
_HEAD = struct.Struct("=IHH8x")  # of `nlmsghdr`: length, type and flags
_REQUEST = struct.Struct("=BBBxI48x")  # of `inet_diag_req_v2`: family, protocol, extras, states
_SOCKET = struct.Struct("=68xI")  # of `inet_diag_msg`: the inode
_ATTRIBUTE = struct.Struct("=HH")  # length and type
_TCP_INFO = struct.Struct("=120xQQ")  # bytes sent and acknowledged, and bytes received


def read() -> dict[int, tuple[int, int]]:
    """Bytes received and sent, by the socket's inode. Empty if the kernel will not say."""
    found = {}
    for family in (socket.AF_INET, socket.AF_INET6):
        with suppress(OSError, struct.error):
            for message in _dump(family):
                (inode,), start = _SOCKET.unpack_from(message), _SOCKET.size
                while start < len(message):
                    length, kind = _ATTRIBUTE.unpack_from(message, start)
                    if kind == _INET_DIAG_INFO:
                        sent, received = _TCP_INFO.unpack_from(message, start + _ATTRIBUTE.size)
                        found[inode] = received, sent
                    start += _aligned(length)
    return found


def _dump(family: int) -> Iterator[bytes]:
    request = _REQUEST.pack(family, socket.IPPROTO_TCP, 1 << _INET_DIAG_INFO - 1, _ESTABLISHED)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.setblocking(False)  # the kernel fills in each part of its answer during our call
        kernel.send(_HEAD.pack(_HEAD.size + len(request), _BY_FAMILY, _DUMP) + request)
        while data := kernel.recv(1 << 15):
            start = 0
            while start < len(data):
                length, kind, _ = _HEAD.unpack_from(data, start)
                if kind != _BY_FAMILY:  # the end, or an error
                    return
                yield data[start + _HEAD.size : start + length]
                start += _aligned(length)


def _aligned(length: int) -> int:
    return max(4, (length + 3) & ~3)
