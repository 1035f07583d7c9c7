"""The photos in a user's folder, found by whatever name their labels give them."""

import hashlib
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from cattlesdk.inputs import PHOTO_SUFFIXES, find_inputs


class Photos:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder.")
        self.folder, self.paths = folder, find_inputs([folder], PHOTO_SUFFIXES)
        self._by_name = defaultdict(list)
        for path in self.paths:
            for name in (path.name, path.stem):
                self._by_name[_plain(name)].append(path)

    def others(self, suffix: str) -> list[Path]:
        """The folder's files of a kind, at any depth, without hidden ones."""
        return [
            path
            for path in sorted(self.folder.rglob("*"))
            if path.name.lower().endswith(suffix)
            and not any(part.startswith(".") for part in path.relative_to(self.folder).parts)
        ]

    def has(self, name: str) -> bool:
        return _plain(name) in self._by_name

    def named(self, name: str, label: Path, place: str) -> Path:
        """Of several so named, the one whose folders are most like the name's and `label`'s."""
        written = PureWindowsPath(name)  # which splits at either slash
        if not self.has(written.name):
            raise ValueError(f"{place}: there is no photo named {name!r} in {self.folder}.")

        def likeness(path: Path) -> tuple[int, int]:
            return len(set(path.parts) & set(written.parts[:-1])), len(
                set(path.parts) & set(label.parts)
            )

        best, *others = sorted(self._by_name[_plain(written.name)], key=likeness, reverse=True)
        if others and likeness(others[0]) == likeness(best):
            raise ValueError(f"{place}: {name!r} could be {best} or {others[0]}.")
        return best

    @cached_property
    def by_sha256(self) -> dict[str | None, Path]:
        return {hashlib.sha256(path.read_bytes()).hexdigest(): path for path in self.paths}


def _plain(name: str) -> str:
    return normalize("NFKC", name).casefold()
