"""Codex CLI."""

from live.walk.looks import ANSWER, COMMON_PROMPTS, Looks

LOOKS = Looks(
    prompt_box=r"^›(.*(?:\n  .+){0,9})\n(?:─{20}.*)?\n  mock default",  # shaded, or in borders
    placeholder="Ask Codex to do",
    permission="Press enter to confirm or esc to cancel",
    question="enter to submit answer",
    menu="Select Model and Effort",
    turn="esc to interrupt|tab to queue",
    retrying=r"Reconnecting\.\.\. \d.*esc to interrupt",
    compacting=r"Compacting context \(",
    background=r"\d+ background terminal",
    finished=ANSWER + "|Context compacted",
    interrupted="Conversation interrupted",
    failed="^■ .*mock failure",
    menu_command="/model",
    prompts={**COMMON_PROMPTS, "agent_asks": 1},
)
