"""What some services need beyond Apprise's own request, which is the same in 2.4 and 2.5.

Apprise does not promise the members that we use. Without one, its own request goes out.
"""

from __future__ import annotations

import html
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from claude_status.core.errors import UserError
from claude_status.system.push_job import Job

_NTFY_KEEPS = {
    "account", "app", "docs", "file", "login", "metrics", "settings", "signup", "static", "v1",
}  # fmt: skip
_MARKUP = re.compile(r"[\\*_~`|<>\[\]]|:(?=//|\w+:)|^[#-]|(?<=\d)\.(?= )", re.MULTILINE)
_MENTION = re.compile(r"@(?=(everyone|here|channel|all)\b)", re.IGNORECASE)
_DISCORD_MENTION = re.compile(r"@(?=everyone|here)|(?<=<)@")
_Payload = dict[str, Any]


def check(service: Any) -> None:
    """Apprise takes an ntfy URL with no usable topic, and then sends nothing."""
    if not (_is(service, "Ntfy") and hasattr(service, "topics") and hasattr(service, "mode")):
        return
    # It would take the HOST of ntfy://HOST:PORT for a topic on the public server.
    if not service.topics or (service.mode == "cloud" and service.port):
        raise UserError("the URL must end in an ntfy topic: 1 to 64 letters, digits, - or _")
    if _NTFY_KEEPS.issuperset(service.topics):
        raise UserError("ntfy keeps that topic's name for its own pages; choose another")


def prepare(service: Any, job: Job) -> Job:
    """Returns the job to give to Apprise. Every service gets the link as text too."""
    with suppress(AttributeError, TypeError):
        if _is(service, "Ntfy"):
            service.click = service.click or job.link or None
        elif _is(service, "Pushover"):
            service.supplemental_url = service.supplemental_url or job.link or None
        elif _is(service, "Slack"):
            _give_slack_a_banner(service, job)
        elif _is(service, "Discord"):
            _keep_discord_quiet(service, job)
    if _is(service, "Discord"):  # so that not even Apprise's own request mentions anybody
        title, body = (_DISCORD_MENTION.sub("@\u200b", text) for text in (job.title, job.body))
        return job._replace(title=title, body=body)
    if _is(service, "Mattermost"):
        return job._replace(title=_as_text(job.title), body=_as_text(job.body))
    return job


def _is(service: Any, name: str) -> bool:
    return any(kind.__name__ == f"Notify{name}" for kind in type(service).__mro__)


def _give_slack_a_banner(service: Any, job: Job) -> None:
    """A phone's banner shows the message's `text`, and Apprise sends only an attachment."""
    text = html.escape(_lines(job.title, job.body, job.link), quote=False)
    has_blocks = service.use_blocks

    def with_text(payload: _Payload) -> _Payload:
        if "attachments" in payload:
            payload = {**payload, "text": text, "mrkdwn": False, "unfurl_links": False}
            if not has_blocks:  # it would only say the same again
                del payload["attachments"]
        return payload

    _edit_payloads(service, with_text)


def _keep_discord_quiet(service: Any, job: Job) -> None:
    """Only those whom the URL's `ping` names are mentioned."""
    own = dict(service.ping_payload(" ".join(service.ping or ())))
    has_template = bool(service.template)

    def as_text(payload: _Payload) -> _Payload:
        if payload.keys().isdisjoint(("content", "embeds")):
            return payload
        payload = {**payload, "allowed_mentions": own.get("allow_mentions", {"parse": []})}
        payload.pop("allow_mentions", None)  # Apprise's spelling, which Discord does not read
        if not has_template:
            words = _as_text(job.title), _as_text(job.body), job.link
            payload["content"] = _lines(*() if "embeds" in payload else words, own.get("content"))
        return payload

    _edit_payloads(service, as_text)


def _edit_payloads(service: Any, edit: Callable[[_Payload], _Payload]) -> None:
    """`edit` gets each dict that is given to the private `_send`, whatever its signature."""
    send = service._send

    def edited(argument: object) -> object:
        return edit(argument) if isinstance(argument, dict) else argument

    def send_edited(*arguments: object, **options: object) -> Any:
        return send(*map(edited, arguments), **{name: edited(o) for name, o in options.items()})

    service._send = send_edited


def _as_text(text: str) -> str:
    """No backslash stops a mention, but a space of no width does."""
    return _MENTION.sub("@\u200b", _MARKUP.sub(r"\\\g<0>", text))


def _lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))
