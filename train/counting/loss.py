"""The paper's loss (its equations 3 to 5), and three terms of ours."""

import torch
from torch import Tensor
from torch.nn import functional

from cattlesdk.settings import Settings
from train.loop import Batch


class CountingLoss(Settings):
    consistency: float  # the paper's lambda
    # The Euclidean term all but ignores large animals, whose density is thin. This one weighs
    # every animal alike, and keeps its gradient where the network has missed one.
    poisson: float
    size: float
    # Each animal should add up to one, wherever on its body the label was put.
    animal: float = 0

    def __call__(self, outputs: tuple[Tensor, Tensor], batch: Batch) -> dict[str, Tensor]:
        density, log_size = outputs
        truth = batch["density"] * batch["counted"]
        error = density * batch["counted"] - truth
        pooled = (functional.adaptive_avg_pool2d(error, k).abs().sum() / k**2 for k in (1, 2, 4, 8))
        deviance = error + torch.xlogy(truth, truth) - truth * (density + 1e-9).log()
        owner = batch["owner"].flatten(1)
        owned = error.new_zeros(len(error), int(owner.max()) + 1)
        totals = {
            "euclidean": error.square().sum(),
            "consistency": self.consistency * torch.stack(list(pooled)).sum(),
            "poisson": self.poisson * deviance.sum(),
            "animal": self.animal * owned.scatter_add(1, owner, error.flatten(1)).abs().sum(),
            "size": self.size * (truth * (log_size - batch["log_size"]).abs()).sum(),
        }
        return {name: total / len(density) for name, total in totals.items()}
