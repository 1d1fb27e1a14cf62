"""Whether a running agent has had our hooks since its start."""

from unittest import mock

import pytest

from claude_status.agents import built_in
from claude_status.setup import outdated
from support.commands import as_a_command


@pytest.mark.parametrize(
    ("env", "age", "has_hooks"),
    [({}, -60, True), ({}, 60, False), ({"CLAUDE_CONFIG_DIR": "/another/folder"}, -60, False)],
    ids=["started after setup", "started before", "with settings in another folder"],
)
def test_only_hooks_in_its_own_folder_and_from_before_its_start_count(account, env, age, has_hooks):
    account.cli("setup", "claude", "--yes")
    table = mock.Mock(environment=lambda pid: env, age=lambda process: age)
    with as_a_command(account.env), mock.patch.object(outdated, "processes", table):
        assert outdated.started_with_hooks(built_in()["claude"], mock.Mock()) is has_hooks
