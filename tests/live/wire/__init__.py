"""One module per model API. Each has:

PATH                                  the pattern of its endpoint
turns(request)                        the conversation as (role, text); roles `user`, `model` count
is_aside(request)                     true for a side request, such as for a session title
answer(http, pieces, calls, tokens)   sends text pieces, then (id, tool, arguments) calls;
                                      `pieces` is None for calls that come with no text
"""


def text_of(content):
    """The text of a string, or of a list of content blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content or ())


def role_of(name):
    return "model" if name == "assistant" else name
