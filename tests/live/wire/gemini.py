"""The Gemini API."""

from live.wire import text_of

PATH = "(?i)generateContent"


def turns(request):
    return [(each["role"], text_of(each["parts"])) for each in request["contents"]]


def is_aside(request):
    return not request.get("tools")


def answer(http, pieces, calls, tokens):
    def content(parts):
        return {"content": {"role": "model", "parts": parts}}

    def last(parts):
        usage = {"promptTokenCount": tokens, "totalTokenCount": tokens + 10}
        return {"candidates": [{**content(parts), "finishReason": "STOP"}], "usageMetadata": usage}

    if ":stream" not in http.path:
        http.send_json(last([{"text": "".join(pieces or ())}]))
        return
    http.start_stream()
    for piece in pieces or ():
        http.send_event({"candidates": [content([{"text": piece}])]})
    parts = [{"functionCall": {"name": tool, "args": arguments}} for _, tool, arguments in calls]
    http.send_event(last(parts or [{"text": "\n"}]))
