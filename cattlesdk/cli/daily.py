"""Prints the daily table, and saves it with its plots."""

import re
from itertools import groupby
from pathlib import Path

from cattlesdk.counting.daily import Day, plot_days, read_days
from cattlesdk.tables import csv_text


def report_days(table: Path, out: Path | None) -> None:
    days = read_days(table)
    rows = [day._replace(median=f"{day.median:g}") for day in days]  # type: ignore[arg-type]
    text = csv_text([Day._fields, *rows])
    if out:
        target = out / "daily.csv"
        if target.exists() and not target.read_text("utf-8-sig", "replace").startswith("camera"):
            raise ValueError(f"{target} exists, and holds something else. Choose another folder.")
        out.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text.encode())
        taken: set[str] = set()
        for camera, own in groupby(days, key=lambda day: day.camera):
            name = re.sub(r"\W+", "-", camera).strip("-")[-80:] or "camera"
            while name.lower() in taken:
                name += "-"
            taken.add(name.lower())
            plot_days(list(own)).save(out / f"{name}.daily.png")
    print(text.replace("\r\n", "\n"), end="")
