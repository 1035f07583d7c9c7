"""From the paths that a user names to the photos and videos to read."""

from pathlib import Path

PHOTO_SUFFIXES = frozenset(
    f".{kind}"
    for kind in "jpg jpeg jfif png webp tif tiff bmp gif heic heif avif".split()  # noqa: SIM905
)
VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm"})
_DRAWINGS = (".count.jpg", ".count.mp4", ".count.png", ".girth.jpg", ".daily.png")


def find_inputs(paths: list[Path], suffixes: frozenset[str]) -> list[Path]:
    """A named file is always taken. A folder gives its camera files, at any depth, by name."""
    found = []
    for path in paths:
        files = _files_under(path, suffixes) if path.is_dir() else [path]
        if not files:
            raise ValueError(f"{path} holds no photos.")
        found += files
    return list(dict.fromkeys(found))


def is_video(file: Path) -> bool:
    return file.suffix.lower() in VIDEO_SUFFIXES


def _files_under(folder: Path, suffixes: frozenset[str]) -> list[Path]:
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in suffixes
        and not file.name.endswith(_DRAWINGS)
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and not file.is_dir()
    ]
