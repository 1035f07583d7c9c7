"""The real Hub client against a small stand-in for the Hub on the loopback address."""

import base64
import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COMMIT = "c" * 40
CLIENT = """
import pytest
from cattlesdk import CattleCounter, ModelError
counter = CattleCounter()
counter.push_to_hub("you/counter", token="secret")
assert CattleCounter.from_pretrained("you/counter").model_version == counter.model_version
with pytest.raises(ModelError, match="you/missing"):
    CattleCounter.from_pretrained("you/missing")
"""


class Hub(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        url = f"{self.server.url}/you/counter"
        if self.path == "/api/repos/create":
            self.server.created = json.loads(body)
            reply = {"url": url}
        elif "/preupload/" in self.path:
            plain = {"uploadMode": "regular", "shouldIgnore": False}
            reply = {"files": [file | plain for file in json.loads(body)["files"]]}
        else:
            for value in (json.loads(line)["value"] for line in body.splitlines()[1:]):
                self.server.files[value["path"]] = base64.b64decode(value["content"])
            reply = {"commitUrl": f"{url}/commit/{COMMIT}", "commitOid": COMMIT}
        self.reply(200, json.dumps(reply).encode())

    def do_GET(self):
        content = self.server.files.get(self.path.rpartition("/")[2])
        found = content and self.path.startswith("/you/counter/resolve/")
        self.reply(*((200, content) if found else (404, b"")))

    do_HEAD = do_GET

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", hashlib.sha1(content).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_a_model_is_pushed_privately_and_pulled_into_an_empty_cache(hub, tmp_path):
    # The client reads its endpoint at import, hence another process.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
    subprocess.run([sys.executable, "-c", CLIENT], env=environment, check=True)
    assert sorted(hub.files) == ["config.json", "model.safetensors"]
    assert hub.created.get("private") or hub.created["visibility"] == "private"
