"""OpenAI Responses."""

import json

from live.wire import role_of, text_of

PATH = "/responses"


def turns(request):
    found = []
    for item in request["input"]:
        if item.get("type") != "function_call":
            found.append((role_of(item.get("role")), text_of(item.get("content"))))
        elif not found or found[-1][0] != "model":  # a reply's text and calls are one turn
            found.append(("model", ""))
    return found


def is_aside(request):
    return bool((request.get("text") or {}).get("format"))


def namespace_of(tool, request):
    for group in request["tools"]:
        if any(member.get("name") == tool for member in group.get("tools", [])):
            return {"namespace": group["name"]}
    return {}


def answer(http, pieces, calls, tokens):
    def emit(kind, **fields):
        http.send_event({"type": f"response.{kind}", **fields})

    response = {"id": http.new_id("resp")}
    http.start_stream()
    emit("created", response=response)
    if pieces is not None:
        item = {"type": "message", "role": "assistant", "id": http.new_id("msg"), "content": []}
        emit("output_item.added", item=item)
        text = ""
        for piece in pieces:
            emit("output_text.delta", delta=piece)
            text += piece
        emit("output_item.done", item={**item, "content": [{"type": "output_text", "text": text}]})
    for key, tool, arguments in calls:
        item = {"type": "function_call", "call_id": key, "name": tool}
        item.update(namespace_of(tool, http.body), arguments=json.dumps(arguments))
        emit("output_item.done", item=item)
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    emit("completed", response={**response, "usage": usage})
