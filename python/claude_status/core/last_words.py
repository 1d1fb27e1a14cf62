"""Tells whether a turn's last words ask the user something.

Models put the question in the last paragraph, or just above a list of choices. It is often followed
by a hint such as (y/n), or by a sentence or two on what they would do. A question mark in code, a
link or a quotation asks nothing, and neither does a question that the model goes on to answer.
"""

from __future__ import annotations

import re

from claude_status.core.markdown import plain
from claude_status.core.text import MAX_DETAIL, one_line

_CODE_BLOCK = re.compile(r"^ *(```|~~~).*?(^ *\1.*?$|\Z)", re.MULTILINE | re.DOTALL)
_NOT_ITS_WORDS = re.compile(
    r"`[^`\n]*`|\w+://\S*[^\s?]|\"[^\"\n]*\"|“[^”\n]*”|^ *>.*", re.MULTILINE
)
_CHOICE = re.compile(r"\s*(\**([-*•]|\d+[.)]|\(?[a-zA-Z][.)]|Option \w+[:.]?)\**\s|\|)|\s{2,}\S")
# French puts a space before its mark. Two marks after a space are an operator.
_MARK = r"(?:(?<=[^\s?])[?？؟]+|(?<=[a-zà-ÿ] )\?)[!*_')\]]*(?!\?)"
_HINT = r"\s*[*_]*[(\[][^\n]{0,120}[)\]][.:*_]*"
_ENDS_IN_QUESTION = re.compile(rf"{_MARK}({_HINT})?\W*$|[(\[]y(es)?/no?[)\]]\W*$", re.IGNORECASE)
# With more words after it, a question counts only if it is plainly put to the user.
_ADDRESSED = re.compile(
    r"(?i)\b(you|your|(shall|should|can|may) (I|we)|want me|ok(ay)? to|proceed|go ahead)\b"
    rf"[^.!?\n]{{0,200}}{_MARK}(\s|$)"
)
_REQUEST = re.compile(
    r"(?i)\bplease (confirm|choose|pick|clarify|advise)\b"
    r"|\b(let me know|tell me) (which|whether|how you|what you)\b"
)


def summarise(message: str) -> tuple[bool, str]:
    """Whether a final message ends by asking something, and the words worth showing."""
    text = _CODE_BLOCK.sub("", message[-20_000:])[-2000:]
    lines = text.rstrip().splitlines()
    choices = []
    while lines and (_CHOICE.match(lines[-1]) or not lines[-1].strip()):
        choices.append(lines.pop())
    paragraph = "\n".join(lines).rpartition("\n\n")[2].splitlines()
    # The list itself may be one of questions.
    last_lines = [*[line for line in choices if line.strip()][:1], *paragraph[-1:]]
    for line in last_lines:
        if _ENDS_IN_QUESTION.search(_own_words(line)):
            return True, _shortened(line)
    for line in reversed(paragraph):
        if _ADDRESSED.search(_own_words(line)) or _REQUEST.search(_own_words(line)):
            return True, _shortened(line)
    return False, one_line(plain(message))


def _own_words(line: str) -> str:
    return _NOT_ITS_WORDS.sub("it", line)[-2 * MAX_DETAIL :]


def _shortened(line: str) -> str:
    line = plain(line[-2 * MAX_DETAIL :])
    return one_line(line if len(line) < MAX_DETAIL else "…" + line[1 - MAX_DETAIL :])
