"""A browser's credentials. All derive from one secret, so a new secret revokes them all.

| The link's token | Is exchanged for the next two. It expires, as links linger in histories |
| The cookie       | Opens the page's files, which hold nothing of the user's               |
| The key          | Opens the socket, which carries everything else                        |
| The spare        | A second cookie, only over HTTPS, that is exchanged for the key        |

The cookie is not enough, because a browser sends cookies to every port of a host, where another
user may listen. The key stays in the page's storage, which is kept by port. The page only signs a
challenge with the key, so whoever takes our port while we are down learns nothing from the page.

Safari deletes a page's storage after seven days without a visit, but keeps its cookies and its
cache. So each time that the page loads, it shows its key at /key, and the answer leaves a way back:

- Over HTTPS, the spare. It is sent only to /key, and only to a holder of the name's certificate.
- Otherwise the answer itself, in the browser's cache, which is kept by port too.
"""

from __future__ import annotations

import hmac
import json
import os
import re
import secrets
import time
from typing import Literal

from claude_status.system import paths, stored
from claude_status.system.files import write_private

LINK_MINUTES = 15
_FORMAT = stored.Format()
_FILE = "web-secret.json"


def revoke() -> None:
    os.makedirs(paths.state(), mode=0o700, exist_ok=True)
    record = {"version": _FORMAT.version, "secret": secrets.token_hex(32)}
    write_private(paths.state(_FILE), json.dumps(record), durable=True)


def link(url: str) -> str:
    return f"{url}/?token={_token(str(int(time.time()) + LINK_MINUTES * 60))}"


def judge(token: str) -> Literal["fresh", "expired", "revoked", "broken"]:
    if not re.fullmatch(r"[0-9]{1,12}\.[0-9a-f]{32}", token):
        return "broken"
    expiry = token.partition(".")[0]
    if not is_same(token, _token(expiry)):
        return "revoked"
    # The upper bound is for a clock that has been set back since.
    return "fresh" if 0 < int(expiry) - time.time() <= LINK_MINUTES * 60 else "expired"


def cookie(host: str) -> str:
    return _sign(_secret(), f"cookie {host}")


def key(host: str) -> str:
    return _sign(_secret(), f"key {host}")


def spare(host: str) -> str:
    return _sign(_secret(), f"spare {host}")


def is_proof(proof: str, key: str, challenge: str) -> bool:
    """A browser can sign only on loopback or over HTTPS. Elsewhere the page sends the key."""
    return is_same(proof, _sign(key, challenge)) or is_same(proof, key)


def is_same(given: str, expected: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, expected)


def _token(expiry: str) -> str:
    return f"{expiry}.{_sign(_secret(), f'link {expiry}')[:32]}"  # 128 bits fit a small QR code


def _sign(secret: str, text: str) -> str:
    return hmac.new(secret.encode(), text.encode(errors="replace"), "sha256").hexdigest()


def _secret() -> str:
    """Read each time, so that revoking takes effect at once."""
    try:
        return str(_FORMAT.read(paths.state(_FILE))["secret"])
    except (FileNotFoundError, stored.Unreadable, KeyError):
        revoke()
        return _secret()
