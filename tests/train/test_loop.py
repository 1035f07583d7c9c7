import csv

import numpy as np
import pytest
import torch
from torch import nn

from cattlesdk.networks.backbone import Backbone
from train.finetuning import make_backbones_trainable, restore_backbones
from train.loop import Schedule, Task, fit

SCHEDULE = Schedule(steps=120, batch_size=4, learning_rate=0.2, weight_decay=0, save_every=40)


def line(rng):
    x = rng.normal(size=1).astype(np.float32)
    return {"pixels": x, "y": 3 * x + 1}


def task(fail_after=None):
    steps = iter(range(1, 10**6))

    def losses(output, batch):
        if output.requires_grad and next(steps) == fail_after:
            raise KeyboardInterrupt
        return {"squares": (output - batch["y"]).square().mean()}

    torch.manual_seed(0)
    return Task(nn.Linear(1, 1), line, losses, line)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    unbroken = fit(task(), SCHEDULE, tmp_path / "unbroken")
    assert (unbroken.weight.item(), unbroken.bias.item()) == pytest.approx((3, 1), abs=0.05)
    with pytest.raises(KeyboardInterrupt):
        fit(task(fail_after=55), SCHEDULE, tmp_path / "broken")
    resumed = fit(task(fail_after=81), SCHEDULE, tmp_path / "broken")  # it needs only 80 more
    assert torch.equal(resumed.weight, unbroken.weight)
    log = list(csv.DictReader((tmp_path / "broken/log.csv").read_text().splitlines()))
    assert [row["step"] for row in log] == ["40", "80", "120"]
    assert float(log[-1]["validation_squares"]) < 0.01


def test_a_checkpoint_of_another_schedule_is_not_resumed(tmp_path):
    fit(task(), SCHEDULE, tmp_path)
    with pytest.raises(ValueError, match="another"):
        fit(task(), SCHEDULE.model_copy(update={"steps": 200}), tmp_path)


def test_a_backbone_comes_back_from_its_training_form_unchanged():
    backbone = Backbone("mobilenetv3_large_100", (8, 16))
    before = {name: value.clone() for name, value in backbone.state_dict().items()}
    make_backbones_trainable(backbone, rate=2, frozen_blocks=2)
    torch.testing.assert_close(dict(restore_backbones(backbone).state_dict()), before)
