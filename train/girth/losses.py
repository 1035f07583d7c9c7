"""The losses of the girth pipeline's networks."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from cattlesdk.girth.networks.depth import DepthOutput
from cattlesdk.girth.networks.outline import COW, REFERENCE, OutlineOutput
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


def finder_losses(outputs: tuple[Tensor], batch: Batch) -> dict[str, Tensor]:
    logits, truth = outputs[0].flatten(0, 1), batch["masks"].flatten(0, 1)
    chances, areas = logits.sigmoid(), truth.sum((1, 2))
    # For each patch, or the small faces that the search must find would count for nothing.
    dice = (chances - truth).square().sum((1, 2)) / (chances.square() + truth.square()).sum(
        (1, 2)
    ).add(40)
    wrong = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none").sum((1, 2))
    return {"overlap": dice.mean(), "pixels": (wrong / (areas + 600)).mean()}


def depth_losses(outputs: DepthOutput, batch: Batch) -> dict[str, Tensor]:
    """MiDaS's own: blind to scale and shift, with a term for the gradients."""
    known = batch["known"]

    def standardised(values: Tensor) -> Tensor:
        count = known.sum((1, 2), keepdim=True).clamp(min=1)
        centred = (values - (values * known).sum((1, 2), keepdim=True) / count) * known
        return centred / (centred.abs().sum((1, 2), keepdim=True) / count + 1e-7)

    error = standardised(outputs.nearness) - standardised(batch["nearness"])
    steps = [(error.diff(dim=axis) * (known.diff(dim=axis) == 0)).abs().mean() for axis in (1, 2)]
    tilt = (outputs.down - batch["down"]).norm(dim=1) * batch["lying"]
    return {
        "nearness": error.abs().mean(),
        "edges": 2 * (steps[0] + steps[1]),
        # Short of certainty: every lying animal that it sees is rendered.
        "lying": 0.5
        * functional.binary_cross_entropy_with_logits(outputs.lying, 0.005 + 0.99 * batch["lying"]),
        "down": 3 * tilt.mean(),
    }


def regressor_losses(outputs: tuple[Tensor, Tensor], batch: Batch) -> dict[str, Tensor]:
    """The paper's equation 5: the tangent of the mean absolute percentage error."""
    return {"tan_mape": (outputs[0] / batch["factor"] - 1).abs().mean().clamp(max=1.4).tan()}
