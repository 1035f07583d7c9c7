"""From a table of counts to the lowest, median and highest of each day.

Photos of one camera overlap, so nothing here adds counts.
"""

import statistics
from collections import defaultdict
from datetime import date, datetime, timedelta
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from matplotlib.dates import ConciseDateFormatter, DayLocator
from PIL import Image

from cattlesdk.plots import CountPlot
from cattlesdk.tables import Row, read_sheet


class Day(NamedTuple):
    camera: str  # the photos' folder
    zone: str  # empty for the whole view
    date: date
    photos: int
    lowest: int
    median: float
    highest: int


def read_days(table: Path) -> list[Day]:
    """Of a table that `cattle count --csv` wrote. A photo that was counted again counts once."""
    latest = {}
    for row in read_sheet(table, "source", "count", "taken_at").rows:
        if row["count"]:
            camera = PurePath(row["source"]).parent.as_posix()
            latest[camera, row["sha256"] or row.place, row["seconds"], row["taken_at"]] = row
    counts = defaultdict(list)
    for (camera, *_), row in latest.items():
        for column in row.cells:
            if row[column] and (column == "count" or column.startswith("zone:")):
                counts[camera, column.partition(":")[2], _date(row)].append(row.count(column))
    if not counts:
        raise ValueError(f"{table} holds no counts.")
    return [
        Day(*key, len(each), min(each), statistics.median(each), max(each))
        for key, each in sorted(counts.items())
    ]


def plot_days(days: list[Day]) -> Image.Image:
    """Of one camera."""
    plot, first, last = CountPlot(), min(day.date for day in days), max(day.date for day in days)
    for zone in sorted({day.zone for day in days}):
        own = [day for day in days if day.zone == zone]
        ranges = [
            [day.median - day.lowest for day in own],
            [day.highest - day.median for day in own],
        ]
        name = f"Zone {zone}" if zone else "Whole view"
        plot.axes.errorbar(
            np.array([day.date for day in own]),
            [day.median for day in own],
            ranges,
            fmt="o-",
            capsize=4,
            label=name,
        )
    ticks = DayLocator(interval=1 + (last - first).days // 10)
    plot.axes.xaxis.set(major_locator=ticks, major_formatter=ConciseDateFormatter(ticks))
    plot.axes.set(xlim=(first - timedelta(1), last + timedelta(1)))
    return plot.image(days[0].camera, "Each day's median, from its lowest to its highest")


def _date(row: Row) -> date:
    """By the camera's own clock."""
    try:
        return datetime.fromisoformat(row["taken_at"]).date()
    except ValueError:
        raise row.fault(f"taken_at is {row['taken_at']!r}. Write it as 2026-05-31T06:00") from None
