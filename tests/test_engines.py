"""Past one process: torchrun for training, and Ray Data for an archive."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
import torch
from scipy.io import savemat

from cattlesdk import CattleCounter
from tests import drawn

ROOT = Path(__file__).parents[1]
RECIPE = """
haze = 0.05
network = { backbone = "test_efficientnet", widths = [8, 8], msr_modules = 1 }
zoom = { least_side = 96, usual_side = 128 }
loss = { consistency = 1000, poisson = 2, size = 1 }
imagenet = false
[stages.tiny]
crop_side = 64
shares = { pasture = 1 }
schedule = { steps = 6, batch_size = %d, learning_rate = 1e-3, frozen_blocks = 0, save_every = 3 }
"""


def test_two_processes_under_torchrun_train_the_model_that_one_does(paddock, tmp_path):
    for part in ("train", "test"):
        for kind in ("images", "ground_truth"):
            (tmp_path / "counting/pasture" / part / kind).mkdir(parents=True)
    (tmp_path / "counting/pasture/train/images/a.png").write_bytes(drawn.encoded(paddock))
    savemat(tmp_path / "counting/pasture/train/ground_truth/a.mat", {"annPoints": drawn.HERD})
    torchrun = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
        "--rdzv-endpoint=127.0.0.1:0",
        "--local-addr=127.0.0.1",
        "-m",
    ]
    weights = []
    for batch_size, launcher in ((4, []), (2, torchrun)):
        run = tmp_path / f"run-{batch_size}"
        (tmp_path / "recipe.toml").write_text(RECIPE % batch_size)
        options = [
            "--recipe",
            tmp_path / "recipe.toml",
            "--data",
            tmp_path,
            "--runs",
            run,
            "--out",
            run,
        ]
        environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        subprocess.run(
            [sys.executable, "-m", *launcher, "train", "count", *options],
            cwd=ROOT,
            env=environment,
            check=True,
        )
        assert len((run / "tiny/log.csv").read_text().splitlines()) == 3
        weights.append(CattleCounter.from_pretrained(run)._model.tensors["head.weight"])
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)


def test_ray_gives_the_rows_of_predict_many(counter, paddock, tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(4)]
    for number, path in enumerate(paths):
        path.write_bytes(drawn.encoded(paddock[:, 300 * number :]) if number < 3 else b"junk")
    environment = os.environ | {"RAY_ADDRESS": "local", "RAY_USAGE_STATS_ENABLED": "0"}
    command = [
        sys.executable,
        "examples/count_archive_with_ray.py",
        tmp_path,
        tmp_path / "out",
        "--workers=1",
    ]
    subprocess.run(command, cwd=ROOT, env=environment, check=True, timeout=300)
    rows = {
        row["source"]: json.loads(row["answer"])
        for row in pyarrow.parquet.read_table(tmp_path / "out").to_pylist()
    }
    for item in counter.predict_many(paths):
        row = rows.pop(str(item.source.resolve()))
        if item.error:
            assert row["error"] == str(item.error)
        else:
            assert np.array(row.pop("points")) == pytest.approx(item.result.points, abs=0.1)
            assert row.items() <= item.result.to_dict().items()
    assert not rows
