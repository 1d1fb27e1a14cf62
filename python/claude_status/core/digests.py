"""A one-way digest that costs the tracker no memory."""

from __future__ import annotations

# This is hashlib's own blake2s. Importing hashlib also loads OpenSSL, which takes 4 MB.
from _blake2 import blake2s


def one_way(text: str) -> str:
    return blake2s(ascii(text).encode()).hexdigest()
