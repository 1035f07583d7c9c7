"""Counts an archive of photos on a Ray cluster: a row for each, as `predict_many` would give.

pip install "ray[data]"
python examples/count_archive_with_ray.py ARCHIVE OUT [--workers N] [--gpus-each G]

It joins the cluster at RAY_ADDRESS, else starts one here. Every node needs cattlesdk, and must
see ARCHIVE and OUT under the same paths.
"""

import json
from pathlib import Path
from typing import Any

import ray
import typer

from cattlesdk import CattleCounter
from cattlesdk.inputs import PHOTO_SUFFIXES, find_inputs
from cattlesdk.rows import as_record


class Count:
    """Ray makes one for each worker, so the model loads once."""

    def __init__(self) -> None:
        self.counter = CattleCounter()

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        items = list(self.counter.predict_many(batch["source"].tolist()))
        records = [as_record(outcome) for item in items if (outcome := item.result or item.error)]
        return {"source": batch["source"], "answer": [json.dumps(each) for each in records]}


def main(archive: Path, out: Path, workers: int = 2, gpus_each: float = 0) -> None:
    """Writes Parquet files with the columns `source` and `answer`, which is JSON."""
    paths = [{"source": str(path.resolve())} for path in find_inputs([archive], PHOTO_SUFFIXES)]
    pool = ray.data.ActorPoolStrategy(size=workers)
    counted = ray.data.from_items(paths).map_batches(
        Count, batch_size=32, compute=pool, num_gpus=gpus_each
    )
    counted.write_parquet(str(out.resolve()))


if __name__ == "__main__":
    typer.run(main)
