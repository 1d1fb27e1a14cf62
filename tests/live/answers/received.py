"""What the mock API has got from the user and from tools, whatever the wire."""

import contextlib
import json
import re
from collections import Counter

# Text that an agent adds to the user's turn, as a block of its own or around the prompt.
ADDED = re.compile(
    r"<(system[-_]reminder|environment_context|turn_aborted|session_context|current_datetime"
    r"|tagged_files|task-notification|mode_changed_notice|local-command-\w+|command-\w+)>.*?</\1>"
    r"|\A\[Request interrupted by user[^\]]*\]|\[\[PLAN\]\] (?:.*?My request: )?",
    re.DOTALL,
)
ATTACHMENT = re.compile(r"\n--- Content from referenced files ---")  # Gemini's, in several blocks


def plain(text):
    """Without the differences that do not count."""
    return text.replace("\r\n", "\n").strip()


def conversation(request):
    return request.get("messages") or request.get("input") or request["contents"]


def blocks(message):
    content = message.get("content") or message.get("parts") or []
    return [{"text": content}] if isinstance(content, str) else content


def prompts_in(request):
    for message in conversation(request):
        for block in blocks(message) if message.get("role") == "user" else ():
            if ATTACHMENT.match(block.get("text", "")):
                break
            if text := plain(ADDED.sub("", block.get("text", ""))):
                yield text


def results_in(request):
    for message in conversation(request):
        if message.get("role") == "tool" or message.get("type") == "function_call_output":
            yield flat(message.get("output") or message.get("content"))
        for block in blocks(message):
            if block.get("type") == "tool_result":
                yield flat(block.get("content"))
            elif "functionResponse" in block:
                yield flat(block["functionResponse"]["response"])


def flat(value):
    """All the strings in a value, in order, also in JSON that was sent as a string."""
    if isinstance(value, str) and value.startswith("{"):
        with contextlib.suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]  # Codex lists its answers in any order
    return "\n".join(map(flat, value)) if isinstance(value, list) else str(value)


class Received:
    """What is new from now on. Each request repeats the conversation, which counts once."""

    def __init__(self, mock):
        self.mock, self.start = mock, len(mock.requests)

    def requests(self):
        return [body for tag, body in self.mock.requests[self.start :] if tag != "title"]

    def prompts(self):
        return self._new(prompts_in)

    def results(self):
        return self._new(results_in)

    def _new(self, read):
        old, new = Counter(), Counter()
        for index, (tag, body) in enumerate(list(self.mock.requests)):
            if tag != "title":
                known = old if index < self.start else new
                known |= Counter(read(body))
        return list((new - old).elements())
