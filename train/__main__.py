"""python -m train: fetch, label, train, evaluate and publish."""

import tomllib
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from subprocess import CalledProcessError
from typing import Annotated, Any

import typer
from accelerate import PartialState

from cattlesdk import CattleCounter, CattleError, GirthEstimator, references
from cattlesdk.cards import bundled_card, with_scores
from cattlesdk.cli.commands import Breed
from cattlesdk.weights import Model
from train import fetch as sources
from train import publish as hub
from train.counting import evaluate as counting
from train.counting.detr import score_detr
from train.counting.empty import make_empty
from train.counting.paper import ablate, learn_a_few
from train.counting.pasted import make_pasted
from train.counting.recipe import CounterRecipe, train_counter
from train.farm.counter import teach_counter
from train.farm.estimator import teach_estimator
from train.girth.evaluate import score_estimator
from train.girth.lying.evaluate import score_foreign_scenes, score_own_scenes
from train.girth.recipe import GirthRecipe, make_labels, train_estimator
from train.loop import ON_CPU
from train.scores import Score, as_markdown
from train.split import Part

app = typer.Typer(
    help="Makes and scores cattlesdk's weights. See docs/your-farm.md and docs/training.md.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_RECIPES = Path(__file__).parent / "recipes"
Data = Annotated[Path, typer.Option(help="The datasets' folder; with --start, your own photos.")]
Runs = Annotated[Path, typer.Option(help="Holds labels, checkpoints and logs; a rerun resumes.")]
Recipe = Annotated[
    Path, typer.Option(exists=True, show_default=False, help="Default: the bundled model's.")
]
Out = Annotated[Path, typer.Option(help="The model folder to write.")]
Start = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help='Fine-tune "bundled", a folder or a Hub repo on --data.'),
]
Steps = Annotated[int, typer.Option(min=3, help="With --start: how long to train.")]


class Split(StrEnum):
    VALIDATION = "validation"
    TEST = "test"


class Kind(StrEnum):
    COUNT = "count"
    GIRTH = "girth"


class Study(StrEnum):
    DETR = "detr"
    ABLATIONS = "ablations"
    MSRNET = "msrnet"


@app.command()
def fetch(data: Data = Path("data")) -> None:
    """Download the public sets at their pinned commits."""
    for source in sources.SOURCES:
        done = "fetched" if sources.fetch(source, data) else "already there"
        print(f"{data / source.folder}: {done}")


@app.command()
def label(
    recipe: Recipe = _RECIPES / "girth.toml", data: Data = Path("data"), runs: Runs = Path("runs")
) -> None:
    """Make the model-labelled masks, keypoints and depths, and render the lying scenes."""
    make_labels(GirthRecipe(**_read(recipe)).labels, data, runs)


@app.command()
def compose(data: Data = Path("data"), runs: Runs = Path("runs")) -> None:
    """Make empty pens for the counter, and pasted herds if `label` has been run."""
    photos: dict[Part, int] = {"train": 900, "validation": 24}
    for part, pasted in photos.items():
        make_empty(data, part)
        if (runs / "labels").is_dir():
            make_pasted(data, runs / "labels", part, pasted)


@app.command()
def count(
    out: Out = Path("runs/models/counter"),
    start: Start = None,
    steps: Steps = 300,
    recipe: Recipe = _RECIPES / "counter.toml",
    data: Data = Path("data"),
    runs: Runs = Path("runs"),
) -> None:
    """Train a counter, or teach one your own cameras."""
    if start:
        _save(out, *teach_counter(CattleCounter._load(start), data, steps))
    else:
        _save(out, train_counter(CounterRecipe(**_read(recipe)), data, runs))


@app.command()
def girth(
    out: Out = Path("runs/models/girth"),
    start: Start = None,
    steps: Steps = 300,
    reference: Annotated[
        str | None, typer.Option(help="With --start: for rows that name none.")
    ] = None,
    breed: Annotated[Breed | None, typer.Option(help="With --start: the herd's.")] = None,
    recipe: Recipe = _RECIPES / "girth.toml",
    data: Data = Path("data"),
    runs: Runs = Path("runs"),
) -> None:
    """Train a girth estimator (run `label` first), or calibrate one to your own herd."""
    if start:
        usual = references.parse(reference) if reference else None
        _save(
            out,
            *teach_estimator(
                GirthEstimator._load(start), data, usual, breed.value if breed else None, steps
            ),
        )
    else:
        _save(out, train_estimator(GirthRecipe(**_read(recipe)), data, runs))


@app.command()
def evaluate(
    kind: Annotated[Kind | None, typer.Argument(help="Default: both.")] = None,
    split: Annotated[
        Split, typer.Option(help="Score the test split only for a release.")
    ] = Split.VALIDATION,
    model: Annotated[
        str | None, typer.Option(help="A folder or Hub repo. Default: bundled.")
    ] = None,
    card: Annotated[
        bool, typer.Option("--card", help="Write the scores into the bundled model's card.")
    ] = False,
    data: Data = Path("data"),
    runs: Runs = Path("runs"),
) -> None:
    """Print a model's scores."""
    if model and (card or not kind):
        raise typer.BadParameter("--model needs its kind, count or girth, and has no bundled card.")
    for each in [kind] if kind else list(Kind):
        predictor = (CattleCounter if each == Kind.COUNT else GirthEstimator)._load(model)
        print(predictor.model_version)
        scores = []
        for score in _scores(predictor, data, runs / "labels", split.value):
            print(f"\n{score}", flush=True)
            scores.append(score)
        if card:
            path = bundled_card(predictor._model.config.kind)
            command = f"python -m train evaluate {each} --split {split}"
            text = f"These are from `{command}`.\n\n{as_markdown(scores)}"
            path.write_text(
                with_scores(path.read_text("utf-8"), predictor.model_version, text), "utf-8"
            )


@app.command()
def compare(study: Study, data: Data = Path("data"), runs: Runs = Path("runs")) -> None:
    """Score DETR, repeat the MSRNet paper's ablations, or let its own model learn a few photos."""
    studies = {
        Study.DETR: score_detr(data),
        Study.ABLATIONS: ablate(CounterRecipe(**_read(_RECIPES / "ablation.toml")), data, runs),
        Study.MSRNET: learn_a_few(CounterRecipe(**_read(_RECIPES / "msrnet.toml")), data),
    }
    for score in studies[study]:
        print(f"\n{score}", flush=True)


@app.command()
def publish(
    account: Annotated[
        str | None, typer.Argument(help="Default: the one that is logged in.")
    ] = None,
    public: Annotated[bool, typer.Option("--public", help="Default: private.")] = False,
    zero_gpu: Annotated[bool, typer.Option("--zero-gpu", help="Default: a CPU.")] = False,
    dry_run: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the files here, and send nothing.")
    ] = None,
) -> None:
    """Publish both bundled models, and a Space that serves them."""
    if dry_run:
        hub.write_all(dry_run, account or "you", zero_gpu)
        print(f"The three repos' files are in {dry_run}")
    else:
        print(*hub.publish(account, private=not public, zero_gpu=zero_gpu), sep="\n")


def _scores(
    predictor: CattleCounter | GirthEstimator, data: Path, labels: Path, part: Part
) -> Iterator[Score]:
    if isinstance(predictor, CattleCounter):
        yield from counting.score_counter(predictor, data, part)
        return
    yield from score_estimator(predictor, data, part)
    if part == "test":
        yield score_foreign_scenes(predictor, data)
    if (labels / "lying" / part).is_dir():
        yield from score_own_scenes(predictor, data, labels, part)


def _read(recipe: Path) -> dict[str, Any]:
    return tomllib.loads(recipe.read_text("utf-8"))


def _save(out: Path, model: Model[Any], *report: str) -> None:
    if PartialState(cpu=ON_CPU).is_main_process:
        model.save(out)
        print(*report, f"{model.version} is in {out}", sep="\n")


if __name__ == "__main__":
    try:
        app()
    except (OSError, ValueError, CattleError, CalledProcessError) as error:
        raise SystemExit(f"Error: {error}") from error
