"""OpenCode."""

from live.walk.looks import ANSWER, COMMON_PROMPTS, Looks

LOOKS = Looks(
    prompt_box=r"^ +┃ *\n +┃((?: *\S.*\n +┃)*?.*)\n +┃ *\n +┃ +Build · .*\n +╹▀",
    placeholder="Ask anything",
    permission="Permission required",
    question="esc dismiss",
    menu="Select model +esc",
    turn="esc (again to )?interrupt",
    retrying=r"\[retrying",
    compacting="",  # its heading stays for good, so only the mock can tell
    background="",
    finished=ANSWER + "|Mock summary|</summary>",
    # A call that was denied leaves only an answer with no duration.
    interrupted=r"· interrupted|(sh job\.sh|1 question|1 dismissed) *\n\s+▣ +\w+ +· mock *$",
    failed="┃ +mock failure",
    clear_leaves_work=True,
    menu_command="/models",
    prompts={**COMMON_PROMPTS, "background_agent": 2, "subagent": 1},
)
