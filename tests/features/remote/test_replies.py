"""Reading and answering an agent on a machine behind a real sshd."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from claude_status.views.dashboard.answer_panel import READING_TIME
from support.drawing_claude import DrawingClaude
from support.waiting import wait_equal, wait_for

ALLOWED = {"decision": {"behavior": "allow"}}
CALLER = """
import json, sys, time
from claude_status import answering
from claude_status.core.errors import UserError
from claude_status.core.typed_json import dump, load
row, fingerprint, action, seconds = json.loads(sys.argv[1])
row = answering.Row.from_json(row)
try:
    if action:
        action = load(answering.Action, action)
        found = answering.act(row, fingerprint, action, time.time() + seconds)
    print(json.dumps(dump(found if action else answering.look(row))))
except UserError as error:
    print(json.dumps(str(error)))
"""


@pytest.fixture
def call(sandbox):
    """Each call is a process of its own. With no action it looks. An error comes back as text."""

    def call(fingerprint="", seconds=20, **action):
        [row] = wait_for(sandbox.board)
        request = json.dumps([row, fingerprint, action, seconds])
        env = {"PYTHONPATH": f"{sandbox.root}/python"}
        result = sandbox.run(sys.executable, "-S", "-c", CALLER, request, env=env)
        assert not result.stderr
        return json.loads(result.stdout)

    return call


def test_a_prompt_and_an_answer_each_go_once_and_an_older_host_is_named(far, call):
    agent, text = DrawingClaude.start(far), "1 more;\n'#{x}' é"
    fingerprint = call()["fingerprint"]
    tries = [call(fingerprint, seconds, verb="prompt", text=text) for seconds in (-1, 20, 20)]
    assert [outcome["result"] for outcome in tries] == ["refused", "done", "refused"]

    agent.ask("make one").ask("make two")
    shown = call()
    assert {"style": "command", "text": "make one"} in shown["parts"]
    with ThreadPoolExecutor() as pool:
        outcomes = pool.map(lambda _: call(shown["fingerprint"], verb="choose"), range(2))
    assert sorted(outcome["result"] for outcome in outcomes) == ["done", "refused"]
    assert agent.received() == [{"prompt": text}, ALLOWED]

    far.sandbox.program("claude-status", "exit 2")
    assert call() == "box: update claude-status there"


def test_the_dashboard_answers_reads_renames_and_dismisses_there(sandbox, far, screen):
    sandbox.lend_libraries()
    agent = DrawingClaude.start(far).ask("make one")
    screen.press("A")
    screen.wait_for_text(r"make one[\s\S]*1\. Yes")
    time.sleep(READING_TIME)  # the dialog has taken the place of "connecting"
    screen.keys("Right", "1")
    screen.wait_for_text("Sent to")
    assert agent.received() == [ALLOWED]
    agent.finish("First.\n\nMiddle.\n\nLast.")
    screen.wait_for_text("done .*box main:1")
    screen.keys("Escape")
    wait_for(lambda: "typing into" not in screen.text(), screen.text)
    screen.keys("C-o")
    screen.wait_for_text(r"First\.[\s│]{3,}Middle\.")  # in the list, one space parts them
    screen.keys("q", "C-n")
    screen.type("it's $HOME!\r")
    screen.wait_for_text(r"done .*it's \$HOME! .*box main:1")
    screen.keys("C-x")
    wait_equal(lambda: [row["state"] for row in far.sandbox.board()], ["idle"])
