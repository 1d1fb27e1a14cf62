"""Finds the sentence in which a turn's last words report that something has not worked.

Models often open with praise and put the bad news further down. The same words also turn up in good
news ("fixed the failing test", "0 failed") and in accounts of what code does ("if the upload
fails"), so each clause is first rid of those. The rules know only English.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

# These are compiled on first use, which most messages never come to.
_HINT = (
    r"(?i)fail|error|n['’]t|not\b|no longer|none|unable|brok|still|remain|persist|except|block"
    r"|stuck|crash|segf|hang|time[sd] out|thr[eo]w|exit|reject|denied|out of|gave up"
    r"|\d ?(/|of) ?\d|[❌✗✘]"
)
_CLAUSE_END = r"(?i);|\s[—–]\s|—|\b(?:but|however|though|although|yet(?= the))\b"
_NOT = r"(?:n['’]t| not)"
_BAD = r"(?:fail\w*|errors?|broken?|crash\w*|hang\w*)"
_HARMLESS = "(?i)" + "|".join(
    (
        # Counted, and there are none
        rf"\b(?:0|no|zero|without|nothing|never|none of)\b(?: [\w-]+){{0,3}}? {_BAD}",
        rf"{_BAD}\W{{1,4}}(?:0|none)\b|{_NOT} (?:\w+ )?{_BAD}|expected (?:to )?fail\w*",
        rf"{_NOT} (?:find|see|spot) (?:any|a single)\b",
        # Mended
        r"(?<!not )(?<!n['’]t )(?<!yet )(?<!my )(?<!the )(?<!this )"
        r"\b(?:fix(?:e[sd])?|resolve[sd]|repaired|addressed|corrected|prevents?|avoids?|handles?)"
        r" (?:(?!\b(?:still|and (?:now|\d))\b)[^,])+",
        r"\b(?:previously|used to|before,|(?:was|were|had been) (?=\w+ing|broken)).*",
        r"^.*\b(?:now (?:pass|work|succeed)\w*|pass(?:es|ing)? now|(?:is|are) (?:now )?"
        r"(?:fixed|resolved|gone|green))",
        # What the code does, or would do
        r"\b(?:if|when(?:ever)?|unless|in case|whether|would|will|should|might|may|so that)\b[^,]*",
        r"\bfails? (?:fast|early|loudly|gracefully|safely|closed|open|without)\b",
        r"\bnow (?:\w+ly )?(?:fails|throws|exits)\b|\bthat (?:fails?|hangs?|crashes|times out)\b",
    )
)
_WORKS = r"(?:pass|work|compil|build|start|succeed|load)(?:e?s|e|ed|ing)?\b"
# These stand, whatever good news follows them.
_STANDING = "(?i)" + "|".join(
    (
        rf"\b(?:still|keeps?|currently|remaining)(?: \w+){{0,3}} (?:{_BAD}|red|tim\w+ out)\b",
        r"\b(?:failures?|errors?|bugs?|problems?) (?:still )?remains?\b",
        r"\bpersists\b(?! (?:the|it))",
        rf"(?:^\W*|\b(?:I|we)(?:['’]m|['’]ve)? (?:\w+ ){{0,2}})"
        rf"(?:could{_NOT}|can['’]t|cannot|unable)",
        rf"{_NOT} (?:been )?(?:able to|manage to)",
        r"\b(?:blocked|stuck) (?:on|at)\b|I.m (?:blocked|stuck)",
        rf"(?:{_NOT}(?: yet)?|no longer) {_WORKS}|{_NOT} (?:yet )?(?:fixed|resolved|solved)\b",
        r"\bpass\w*,? (?:except|apart from)\b|\bnone of \w+ (?:work|help|pass)ed\b|[❌✗✘]",
        r"\bI(?: ran|.ve run) out of\b|\bI gave up\b",
    )
)
# These may be only the story of something that was then mended.
_REPORTED = "(?i)" + "|".join(
    (
        r"(?<![\w-])(?:fails?|segfaults|crashe[sd]|time[sd] out|broke)(?![\w-]|\.\w)",
        r"\b(?:is|are|\d+) (?:\w+ )?(?:failing|broken|crashing|hanging)\b",
        # After a word such as "of" or "the", and at the start, `failed` describes a thing.
        r"(?<=[\w)|:*] )(?<!\bof )(?<!\bthe )(?<!\ba )(?<!\bfor )(?<!\band )\**failed\b",
        r"^\W*failed(?: to\b|:)|\bwas (?:rejected|denied|refused)\b|permission denied",
        r"(?<!after )\b(?:[1-9]\d?|one|two|three|four|five|several|some) (?:\w+ )?"
        r"(?:failure|error)s?\b(?! (?:message|handl|code|case|type|class|path))",
        r"\bexit(?:ed|s)? (?:with )?(?:code|status) [1-9]|\b(?:threw|running\b.* throws)\b",
    )
)
_SHARE = r"(?i)\b(\d{1,6}) ?(?:/|of|out of) ?(\d{1,6})(?: \w+){0,2} pass"
_MENDED = (
    r"(?i)\b(?:(?<!not )(?:fixed|resolved)|fix\W*$|succeeded|now (?:pass|work)\w*|now none"
    r"|(?:pass|work)\w* now|(?:all|everything)(?: \w+){0,3} (?:pass\w*|green))\b"
)


def find(sentences: Sequence[str]) -> int | None:
    """The index of the sentence. Code and quotations must have been taken out."""
    reported = None
    for index, sentence in enumerate(sentences):
        if reported is None and not re.search(_HINT, sentence):
            continue
        for clause in re.split(_CLAUSE_END, sentence):
            rest = re.sub(_HARMLESS, "~", clause)
            share = re.search(_SHARE, rest)
            if re.search(_STANDING, rest) or (share and int(share[1]) < int(share[2])):
                return index
            if re.search(_REPORTED, rest):
                reported = index if reported is None else reported
                clause = clause.rpartition(",")[2] if "," in clause else ""
            if re.search(_MENDED, clause):
                reported = None
    return reported
