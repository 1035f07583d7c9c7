"""The optimisers that a schedule can name."""

from typing import Literal

import torch
from pytorch_optimizer import SOAP
from torch import nn

# "paper" is the MSRNet paper's Adam: one constant rate, and L2 in place of decay.
OptimizerName = Literal["adamw", "soap", "paper"]


def make_optimizer(
    name: OptimizerName, network: nn.Module, weight_decay: float
) -> torch.optim.Optimizer:
    trainable = {key: each for key, each in network.named_parameters() if each.requires_grad}
    if name == "paper":
        return torch.optim.Adam(trainable.values(), weight_decay=weight_decay, fused=True)
    if name == "adamw":
        return torch.optim.AdamW(
            trainable.values(), betas=(0.9, 0.99), weight_decay=weight_decay, fused=True
        )
    # Without BatchNorm a layer's inputs are far from centred, which slows Adam and not SOAP.
    # Its matrices are worth their time only on the filters that mix a map's channels.
    mixing = {
        key: each
        for key, each in trainable.items()
        if each.ndim == 4 and each.shape[1] > 1 and ".se." not in key
    }
    others = [each for key, each in trainable.items() if key not in mixing]
    optimizer: torch.optim.Optimizer = SOAP(
        [
            {"params": list(mixing.values()), "merge_dims": True, "max_precondition_dim": 1000},
            {"params": others, "max_precondition_dim": 0},
        ],
        betas=(0.9, 0.99),
        weight_decay=weight_decay,
        precondition_frequency=25,
    )
    return optimizer
