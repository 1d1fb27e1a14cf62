"""Which tmux config gets our line, and when none does."""

import pytest

from claude_status.cli.commands import setup
from claude_status.setup.editors import text_block
from claude_status.system import paths
from support.home import put, run, snapshot


def test_tmux_uses_the_config_that_exists(home):
    comments = "# after gpakosz/.tmux\n# set -g @plugin 'a/tmux-claude-status'\n"
    config = put(home / ".config/tmux/tmux.conf", comments)
    run(setup, "tmux", "--yes")
    assert text_block.BEGIN in config.read_text()
    assert not (home / ".tmux.conf").exists()


@pytest.mark.parametrize(
    "line",
    ["set -g @plugin 'someone/tmux-claude-status'", "run ~/src/x/claude-status.tmux # badges"],
)
@pytest.mark.parametrize("sourced", [False, True])
def test_tmux_that_loads_us_already_is_left_alone(home, line, sourced):
    (home / "src").mkdir()
    (home / "src/x").symlink_to(paths.ROOT)
    put(home / "tmux/plugins.conf", f"source-file ~/.tmux.conf\n{line}\n")
    put(home / ".tmux.conf", 'source-file -q "$HOME/tmux/*.conf"\n' if sourced else line)
    before = snapshot(home)
    assert run(setup, "tmux", "--yes") == 0
    assert snapshot(home) == before


def test_oh_my_tmux_gets_the_lines_in_its_local_file_before_the_shell_part(home):
    main = put(home / ".tmux.conf", "# : << 'EOF'\n# https://github.com/gpakosz/.tmux\n")
    head, script = "# : << 'EOF'\nset -g mouse on\n", '# EOF\n#\n# "$@"\n'
    local = put(home / ".tmux.conf.local", head + script)
    run(setup, "tmux", "--yes")
    assert "claude-status" not in main.read_text()
    assert local.read_text().startswith(head + text_block.BEGIN)
    assert local.read_text().endswith(f"{text_block.END}\n{script}")


@pytest.mark.parametrize(
    "line",
    [
        "run-shell ~/gone/claude-status.tmux",
        "run -b '$HOME/gone/claude-status.tmux'",
        """run-shell "'/no such/claude-status.tmux'" # badges""",
    ],
)
def test_a_line_to_a_deleted_folder_does_not_count(home, capsys, line):
    config = put(home / ".tmux.conf", line + "\n")
    assert run(setup, "tmux", "--yes") == 0
    assert config.read_text().startswith(f"{line}\n{text_block.BEGIN}")
    assert f"leads nowhere, and can go: {line}" in capsys.readouterr().out
