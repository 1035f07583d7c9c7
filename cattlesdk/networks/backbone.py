"""An ImageNet feature extractor from timm, with its BatchNorm folded away."""

from typing import Annotated, Any

import timm
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from cattlesdk.networks.strips import in_strips

# timm also takes names such as "hf-hub:...", and a model's config must not make us fetch anything.
BackboneName = Annotated[str, Field(pattern=r"^[\w.]+$")]
_EARLY_STAGES = 2  # of MobileNetV3-Large: up to stride 4


class Backbone(nn.Module):
    """(n, h, w, 3) uint8 RGB -> one feature map for each of `strides`, finest first.

    There is no BatchNorm, in training either: a small batch of crops has other statistics than a
    photo, and folding it into the convolutions halves the time on a CPU.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str, strides: tuple[int, ...], *, imagenet: bool = False) -> None:
        super().__init__()
        first = 0 if name.startswith("vgg") else 1  # the log of its first map's stride
        self.features = timm.create_model(
            name,
            pretrained=imagenet,
            features_only=True,
            out_indices=tuple(stride.bit_length() - 1 - first for stride in strides),
        ).eval()
        info: Any = self.features.feature_info
        self.channels: list[int] = info.channels()
        if hasattr(self.features, "blocks"):  # timm would run a MobileNet's unread stages too
            del self.features.blocks[info.get("stage")[-1] :]  # type: ignore[union-attr,operator]
        # The stages that give the maps, if the early ones are known to see only what is near.
        known = name.startswith("mobilenetv3_large") and strides[0] >= 4
        self._strip_stages: list[int] = info.get("stage") if known else []
        _fold_batch_norm(self.features)
        self.register_buffer("mean", torch.tensor([123.7, 116.3, 103.5]), persistent=False)
        self.register_buffer("deviation", torch.tensor([58.4, 57.1, 57.4]), persistent=False)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        if not self._strip_stages or pixels.is_cuda:
            return list(self.features(self._normalised(pixels)))
        maps = [in_strips(self._to_stride_four, pixels, stride=4, reach=12)]
        for stage in self._stages[_EARLY_STAGES:]:
            maps.append(stage(maps[-1]))
        return [maps[stage - _EARLY_STAGES] for stage in self._strip_stages]

    @property
    def _stages(self) -> list[nn.Module]:
        return list(self.features.get_submodule("blocks").children())

    def _to_stride_four(self, pixels: Tensor) -> Tensor:
        stem = map(self.features.get_submodule, ("conv_stem", "bn1", "act1"))
        features = self._normalised(pixels)
        for layer in (*stem, *self._stages[:_EARLY_STAGES]):
            features = layer(features)
        return features

    def _normalised(self, pixels: Tensor) -> Tensor:
        # A row at a time: broadcast over three channels, this would not be vectorised.
        mean, deviation = (each.repeat(pixels.shape[2], 1) for each in (self.mean, self.deviation))
        # Permuting leaves the tensor channels-last, the layout in which convolutions are fastest.
        return pixels.float().sub_(mean).div_(deviation).permute(0, 3, 1, 2)


def _fold_batch_norm(module: nn.Module) -> None:
    convolution = ""
    for name, child in list(module.named_children()):
        if isinstance(child, nn.Conv2d):
            convolution = name
        elif isinstance(child, nn.BatchNorm2d):
            setattr(module, convolution, fuse_conv_bn_eval(getattr(module, convolution), child))
            setattr(module, name, getattr(child, "act", nn.Identity()))  # timm's hold an activation
        else:
            _fold_batch_norm(child)
