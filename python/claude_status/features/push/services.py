"""What some services need beyond Apprise's own request, which is the same in 2.4 and 2.5."""

from __future__ import annotations

import html
import re
from typing import Any

from claude_status.core.errors import UserError
from claude_status.system.push_job import Job

_NTFY_KEEPS = {
    "account", "app", "docs", "file", "login", "metrics", "settings", "signup", "static", "v1",
}  # fmt: skip
_MARKUP = re.compile(r"[\\*_~`|<>\[\]]|:(?=//|\w+:)|^[#-]|(?<=\d)\.(?= )", re.MULTILINE)
_MENTION = re.compile(r"@(?=(everyone|here|channel|all)\b)", re.IGNORECASE)


def check(service: Any) -> None:
    """Apprise takes an ntfy URL with no usable topic, and then sends nothing."""
    if not _is(service, "Ntfy"):
        return
    # It would take the HOST of ntfy://HOST:PORT for a topic on the public server.
    if not service.topics or (service.mode == "cloud" and service.port):
        raise UserError("the URL must end in an ntfy topic: 1 to 64 letters, digits, - or _")
    if _NTFY_KEEPS.issuperset(service.topics):
        raise UserError("ntfy keeps that topic's name for its own pages; choose another")


def prepare(service: Any, job: Job) -> Job:
    """Returns the job to give to Apprise. Every service gets the link as text too."""
    if _is(service, "Ntfy"):
        service.click = service.click or job.link or None
    elif _is(service, "Pushover"):
        service.supplemental_url = service.supplemental_url or job.link or None
    elif _is(service, "Slack"):
        _give_slack_a_banner(service, job)
    elif _is(service, "Discord"):
        _keep_discord_quiet(service, job)
    elif _is(service, "Mattermost"):
        return job._replace(title=_as_text(job.title), body=_as_text(job.body))
    return job


def _is(service: Any, name: str) -> bool:
    return any(kind.__name__ == f"Notify{name}" for kind in type(service).__mro__)


def _give_slack_a_banner(service: Any, job: Job) -> None:
    """A phone's banner shows the message's `text`, and Apprise sends only an attachment."""
    send = service._send
    text = html.escape(_lines(job.title, job.body, job.link), quote=False)

    def send_with_text(url: str, payload: dict[str, Any], **options: Any) -> Any:
        if "attachments" in payload:
            payload = {**payload, "text": text, "mrkdwn": False, "unfurl_links": False}
            if not service.use_blocks:  # it would only say the same again
                del payload["attachments"]
        return send(url, payload, **options)

    service._send = send_with_text


def _keep_discord_quiet(service: Any, job: Job) -> None:
    """Only those whom the URL's `ping` names are mentioned."""
    send = service._send
    own = service.ping_payload(" ".join(service.ping or ()))

    def send_as_text(payload: dict[str, Any], **options: Any) -> Any:
        payload = {**payload, "allowed_mentions": own.get("allow_mentions", {"parse": []})}
        payload.pop("allow_mentions", None)  # Apprise's spelling, which Discord does not read
        if not service.template:
            words = _as_text(job.title), _as_text(job.body), job.link
            payload["content"] = _lines(*() if "embeds" in payload else words, own.get("content"))
        return send(payload, **options)

    service._send = send_as_text


def _as_text(text: str) -> str:
    """No backslash stops a mention, but a space of no width does."""
    return _MENTION.sub("@\u200b", _MARKUP.sub(r"\\\g<0>", text))


def _lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))
