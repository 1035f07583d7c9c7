"""Sends each answer to the terminal and the table as it comes, and skips what the table has."""

import hashlib
import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.progress import Progress

from cattlesdk.cli.jobs import Answer, Task
from cattlesdk.counting.video import Timeline
from cattlesdk.errors import CattleError
from cattlesdk.inputs import is_video
from cattlesdk.rows import as_record, as_row
from cattlesdk.tables import Table
from cattlesdk.workers import in_parallel

_ORIGIN = ["taken_at", "model_version", "sha256", "reason", "error", "time_source", "settings"]


@dataclass(frozen=True)
class Report:
    command: str
    figures: list[str]  # the table's columns for them
    model_version: str
    settings: Callable[[Path], object]  # whatever else can change a file's answer
    csv: Path | None
    as_json: bool
    drawings: Path | None

    def run(self, files: list[Path], answer: Callable[[Task], Iterable[Answer | Timeline]]) -> bool:
        """Returns whether everything was answered."""
        answered, skipped, console = True, 0, Console(stderr=True)
        tasks = list(self._tasks(files))
        with Progress(
            console=console,
            transient=True,
            disable=not console.is_terminal,
            redirect_stdout=sys.stdout.isatty(),  # piped answers must stay in their pipe
        ) as progress:
            for task, answers in zip(
                progress.track(tasks, description=self.command),
                in_parallel(answer, tasks),
                strict=True,
            ):
                each = None
                for each in answers:
                    self._tell(task, each)
                    answered &= isinstance(each, Timeline) or not isinstance(
                        each.outcome, CattleError
                    )
                skipped += each is None
        if skipped:
            print(f"Skipped {skipped} that {self.csv} has already.", file=sys.stderr)
        return answered

    @cached_property
    def _table(self) -> Table | None:
        columns = ["source", *self.figures, *_ORIGIN]
        signature = ["source", self.figures[1], "sha256"]
        return Table(self.csv, columns, signature=signature) if self.csv else None

    def _tasks(self, files: list[Path]) -> Iterator[Task]:
        done: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for row in self._table.earlier if self._table else ():
            if row["model_version"] == self.model_version:  # a failure has none, and is tried again
                seconds = float(row["seconds"].replace(",", ".") or 0)
                done[os.path.abspath(row["source"]), row["settings"]][row["sha256"]] = seconds
        taken = {file.resolve() for file in files}
        for file in files:
            # The letter keeps a spreadsheet from reading it as a number.
            settings = "s" + hashlib.sha256(repr(self.settings(file)).encode()).hexdigest()[:10]
            yield Task(
                file, self._drawing(file, taken), settings, done[os.path.abspath(file), settings]
            )

    def _drawing(self, file: Path, taken: set[Path]) -> Path | None:
        """A path that is neither an input nor another drawing of this run."""
        if not self.drawings:
            return None
        self.drawings.mkdir(parents=True, exist_ok=True)
        ending = f".{self.command}.{'mp4' if is_video(file) else 'jpg'}"
        path, copies = self.drawings / f"{file.stem}{ending}", 1
        while {path.resolve(), path.with_suffix(".png").resolve()} & taken:
            copies += 1
            path = self.drawings / f"{file.stem}-{copies}{ending}"
        taken.add(path.resolve())
        return path

    def _tell(self, task: Task, answer: Answer | Timeline) -> None:
        name = typer.format_filename(task.file)
        if isinstance(answer, Timeline):
            print(f"{name}: {answer.summary()}", file=sys.stderr if self.as_json else sys.stdout)
            return
        record: dict[str, Any] = {"source": str(task.file)}
        if answer.seconds is not None:
            record |= {"seconds": answer.seconds, "smoothed_count": answer.smoothed_count}
            name += f" at {answer.seconds:.2f} s"
        record |= as_record(outcome := answer.outcome)
        if self._table:
            taken_at, source = answer.taken
            origin = {"taken_at": taken_at and taken_at.isoformat(), "time_source": source}
            origin |= {"sha256": answer.sha256, "settings": task.settings}
            self._table.add(as_row(record) | origin)
        if self.as_json:
            print(json.dumps(record), flush=True)
        elif isinstance(outcome, CattleError):
            print(outcome if name in str(outcome) else f"{name}: {outcome}", file=sys.stderr)
        else:
            print(f"{name}: {outcome.summary()}", flush=True)
