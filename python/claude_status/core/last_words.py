"""Tells whether a turn's last words ask the user something, and picks the words for its row.

Models put the question in the last paragraph, or just above a list of choices. It is often followed
by a hint such as (y/n), or by a sentence or two on what they would do, or that they wait. A
question mark in code, a link or a quotation asks nothing, and neither does a question that the
model goes on to answer.
"""

from __future__ import annotations

import re

from claude_status.core import failures
from claude_status.core.markdown import plain
from claude_status.core.text import MAX_DETAIL, one_line, whole

_CODE_BLOCK = re.compile(r"^ *(```|~~~).*?(^ *\1.*?$|\Z)", re.MULTILINE | re.DOTALL)
_NOT_ITS_WORDS = re.compile(
    r"`[^`\n]*`|\b\w+://\S*[^\s?]|\"[^\"\n]*\"|“[^“”\n]*”|^ *>.*", re.MULTILINE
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
# Code and quotations are matched too, so that no sentence ends inside one.
_SENTENCE_END = re.compile(
    r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|\b(?:e\.g|i\.e|vs)\.|^\W*\d+\.|(?P<end>[.!…][*_)]*\s+|[。！])"
)
_MAX_CLOSING = 400  # characters
_MAX_READ = 4000  # characters at each end of a message
_MAX_SENTENCE = 400


def summarise(message: str) -> tuple[bool, str]:
    """Whether a final message ends by asking something, and the words worth showing.

    Those are its report of a failure and its question, or else its start.
    """
    prose = _CODE_BLOCK.sub("", whole(message)[-100_000:]).rstrip()
    lines = prose[-_MAX_READ:].splitlines()
    asking = _question_before_closing(lines) or _last_question(lines)
    question = _shortened(_from_question_on(asking))
    if len(prose) > 2 * _MAX_READ:
        prose = f"{prose[:_MAX_READ]}\n{prose[-_MAX_READ:]}"
    failure = _failure(prose)
    if not question:
        return False, failure or one_line(plain(message))
    room = MAX_DETAIL - len(question) - 1
    if failure and room >= MAX_DETAIL // 5 and failure not in question:
        return True, f"{one_line(failure, room)} {question}"
    return True, question


def _sentences(line: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(line) if found["end"]]
    return [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)]) if start < end]


def _failure(prose: str) -> str:
    lines = [line for line in prose.splitlines() if not line.lstrip().startswith(">")]
    sentences = [each[:_MAX_SENTENCE] for line in lines for each in _sentences(line)]
    own = [_NOT_ITS_WORDS.sub("it", each) for each in sentences]
    index = failures.find(["" if _ENDS_IN_QUESTION.search(each) else each for each in own])
    if index is None:
        return ""
    is_heading = re.search(r"^#|:\W*$", sentences[index])  # of a list of what has failed
    return _plain_part("\n".join(sentences[index : index + (4 if is_heading else 1)])).rstrip(";")


def _from_question_on(line: str) -> str:
    """Without the sentences that lead up to the question, which would push it out of sight."""
    sentences = _sentences(line[-2 * MAX_DETAIL :])
    own = [_own_words(each) for each in sentences]
    asking = (n for n, each in enumerate(own) if re.search(_MARK, each) or _REQUEST.search(each))
    return "".join(sentences[next(asking, 0) :])


def _plain_part(part: str, limit: int = MAX_DETAIL) -> str:
    """A sentence can hold just one end of a line's bold type."""
    shown = plain(part.strip())
    return one_line(re.sub(r"^\*\*|\*\*$", "", shown) if shown.count("**") == 1 else shown, limit)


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
    line = _plain_part(line, 2 * MAX_DETAIL)
    return one_line(line if len(line) < MAX_DETAIL else "…" + line[1 - MAX_DETAIL :])
