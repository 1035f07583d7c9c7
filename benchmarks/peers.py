"""What cattlesdk is timed against. Each goes from a file on disk to its answer."""

import os
import tomllib
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import torch
from PIL import Image

from cattlesdk import CattleCounter
from cattlesdk.counting.counter import CounterConfig
from cattlesdk.counting.network import DensityNetwork
from cattlesdk.weights import Model

Peer = Callable[[Path], object]
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def yolo() -> Peer | None:
    """Built from its YAML, so it is untrained, and good for timing only."""
    if not find_spec("ultralytics"):
        return None
    # Ultralytics leaves this process, and the commands that it starts, a core short.
    cores = torch.get_num_threads()
    os.environ.setdefault("OMP_NUM_THREADS", str(cores))
    from ultralytics import YOLO

    model = YOLO("yolo11n.yaml")
    model.predict(Image.new("RGB", (64, 64)), verbose=False)
    torch.set_num_threads(cores)
    half = {"half": True} if _DEVICE == "cuda" else {}
    return lambda path: model.predict(str(path), imgsz=1280, verbose=False, **half)


def msrnet() -> Peer:
    """The paper's network, untrained, and so for timing only."""
    recipe = tomllib.loads((Path(__file__).parents[1] / "train/recipes/msrnet.toml").read_text())
    config = CounterConfig(network=recipe["network"], haze=1, interval_width=0)
    return CattleCounter._from_model(Model.of(config, DensityNetwork(config.network))).predict


def transformer(task: str, name: str) -> Peer:
    from transformers import pipeline

    model = pipeline(task, name, device=_DEVICE)
    return lambda path: model(Image.open(path))
