"""Downloads the public sets at pinned commits, into the layout that the readers expect."""

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    repository: str  # on GitHub
    commit: str
    folder: str  # under the data folder
    files: dict[str, str]  # a pattern in the repository -> where its files go, under `folder`


SOURCES = [
    Source(
        "menjure/Cattle-dataset",
        "8e1fa9811bda4a91337993b19037c9e11cd92710",
        "counting/pasture",
        {
            f"data/{part}/{kind}/*": f"{part}/{kind}"
            for part in ("train", "test")
            for kind in ("images", "ground_truth")
        },
    ),
    *(
        Source(
            "Ji-Yeon-98/CowDetect",
            "11b5f3d23f3a93060a47ba2d07e7ea462bcb6f12",
            f"counting/{name}",
            {
                f"Data/{folder}/{theirs}/{kind}/*": f"{ours}/{kind}"
                for theirs, ours in (("train", "train"), ("valid", "val"))
                for kind in ("images", "labels")
            },
        )
        for name, folder in (("coco", "cocoCow"), ("closeups", "customData"))
    ),
    Source(
        "SargisVardanian/AnimalClassification",
        "3e618132c52521660b1722482f5cdf095b57118e",
        "no_cattle/livestock",
        {
            f"{theirs}/{animal}/*": ours
            for theirs, ours in (("train", "train"), ("test", "val"))
            for animal in ("sheep", "horse")
        },
    ),
    Source(
        "sanderlfc/cattle-count",
        "b907a4a1683e63902d6c57b632d14c7f0b46ca49",
        "counting/drone",
        {"data6/images/*/*.jpg": "images", "data6/labels/*/*.txt": "labels"},
    ),
    Source(
        "P81000/Cattle-detection",
        "4b92bebb7ce7b42ad464e995fdd43a518c52562d",
        "counting/chute",
        {"dataset/images/*/frame*.jpg": "images", "dataset/images/*/frame*.txt": "labels"},
    ),
    Source(
        "Yumin419/CowDetect",
        "c69b593b2adffcef5bceb55489cdc0b2e1a3e3b3",
        "counting/overhead",
        {"datasets/cow/*/images/*.jpg": "images", "datasets/cow/*/labels/*.txt": "labels"},
    ),
    Source(
        "EliSchwartz/imagenet-sample-images",
        "bc69043e2862758a1906c6a24a792bb28c6bb2ff",
        "no_cattle/everyday",
        {"*.JPEG": "."},
    ),
    Source(
        "cwfid/dataset",
        "36290d0912a032f0bd1a5678ed55457ddafde217",
        "ground/soil",
        {"images/*.png": "."},
    ),
    Source(
        "lameski/rgbweeddetection",
        "2220f89bcae92650090db8502c090740f72f241f",
        "ground/weeds",
        {"Images/*.JPG": "."},
    ),
    Source(
        "cuilimeng/CrackForest-dataset",
        "ed57c2d96754e6c7d105805cd29aeeb3a799f267",
        "ground/paving",
        {"image/*.jpg": "."},
    ),
    Source(
        "rsrivastava98/crowd-counting",
        "3ae32bd0bc20fe62e38e591c8a790a5cfb8e5894",
        "counting/shanghaitech",
        {
            f"data/ShanghaiTech/part_{half}/{part}_data/{kind}/*": f"{half.lower()}/{part}/{kind}"
            for half in "AB"
            for part in ("train", "test")
            for kind in ("images", "ground-truth")
        },
    ),
]


def fetch(source: Source, data: Path) -> bool:
    """Put one set under `data`, whole or not at all. Returns False if it was there already."""
    target = data / source.folder
    if target.exists():
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        clone, staged = Path(scratch, "clone"), Path(scratch, "staged")
        clone.mkdir()
        for command in (
            ["init", "--quiet"],
            ["remote", "add", "origin", f"https://github.com/{source.repository}"],
            ["sparse-checkout", "set", "--no-cone", *(f"/{name}" for name in source.files)],
            ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", source.commit],
            ["checkout", "--quiet", source.commit],
        ):
            subprocess.run(["git", "-C", clone, *command], check=True)
        for pattern, folder in source.files.items():
            (staged / folder).mkdir(parents=True, exist_ok=True)
            for file in clone.glob(pattern):
                shutil.move(file, staged / folder / file.name)
        staged.rename(target)
    return True
