"""Which copy of the plugin runs the tracker, and where the link points. The copies are tiny."""

import json
import os
import shutil
import time

import pytest

from claude_status.system import paths
from claude_status.system.copies import Copies, read_copy


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    os.makedirs(paths.state())

    def install(name, version="2.0.0", code="", dated=1e9):
        root = tmp_path.resolve() / name
        files = {
            "plugin.json": json.dumps({"version": version}),
            "python/claude_status/__init__.py": code,
            "scripts/hook": "",
            "scripts/claude-status": "",
        }
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
            (root / path).chmod(0o755)
            os.utime(root / path, (dated, dated))
        return str(root)

    return install


@pytest.fixture
def start(monkeypatch):
    """Gives what a tracker knows once it has started from a folder."""

    def start(root):
        monkeypatch.setattr(paths, "ROOT", root)
        copies = Copies()
        copies.register()
        return copies

    return start


def linked():
    return os.path.realpath(paths.current())


@pytest.mark.parametrize(
    ("other", "takes_over"),
    [
        ({"version": "2.10.0", "dated": 9e8}, True),
        ({"version": "2.8.0", "code": "changed", "dated": 2e9}, False),
        ({"version": "2.9.0", "code": "changed", "dated": 2e9}, True),
        ({"version": "2.9.0", "code": "changed", "dated": 9e8}, False),
    ],
    ids=["newer", "older", "changed later", "changed earlier"],
)
def test_of_two_copies_the_better_takes_over_and_stays(install, start, other, takes_over):
    first, second = install("first", "2.9.0"), install("second", **other)
    assert bool(start(first).successor_in(second)) == takes_over
    assert bool(start(second).successor_in(first)) != takes_over
    assert bool(start(first).better_copy()) == takes_over


def test_the_same_code_in_another_folder_does_not_take_over(install, start):
    assert start(install("installed")).successor_in(install("clone", dated=2e9)) is None


def test_a_pull_with_no_new_version_takes_over_at_a_reload(install, start):
    root = install("installed")
    copies = start(root)
    assert copies.successor_in(root) is None
    install("installed", code="pulled")
    assert copies.successor_in(root) is None  # an ordinary event does not read the folder so soon
    assert copies.successor_in(root, afresh=True).root == root


def test_of_two_copies_dated_1970_the_last_installed_takes_over_and_stays(install, start):
    old, new = install("old", code="old", dated=1), install("new", code="new", dated=1)
    while os.stat(new).st_ctime <= os.stat(old).st_ctime:  # file times are coarse
        os.utime(new)
    assert start(old).successor_in(new).root == new
    assert start(new).successor_in(old) is None


@pytest.mark.parametrize("version", ["2.0.0", "3.0.0"])
def test_a_clone_that_ran_once_can_be_deleted(install, start, version):
    installed, clone = install("installed"), install("clone", version)
    start(installed)
    copies = start(clone)
    shutil.rmtree(clone)
    assert (linked(), copies.best_other().root) == (installed, installed)
    assert start(installed).better_copy() is None


def test_the_link_follows_an_installed_update_and_comes_back_if_that_goes(install, start):
    installed, update = install("installed"), install("update", "3.0.0")
    start(installed)
    copies = start(update)
    copies.note_agent_hook(installed)
    assert linked() == installed
    copies.note_agent_hook(update)
    assert linked() == update
    shutil.rmtree(update)
    copies.repair_link()
    assert linked() == installed


def test_a_copy_that_failed_is_tried_again_once_mended_or_much_later(install, start, monkeypatch):
    installed, broken = install("installed"), install("broken", "3.0.0")
    copies = start(installed)
    copies.note_failure(copies.successor_in(broken), "no such module")
    assert start(installed).better_copy() is None
    assert start(installed).failures() == {broken: "no such module"}
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda now=time.time(): now + 7200)  # noqa: B008
        assert start(installed).better_copy() == read_copy(broken)
    install("broken", "3.0.0", code="mended")
    assert start(installed).better_copy() == read_copy(broken)


def test_a_copy_that_starts_after_all_is_forgiven(install, start):
    copies = start(install("installed"))
    copies.note_failure(copies.running, "out of memory")
    copies.note_start()
    assert Copies().failures() == {}


def test_the_first_release_is_never_a_successor(install, start):
    start(install("first", "1.0.0"))
    assert start(install("installed")).best_other() is None
