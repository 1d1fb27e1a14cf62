"""Sends one push through Apprise, in a process of its own, so that the tracker never waits.

The sender reads a `Job` on stdin. On failure it prints why, with no part of the secret URL.
"""

from __future__ import annotations

import json
import logging
import sys

from claude_status.core.errors import UserError
from claude_status.features.push import services
from claude_status.system import libraries
from claude_status.system.push_job import Job


def main() -> int:
    try:
        _send(Job(**json.load(sys.stdin)))
    except UserError as error:
        print(error)
    except Exception as error:  # the error's text may quote the URL
        print(f"Apprise failed with {type(error).__name__}")
    else:
        return 0
    return 1


def _send(job: Job) -> None:
    libraries.require("apprise", group="push")
    import apprise

    logging.disable()
    # Without the empty URLs, a phone would fetch Apprise's logo from GitHub for each push.
    asset = apprise.AppriseAsset(app_id="claude-status", image_url_mask="", image_url_logo="")
    sender = apprise.Apprise(asset=asset)
    if not sender.add(job.url):
        raise UserError("Apprise does not understand the URL")
    for service in sender:
        services.check(service)
        job = services.prepare(service, job)
    if not job.title:
        return
    body = "\n".join(filter(None, (job.body, job.link))) or job.title
    # Declared as text, the body is escaped for the services that read markup.
    if not sender.notify(body, job.title, body_format=apprise.NotifyFormat.TEXT):
        raise UserError("the service did not answer, or refused it")
