"""What the walk of answers must know of each agent. All of it is read off the real programs."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from live.agents import claude, codex
from live.mock import Reply, call


class Asked(NamedTuple):
    """One question of a form."""

    text: str
    header: str
    options: list
    several: bool


@dataclass
class Manners:
    configure: object  # configure(session, launch) changes the agent's settings
    shell: object  # shell(command) -> the reply that runs it, once the user allows that
    edit: object  # edit(path, old, new) -> the replies that make this change
    ask: object  # ask(questions) -> the reply that opens a form
    menu: str  # a command that opens a menu of the agent's own
    menu_screen: str
    plan: object = None  # plan(text) -> the replies that propose it
    plan_yes: str = ""  # the choice after which it asks before each tool again
    plan_approved: str = ""  # how it tells the model
    has_vim: bool = True
    has_status_line: bool = False
    takes_several: bool = True  # it has questions with several answers
    denies_with_words: bool = False
    takes_plan_feedback: bool = True
    returns_prompt: bool = False  # an interrupt before any output puts the prompt back in the box
    returns_prompt_on_ctrl_c: bool = False  # as the walk's own hands interrupt
    has_subagent_dialogs: bool = False
    # What nobody can give at its pane.
    keeps_tabs: bool = True
    takes_leading_bang: bool = True
    longest_prompt: int = 100 * 1024  # bytes


def change_json(s, path, change):
    file = s.home / path
    settings = json.loads(file.read_text()) if file.exists() else {}
    change(settings)
    s.write(path, settings)


def described(question):
    options = [{"label": label, "description": "One way to go"} for label in question.options]
    return {"question": question.text, "header": question.header, "options": options}


def configure_claude(s, launch):
    wanted = {"editorMode": "vim"} if launch.vim else {}
    if launch.tall_status_line:
        lines = r"main +2 -1\n> 12%% of context\n----------\n1. build ok"
        wanted["statusLine"] = {"type": "command", "command": f"printf '{lines}'"}
    change_json(s, ".claude/settings.json", lambda settings: settings.update(wanted))


def configure_codex(s, launch):
    config = (s.home / ".codex/config.toml").read_text()
    config = config.replace("workspace-write", "read-only")  # so that an edit needs approval
    if launch.vim:
        before, _, after = config.partition("[tui]\n")  # our setup may have made that table
        config = f"{before}\n[tui]\nvim_mode_default = true\n{after}"
    s.write(".codex/config.toml", config)


def configure_gemini(s, launch):
    change_json(s, ".gemini/settings.json", lambda old: old["general"].update(vimMode=launch.vim))


def configure_opencode(s, _launch):
    path = ".config/opencode/opencode.json"
    change_json(s, path, lambda settings: settings["permission"].update(edit="ask"))


def configure_copilot(s, launch):
    if launch.vim:
        change_json(s, ".copilot/settings.json", lambda old: old.update(editorMode="vim"))


def codex_shell(command):
    program = command.split()[0]
    rule = {"prefix_rule": [program]} if program.startswith("./") else {}
    return call("exec_command", {**codex.JOB, "cmd": command, **rule})


def codex_edit(path, old, new):
    added = "".join(f"+{line}\n" for line in new.split("\n"))
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n{added}*** End Patch"
    return [call("exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch}\nEOF"})]


def copilot_form(questions):
    fields = {}
    for question in questions:
        one = {"type": "string", "enum": question.options}
        field = {"type": "array", "items": one} if question.several else one
        fields[question.header] = {**field, "title": question.text}
    return call("ask_user", {"message": "Please choose", "requestedSchema": {"properties": fields}})


MANNERS = {
    "claude": Manners(
        configure=configure_claude,
        shell=claude.bash,
        edit=lambda path, old, new: [
            call("Read", {"file_path": path}),
            call("Edit", {"file_path": path, "old_string": old, "new_string": new}),
        ],
        ask=lambda questions: call(
            "AskUserQuestion",
            {"questions": [{**described(q), "multiSelect": q.several} for q in questions]},
        ),
        menu="/status",
        menu_screen="Version:",
        plan=lambda text: [
            call("Write", lambda request: {**claude.plan_file(request), "content": text}),
            claude.load("ExitPlanMode"),
            call("ExitPlanMode", {}),
        ],
        plan_yes="manually|ask before each",
        plan_approved="has approved",
        has_status_line=True,
        denies_with_words=True,
        returns_prompt=True,
        returns_prompt_on_ctrl_c=True,
        has_subagent_dialogs=True,
        keeps_tabs=False,
    ),
    "codex": Manners(
        configure=configure_codex,
        shell=codex_shell,
        edit=codex_edit,
        ask=lambda questions: call(
            "request_user_input",
            {"questions": [{**described(q), "id": q.header} for q in questions]},
        ),
        menu="/status",
        menu_screen="Session status|Token usage",
        plan=lambda text: [Reply(f"<proposed_plan>\n{text}</proposed_plan>\n")],
        plan_yes="implement this plan",
        plan_approved="Implement the plan.",
        takes_several=False,
        takes_plan_feedback=False,
    ),
    "gemini": Manners(
        configure=configure_gemini,
        shell=lambda command: call("run_shell_command", {"command": command}),
        edit=lambda path, old, new: [
            call(
                "replace",
                {"file_path": path, "instruction": "Edit", "old_string": old, "new_string": new},
            )
        ],
        ask=lambda questions: call(
            "ask_user",
            {
                "questions": [
                    {**described(q), "type": "choice", "multiSelect": q.several} for q in questions
                ]
            },
        ),
        menu="/model",
        menu_screen="Esc to close",
        plan=lambda text: [
            call("write_file", {"file_path": "plan.md", "content": text}),
            call("exit_plan_mode", {"plan_filename": "plan.md"}),
        ],
        plan_yes="manually",
        plan_approved="Plan approved",
    ),
    "opencode": Manners(
        configure=configure_opencode,
        shell=lambda command: call("bash", {"command": command, "description": "Run a command"}),
        edit=lambda path, old, new: [
            call("read", {"filePath": path}),
            call("edit", {"filePath": path, "oldString": old, "newString": new}),
        ],
        ask=lambda questions: call(
            "question", {"questions": [{**described(q), "multiple": q.several} for q in questions]}
        ),
        menu="/models",
        menu_screen="Select model",
        has_vim=False,
        denies_with_words=True,
    ),
    "copilot": Manners(
        configure=configure_copilot,
        shell=lambda command: call("bash", {"command": command, "description": "Run a command"}),
        edit=lambda path, old, new: [call("edit", {"path": path, "old_str": old, "new_str": new})],
        ask=copilot_form,
        menu="/theme",
        menu_screen="Colorblind",
        plan=lambda text: [call("exit_plan_mode", {"summary": text})],
        plan_yes="continue in Interactive",
        plan_approved="approved",
        denies_with_words=True,
        keeps_tabs=False,
        takes_leading_bang=False,
        returns_prompt=True,
        longest_prompt=20_000,  # a longer paste becomes a file
    ),
}
