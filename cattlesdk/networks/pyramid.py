"""A top-down feature pyramid that narrows as it gets finer, where channels cost the most."""

from torch import Tensor, nn
from torch.nn import functional


def conv_relu(inputs: int, outputs: int, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation)
    nn.init.xavier_normal_(convolution.weight)  # the default's signal fades without BatchNorm
    return nn.Sequential(convolution, nn.ReLU(inplace=True))


class Pyramid(nn.Module):
    """Feature maps with `channels`, finest first -> maps of the same sizes with `widths`."""

    def __init__(self, channels: list[int], widths: tuple[int, ...]) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(
            nn.Conv2d(inputs, width, 1) for inputs, width in zip(channels, widths, strict=True)
        )
        self.narrowings = nn.ModuleList(
            nn.Conv2d(coarser, width, 1) for width, coarser in zip(widths, widths[1:], strict=False)
        )
        self.blends = nn.ModuleList(conv_relu(width, width) for width in widths)

    def forward(self, features: list[Tensor]) -> list[Tensor]:
        levels: list[Tensor] = []
        for level in reversed(range(len(features))):
            merged = self.laterals[level](features[level])
            if levels:
                coarser = self.narrowings[level](levels[0])
                merged = merged + functional.interpolate(coarser, merged.shape[2:], mode="bilinear")
            levels.insert(0, self.blends[level](merged))
        return levels
