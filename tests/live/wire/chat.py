"""OpenAI Chat Completions."""

import json

from live.wire import role_of, text_of

PATH = "/chat/completions"


def turns(request):
    return [(role_of(each["role"]), text_of(each.get("content"))) for each in request["messages"]]


def is_aside(request):
    return not request.get("tools")


def answer(http, pieces, calls, tokens):
    head = {"id": http.new_id("chat"), "created": 0, "model": "mock"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    finish = "tool_calls" if calls else "stop"
    message = {"role": "assistant"}
    for index, (key, tool, arguments) in enumerate(calls):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        entry = {"index": index, "id": key, "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(entry)
    if not http.body.get("stream"):
        message["content"] = "".join(pieces or ())
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        http.send_json({**head, "object": "chat.completion", "choices": choices, "usage": usage})
        return

    def chunk(delta, reason=None, **extra):
        choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
        http.send_event({**head, "object": "chat.completion.chunk", "choices": choices, **extra})

    http.start_stream()
    chunk({"role": "assistant"})
    for piece in pieces or ():
        chunk({"content": piece})
    if calls:
        chunk({"tool_calls": message["tool_calls"]})
    chunk({}, finish, usage=usage)
    http.send_event("[DONE]")
