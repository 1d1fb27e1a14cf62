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
    r"|stuck|crash|segf|hang|time[sd] out|thr[eo]w|exit|reject|denied|out of|gave up|only"
    r"|unfortunately|had to|\d ?(/|of) ?\d|[❌✗✘]"
)
_CLAUSE_END = r"(?i);|\s[—–]\s|—|\b(?:but|however|though|although|yet(?= the))\b"
_NOT = r"(?:n['’]t| not)"
_BAD = r"(?:fail\w*|errors?|broken?|crash\w*|hang\w*)"
_HARMLESS = "(?i)" + "|".join(
    (
        # Counted, and there are none
        rf"\b(?:0|no|zero|without|nothing|never|none of)\b(?: [\w-]+){{0,3}}? {_BAD}",
        rf"{_BAD}\W{{1,4}}(?:0|none)\b|{_NOT} (?:\w+ )?{_BAD}|expected (?:to )?fail\w*",
        rf"\b(?:no longer|never|does{_NOT}) (?:{_BAD}|times? out|throws?|segfaults?)",
        rf"{_NOT} (?:find|see|spot) (?:any|a single)\b",
        # Mended
        r"(?<!not )(?<!n['’]t )(?<!yet )(?<!my )(?<!the )(?<!this )"
        r"\b(?:fix(?:e[sd])?|resolve[sd]|repaired|addressed|corrected|prevents?|avoids?|handles?)"
        r" (?:(?!\b(?:still|and (?:now|one|two|\d+))\b)[^,])+",
        r"\b(?:previously|earlier,|originally|used to|before,).*|^\W*(?:root )?cause\b.*",
        r"\b(?:was|were|had been) (?=\w+ing|broken).*",
        r"^.*\b(?:now (?:pass|work|succeed)\w*|pass(?:es|ing)? now|(?:is|are) (?:now )?"
        r"(?:fixed|resolved|gone|green))",
        # What the code does, or would do
        r"\b(?:if|when(?:ever)?|unless|in case|whether|would|will|should|might|may|so that)\b[^,]*",
        r"\bfails? (?:fast|early|loudly|gracefully|safely|closed|open|without)\b",
        r"\bfails? with an? (?:clear|helpful|friendly|descriptive)\b",
        r"\bnow (?:\w+ly )?(?:fails|throws|exits)\b|\bthat (?:fails?|hangs?|crashes|times out)\b",
    )
)
_WORKS = r"(?:pass|work|compil|build|start|succeed|load)(?:e?s|e|ed|ing)?\b"
# These stand, whatever good news follows them.
_STANDING = "(?i)" + "|".join(
    (
        rf"\b(?:still|keeps?|currently|remaining)(?: \w+){{0,3}} (?:{_BAD}|red|tim\w+ out)\b",
        r"\b(?:failures?|errors?|bugs?|problems?) (?:still )?remains?\b",
        r"\b(?:bug|leak|problem|issue|race)s? (?:\w+ )?still (?:there|present|happens?|occurs?)\b",
        r"^\W*unfortunately\b|\bI had to (?:skip|disable)\b",
        r"\bpersists\b(?! (?:the|it))",
        rf"(?:^\W*|\b(?:I|we)(?:['’]m|['’]ve)? (?:\w+ ){{0,2}})"
        rf"(?:could{_NOT}|can['’]t|cannot|unable)",
        rf"{_NOT} (?:been )?(?:able to|manage to)",
        r"\b(?:blocked|stuck) (?:on|at)\b|I.m (?:blocked|stuck)",
        rf"(?:{_NOT}(?: yet)?|no longer) {_WORKS}|{_NOT} (?:yet )?(?:fixed|resolved|solved)\b",
        r"\b(?:pass|work)\w*,? (?:except|apart from)\b|\bnone of \w+ (?:work|help|pass)ed\b|[❌✗✘]",
        r"\bI(?: ran|.ve run) out of\b|\bI (?:gave up|could only)\b",
        rf"did{_NOT} (?:go through|finish|complete|run because)|{_NOT} \w+ out why",
        rf"(?:could{_NOT}|can['’]t) (?:reach|connect|be (?:run|built|installed|verified))\b",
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
        r"\bexited (?:with )?(?:code|status) [1-9]",
        r"\b(?:threw|error(?:s|ed) out|running\b.* throws)\b",
    )
)
_SHARE = r"(?i)(pass\w* )?\b(\d{1,6}) ?(?:/|of|out of) ?(\d{1,6})\b(?(1)|(?: \w+){0,2} pass)"
_IS_PAST = r"(?i)\b(?:(?<!\d )failed|crashed|timed out|broke|threw|exited|was|were|had)\b"
_MENDED = r"(?i)\b(?:fix\W*(?::|$)|now (?:pass|work)|now none|(?:pass|work)\w* now)"
# These may be about something else, so they close only a story that is told in the past.
_WELL = (
    r"(?i)\b(?:(?<!not )(?:fixed|resolved)|succeeded|(?:is|are) green"
    r"|(?:all|everything)(?! (?:the )?(?:other|else|remaining))(?: \w+){0,3} (?:pass|green))"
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
            if re.search(_STANDING, rest) or (share and int(share[2]) < int(share[3])):
                return index
            if re.search(_REPORTED, rest):
                reported = index if reported is None else reported
                clause = clause.rpartition(",")[2] if "," in clause else ""
            is_story = reported is not None and re.search(_IS_PAST, sentences[reported])
            if re.search(_MENDED, clause) or (is_story and re.search(_WELL, clause)):
                reported = None
    return reported
