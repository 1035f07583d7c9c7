"""What the counter and the girth estimator share: a model on a device, and batches of photos."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import torch
from torch import nn

from cattlesdk.cards import BUNDLED
from cattlesdk.errors import CattleError, ModelError
from cattlesdk.inference import keep_memory_warm
from cattlesdk.photo import PhotoSource
from cattlesdk.weights import ConfigT, Model, load_model
from cattlesdk.workers import in_parallel

ResultT = TypeVar("ResultT")


@dataclass(frozen=True)
class Item(Generic[ResultT]):
    """One photo of many. One of `result` and `error` is None."""

    source: PhotoSource
    result: ResultT | None
    error: CattleError | None


class Predictor(ABC, Generic[ConfigT]):
    """Keeps no state between calls, so one object serves many threads."""

    _config_type: type[ConfigT]

    def __init__(self, *, device: str = "auto") -> None:
        """Load the bundled weights. `device="auto"` takes CUDA if there is one, else the CPU."""
        kind = self._config_type.model_fields["kind"].default
        self._adopt(load_model(BUNDLED / kind, self._config_type), device)

    @classmethod
    def from_pretrained(
        cls,
        source: str | os.PathLike[str],
        *,
        revision: str | None = None,
        device: str = "auto",
        token: str | None = None,
    ) -> Self:
        """Load a model from a folder, or from a Hugging Face Hub repo such as "you/counter"."""
        model = load_model(source, cls._config_type, revision=revision, token=token)
        return cls._from_model(model, device)

    def save_pretrained(self, folder: str | os.PathLike[str]) -> None:
        """Write config.json and model.safetensors into `folder`."""
        self._model.save(Path(folder))

    def push_to_hub(self, repo_id: str, *, private: bool = True, token: str | None = None) -> str:
        """Upload with a card in one commit, and return the URL. `private` is for a new repo."""
        return self._model.push(repo_id, private=private, token=token)

    @property
    def model_version(self) -> str:
        return self._model.version

    @abstractmethod
    def _build(self, config: ConfigT) -> nn.Module: ...

    @classmethod
    def _load(cls, source: str | None, device: str = "auto") -> Self:
        """As commands name a model: a folder, a Hub repo, or "bundled"."""
        if not source or source == "bundled":
            return cls(device=device)
        return cls.from_pretrained(source, device=device)

    @classmethod
    def _from_model(cls, model: Model[ConfigT], device: str = "auto") -> Self:
        predictor = cls.__new__(cls)
        predictor._adopt(model, device)
        return predictor

    def _adopt(self, model: Model[ConfigT], device: str) -> None:
        self._model, self._requested_device = model, device
        self.device = _choose_device(device)
        keep_memory_warm()
        try:
            with torch.random.fork_rng(devices=[]):  # leave the caller's random numbers alone
                network = self._build(model.config)
            network.load_state_dict(model.tensors)
        except (RuntimeError, ValueError, LookupError) as error:
            raise ModelError(f"The model's weights don't fit its config: {error}") from error
        if not all(tensor.isfinite().all() for tensor in network.parameters()):
            raise ModelError("The model's weights are damaged: some are not finite.")
        self._network = network.eval().to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_model, (self._model, self._requested_device)


def attempt(predict: Callable[[PhotoSource], ResultT], source: PhotoSource) -> Item[ResultT]:
    try:
        return Item(source, predict(source), None)
    except CattleError as error:
        # A traceback's frames would keep each failed photo's pixels in memory.
        error.__cause__ = error.__context__ = None
        return Item(source, None, error.with_traceback(None))


def predict_each(
    sources: Iterable[PhotoSource], predict: Callable[[PhotoSource], ResultT]
) -> Iterator[Item[ResultT]]:
    if isinstance(sources, str | bytes | os.PathLike):
        raise TypeError("predict_many takes a list of photos. For one, call predict.")
    # An iterator is never read ahead: it may wait for a camera, or reuse its buffer.
    apply = in_parallel if isinstance(sources, Sequence) and len(sources) > 1 else map
    return apply(partial(attempt, predict), sources)


def _choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"The device {name!r} can't be used: {error}") from error
    return device
