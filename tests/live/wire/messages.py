"""Anthropic Messages."""

import json

from live.wire import role_of, text_of

PATH = r"/v1/messages(\?|$)"


def turns(request):
    return [(role_of(each["role"]), text_of(each["content"])) for each in request["messages"]]


def is_aside(request):
    return not request.get("tools")


def answer(http, pieces, calls, tokens):
    uses = [{"type": "tool_use", "id": key, "name": tool, "input": a} for key, tool, a in calls]
    ending = {"stop_reason": "tool_use" if calls else "end_turn"}
    usage = {"input_tokens": tokens, "output_tokens": 10}
    message = {"id": http.new_id("msg"), "type": "message", "role": "assistant", "usage": usage}
    message["model"] = http.body["model"]
    if not http.body.get("stream"):
        said = [] if pieces is None else [{"type": "text", "text": "".join(pieces)}]
        http.send_json({**message, "content": [*said, *uses], **ending})
        return

    def emit(kind, **fields):
        http.send_event({"type": kind, **fields}, kind)

    def block(index, start, deltas):
        emit("content_block_start", index=index, content_block=start)
        for delta in deltas:
            emit("content_block_delta", index=index, delta=delta)
        emit("content_block_stop", index=index)

    http.start_stream()
    emit("message_start", message={**message, "content": [], "stop_reason": None})
    if pieces is not None:
        block(0, {"type": "text", "text": ""}, ({"type": "text_delta", "text": p} for p in pieces))
    for index, use in enumerate(uses, int(pieces is not None)):
        delta = {"type": "input_json_delta", "partial_json": json.dumps(use["input"])}
        block(index, {**use, "input": {}}, [delta])
    emit("message_delta", delta=ending, usage=usage)
    emit("message_stop")
