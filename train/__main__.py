"""python -m train: fetch, label, train and evaluate."""

import tomllib
from enum import StrEnum
from pathlib import Path
from subprocess import CalledProcessError
from typing import Annotated

import typer
from accelerate import PartialState

from cattlesdk import CattleCounter, CattleError, GirthEstimator
from train import fetch as sources
from train.counting.evaluate import score_counter
from train.counting.recipe import CounterRecipe, train_counter
from train.girth.evaluate import score_estimator
from train.girth.recipe import GirthRecipe, make_labels, train_estimator

app = typer.Typer(
    help="Makes and scores cattlesdk's weights. See docs/training.md.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_RECIPES = Path(__file__).parent / "recipes"
Data = Annotated[Path, typer.Option(help="The datasets' folder.")]
Runs = Annotated[Path, typer.Option(help="Holds labels, checkpoints and logs; a rerun resumes.")]
Recipe = Annotated[
    Path, typer.Option(exists=True, show_default=False, help="Default: the bundled model's.")
]
Out = Annotated[Path, typer.Option(help="The model folder to write.")]


class Split(StrEnum):
    VALIDATION = "validation"
    TEST = "test"


class Kind(StrEnum):
    COUNT = "count"
    GIRTH = "girth"


@app.command()
def fetch(data: Data = Path("data")) -> None:
    """Download the public counting sets at their pinned commits."""
    for source in sources.SOURCES:
        done = "fetched" if sources.fetch(source, data) else "already there"
        print(f"{data / source.folder}: {done}")


@app.command()
def count(
    out: Out = Path("runs/models/counter"),
    recipe: Recipe = _RECIPES / "counter.toml",
    data: Data = Path("data"),
    runs: Runs = Path("runs"),
) -> None:
    """Train a counter, and calibrate its interval."""
    model = train_counter(CounterRecipe(**tomllib.loads(recipe.read_text())), data, runs)
    if PartialState().is_main_process:
        model.save(out)
        print(f"{model.version} is in {out}")


@app.command()
def label(
    recipe: Recipe = _RECIPES / "girth.toml", data: Data = Path("data"), runs: Runs = Path("runs")
) -> None:
    """Make the model-labelled masks and keypoints that `girth` trains on."""
    make_labels(GirthRecipe(**tomllib.loads(recipe.read_text())), data, runs)


@app.command()
def girth(
    out: Out = Path("runs/models/girth"),
    recipe: Recipe = _RECIPES / "girth.toml",
    data: Data = Path("data"),
    runs: Runs = Path("runs"),
) -> None:
    """Train a girth estimator, and calibrate its formulas. Run `label` first."""
    model = train_estimator(GirthRecipe(**tomllib.loads(recipe.read_text())), data, runs)
    if PartialState().is_main_process:
        model.save(out)
        print(f"{model.version} is in {out}")


@app.command()
def evaluate(
    kind: Annotated[Kind | None, typer.Argument(help="Default: both.")] = None,
    split: Annotated[
        Split, typer.Option(help="Score the test split only for a release.")
    ] = Split.VALIDATION,
    model: Annotated[
        str | None, typer.Option(help="A folder or Hub repo. Default: bundled.")
    ] = None,
    data: Data = Path("data"),
) -> None:
    """Print a model's scores."""
    if model and not kind:
        raise typer.BadParameter("Say which kind --model is: count or girth.")
    if kind != Kind.GIRTH:
        counter = CattleCounter.from_pretrained(model) if model else CattleCounter()
        print(counter.model_version, *score_counter(counter, data, split.value), sep="\n\n")
    if kind != Kind.COUNT:
        estimator = GirthEstimator.from_pretrained(model) if model else GirthEstimator()
        print(estimator.model_version, *score_estimator(estimator, data, split.value), sep="\n\n")


if __name__ == "__main__":
    try:
        app()
    except (FileNotFoundError, ValueError, CattleError, CalledProcessError) as error:
        raise SystemExit(f"Error: {error}") from error
