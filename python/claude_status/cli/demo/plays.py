"""What the demo's six agents do, and the projects that they do it in."""

from __future__ import annotations

import sys
import tty
from contextlib import suppress
from pathlib import Path

from claude_status.cli.demo.actor import Actor, Stopped

FILES = {
    "shop/config.py": 'DATABASE = "shop.db"\nPAGE_SIZE = 20\nHOME_PAGE = "/"\n',
    "shop/schema.sql": "CREATE TABLE orders (id INTEGER PRIMARY KEY);\n",
    "shop/login.py": """\
from config import HOME_PAGE


def log_in(request):
    user = check_password(request.form)
    if user is None:
        return render("login.html", failed=True)
    start_session(user)
    return redirect(HOME_PAGE)
""",
    "handbook/index.md": "# Handbook\n\nYou will recieve a laptop on your first day.\n",
    "cluster/deploy.yaml": "cluster: old\nreplicas: 3\n",
    "build/Makefile": "check:\n\tpytest\n",
    "model/train.py": "LEARNING_RATE = 0.01\n",
}
_SAFE_REDIRECT = """\
    target = request.args.get("next", "")
    if not is_on_this_site(target):
        target = HOME_PAGE
    return redirect(target)"""
_PLAN = """\
## Move to the new cluster

1. **Drain** the old workers.
2. Copy the volumes with `rsync`.
3. Check the copy, then switch DNS."""


def api(actor: Actor) -> None:
    actor.introduce("Users table", 41_000)
    actor.begin("Add a users table")
    actor.edit("schema.sql", ";\n", ";\nCREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT);\n")
    actor.edit("config.py", '"shop.db"\n', '"shop.db"\nSCHEMA_VERSION = 2\n')
    actor.say("The schema is ready, so I will apply it.")
    actor.ask("Bash command", "Do you want to proceed?", "Bash", command="make migrate")
    actor.run("make migrate", 6)
    actor.finish("The migration ran cleanly.")


def web(actor: Actor) -> None:
    actor.introduce("Login redirect", 170_000)
    actor.begin("Send users back to the page that they came from")
    actor.edit("login.py", "    return redirect(HOME_PAGE)", _SAFE_REDIRECT)
    actor.run("pytest -q", 1.5)
    actor.edit("config.py", 'HOME_PAGE = "/"', 'HOME_PAGE = "/account"')
    actor.finish("Login now follows `next`, and the tests pass. Shall I open a pull request?")


def docs(actor: Actor) -> None:
    actor.introduce("Proofreading", 150_000)
    actor.begin("Proofread every page")
    actor.edit("index.md", "recieve", "receive")
    for number in range(1, 61):
        actor.run(f"aspell check page-{number}.md", 3)
        if number == 4:
            actor.compact()
    actor.finish("All 60 pages are proofread.")


def infra(actor: Actor) -> None:
    actor.introduce("Cluster move", 64_000)
    actor.begin("Plan the move to the new cluster")
    actor.run("kubectl get pods", 2)
    actor.ask("Ready to code?", "Would you like to proceed?", "ExitPlanMode", plan=_PLAN)
    actor.edit("deploy.yaml", "cluster: old", "cluster: new")
    actor.finish("Started the copy.", "shell", background_tasks=[{"id": "1", "type": "shell"}])


def ml(actor: Actor) -> None:
    actor.introduce("Learning rate", 22_000)
    actor.begin("Tune the learning rate")
    actor.run("python train.py", 2.5)
    actor.fail("The API is overloaded")


def ci(actor: Actor) -> None:
    actor.introduce("Hourly build", 9_000)
    actor.begin("Check the build every hour")
    actor.pause(1)
    actor.finish("I will check each hour.", session_crons=[{"id": "1", "recurring": True}])


def take_a_note(actor: Actor) -> None:
    """The answer to any prompt after an agent's own script."""
    actor.begin(actor.typed)
    Path("NOTES.md").touch()
    notes = Path("NOTES.md").read_text()
    actor.edit("NOTES.md", notes, f"{notes}- {actor.typed}\n")
    actor.finish("I am only a script, so I wrote that down in `NOTES.md`.")


# Each window's script and project. Two agents share a checkout, and change one file there.
PLAYS = {
    "api": (api, "shop"),
    "web": (web, "shop"),
    "docs": (docs, "handbook"),
    "infra": (infra, "cluster"),
    "ml": (ml, "model"),
    "ci": (ci, "build"),
}


def main() -> None:
    """Runs in a pane, with the arguments of `Actor`."""
    tty.setraw(0)
    print("\033[?2004h", end="", flush=True)  # a paste comes in brackets
    actor = Actor(*sys.argv[1:])
    script = PLAYS[actor.name][0]
    with suppress(EOFError):
        while True:
            try:
                script(actor)
                script = take_a_note
            except Stopped:
                actor.stop()
            actor.wait_for_prompt()
