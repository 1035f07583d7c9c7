"""CSV files that are safe to open in a spreadsheet and safe to add to."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path


class Table:
    """Adds each row to the file at once. Rows that are there already stay, and aren't repeated."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self._path, self._columns = path, list(columns)
        text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
        rows = csv.reader(io.StringIO(text))
        try:
            ours = next(rows, self._columns) == self._columns
            self._written = set(map(tuple, rows))
        except csv.Error:
            ours = False
        if not ours:
            raise ValueError(f"{path} exists, and holds something else. Choose another file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        if not text:
            self._append(self._columns)
        elif not text.endswith("\n"):
            self._append([])

    def add(self, row: Mapping[str, object]) -> None:
        cells = tuple(_cell(row.get(column)) for column in self._columns)
        if cells not in self._written:
            self._append(cells)

    def _append(self, cells: Sequence[str]) -> None:
        with self._path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as file:
            csv.writer(file).writerow(cells)


def _cell(value: object) -> str:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return "" if value is None else str(value)
