"""Claude Code."""

from live.walk.looks import ANSWER, COMMON_PROMPTS, Looks

LOOKS = Looks(
    prompt_box=r"^─{20}.*\n❯(.*(?:\n(?!─).*){0,9})\n─{20}",
    placeholder='Press up to edit|Try "',
    permission=r"Do you want to .*\?\n +❯? *1\. Yes",
    question=r"Which colour\?\n\s*❯ 1\. Red",
    menu="^ +Select model$",
    turn=r"mode on.*esc to interrupt|^[·✢✳✶✻✽*] [A-Z][\w'’-]+…",
    retrying=r"(?i)retrying in \d",
    compacting="Compacting conversation",
    background=r"mode on.* \d+ (shell|background task|local agent)|^ +◯ general-purpose",
    finished=ANSWER + "|⎿ +Compacted",
    interrupted="Interrupted ·|Declined to answer|Not enough messages to compact",
    failed="API Error: ",
    menu_command="/model",
    prompts={
        **COMMON_PROMPTS,
        "background": 2,
        "background_agent": 2,
        "agent_asks": 1,
        "agent_then_question": 1,
        "two_dialogs": 1,
    },
)
