"""Reading and answering an agent, on this machine and on one behind a real sshd."""

import json
import shlex
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.waiting import wait_equal, wait_for

CALLER = """
import json, sys
from claude_status.cli.views.replies import Reply, Row, UserError, read, reply
row, name, fields = json.loads(sys.argv[1])
row = Row.from_json(row)
try:
    print(json.dumps(reply(row, name, Reply(**fields)) if name else read(row)._asdict()))
except UserError as error:
    print(json.dumps(str(error)))
"""


@pytest.fixture
def far(machine, server, hosts):
    far = machine().sandbox.tmux()
    far.settle()
    server("set", "-g", "@claude_hosts", "box")
    hosts({"box": ""})
    return far


@pytest.fixture(params=["server", "far"])
def anywhere(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def call(sandbox):
    """Each call is a process of its own. With no name it reads. A refusal comes back as text."""

    def call(name="", **fields):
        [row] = wait_for(sandbox.board)
        request, env = json.dumps([row, name, fields]), {"PYTHONPATH": f"{sandbox.root}/python"}
        result = sandbox.run(sys.executable, "-S", "-c", CALLER, request, env=env)
        assert not result.stderr
        return json.loads(result.stdout)

    return call


def ask(server):
    """Returns the file that gets the answers."""
    answers = server.sandbox.folder / "answers"
    answers.touch()
    chooser = ["python3", str(Path(__file__).with_name("chooser.py")), str(answers)]
    agent = server.agent("api").reach("question")
    agent.send(f"{shlex.join(chooser)} </dev/tty")
    wait_for(lambda: "Proceed" in server("capture-pane", "-p", "-t", agent.pane))
    return answers


def test_callers_at_once_answer_one_dialog_once(anywhere, call):
    answers = ask(anywhere)
    shown = call()
    assert [label for label, *_ in shown["choices"]] == ["Yes", "No", "Type something"]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: call(shown["name"], choice=0), range(3)))
    assert sorted(results, key=bool) == [None, *["its dialog has changed; read it first"] * 2]
    # Nothing tells this dialog from one that a slow agent has yet to take down.
    assert call(call()["name"], choice=0) == "it has just been answered"
    wait_equal(answers.read_text, "Yes\n")


def test_a_choice_with_text(anywhere, call):
    answers = ask(anywhere)
    name = call()["name"]
    assert call(name, choice=1, text="why") == "that choice takes no text"
    assert call(name, choice=2, text="1 more; '#{x}' é") is None
    wait_equal(answers.read_text, "1 more; '#{x}' é\n")


def test_enter_is_for_the_choice_that_was_shown(server, call):
    answers = ask(server)
    assert call(call()["name"], key="Down") is None
    name = wait_for(lambda: (shown := call())["choices"][1][2] and shown["name"])
    server("send-keys", "-t", "api", "Up")
    wait_for(lambda: call()["choices"][0][2])
    assert "changed" in call(name, key="Enter")
    assert call(call()["name"], interrupt=True) is None
    wait_equal(answers.read_text, "Esc\n")


def test_a_prompt_goes_once_and_only_to_an_agent_at_rest(server, call):
    agent = server.agent("api").reach("done").read_keys()
    name = call()["name"]
    assert call(name, text="go on") is None
    assert call(name, text="go on") == "it has moved on; read it first"
    agent.reach("question")
    assert call(call()["name"], text="yes") == "it waits at a dialog"
    wait_equal(agent.keys, "go on\r")


def test_the_dashboard_answers_another_machine_behind_its_guard(sandbox, far, screen):
    sandbox.lend_libraries()
    answers = ask(far)
    screen.press("A")
    screen.wait_for_text("Proceed")
    screen.keys("Right")
    screen.wait_for_text("typing into")
    far("copy-mode", "-t", "api")
    time.sleep(0.6)  # the pause that the dashboard asks of a reader
    screen.keys("Enter")
    screen.wait_for_text("Not sent: its pane is in copy mode")
    far("send-keys", "-t", "api", "-X", "cancel")
    time.sleep(0.6)
    screen.keys("Down", "Enter")
    wait_equal(answers.read_text, "No\n", screen.text)


def test_a_host_with_an_older_release_is_named(far, call):
    far.agent("api").reach("question")
    far.sandbox.program("claude-status", "exit 2")
    assert call() == "box: update claude-status there"


def test_the_dashboard_reads_renames_and_dismisses_on_another_machine(sandbox, far, screen):
    sandbox.lend_libraries()
    far.agent("api").prompt().finish("First.\n\nMiddle.\n\nLast.").wait("done")
    screen.press("A")
    screen.wait_for_text("done .*box main:1")
    screen.keys("C-o")
    screen.wait_for_text(r"First\.[\s│]{3,}Middle\.")  # in the list, one space parts them
    screen.keys("q", "C-n")
    screen.type("it's $HOME!\r")
    screen.wait_for_text(r"done .*it's \$HOME! .*box main:1")
    screen.keys("C-x")
    wait_equal(lambda: [row["state"] for row in far.sandbox.board()], ["idle"])
