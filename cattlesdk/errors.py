"""Everything that cattlesdk raises on purpose, apart from ValueError and TypeError."""

from typing import Literal

Reason = Literal[
    "no_detail",
    "no_cow",
    "several_cows",
    "cow_cut_off",
    "cow_too_small",
    "not_side_view",
    "view_too_steep",
    "reference_not_found",
    "reference_misplaced",
    "reference_too_small",
    "several_references",
    "implausible_size",
]


class CattleError(Exception):
    """The base of cattlesdk's errors."""


class UnreadableInputError(CattleError):
    """The input is not a photo that can be decoded."""


class ModelError(CattleError):
    """A model can't be found, loaded or saved."""


class UnusablePhotoError(CattleError):
    """The photo can't support an answer. `reason` is a code; the message says how to retake it."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)  # both go into args, so that the error pickles
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[1])


class PhotoMismatchError(CattleError, ValueError):
    """An argument doesn't fit this photo: a point lies outside it, or zones have another shape."""
