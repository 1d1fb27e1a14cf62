"""What the specs say: processes, roles, senders and folders."""

import shlex

import pytest

from claude_status.agents import flags, hook_variables, recognise, sender_of, specs
from claude_status.agents.hooks import MEANINGS, Hooks
from claude_status.agents.spec import Role, Spec
from support.readers import CONTEXT, Agent


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("node /usr/lib/node_modules/@openai/codex/bin/codex.js", "codex"),
        ("/n/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex", "codex"),
        ("/bin/node --max-old-space-size=12051 /n/.bin/gemini", "gemini"),
        ("node /n/.bin/copilot", "copilot"),
        ("/n/@github/copilot-linux-x64/copilot", "copilot"),
        ("grok", "grok"),
        ("/p/site-packages/vibe/_bin/vibe-rs --trust", "vibe"),
        ("vibe-app-server", "vibe"),
        ("bun /n/.bin/omp", "omp"),
        ("bun /n/@oh-my-pi/pi-coding-agent/dist/cli.js", "omp"),
        ("pi", "pi"),
        ("node /n/@earendil-works/pi-coding-agent/dist/bundle/cli.js", "pi"),
        ("opencode", "opencode"),
        ("agy", "antigravity"),
        ("kiro-cli chat", "kiro"),
        ("vim codex", None),
        ("sh /home/user/bin/gemini", None),
        ("python pi.py", None),
        ("kiro-cli-term", None),
    ],
)
def test_processes_are_recognised(command, name):
    assert recognise(command.split()) is specs().get(name)


@pytest.mark.parametrize(
    ("command", "role"),
    [
        ("codex app-server --listen unix:// --managed-daemon", Role.HOSTED),
        ("codex --no-daemon", Role.OWNER),
        ("codex --profile review", Role.OWNER),
        ("codex --profile review exec", Role.HEADLESS),
        ("codex -c a=b app-server", Role.HOSTED),
        ("codex 'review'", Role.HEADLESS),
        ("codex 'review this'", Role.OWNER),
        ("codex -- review", Role.OWNER),
        ("codex resume ID exec", Role.OWNER),
        ("codex --new-flag exec", Role.OWNER),
        ("codex --new-flag=value exec", Role.HEADLESS),
        ("node /n/@openai/codex/bin/codex.js e", Role.HEADLESS),
        ("claude -- -p", Role.OWNER),
        ("claude 'what is -p'", Role.OWNER),
        ("claude --append-system-prompt -p", Role.OWNER),
        ("claude hello --output-format json --print", Role.HEADLESS),
        ("node -p /n/.bin/gemini", Role.OWNER),
        ("grok --model agent", Role.OWNER),
        ("grok --model leader", Role.OWNER),
        ("grok -p leader", Role.HEADLESS),
        ("grok 'agent leader'", Role.OWNER),
        ("grok agent stdio", Role.HEADLESS),
        ("grok agent leader", Role.HOSTED),
        ("omp --model acp", Role.OWNER),
        ("omp acp", Role.HEADLESS),
        ("opencode --print-logs serve", Role.HOSTED),
        ("opencode run serve", Role.HEADLESS),
        ("opencode --agent web", Role.OWNER),
        ("codex exec hello", Role.HEADLESS),
        ("opencode serve --port 4096", Role.HOSTED),
        ("opencode run hello", Role.HEADLESS),
        ("gemini --prompt=hello", Role.HEADLESS),
        ("gemini -i hello", Role.OWNER),
        ("copilot -p hello", Role.HEADLESS),
        ("grok -p hello", Role.HEADLESS),
    ],
)
def test_roles(command, role):
    argv = shlex.split(command)
    assert recognise(argv).role({}, argv) is role


@pytest.mark.parametrize(
    ("command", "role"),
    [
        ("claude -p hello", Role.HEADLESS),
        ("claude --verbose -p hello", Role.HEADLESS),
        ("claude what does -p do", Role.OWNER),
        ("gemini -i explain -p", Role.OWNER),
        ("codex exec hello", Role.HEADLESS),
        ("codex please review", Role.OWNER),
        ("opencode --prompt please run", Role.OWNER),
    ],
)
def test_words_from_ps_count_only_until_a_prompt_may_begin(command, role):
    assert recognise(command.split()).role({}, command.split(), exact=False) is role


@pytest.mark.parametrize(
    ("env", "role"),
    [
        ({"CLAUDE_CODE_ENTRYPOINT": "cli", "CLAUDE_CODE_SESSION_ATTENDED": "1"}, Role.OWNER),
        ({"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}, Role.HEADLESS),
        ({"CLAUDE_CODE_SESSION_ATTENDED": "0", "TMUX_PANE": "%1"}, Role.HEADLESS),
        ({"CLAUDE_CODE_SESSION_ATTENDED": "0", "TMUX_PANE": ""}, Role.HOSTED),
        ({"CLAUDE_JOB_DIR": "/jobs/1"}, Role.HOSTED),
        ({"CLAUDE_JOB_DIR": "/jobs/1", "TMUX_PANE": "%1"}, Role.OWNER),
    ],
)
def test_claudes_variables_give_its_role(env, role):
    assert specs()["claude"].role(env, ["claude"]) is role


def test_the_hook_is_asked_for_every_variable_that_a_spec_reads():
    assert {"CLAUDE_PID", "CLAUDE_CODE_ENTRYPOINT", "GROK_HOOK_EVENT"} <= set(hook_variables())


@pytest.mark.parametrize(
    ("env", "payload", "sender"),
    [
        ({"GROK_HOOK_EVENT": "stop"}, {}, "grok"),
        ({}, {"hookEventName": "Stop", "workspaceRoot": "/"}, "grok"),
        ({"GROK_HOOK_EVENT": ""}, {"hook_event_name": "Stop"}, "claude"),
        ({}, {"hookEventName": "Stop", "conversationId": "antigravity's"}, "claude"),
        ({}, {"session_id": "1", "cursor_version": "2026.1"}, None),
    ],
)
def test_who_ran_a_hook_of_claudes(env, payload, sender):
    assert sender_of("claude", env, payload) is specs().get(sender)


def test_a_table_gives_every_meaning():
    hooks = [Hooks(f"hook{n}", means=means, detail="why") for n, means in enumerate(MEANINGS)]
    agent = Agent(Spec("table", "Table", hooks=tuple(hooks), subagent_member="parent"))
    event_of = {each.means: each.events for each in hooks}
    for means, status in [
        ("turn started", ("running", "turn", "")),
        ("asks permission", ("question", "permission", "Because.")),
        ("answered", ("running", "turn", "")),
        ("asks a question", ("question", "question", "Because.")),
        ("interrupted", ("idle", "interrupted", "")),
        ("turn ended", ("done", "finished", "Because.")),
        ("turn failed", ("error", "failed", "Because.")),
        ("exited", ("idle", "exited", "")),
    ]:
        agent.hook(event_of[means], why="Because.", session_id="main")
        agent.hook(event_of["turn started"], parent="main", session_id="subagent")
        assert (agent.status, agent.reader.session_id) == (status, "main")
    assert agent.reader.hears_interrupts()


@pytest.mark.parametrize("name", specs())
def test_a_resume_keeps_no_prompt_or_secret(name):
    resume = specs()[name].resume
    assert recognise(resume.command).name == name
    risky = ("prompt", "key", "token", "rules", "interactive", "--env", "agents")
    stored = flags.only_flags(
        resume, [usage.split()[0] + "=x" for usage in resume.kept + resume.widening]
    )
    assert not [f.names for f in stored if f.takes and f.names[-1].endswith(risky)]


@pytest.mark.parametrize("name", specs())
def test_every_mode_and_bypass_is_spelled_with_flags_that_are_kept(name):
    resume = specs()[name].resume
    spellings = [
        s for group in resume.mode_groups for mode in group for s in (mode.start, *mode.also)
    ]
    for spelling in [*filter(None, spellings), *resume.bypasses]:
        assert flags.read(resume, spelling.split()) == (spelling.split(), [], "")


@pytest.mark.parametrize(
    ("name", "env", "folder"),
    [
        ("codex", {"CODEX_HOME": "/x"}, "/x"),
        ("copilot", {"COPILOT_HOME": "/x"}, "/x"),
        ("gemini", {"GEMINI_CLI_HOME": "/x"}, "/x/.gemini"),
        ("grok", {"GROK_HOME": "/x"}, "/x"),
        ("kiro", {"KIRO_HOME": "/x"}, "/x"),
        ("omp", {"PI_CODING_AGENT_DIR": "/x"}, "/x"),
        ("omp", {"PI_CONFIG_DIR": "x", "OMP_PROFILE": "y"}, "/home/user/x/profiles/y/agent"),
        ("omp", {"OMP_PROFILE": "default"}, "/home/user/.omp/agent"),
        ("opencode", {"XDG_CONFIG_HOME": "/x"}, "/x/opencode"),
        ("pi", {"PI_CODING_AGENT_DIR": "/x"}, "/x"),
        ("vibe", {"VIBE_HOME": "/x"}, "/x"),
    ],
)
def test_config_variables_move_the_integration(name, env, folder):
    spec = specs()[name]
    integration = spec.integration(CONTEXT._replace(env={**CONTEXT.env, **env}))
    assert {*env} <= {*spec.config_variables}
    assert integration.folder == folder
    assert all(edit.path.startswith(f"{folder}/") for edit in integration.edits)
