"""Aider, which the product knows only by the file in docs/adding-an-agent.md."""

from types import SimpleNamespace

from live.agent_profile import Profile
from live.mock import Reply
from live.wire import chat
from support import manual

CONFIG = """\
model: openai/mock
edit-format: diff
openai-api-base: {url}/v1
openai-api-key: made-up
max-chat-history-tokens: 1000000
map-tokens: 0
gitignore: false
analytics-disable: true
check-update: false
show-release-notes: false
show-model-warnings: false
"""
# Without this it would look the model up on the network.
MODEL = {"litellm_provider": "openai", "mode": "chat", "max_input_tokens": 1_000_000}
# It offers the model no tools, and that marks a side request in other agents.
WIRE = SimpleNamespace(**{**vars(chat), "is_aside": lambda request: False})


def seed(s):
    s.env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    s.write(".aider.conf.yml", CONFIG.format(url=s.mock.url))
    s.write(".aider.model.metadata.json", {"openai/mock": MODEL})
    manual.write(s.home, "aider", manual.AIDER)


PROFILES = [
    Profile(
        name="aider",
        agent="aider",
        pypi="aider-chat==0.86.2",
        python="3.12",
        wire=WIRE,
        seed=seed,
        has_hooks=False,
        unfit=(
            "restore_twice",  # it does not show a restored conversation
            "cleared",  # the old one stays on its screen
            "behind_mosh",  # no rule of the file identifies it
        ),
        summary_prompt="(?i)briefly.. summarize",
        keys={"deny": ["n", "Enter"], "interrupt": ["C-c"]},
        screens={
            "ready": r"diff>\s*\Z",
            "permission": r"Run shell command\? .*: *\s*\Z",
            "interrupted": r"(again to exit|tick .*)\s+─+\s+diff>\s*\Z",
            "retrying": "Retrying in",
        },
        tools={"command": [Reply("```bash\nsh job.sh\n```\n\nFinished {tag}.", held=True)]},
    )
]
