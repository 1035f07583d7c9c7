"""From a recipe file to a girth estimator."""

from pathlib import Path

from cattlesdk.girth.config import GirthConfig
from cattlesdk.girth.estimator import GirthEstimator
from cattlesdk.girth.networks.outline import OutlineNetwork
from cattlesdk.settings import Settings
from cattlesdk.weights import Model
from train.girth.animals import read_zebu
from train.girth.calibrate import calibrate
from train.girth.depth_labels import for_midas, label_depths
from train.girth.losses import outline_losses
from train.girth.lying.sets import render_set
from train.girth.photos import read_boxed_cows
from train.girth.regression import RegressorStage, train_regressor
from train.girth.stages import Run, Stage, train_stages
from train.girth.teacher import Silhouettes, label_keypoints
from train.split import Part


class Labelling(Settings):
    teacher: Stage
    midas_photos: int
    scenes: dict[Part, int]


class GirthRecipe(Settings):
    labels: Labelling
    finder: Stage
    outline: Stage
    detector: Stage
    depth: Stage
    regressor: RegressorStage | None = None


def make_labels(recipe: Labelling, data: Path, runs: Path) -> None:
    from train.girth.sam import label_masks  # transformers takes seconds to import

    # The test animals are labelled only to be rendered in the test scenes.
    cows, labels, size = read_boxed_cows(data), runs / "labels", recipe.teacher.network.input_size

    def silhouettes(part: Part, _: Run) -> Silhouettes:
        return Silhouettes([animal for animal, _ in read_zebu(data, part)], size)

    label_masks(cows, labels)
    teacher = recipe.teacher.train(runs, OutlineNetwork, silhouettes, outline_losses)
    label_keypoints(teacher, size, cows, labels)
    label_depths(for_midas(cows, recipe.midas_photos), labels)
    for part, count in recipe.scenes.items():
        render_set(data, labels, part, count)


def train_estimator(recipe: GirthRecipe, data: Path, runs: Path) -> Model[GirthConfig]:
    stages = {name: stage for name, stage in recipe if isinstance(stage, Stage)}
    networks = train_stages(stages, data, runs)
    config = GirthConfig.model_validate(
        {name: stage.network for name, stage in stages.items()} | {"breeds": {}}
    )
    breeds = calibrate(GirthEstimator._from_model(Model.of(config, networks)), data)
    config = config.model_copy(update={"breeds": breeds})
    if recipe.regressor:
        by_geometry = GirthEstimator._from_model(Model.of(config, networks))
        regressor, networks["regressor"] = train_regressor(
            recipe.regressor, by_geometry, data, runs
        )
        config = config.model_copy(update={"regressor": regressor})
    return Model.of(config, networks)
