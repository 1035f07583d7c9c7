"""The one save, load and push. A model is a folder or Hub repo: config.json, model.safetensors."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, Self, TypeVar

import huggingface_hub
import safetensors.torch
import torch
from huggingface_hub import errors
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from cattlesdk.cards import card_for
from cattlesdk.errors import ModelError
from cattlesdk.settings import Settings

FORMAT_VERSION = 2
_CONFIG, _WEIGHTS, _CARD = "config.json", "model.safetensors", "README.md"
_NO_SUCH_FILE = (
    errors.EntryNotFoundError,
    errors.RevisionNotFoundError,
    errors.RepositoryNotFoundError,
)


class ModelConfig(Settings):
    format_version: int = FORMAT_VERSION  # 2 only added optional settings to 1
    kind: str  # each kind of model sets its own default
    scores: str | None = None  # Markdown for its card, from the command that fine-tuned it


ConfigT = TypeVar("ConfigT", bound=ModelConfig)


@dataclass(frozen=True)
class Model(Generic[ConfigT]):
    """A model as it is stored: its config, and its weights in half precision."""

    config: ConfigT
    tensors: dict[str, Tensor]

    @classmethod
    def of(cls, config: ConfigT, network: nn.Module) -> Self:
        state = network.state_dict()
        return cls(config, {name: value.cpu().half().contiguous() for name, value in state.items()})

    @cached_property
    def checksum(self) -> str:
        """Of the names and values, not of the file, whose layout a library may change."""
        digest = hashlib.sha256()
        for name in sorted(self.tensors):
            digest.update(name.encode())
            digest.update(self.tensors[name].flatten().view(torch.uint8).numpy().data)
        return digest.hexdigest()

    @cached_property
    def version(self) -> str:
        """Changes with anything stored that can change an answer."""
        # Without what is absent, so that a new optional setting doesn't rename older models.
        settings = self.config.model_dump_json(exclude={"scores"}, exclude_none=True)
        digest = hashlib.sha256((settings + self.checksum).encode())
        return f"{self.config.kind}-{digest.hexdigest()[:10]}"

    def save(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # Both files are written before either replaces its forerunner.
            with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:
                for name, content in self._files().items():
                    Path(staging, name).write_bytes(content)
                for file in list(Path(staging).iterdir()):
                    file.replace(folder / file.name)
        except OSError as error:
            raise ModelError(f"Can't save the model in {folder}: {error.strerror}.") from error

    def push(self, repo_id: str, *, private: bool, token: str | None) -> str:
        api = huggingface_hub.HfApi(token=token)
        try:
            repo = api.create_repo(repo_id, private=private, exist_ok=True)
            existing = _existing_card(repo.repo_id, token)
            card = card_for(self.config.kind, self.version, self.config.scores, existing)
            contents = self._files() | {_CARD: card.encode()}
            files = [huggingface_hub.CommitOperationAdd(*file) for file in contents.items()]
            api.create_commit(repo.repo_id, files, commit_message=f"Add {self.version}")
        except Exception as error:  # the client's versions raise from different HTTP libraries
            raise ModelError(f"Can't push to {repo_id}: {error}") from error
        return str(repo)

    def _files(self) -> dict[str, bytes]:
        return {
            _CONFIG: (self.config.model_dump_json(indent=2, exclude_none=True) + "\n").encode(),
            _WEIGHTS: safetensors.torch.save(self.tensors, {"sha256": self.checksum}),
        }


def load_model(
    source: str | os.PathLike[str],
    config_type: type[ConfigT],
    *,
    revision: str | None = None,
    token: str | None = None,
) -> Model[ConfigT]:
    """From a folder if there is one at `source`, else from the Hub repo of that name."""
    try:
        if os.path.isdir(source):
            config, weights = Path(source, _CONFIG), Path(source, _WEIGHTS)
        else:
            config, weights = _download(source, revision, token)
        settings = _read_config(config, config_type, source)
        with safe_open(weights, "pt") as file:
            # Cloned, because the file is mapped into memory and may be saved over.
            model = Model(settings, {name: file.get_tensor(name).clone() for name in file.keys()})  # noqa: SIM118
            written = (file.metadata() or {}).get("sha256", model.checksum)
    except FileNotFoundError as error:
        raise ModelError(f"{source} is no model: it needs {_CONFIG} and {_WEIGHTS}.") from error
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelError(f"The model in {source} is damaged: {error}") from error
    if written != model.checksum:
        raise ModelError(f"The model in {source} is damaged: {_WEIGHTS} fails its checksum.")
    return model


def _download(
    source: str | os.PathLike[str], revision: str | None, token: str | None
) -> tuple[Path, Path]:
    if not isinstance(source, str) or source.count("/") != 1 or source.startswith((".", "/", "~")):
        raise ModelError(f"{source} is neither a folder nor a Hub repo such as 'you/counter'.")
    try:
        config = Path(
            huggingface_hub.hf_hub_download(source, _CONFIG, revision=revision, token=token)
        )
        commit = config.parent.name  # so that a push in between can't mix two models
        weights = huggingface_hub.hf_hub_download(source, _WEIGHTS, revision=commit, token=token)
    except Exception as error:  # the client's versions raise from different HTTP libraries
        raise ModelError(
            f"{source} is no folder, and the Hub gave no such model: {error}"
        ) from error
    return config, Path(weights)


def _existing_card(repo_id: str, token: str | None) -> str | None:
    with tempfile.TemporaryDirectory() as cache, suppress(*_NO_SUCH_FILE):
        path = huggingface_hub.hf_hub_download(repo_id, _CARD, token=token, cache_dir=cache)
        return Path(path).read_text("utf-8")
    return None


def _read_config(path: Path, config_type: type[ConfigT], source: object) -> ConfigT:
    stored = json.loads(path.read_bytes())
    if not isinstance(stored, dict) or not isinstance(stored.get("format_version"), int):
        raise ModelError(f"{source} is not a cattlesdk model: {_CONFIG} has no format_version.")
    if stored["format_version"] > FORMAT_VERSION:
        raise ModelError(
            f"{source} has a newer format than this cattlesdk reads. Upgrade cattlesdk."
        )
    wanted = config_type.model_fields["kind"].default
    if stored.get("kind") != wanted:
        raise ModelError(f"{source} holds a {stored.get('kind')} model, not a {wanted} model.")
    try:
        return config_type.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{_CONFIG}, {'.'.join(map(str, first['loc']))}: {first['msg']}."
        ) from error
