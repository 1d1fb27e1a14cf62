"""Qwen Code. A long conversation has a scroll bar at the right."""

from live.walk.looks import ANSWER, COMMON_PROMPTS, Looks

LOOKS = Looks(
    prompt_box=r"^─{20}.*\n>(.*(?:\n(?!─).*){0,9})\n─{20}",
    placeholder="Type your message",
    permission="Yes, allow once",
    question=r"Enter: Select \| Esc: Cancel",
    menu="Select Model",
    turn="esc to cancel|Enter to steer",
    retrying=r"Retrying in \d",
    compacting="Compressing chat",
    background=r"cycle\) · \d+ (shell|local agent)",
    finished=ANSWER + "|(?i:history compressed|compression (?:was|did) not)",
    interrupted=r"Request cancelled|^  -\ufe0e? (?:Shell|AskUserQuestion)",
    failed=r"\[API Error: .*mock failure",
    menu_command="/model",
    prompts={**COMMON_PROMPTS, "subagent": 1, "background_agent": 1, "background": 1},
)
