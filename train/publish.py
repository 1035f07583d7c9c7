"""Puts the bundled models, and a Space that serves them, under a Hugging Face account."""

import os
import re
import shutil
import tempfile
import tomllib
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, get_token

from cattlesdk import CattleCounter, GirthEstimator, ModelError
from cattlesdk.cards import bundled_card

_ROOT = Path(__file__).parents[1]
_ENTRY = '''"""The cattlesdk page."""

import sys
from pathlib import Path

# A Space installs its requirements before it has its files, so the wheel is imported as it is.
sys.path.insert(0, str(Path(__file__).with_name("{wheel}")))

{imports}from cattlesdk.demo.app import serve

serve(counter_model="{counter}", girth_model="{girth}"{options})
'''


def repo_names(account: str) -> dict[str, str]:
    if not re.fullmatch(r"\w[\w.-]*", account, re.ASCII):
        raise ValueError(f"{account!r} is not the name of a Hugging Face account.")
    return {kind: f"{account}/cattlesdk-{kind}" for kind in ("counter", "girth", "space")}


def write_all(folder: Path, account: str, zero_gpu: bool) -> None:
    """What `publish` would send, a folder for each repo."""
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty.")
    _write_space(folder / "space", repo_names(account), zero_gpu)
    for kind, model in (("counter", CattleCounter()), ("girth", GirthEstimator())):
        model.save_pretrained(folder / kind)
        shutil.copy(bundled_card(kind), folder / kind / "README.md")


def publish(account: str | None, *, private: bool, zero_gpu: bool) -> list[str]:
    """Returns the three URLs."""
    api = HfApi()
    names = repo_names(account or api.whoami()["name"])
    with tempfile.TemporaryDirectory() as folder:
        _write_space(Path(folder), names, zero_gpu)
        urls = [
            CattleCounter().push_to_hub(names["counter"], private=private),
            GirthEstimator().push_to_hub(names["girth"], private=private),
        ]
        # The Space needs a token to read private models. It becomes one of its secrets.
        token = (os.environ.get("CATTLE_SPACE_TOKEN") or get_token()) if private else None
        try:
            space = api.create_repo(
                names["space"],
                repo_type="space",
                space_sdk="gradio",
                space_hardware="zero-a10g" if zero_gpu else None,  # type: ignore[arg-type]
                space_secrets=[{"key": "HF_TOKEN", "value": token}] if token else None,
                private=private,
                exist_ok=True,
            )
            files = [
                CommitOperationAdd(file.name, file.read_bytes()) for file in Path(folder).iterdir()
            ]
            api.create_commit(
                names["space"], files, repo_type="space", commit_message="Add the page"
            )
        except Exception as error:  # the client's versions raise from different HTTP libraries
            raise ModelError(f"Can't push to {names['space']}: {error}") from error
    return [*urls, str(space)]


def _write_space(folder: Path, names: dict[str, str], zero_gpu: bool) -> None:
    from hatchling.builders.wheel import WheelBuilder

    settings = tomllib.loads((_ROOT / "pyproject.toml").read_text())
    project, extras = settings["project"], settings["project"]["optional-dependencies"]
    needs = [*project["dependencies"], *extras["heic"], *extras["video"], *extras["demo"]]
    needs = [each for each in needs if not each.startswith("cattlesdk")] + ["spaces"] * zero_gpu
    settings["tool"]["hatch"]["build"]["exclude"] = ["*.safetensors"]  # they come from the repos
    wheel = Path(
        next(
            WheelBuilder(str(_ROOT), config=settings).build(
                directory=str(folder), versions=["standard"]
            )
        )
    )
    gpu = {"imports": "import spaces  # before torch\n\n", "options": ", on_gpu=spaces.GPU"}
    entry = _ENTRY.format(
        wheel=wheel.name, **names, **{name: text * zero_gpu for name, text in gpu.items()}
    )
    card = (_ROOT / "hub_cards/space.md").read_text("utf-8")
    for kind, name in names.items():
        card = card.replace(f"you/cattlesdk-{kind}", name)
    for name, text in (
        ("demo_app.py", entry),
        ("README.md", card),
        ("requirements.txt", "\n".join(needs) + "\n"),
    ):
        (folder / name).write_text(text, "utf-8")
