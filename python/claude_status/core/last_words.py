"""Tells whether a turn's last words ask the user something.

Models put the question in the last paragraph, or just above a list of choices. It is often followed
by a hint such as (y/n), or by a sentence or two on what they would do, or that they wait. A
question mark in code, a link or a quotation asks nothing, and neither does a question that the
model goes on to answer.
"""

from __future__ import annotations

import re

from claude_status.core.markdown import plain
from claude_status.core.text import MAX_DETAIL, one_line, whole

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
# Closing words that wait for an answer. With an "if" they only offer more help.
_AWAITS = re.compile(
    r"(?i)\b(let me know|tell me|say the word|your (call|answer|choice|decision|reply)|up to you"
    r"|(once|when|after|until|as soon as) (you|I (know|hear))|(reply|answer|respond) with"
    r"|(pick|choose) (one|a|an)|I(.ll| will) wait)\b"
)
_OFFER = re.compile(r"(?i)\b(if|should you|in case|anything else)\b")
_OFFERS_CHOICE = re.compile(
    r"(?i)\b((do|would) you|(shall|should) (I|we)|want me|which (one|option|of these))\b"
)
_MAX_CLOSING = 400  # characters


def summarise(message: str) -> tuple[bool, str]:
    """Whether a final message ends by asking something, and the words worth showing."""
    lines = _CODE_BLOCK.sub("", whole(message)[-20_000:])[-4000:].rstrip().splitlines()
    question = _question_before_closing(lines) or _last_question(lines)
    return (True, _shortened(question)) if question else (False, one_line(plain(message)))


def _last_question(lines: list[str]) -> str:
    """The line that asks, in the last paragraph or in the list that follows that paragraph."""
    end = len(lines)
    while end and (_CHOICE.match(lines[end - 1]) or not lines[end - 1].strip()):
        end -= 1
    paragraph = "\n".join(lines[:end]).rpartition("\n\n")[2].splitlines()
    # The list itself may be one of questions.
    for line in [*[line for line in lines[end:] if line.strip()][-1:], *paragraph[-1:]]:
        if _ENDS_IN_QUESTION.search(_own_words(line)):
            return line
    for line in reversed(paragraph):
        if _ADDRESSED.search(_own_words(line)) or _REQUEST.search(_own_words(line)):
            return line
    return ""


def _question_before_closing(lines: list[str]) -> str:
    """A question stays open under short closing words that wait, or that follow its choices."""
    start = len(lines)
    while start and not _CHOICE.match(lines[start - 1]):
        start -= 1
    follows_list = bool(start) and len("".join(lines[start:])) <= _MAX_CLOSING
    if not follows_list:
        start = max((n for n, line in enumerate(lines) if not line.strip()), default=0)
    closing = _own_words(" ".join(lines[start:]))
    if len(closing) > _MAX_CLOSING or _ENDS_IN_QUESTION.search(closing):
        return ""
    question = _last_question(lines[:start])
    sentences = re.split(r"[.!]\s", closing)
    waits = any(_AWAITS.search(each) and not _OFFER.search(each) for each in sentences)
    is_choice = follows_list and _OFFERS_CHOICE.search(_own_words(question))
    return question if waits or is_choice else ""


def _own_words(line: str) -> str:
    return _NOT_ITS_WORDS.sub("it", line)[-2 * MAX_DETAIL :]


def _shortened(line: str) -> str:
    line = plain(line[-2 * MAX_DETAIL :])
    return one_line(line if len(line) < MAX_DETAIL else "…" + line[1 - MAX_DETAIL :])
