"""MiDaS itself (Ranftl et al.): the depth network's teacher, and an option in its place."""

from importlib.util import find_spec

from torch import Tensor, nn

from cattlesdk.errors import ModelError


class Midas(nn.Module):
    def __init__(self, name: str) -> None:
        """`name` is a folder or a Hub repo with a DPT model, such as "Intel/dpt-large"."""
        super().__init__()
        if not find_spec("transformers"):
            raise ModelError(
                'depth_model needs the midas extra. In a clone: pip install ".[midas]"'
            )
        from transformers import AutoConfig, DPTForDepthEstimation

        try:
            if (
                kind := AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
            ) != "dpt":
                raise ValueError(f"it is a {kind} model, not a DPT model")
            self.dpt = DPTForDepthEstimation.from_pretrained(name, use_safetensors=True).eval()
        except (OSError, ValueError) as error:
            raise ModelError(f"The depth model {name} can't be loaded: {error}") from error

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        """(n, side, side, 3) uint8 -> (n, side, side) relative inverse depth."""
        return (self.dpt(pixels.permute(0, 3, 1, 2).float() / 127.5 - 1).predicted_depth.float(),)
