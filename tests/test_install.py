"""Installs the project as users do, in a new environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["HF_HUB_OFFLINE"] = "1"
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("not a git clone")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_counts_and_measures(
    package, new_environment, paddock_file, cow_file, tmp_path
):
    programs, packages = new_environment, next((tmp_path / "env").glob("lib/*/site-packages"))
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(programs / "python", "-m", "pip", "install", *offline, package(tmp_path), cwd=tmp_path)
    assert (packages / "cattlesdk").is_dir() and not (packages / "train").exists()

    assert (packages / "cattlesdk/pretrained/girth.md").is_file()
    counted = run(programs / "cattle", "count", paddock_file, "--json", cwd=tmp_path)
    assert json.loads(counted)["count"] == 6
    options = ["--reference", "withers:129", "--json"]
    measured = run(programs / "cattle", "girth", cow_file, *options, cwd=tmp_path)
    assert 150 < json.loads(measured)["girth_cm"] < 210
