"""Count cattle, and measure a cow's girth and weight, from an ordinary camera."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cattlesdk import references
from cattlesdk.errors import (
    CattleError,
    ModelError,
    PhotoMismatchError,
    UnreadableInputError,
    UnusablePhotoError,
)

if TYPE_CHECKING:
    from cattlesdk.counting.counter import CattleCounter
    from cattlesdk.counting.result import CountResult
    from cattlesdk.counting.video import Timeline
    from cattlesdk.counting.zones import Zones
    from cattlesdk.girth.estimator import GirthEstimator
    from cattlesdk.girth.result import GirthResult

__all__ = [
    "CattleCounter",
    "CattleError",
    "CountResult",
    "GirthEstimator",
    "GirthResult",
    "ModelError",
    "PhotoMismatchError",
    "Timeline",
    "UnreadableInputError",
    "UnusablePhotoError",
    "Zones",
    "references",
]

# Imported on first use: torch takes seconds, and `cattle --help` shouldn't.
_MODULES = {
    "CattleCounter": "counting.counter",
    "CountResult": "counting.result",
    "Timeline": "counting.video",
    "Zones": "counting.zones",
    "GirthEstimator": "girth.estimator",
    "GirthResult": "girth.result",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
