"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

import cattlesdk
from cattlesdk import arguments, references
from cattlesdk.inputs import PHOTO_SUFFIXES, VIDEO_SUFFIXES, find_inputs, is_video

app = typer.Typer(
    help="Count cattle, and measure a cow's girth and weight, from an ordinary camera.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Files and folders.", readable=False)
]
Csv = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Add a row for each answer; skip what it has.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Draw = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save each marked photo and video here.")
]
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
    _import_networks()
    from cattlesdk.cli.jobs import Answer, Task, answer_photo, answer_video
    from cattlesdk.cli.report import Report
    from cattlesdk.rows import COUNT_COLUMNS

    def answer(task: Task) -> Iterable[Answer | cattlesdk.Timeline]:
        if is_video(task.file):
            return answer_video(task, counter, every, areas)
        return answer_photo(task, partial(counter.predict, zones=areas))

    def settings(file: Path) -> object:
        return areas, every * is_video(file)

    with _plain_errors():
        arguments.positive(every, "--every")
        files = find_inputs(paths, PHOTO_SUFFIXES | VIDEO_SUFFIXES)
        areas = cattlesdk.Zones.load(zones) if zones else None
        counter = cattlesdk.CattleCounter._load(model, device)
        columns = COUNT_COLUMNS + [f"zone:{name}" for name in (areas.polygons if areas else ())]
        report = Report("count", columns, counter.model_version, settings, csv, as_json, draw)
        answered = report.run(files, answer)
    raise typer.Exit(0 if answered else 1)


@app.command()
def daily(
    table: Annotated[Path, typer.Argument(help="What `cattle count --csv` wrote.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save daily.csv here, and a plot for each camera."),
    ] = None,
) -> None:
    """Give each day's lowest, median and highest count, by camera folder and zone."""
    from cattlesdk.cli.daily import report_days

    with _plain_errors():
        report_days(table, out)


@app.command()
def girth(
    paths: Paths,
    reference: Annotated[
        str,
        typer.Option(
            help="cigarette-box, cigarette-box-100, bank-card, a4 or letter; or in centimetres "
            "aruco:15, rectangle:9x6x2, sticker:10.16, withers:121 or points:X1,Y1,X2,Y2,100. "
            "Add /flank if it is on the animal, and @X,Y to point at it."
        ),
    ] = "cigarette-box",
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
    """Measure the girth and weight of an animal that lies on its side, or stands side on."""
    _import_networks()
    from cattlesdk.cli.jobs import answer_photo
    from cattlesdk.cli.report import Report
    from cattlesdk.rows import GIRTH_COLUMNS

    with _plain_errors():
        options: dict[str, Any] = {
            "reference": references.parse(reference),
            "breed": breed and breed.value,
            "animal": animal,
            "focal_length_35mm": focal_length_35mm,
        }
        files = find_inputs(paths, PHOTO_SUFFIXES)
        estimator = cattlesdk.GirthEstimator._load(model, device)
        report = Report(
            "girth", GIRTH_COLUMNS, estimator.model_version, lambda _: options, csv, as_json, draw
        )
        answered = report.run(
            files, partial(answer_photo, predict=partial(estimator.predict, **options))
        )
    raise typer.Exit(0 if answered else 1)


@app.command()
def demo(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 7860.")
    ] = None,
    lan: Annotated[
        bool, typer.Option("--lan", help="Open it to phones on this network, behind a password.")
    ] = False,
    examples: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Offer the photos in its count/ and girth/, or in itself."
        ),
    ] = None,
    counter_model: ModelName = None,
    girth_model: ModelName = None,
) -> None:
    """Serve the web page on this computer."""
    with _plain_errors():
        if not find_spec("gradio"):
            raise ValueError('The page needs the demo extra. In a clone: pip install ".[demo]"')
        from cattlesdk.demo.app import serve

        serve(
            port, lan=lan, examples=examples, counter_model=counter_model, girth_model=girth_model
        )


def _import_networks() -> None:
    """The collector would spend two seconds on torch's objects, as they load and at the exit."""
    gc.disable()
    try:
        import_module("cattlesdk.networks.backbone")
    finally:
        gc.freeze()
        gc.enable()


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
