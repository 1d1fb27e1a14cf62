"""Kimi Code."""

from live.walk.looks import ANSWER, COMMON_PROMPTS, Looks

LOOKS = Looks(
    prompt_box=r"^ ╭─{20}.*\n │ >(.*?) *│\n(?: │.*\n){0,9} ╰─{20}",
    permission=r"1\. Approve once",
    question=r"↑↓ select +1.*choose",
    # Closing a menu also takes down an approval that opened under it. And a prompt that races with
    # /clear never ends, so that all later ones queue.
    hung=r"Running a command · .*\n\s*╭─|(?:^   ❯ do:.*\n){12}",
    menu="Select a model",
    turn=r"^  [⠁-⣿🌑-🌘]",
    retrying=r"Retrying \(\d+/",
    compacting="Compacting context…",
    background=r"\[\d+ (task|agent)s? running\]",
    finished=ANSWER + "|Compaction complete",
    interrupted="Interrupted by user|Compaction cancelled",
    failed="Error: .*mock failure",
    menu_command="/model",
    prompts={**COMMON_PROMPTS, "subagent": 1, "agent_asks": 1, "background": 1},
)
