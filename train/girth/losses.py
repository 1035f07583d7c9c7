"""Losses of the detector and the outline network."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from cattlesdk.girth.networks import COW, REFERENCE, OutlineOutput
from train.loop import Batch

UNKNOWN = -1  # a posture that is not labelled


def detector_losses(outputs: tuple[Tensor, Tensor], batch: Batch) -> dict[str, Tensor]:
    logits, boxes = outputs
    heat = batch["heat"]
    # Quality focal loss (Li et al. 2020): cells that are already right fade out.
    focus = (logits.sigmoid() - heat).square() * batch["counted"]
    wrong = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    misfit = generalized_box_iou_loss(boxes, batch["boxes"])
    return {
        "presence": (focus * wrong).sum() / len(heat) / 2,
        "box": 5 * (misfit * batch["box_weight"]).sum() / len(heat),
    }


def outline_losses(outputs: OutlineOutput, batch: Batch) -> dict[str, Tensor]:
    truth = batch["mask"]  # each class's share of each pixel; all zero where it is not known
    log_chances = outputs.mask.log_softmax(1)
    chances = log_chances.exp() * truth.sum(1, keepdim=True)
    overlap, total = (
        (chances * truth).sum((0, 2, 3)),
        (chances.square() + truth.square()).sum((0, 2, 3)),
    )
    dice = 1 - (2 * overlap + 1) / (total + 1)  # or the reference, at 0.2% of a crop, is ignored

    known = batch["keypoints_known"]
    rows, columns = outputs.heatmaps.shape[2:]
    cells = batch["keypoints"] * columns / outputs.mask.shape[3]
    across, down = (
        (
            -0.5 * (torch.arange(length, device=cells.device) + 0.5 - cells[..., [axis]]) ** 2
        ).softmax(-1)
        for axis, length in enumerate((columns, rows))
    )
    target = down[..., :, None] * across[..., None, :]
    divergence = functional.kl_div(outputs.heatmaps, target, reduction="none").sum((2, 3))
    offset = (outputs.keypoints - batch["keypoints"]).abs().sum(-1) / outputs.mask.shape[3]
    posture = functional.cross_entropy(
        outputs.posture, batch["posture"], ignore_index=UNKNOWN, reduction="none"
    )
    return {
        "mask": -8 * (truth * log_chances).sum(1).mean() + 2 * dice[COW],
        "reference": dice[REFERENCE],
        "keypoints": (known * (0.5 * divergence + 10 * offset)).mean(),
        "posture": 0.5 * posture.mean(),
    }
