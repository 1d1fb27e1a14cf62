"""Claude's background jobs, and the panes that list them or have them open."""

import pytest

from claude_status.core.errors import UserError
from claude_status.tracker import sights
from support.played import SERVER
from support.played_agent import PlayedAgent

IN_THE_DAEMON = {"CLAUDE_CODE_SESSION_ATTENDED": "0", "TMUX": "", "TMUX_PANE": ""}


class Job(PlayedAgent):
    def __init__(self, machine, name, **env):
        self.name, self.is_watched = name, False
        env = {**IN_THE_DAEMON, **env}
        super().__init__(machine, SERVER, "claude", env, None, None, status_file=True)
        self.hook("SessionStart")

    def status(self, status, **fields):
        names = {"jobId": self.session_id[:8], "name": self.name, "nameSource": "auto"}
        return super().status(status, **names, **fields, unwatched=not self.is_watched)

    def asks(self, *, watched=False):
        self.is_watched = watched
        self.hook("UserPromptSubmit").hook("PermissionRequest", tool_name="Bash")
        self.status("waiting").rig.wait(1)
        return self


def viewer(machine, pane, *words, title=""):
    pid = machine.processes.start(["claude", *words], machine.tmux.open(pane))
    machine.set_title(pane, title)
    machine.wait(3)
    return pid


def board(machine):
    return sorted((row.title or "", row.pane, str(row.state)) for row in machine.tracker.board())


@pytest.mark.parametrize(
    ("words", "title"),
    [(["agents"], "claude agents"), (["agents"], ""), ([], "1 awaiting input · claude agents")],
    ids=["as usual", "with titles off", "by a setting"],
)
def test_each_job_has_one_row_on_the_pane_that_lists_it(machine, words, title):
    pid = viewer(machine, "%1", *words, title=title)
    Job(machine, "spare")
    Job(machine, "api").asks()
    machine.hook(pid, "claude", "Notification", {"session_id": "the list's own"}, "%1")
    Job(machine, "web").asks()
    assert board(machine) == [("api", "%1", "question"), ("web", "%1", "question")]


@pytest.mark.parametrize("title", ["✳ api", "host"])
def test_a_job_is_on_the_pane_that_has_it_open_and_then_on_the_list_again(machine, title):
    viewer(machine, "%1", "agents", title="claude agents")
    attached = viewer(machine, "%2", "attach", "api", title=title)
    Job(machine, "api").asks(watched=True)
    Job(machine, "web").asks()
    assert board(machine) == [("api", "%2", "question"), ("web", "%1", "question")]
    machine.processes.end(attached)
    machine.wait(2)
    assert board(machine) == [("api", "%1", "question"), ("web", "%1", "question")]


def test_a_job_that_is_only_listed_takes_no_keys_and_no_words_from_the_pane(machine):
    viewer(machine, "%1", "agents", title="✳ api")
    Job(machine, "api").asks(watched=True)
    Job(machine, "web").asks()
    machine.wait(3)
    ids = {row.title: row.id for row in machine.tracker.board()}
    assert machine.tracker.viewer_of(ids["api"])
    assert not machine.tracker.viewer_of(ids["web"])
    with pytest.raises(UserError, match="in the background"):
        sights.take(machine.sources, lambda: ids["web"], lambda sight: None)


def test_an_ordinary_session_and_another_config_folders_list_get_no_job(machine):
    viewer(machine, "%1", "agents", title="claude agents")
    PlayedAgent.in_pane(machine, "%2", status_file=True).hook("SessionStart")
    Job(machine, "api", CLAUDE_CONFIG_DIR=f"{machine.home}/work").asks()
    assert ("api", None, "question") in board(machine)
