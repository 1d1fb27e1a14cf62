"""The connection to a host, with a shell script in place of ssh."""

from unittest import mock

import pytest

from claude_status.answering import remote
from claude_status.core.errors import UserError


def test_after_a_failed_login_its_error_is_repeated_for_a_while(monkeypatch, tmp_path):
    logins, clock = tmp_path / "logins", mock.Mock()
    refuse = ["/bin/sh", "-c", 'echo try >>"$0"; echo Permission denied >&2; exit 255', logins]
    monkeypatch.setattr(remote.ssh, "serve", lambda host: refuse)
    monkeypatch.setattr(remote, "time", clock)
    connection = remote.Connection("box")
    for now, tries in ((0, 1), (4, 1), (6, 2)):
        clock.monotonic.return_value = now
        with pytest.raises(UserError, match=r"^box: Permission denied$"):
            connection.call({"call": "look"})
        assert logins.read_text().count("try") == tries
