"""A small stand-in for the Hub on the loopback address, for the real client to talk to."""

import base64
import hashlib
import json
import os
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "secret"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.created, self.commits = f"http://127.0.0.1:{self.server_port}", {}, {}

    def latest(self, repo):
        return list(self.commits[repo].values())[-1]

    def environment(self, home, **more):
        """For another process, as the client reads its endpoint at import."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        own = {"HF_ENDPOINT": self.url, "HF_HOME": str(home), "NO_PROXY": "127.0.0.1,localhost"}
        return kept | own | more


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, hub = self.rfile.read(int(self.headers["Content-Length"])), self.server
        if self.path == "/api/repos/create":
            asked = json.loads(body)
            repo = f"{asked['organization']}/{asked['name']}"
            hub.created.setdefault(repo, asked)
            hub.commits.setdefault(repo, {"0" * 40: {}})
            reply = {"url": f"{hub.url}/{'spaces/' * (asked.get('type') == 'space')}{repo}"}
        elif self.path == "/api/validate-yaml":
            reply = {}
        elif "/preupload/" in self.path:
            plain = {"uploadMode": "regular", "shouldIgnore": False}
            reply = {"files": [file | plain for file in json.loads(body)["files"]]}
        else:
            repo, commit = "/".join(self.path.split("/")[3:5]), hashlib.sha1(body).hexdigest()
            values = [json.loads(line)["value"] for line in body.splitlines()[1:]]
            added = {each["path"]: base64.b64decode(each["content"]) for each in values}
            hub.commits[repo][commit] = hub.latest(repo) | added
            reply = {"commitUrl": f"{hub.url}/{repo}/commit/{commit}", "commitOid": commit}
        self.reply(200, json.dumps(reply).encode())

    def do_GET(self):
        asked, hub = re.fullmatch(r"/(.+)/resolve/(\w+)/(.+)", self.path), self.server
        repo, revision, name = asked.groups() if asked else ("", "", "")
        created = hub.created.get(repo, {})
        private = created.get("private") or created.get("visibility") == "private"
        if not created or private and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply(401, b"", {"X-Error-Code": "RepoNotFound"})
        commit = list(hub.commits[repo])[-1] if revision == "main" else revision
        if commit not in hub.commits[repo]:
            return self.reply(404, b"", {"X-Error-Code": "RevisionNotFound"})
        if (content := hub.commits[repo][commit].get(name)) is None:
            return self.reply(404, b"", {"X-Error-Code": "EntryNotFound"})
        self.reply(
            200, content, {"X-Repo-Commit": commit, "ETag": hashlib.sha1(content).hexdigest()}
        )

    do_HEAD = do_GET

    def reply(self, status, content, headers=None):
        self.send_response(status)
        for header in ({"Content-Length": len(content)} | (headers or {})).items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass
