"""Gemini CLI."""

from live.walk.looks import ANSWER, COMMON_PROMPTS, Looks

LOOKS = Looks(
    prompt_box=r"^▄{20}.*\n >(.*(?:\n(?!▀).*){0,9})\n▀{20}.*(?=(?:\n(?!▄).*)*\n workspace \()",
    placeholder="Type your message",
    permission=r"1\. Allow once",
    question="Enter to select · ↑/↓ to navigate",
    menu="Select Model",
    turn=r"\(esc to cancel, ",
    retrying="Trying to reach|taking a bit longer",
    compacting="Compressing chat history",
    background=r"\d+ Background process",
    finished=ANSWER + "|history compressed|Compression (was|did) not|Nothing to compress",
    interrupted="Request cancelled",
    failed=r"\[API Error: ",
    menu_command="/model",
    prompts={**COMMON_PROMPTS, "background": 2, "subagent": 1},
)
