"""CSV files: read as spreadsheets and people save them, and written safe to open and to add to."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_FORMULA = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class NoSuchColumnsError(ValueError):
    """The file is a table of something else."""


@dataclass(frozen=True)
class Row:
    cells: dict[str, str]  # by the column's name, as `column_key` spells it
    place: str  # the file and the line
    decimal_mark: str | None  # None where the file doesn't settle it

    def __getitem__(self, column: str) -> str:
        """Empty if there is no such column."""
        text = self.cells.get(column, "")
        return text[1:] if text[:1] == "'" and text[1:].lstrip().startswith(_FORMULA) else text

    def number(self, column: str) -> float:
        text = self[column]
        if not _NUMBER.fullmatch(text):
            raise self.fault(
                f"{column} is {text!r}, not a number" if text else f"{column} is empty"
            )
        if _GROUPED.fullmatch(text) and text[-4] != self.decimal_mark:
            plain = text[:-4] + text[-3:]
            raise self.fault(f"{column} is {text}. Write {plain}, or {text}0 for the fraction")
        return float(text.replace(",", "."))

    def count(self, column: str) -> int:
        if (number := self.number(column)) < 0 or not number.is_integer():
            raise self.fault(f"{column} is {self[column]}, not a whole number from 0 up")
        return int(number)

    def fault(self, cause: str) -> ValueError:
        return ValueError(f"{self.place}: {cause}.")


@dataclass(frozen=True)
class Sheet:
    columns: list[str]  # as written
    rows: list[Row]
    delimiter: str
    header_line: int


def column_key(name: str) -> str:
    """ "Girth (cm)" is girth_cm. A zone keeps its name."""
    name = name.strip()
    return name if name.startswith("zone:") else re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def read_sheet(path: Path, *needed: str) -> Sheet:
    """The rows under the first line that names the `needed` columns, so a title does no harm."""
    try:
        text = path.read_text("utf-8-sig")
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for columns in reader:
                if set(needed) <= set(map(column_key, columns)):
                    first = reader.line_num
                    lines = [(reader.line_num, cells) for cells in reader]
                    return Sheet(
                        columns, list(_rows(path, columns, lines, delimiter)), delimiter, first
                    )
    except (UnicodeDecodeError, csv.Error):
        raise ValueError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    raise NoSuchColumnsError(f"{path} has no line that names the columns {', '.join(needed)}.")


def _rows(
    path: Path, columns: list[str], lines: list[tuple[int, list[str]]], delimiter: str
) -> Iterable[Row]:
    keys = list(map(column_key, columns))
    if twice := [key for key in keys if key and keys.count(key) > 1]:
        raise ValueError(f"{path} has two columns named {twice[0]}.")
    for line, cells in lines:
        cells = [cell.strip() for cell in cells]
        row = Row(
            dict(zip(keys, cells, strict=False)),
            f"{path}, line {line}",
            "." if delimiter == "," else None,
        )
        if any(cells[len(keys) :]):
            raise row.fault(f"it has more cells than columns. Quote any with {delimiter!r} in it")
        if any(cells):
            yield row


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


class Table:
    """Adds each row to the file at once. Rows that are there already stay, and aren't repeated."""

    def __init__(self, path: Path, columns: Sequence[str], *, signature: Sequence[str]) -> None:
        """A file with the `signature` columns is ours. It gains any of `columns` that it lacks."""
        self._path, sheet = path, Sheet([], [], ",", 1)
        if path.is_file() and path.stat().st_size:
            try:
                sheet = read_sheet(path, *signature)
            except ValueError as error:
                raise ValueError(f"{path} exists, and holds something else: {error}") from None
        self.earlier, self._delimiter = sheet.rows, sheet.delimiter
        keys = list(map(column_key, sheet.columns))
        missing = [name for name in columns if column_key(name) not in keys]
        self._keys, self._own = (
            keys + list(map(column_key, missing)),
            list(map(column_key, columns)),
        )
        self._written = {tuple(row.cells.get(key, "") for key in self._own) for row in sheet.rows}
        path.parent.mkdir(parents=True, exist_ok=True)
        if not keys:
            self._append(csv_text([columns]))
        elif missing:
            self._widen(sheet, missing)
        elif not path.read_bytes().endswith((b"\n", b"\r")):
            self._append("\r\n")

    def add(self, row: Mapping[str, object]) -> None:
        cells = {column_key(name): value for name, value in row.items()}
        if tuple(_cell(cells.get(key)).strip() for key in self._own) not in self._written:
            self._append(csv_text([[cells.get(key) for key in self._keys]], self._delimiter))

    def _append(self, text: str) -> None:
        with self._path.open("ab", buffering=0) as file:
            before, content = file.tell(), text.encode(errors="backslashreplace")
            if file.write(content) < len(content):  # half a row would spoil the table
                file.truncate(before)
                raise OSError(f"The disk is full. The finished rows are in {self._path}.")

    def _widen(self, sheet: Sheet, missing: list[str]) -> None:
        title = self._path.read_text("utf-8-sig").split("\n")[: sheet.header_line - 1]
        rows = ([row[key] for key in self._keys] for row in sheet.rows)
        text = "".join(f"{line}\r\n" for line in title) + csv_text(
            [sheet.columns + missing, *rows], sheet.delimiter
        )
        wider = self._path.with_name(f".{self._path.name}.partial")
        wider.write_bytes(text.encode())
        wider.replace(self._path)


def _cell(value: object) -> str:
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return "" if value is None else str(value)
