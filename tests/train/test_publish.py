import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from gradio_client import Client, handle_file

from tests import drawn
from tests.hub import TOKEN
from train.publish import write_all

ROOT = Path(__file__).parents[2]


def test_the_published_space_installs_pulls_its_weights_and_answers(
    hub, new_environment, counter, estimator, paddock_file, lying_cow, tmp_path
):
    environment = hub.environment(tmp_path / "owner", HF_TOKEN=TOKEN)
    subprocess.run(
        [sys.executable, "-m", "train", "publish", "me"], cwd=ROOT, env=environment, check=True
    )
    write_all(tmp_path / "dry", "me", zero_gpu=False)
    for kind in ("counter", "girth", "space"):
        written = {file.name: file.read_bytes() for file in (tmp_path / "dry" / kind).iterdir()}
        assert written == hub.latest(f"me/cattlesdk-{kind}")
    assert hub.created["me/cattlesdk-space"]["secrets"] == [{"key": "HF_TOKEN", "value": TOKEN}]

    space, python = tmp_path / "dry/space", new_environment / "python"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = hub.environment(tmp_path / "space", HF_TOKEN=TOKEN, GRADIO_SERVER_PORT=str(port))
    environment.pop("PYTHONPATH", None)
    install = [python, "-m", "pip", "install", "--quiet", "--no-index", "-r", "requirements.txt"]
    subprocess.run(install, cwd=space, env=environment, check=True)
    (tmp_path / "cow.png").write_bytes(drawn.encoded(lying_cow))
    with subprocess.Popen([python, "demo_app.py"], cwd=space, env=environment) as server:
        try:
            client = connect(server, port, tmp_path)
            herd = client.predict(handle_file(paddock_file), api_name="/count")[-1]
            cow = client.predict(handle_file(tmp_path / "cow.png"), api_name="/girth")[-1]
            client.close()
        finally:
            server.terminate()
    assert (herd["count"], herd["model_version"]) == (6, counter.model_version)
    assert cow["girth_cm"] == pytest.approx(estimator.predict(lying_cow).girth_cm, rel=0.01)
    assert len(os.listdir(tmp_path / "space/hub/models--me--cattlesdk-girth/snapshots")) == 1


def connect(server, port, downloads):
    for _ in range(600):
        assert server.poll() is None, "the Space stopped"
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                break
        time.sleep(0.3)
    return Client(
        f"http://127.0.0.1:{port}", verbose=False, analytics_enabled=False, download_files=downloads
    )


def test_a_zero_gpu_space_imports_spaces_first_and_a_dry_run_overwrites_nothing(tmp_path):
    write_all(tmp_path, "me", zero_gpu=True)
    entry = (tmp_path / "space/demo_app.py").read_text()
    assert entry.index("import spaces") < entry.index("from cattlesdk") and "spaces.GPU" in entry
    assert "spaces" in (tmp_path / "space/requirements.txt").read_text().split()
    with pytest.raises(ValueError, match="not empty"):
        write_all(tmp_path, "me", zero_gpu=False)
