"""A registry for the real npm, on loopback."""

import io
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

LONG_AGO = "2020-01-01T00:00:00.000Z"


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.listings, self.tarballs, self.refusal = {}, {}, 0

    def publish(self, tarball, tags=("latest",), at=LONG_AGO):
        with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
            about = json.load(archive.extractfile("package/package.json"))
        name, version = about["name"], about["version"]
        path = f"{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        self.tarballs[path] = tarball
        about["dist"] = {"tarball": f"{self.url}/{path}"}
        about["hasInstallScript"] = "postinstall" in about.get("scripts", {})
        empty = {"name": name, "dist-tags": {}, "versions": {}, "time": {}}
        listing = self.listings.setdefault(name, empty)
        listing["versions"][version], listing["time"][version] = about, at
        listing["dist-tags"].update(dict.fromkeys(tags, version))

    def publish_agent(self, name, program, version, script, **options):
        """As Claude Code's package: a placeholder, which an install script replaces."""
        about = {"name": name, "version": version, "bin": {program: "program"}}
        files = {
            "package.json": json.dumps({**about, "scripts": {"postinstall": "cp real program"}}),
            "program": f"#!/bin/sh\necho '{version} is not installed'; exit 1\n",
            "real": script,
        }
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(f"package/{path}")
                member.size, member.mode = len(text.encode()), 0o755
                archive.addfile(member, io.BytesIO(text.encode()))
        self.publish(packed.getvalue(), **options)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        path, registry = unquote(self.path[1:]), self.server
        body = registry.tarballs.get(path) or json.dumps(registry.listings.get(path, {})).encode()
        self.send_response(registry.refusal or (404 if body == b"{}" else 200))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def serving(home):
    with Registry() as registry:
        settings = f"registry={registry.url}\naudit=false\nfund=false\nupdate-notifier=false\n"
        (home / ".npmrc").write_text(settings)
        threading.Thread(target=registry.serve_forever, args=[0.05]).start()
        try:
            yield registry
        finally:
            registry.shutdown()
