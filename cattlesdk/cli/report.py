"""Sends each answer to the terminal, the table and the folder of drawings as it comes."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.progress import Progress

from cattlesdk.errors import CattleError, UnusablePhotoError
from cattlesdk.result import Result
from cattlesdk.tables import Table

COUNT_COLUMNS = ["seconds", "count", "count_low", "count_high", "smoothed_count"]
GIRTH_COLUMNS = [
    *(f"{name}{end}" for name in ("girth_cm", "weight_kg") for end in ("", "_low", "_high")),
    *("chest_depth_cm", "body_length_cm", "reference", "breed"),
]


@dataclass(frozen=True)
class Answer:
    """For a photo, or for one frame of a video."""

    outcome: Result | CattleError
    seconds: float | None = None
    smoothed_count: int | None = None


@dataclass(frozen=True)
class Report:
    command: str
    table: Table | None
    as_json: bool
    drawings: Path | None

    def run(self, files: list[Path], answer: Callable[[Path], Iterable[Answer]]) -> bool:
        """Returns whether everything was answered."""
        taken = {file.resolve() for file in files}
        answered = True
        console = Console(stderr=True)
        with Progress(
            console=console,
            transient=True,
            disable=not console.is_terminal,
            redirect_stdout=sys.stdout.isatty(),  # piped answers must stay in their pipe
        ) as progress:
            for file in progress.track(files, description=self.command):
                for each in _or_error(answer, file):
                    self._tell(file, each)
                    if isinstance(each.outcome, CattleError):
                        answered = False
                    elif self.drawings:
                        each.outcome.draw().save(self._drawing(file, each, taken), quality=90)
        return answered

    def _tell(self, file: Path, answer: Answer) -> None:
        record, outcome = _record(file, answer), answer.outcome
        if self.table:
            self.table.add(_flat(record) | {"sha256": _sha256(file)})
        name = typer.format_filename(file)
        if answer.seconds is not None:
            name += f" at {answer.seconds:.2f} s"
        if self.as_json:
            print(json.dumps(record), flush=True)
        elif isinstance(outcome, Result):
            print(f"{name}: {outcome.summary()}", flush=True)
        else:
            print(outcome if name in str(outcome) else f"{name}: {outcome}", file=sys.stderr)

    def _drawing(self, file: Path, answer: Answer, taken: set[Path]) -> Path:
        """A path that is neither an input nor another drawing of this run."""
        assert self.drawings
        self.drawings.mkdir(parents=True, exist_ok=True)
        stem = file.stem if answer.seconds is None else f"{file.stem}-{answer.seconds:09.2f}s"
        path, copies = self.drawings / f"{stem}.{self.command}.jpg", 1
        while path.resolve() in taken:
            copies += 1
            path = self.drawings / f"{stem}-{copies}.{self.command}.jpg"
        taken.add(path.resolve())
        return path


def open_table(path: Path | None, figures: list[str]) -> Table | None:
    columns = ["source", *figures, "taken_at", "model_version", "sha256", "reason", "error"]
    return Table(path, columns) if path else None


def _or_error(answer: Callable[[Path], Iterable[Answer]], file: Path) -> Iterator[Answer]:
    try:
        yield from answer(file)
    except CattleError as error:
        yield Answer(error)


def _record(file: Path, answer: Answer) -> dict[str, Any]:
    record: dict[str, Any] = {"source": str(file)}
    if answer.seconds is not None:
        record |= {"seconds": answer.seconds, "smoothed_count": answer.smoothed_count}
    if isinstance(answer.outcome, Result):
        return record | answer.outcome.to_dict()
    reason = answer.outcome.reason if isinstance(answer.outcome, UnusablePhotoError) else None
    return record | {"reason": reason, "error": str(answer.outcome)}


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    row = record | {f"zone:{name}": n for name, n in record.get("zone_counts", {}).items()}
    for name, value in record.items():
        if "_interval" in name:
            figure = name.replace("_interval", "")
            row[f"{figure}_low"], row[f"{figure}_high"] = value
    return {
        name: round(value, 1) if isinstance(value, float) and name != "seconds" else value
        for name, value in row.items()
    }


@lru_cache(maxsize=1)  # a video's frames ask in a row
def _sha256(file: Path) -> str | None:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError:  # its row says why
        return None
