"""Scenarios for Qwen Code and Kimi Code."""

import json
import shutil

from live import scenario
from live.driver import SHELL_PROMPT
from live.features.restore import come_back, launch, recorded
from live.scenarios.all_agents import approve_subagent_after_turn, permission_approved


def change_qwens_settings(s, section, **members):
    settings = json.loads((s.home / ".qwen/settings.json").read_text())
    s.write(".qwen/settings.json", {**settings, section: {**settings[section], **members}})


@scenario("qwen", "kimi")
def asks_for_trust(s):
    if s.profile.agent == "qwen":
        change_qwens_settings(s, "security", folderTrust={"enabled": True})
    else:
        shutil.rmtree(s.home / ".kimi-code/workspace-trust")
    s.see(SHELL_PROMPT)
    s.prompt(s.profile.agent)
    s.expect("question", "(?i)trust this folder", within=3)
    s.key("Enter")
    s.expect("idle", "ready")


@scenario("qwen", "kimi", install=None)
def not_set_up(s):
    permission_approved(s)


@scenario("qwen", "kimi")
def scheduled_prompt(s):
    s.start("--yolo")
    s.turn("schedule", "loop")


@scenario("qwen")
def title_without_a_state(s):
    change_qwens_settings(s, "ui", showStatusInTitle=False)
    permission_approved(s)


@scenario("qwen")
def restore_in_a_lowered_mode(s):
    launch(s, "qwen --yolo --exclude-tools web_fetch")
    s.key("BTab")
    s.see("plan mode")
    s.wait(lambda: all("plan" in entry["flags"] for entry in recorded(s)), "change of mode")
    line = come_back(s)
    assert "--exclude-tools web_fetch" in line and "yolo" not in line, line
    s.see("plan mode")


@scenario("kimi")
def restore_a_mode_below_its_settings(s):
    """We cannot read its flags, so the session must bring its own mode back."""
    config = s.home / ".kimi-code/config.toml"
    config.write_text('default_permission_mode = "auto"\n' + config.read_text())
    launch(s, "kimi --yolo")
    s.prompt("/permission")
    s.see("Select permission mode")
    s.key("Up", "Enter")
    s.see("Permission mode: Always Ask")
    come_back(s)
    s.send("shell")
    s.expect("question", "permission")


@scenario("kimi")
def child_asks_after_the_turn(s):
    approve_subagent_after_turn(s)
    s.expect("done", "Nothing more to add")
