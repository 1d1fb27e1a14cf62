"""Tells a conversation's real name from a title that is only the user's prompt.

A prompt can hold a password, so such a title is shown, but never stored or pushed. Any agent's
title is private while it repeats a prompt that we heard. Some agents are known to use the first
prompt, which we miss after a resume or without hooks. Their titles are private until a hook comes
at which we know the first prompt, and the title is something else.
"""

from __future__ import annotations

import re

from claude_status.agents.payloads import Json, text
from claude_status.core.fields import Fields, field

_NEW = ("startup", "new", "clear")  # as the `source` of a conversation with no prompt yet
_MAX_PROMPTS, _MAX_LETTERS = 8, 2000
_GAPS = re.compile(r"\[[^][]*\]|…|\.\.\.")  # where a title leaves out an image, a key or the rest


class TitleCheck(Fields):
    """Only the first two fields are stored."""

    uses_prompts: bool = False  # this agent is known to, or has been seen to
    passed: str = ""  # the last title that was found to be no prompt
    _session: str = ""
    _prompts: list[str] = field(default_factory=list)  # the conversation's first, and its latest
    _knows_first: bool = False
    _earlier_title: str = ""  # may be left over from the conversation before

    def is_private(self, title: str) -> bool:
        if not title or title == self.passed:
            return False
        return self.uses_prompts or self._repeats_prompt(title)

    def hear(self, payload: Json, session: str, title: str) -> None:
        """After each hook, with what the reader then has."""
        if session != self._session:
            self.uses_prompts |= self.is_private(title)
            self._session, self._prompts, self._earlier_title = session, [], title
            self._knows_first = text(payload, "source") in _NEW
        if prompt := _letters(text(payload, "prompt")[:_MAX_LETTERS]):
            self._prompts.append(prompt)
            del self._prompts[1:-_MAX_PROMPTS]
        if not title:
            return
        if self._repeats_prompt(title):
            self.uses_prompts = self._knows_first = True
        elif title != self._earlier_title:
            self._knows_first &= bool(self._prompts)  # a huge prompt does not reach us
            self.passed = title if self._knows_first else self.passed

    def to_json(self, title: str) -> Json:
        return {"uses_prompts": self.uses_prompts or self.is_private(title), "passed": self.passed}

    def _repeats_prompt(self, title: str) -> bool:
        """Agents cut a prompt short, and change its spaces, capitals and marks."""
        parts = [letters for part in _GAPS.split(title) if (letters := _letters(part))]
        parts = parts or [_letters(title)]
        return any(all(part in prompt for part in parts) for prompt in self._prompts)


def _letters(words: str) -> str:
    return re.sub(r"[\W_]+", "", words.casefold())
