"""What a girth model's config.json holds, and the networks that it describes."""

from typing import Self

from pydantic import model_validator
from torch import nn

from cattlesdk.girth.body import Breed, BreedFormula
from cattlesdk.girth.networks.depth import DepthNetwork
from cattlesdk.girth.networks.detector import DetectorNetwork
from cattlesdk.girth.networks.encoder import NetworkConfig
from cattlesdk.girth.networks.finder import FinderNetwork
from cattlesdk.girth.networks.outline import OutlineNetwork
from cattlesdk.girth.networks.regressor import RegressorConfig, RegressorNetwork
from cattlesdk.weights import ModelConfig


class GirthConfig(ModelConfig):
    """A model of format 1 has none of the optional stages."""

    kind: str = "girth"
    detector: NetworkConfig
    outline: NetworkConfig
    finder: NetworkConfig | None = None
    depth: NetworkConfig | None = None
    regressor: RegressorConfig | None = None
    breeds: dict[Breed, BreedFormula]

    @model_validator(mode="after")
    def _regressor_has_depth(self) -> Self:
        if self.regressor and not self.depth:
            raise ValueError("a regressor needs a depth network")
        return self


def build_networks(config: GirthConfig) -> nn.ModuleDict:
    builders = {
        "detector": DetectorNetwork,
        "outline": OutlineNetwork,
        "finder": FinderNetwork,
        "depth": DepthNetwork,
        "regressor": RegressorNetwork,
    }
    stages = {name: getattr(config, name) for name in builders}
    return nn.ModuleDict({name: builders[name](stage) for name, stage in stages.items() if stage})
