"""Aider. It has no box: the prompt is the last line, but for any indented completions."""

from live.walk.looks import ANSWER, Looks

LOOKS = Looks(
    prompt_box=r"(?:^diff>(.*)(?:\n +/.*)*|\S.*)\s*\Z",
    permission=r"(?:Run shell command|Add command output to the chat)\? .*\s*\Z",
    turn=r"^(?!diff>| +/) *\S.*\s*\Z",
    retrying=r"^Retrying in .*\s*(?!tick|Finished)\S*\s*\Z",
    finished=ANSWER,
    interrupted=r"\^C again to exit|All chat history cleared",
    failed=r"^litellm\.\w+Error",
    interrupt_pause=2.5,
    never=("compact",),
    prompts={"plain": 5, "silent": 2, "command": 6, "fatal": 2, "flaky": 1},
)
