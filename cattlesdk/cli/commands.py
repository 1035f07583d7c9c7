"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

import cattlesdk
from cattlesdk import arguments, references
from cattlesdk.cli.inputs import PHOTO_SUFFIXES, VIDEO_SUFFIXES, find_inputs

if TYPE_CHECKING:
    from cattlesdk.predictor import Predictor

PredictorT = TypeVar("PredictorT", bound="Predictor[Any]")

app = typer.Typer(
    help="Count cattle, and measure a cow's girth and weight, from an ordinary camera.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Files and folders.", readable=False)
]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Add a row for each answer.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Draw = Annotated[Path | None, typer.Option(metavar="DIR", help="Save each marked photo here.")]
ModelName = Annotated[
    str | None, typer.Option(help="A model folder or Hub repo. Default: bundled.")
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]


class Breed(StrEnum):
    beef = "beef"
    dairy = "dairy"
    zebu = "zebu"


@app.command()
def count(
    paths: Paths,
    zones: Annotated[Path | None, typer.Option(metavar="FILE", help="Count in these too.")] = None,
    every: Annotated[float, typer.Option(help="Seconds between a video's counts.")] = 1.0,
    csv: Csv = None,
    as_json: Json = False,
    draw: Draw = None,
    model: ModelName = None,
    device: Device = "auto",
) -> None:
    """Count the cattle in photos, folders and videos."""
    from cattlesdk.cli.report import COUNT_COLUMNS, Answer, Report, open_table

    def answer(file: Path) -> Iterator[Answer]:
        if file.suffix.lower() in VIDEO_SUFFIXES:
            for frame in counter.predict_video(file, every_seconds=every, zones=areas):
                outcome = frame.result or frame.error
                assert outcome
                yield Answer(outcome, frame.seconds, frame.smoothed_count)
        else:
            yield Answer(counter.predict(file, zones=areas))

    with _plain_errors():
        arguments.positive(every, "--every")
        files = find_inputs(paths, PHOTO_SUFFIXES | VIDEO_SUFFIXES)
        areas = cattlesdk.Zones.load(zones) if zones else None
        counter = _load(cattlesdk.CattleCounter, model, device)
        zone_columns = [f"zone:{name}" for name in areas.polygons] if areas else []
        report = Report("count", open_table(csv, COUNT_COLUMNS + zone_columns), as_json, draw)
        answered = report.run(files, answer)
    raise typer.Exit(0 if answered else 1)


@app.command()
def girth(
    paths: Paths,
    reference: Annotated[
        str,
        typer.Option(help="In centimetres: sticker:10.16, withers:121 or points:X1,Y1,X2,Y2,100."),
    ],
    breed: Annotated[
        Breed | None, typer.Option(case_sensitive=False, help="Narrows the ranges.")
    ] = None,
    animal: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="X Y", help="A point on the one to measure."),
    ] = None,
    focal_length_35mm: Annotated[float | None, typer.Option(help="Default: from EXIF.")] = None,
    csv: Csv = None,
    as_json: Json = False,
    draw: Draw = None,
    model: ModelName = None,
    device: Device = "auto",
) -> None:
    """Measure the girth and weight of a standing animal, photographed from the side."""
    from cattlesdk.cli.report import GIRTH_COLUMNS, Answer, Report, open_table

    def answer(file: Path) -> Iterator[Answer]:
        yield Answer(
            estimator.predict(
                file,
                reference=known_size,
                breed=breed.value if breed else None,
                animal=animal,
                focal_length_35mm=focal_length_35mm,
            )
        )

    with _plain_errors():
        known_size = references.parse(reference)
        files = find_inputs(paths, PHOTO_SUFFIXES)
        estimator = _load(cattlesdk.GirthEstimator, model, device)
        answered = Report("girth", open_table(csv, GIRTH_COLUMNS), as_json, draw).run(files, answer)
    raise typer.Exit(0 if answered else 1)


@app.command()
def demo(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")
    ] = None,
) -> None:
    """Serve the web page on this computer."""
    with _plain_errors():
        if not find_spec("gradio"):
            raise ValueError('The page needs the demo extra. In a clone: pip install ".[demo]"')
        from cattlesdk.demo.app import serve

        serve(port)


def _load(kind: type[PredictorT], model: str | None, device: str) -> PredictorT:
    return kind.from_pretrained(model, device=device) if model else kind(device=device)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """What stops the whole command gets one line and exit status 2, not a traceback."""
    try:
        yield
    except BrokenPipeError:  # typer ends quietly when `| head` has had enough
        raise
    except (cattlesdk.CattleError, ValueError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from error
