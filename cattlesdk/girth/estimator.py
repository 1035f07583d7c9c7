"""How big is this one."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Self, get_args

import numpy as np
from torch import nn

from cattlesdk import arguments
from cattlesdk.arrays import Pixels, Point
from cattlesdk.geometry import View, as_point, cell_centres, size_within
from cattlesdk.girth import checks, regressor
from cattlesdk.girth.body import Breed, estimate
from cattlesdk.girth.config import GirthConfig, build_networks
from cattlesdk.girth.midas import Midas
from cattlesdk.girth.networks.outline import COW, REFERENCE
from cattlesdk.girth.result import GirthResult
from cattlesdk.girth.sighting import Sighting, sight
from cattlesdk.photo import Photo, PhotoSource
from cattlesdk.predictor import Item, Predictor, predict_each
from cattlesdk.references import CIGARETTE_BOX, Findable, Reference, TwoPoints

_MASK_SIDE, _ATTENTION_SIDE = 960, 256
_FOCAL_35MM = (8, 2000)


class GirthEstimator(Predictor[GirthConfig]):
    """Measures a lying or standing animal from its side, given something of known size."""

    _config_type = GirthConfig
    _depth_model: str | None = None
    _midas: nn.Module | None = None

    def __init__(self, *, device: str = "auto", depth_model: str | None = None) -> None:
        """Load the bundled weights. `depth_model="Intel/dpt-large"` takes depth from MiDaS."""
        super().__init__(device=device)
        self._use_depth_model(depth_model)

    @classmethod
    def from_pretrained(
        cls,
        source: str | os.PathLike[str],
        *,
        revision: str | None = None,
        device: str = "auto",
        token: str | None = None,
        depth_model: str | None = None,
    ) -> Self:
        """Load a model from a folder, or from a Hugging Face Hub repo such as "you/girth"."""
        estimator = super().from_pretrained(source, revision=revision, device=device, token=token)
        estimator._use_depth_model(depth_model)
        return estimator

    @property
    def model_version(self) -> str:
        return "+".join(filter(None, [self._model.version, self._depth_model]))

    def predict(
        self,
        source: PhotoSource,
        *,
        reference: Reference = CIGARETTE_BOX,
        breed: Breed | None = None,
        animal: Point | None = None,
        focal_length_35mm: float | None = None,
    ) -> GirthResult:
        """Measure one photo: a path, bytes, a binary file, a PIL image or an RGB array.

        `breed=None` pools the breeds, with wider intervals. `animal` is a point on the one to
        measure. The focal length, if not given, comes from EXIF.

        Raises UnreadableInputError, or UnusablePhotoError with the way to retake the photo.
        """
        _check_options(reference, breed, animal, focal_length_35mm)
        return self._conclude(
            self._sight(Photo(source), reference, animal, focal_length_35mm), reference, breed
        )

    def predict_many(
        self,
        sources: Iterable[PhotoSource],
        *,
        reference: Reference = CIGARETTE_BOX,
        breed: Breed | None = None,
        animal: Point | None = None,
        focal_length_35mm: float | None = None,
    ) -> Iterator[Item[GirthResult]]:
        """Lazily and in order. A photo that fails gives an item with its error."""
        _check_options(reference, breed, animal, focal_length_35mm)
        predict = partial(self.predict, reference=reference, breed=breed, animal=animal)
        return predict_each(sources, partial(predict, focal_length_35mm=focal_length_35mm))

    def _conclude(self, seen: Sighting, reference: Reference, breed: Breed | None) -> GirthResult:
        config, photo = self._model.config, seen.photo
        outline, measurement = seen.outline, seen.scale.measurement
        body, attention = estimate(measurement, config.breeds, breed), None
        if config.regressor:
            onto = View.whole(photo.size, size_within(photo.size, _ATTENTION_SIDE))
            factor, attention = regressor.regress(
                self._network.get_submodule("regressor"), seen, onto
            )
            correction = regressor.correction(
                config.regressor, factor, seen.diagonal_cm / body.girth_cm
            )
            body = estimate(measurement, config.breeds, breed, correction)
        checks.check_girth(body.girth_cm)
        return GirthResult(
            **vars(body),
            reference=reference,
            breed=breed,
            lying=measurement.lying,
            box=outline.box,
            keypoints={name: as_point(point) for name, point in outline.keypoints.items()},
            reference_line=(as_point(seen.scale.line[0]), as_point(seen.scale.line[1])),
            mask=_mask(seen),
            depth_map_cm=seen.depth_cm,
            attention_map=attention,
            image_size=photo.size,
            taken_at=photo.taken_at,
            model_version=self.model_version,
            preview=photo.preview(),
        )

    def _sight(
        self,
        photo: Photo,
        reference: Reference,
        animal: Point | None = None,
        focal: float | None = None,
    ) -> Sighting:
        animal = None if animal is None else arguments.point(animal, "animal")
        points = [animal, reference.near if isinstance(reference, Findable) else None]
        points += [reference.start, reference.end] if isinstance(reference, TwoPoints) else []
        for point in filter(None, points):
            arguments.check_within(point, photo.size, "The point")
        return sight(
            self._model.config, self._network, self._midas, photo, reference, animal, focal
        )

    def _build(self, config: GirthConfig) -> nn.Module:
        return build_networks(config)

    def __reduce__(self) -> tuple[Any, ...]:
        return (*super().__reduce__(), self._depth_model)

    def __setstate__(self, depth_model: str | None) -> None:
        """MiDaS takes 1.4 GB, so a pickle holds only its name."""
        self._use_depth_model(depth_model)

    def _use_depth_model(self, depth_model: str | None) -> None:
        if not isinstance(depth_model, str | None):
            raise TypeError(
                f'depth_model must be a name such as "Intel/dpt-large", not {depth_model!r}.'
            )
        if depth_model:
            self._depth_model, self._midas = depth_model, Midas(depth_model).to(self.device)


def _check_options(
    reference: Reference, breed: Breed | None, animal: Point | None, focal: float | None
) -> None:
    if not isinstance(reference, Reference):
        raise TypeError(f"reference must come from cattlesdk.references, not {reference!r}.")
    if breed not in (None, *get_args(Breed)):
        raise ValueError(
            f"breed must be one of {', '.join(get_args(Breed))} or None, not {breed!r}."
        )
    if animal is not None:
        arguments.point(animal, "animal")
    shortest, longest = _FOCAL_35MM
    if (
        focal is not None
        and not shortest <= arguments.finite(focal, "focal_length_35mm") <= longest
    ):
        raise ValueError(
            f"focal_length_35mm must be from {shortest} to {longest}, not {focal}. "
            "It is the 35 mm equivalent: about 26 for a phone."
        )


def _mask(seen: Sighting) -> Pixels:
    whole = View.whole(seen.photo.size, size_within(seen.photo.size, _MASK_SIDE))
    mask = np.uint8(COW) * (seen.outline.view.resample(seen.outline.body, whole) > 0.5)
    if mark := seen.scale.mark:
        corners = whole.from_photo(mark.corners)
        (left, top), (right, bottom) = np.clip(
            [corners.min(0), corners.max(0) + 1], 0, whole.size
        ).astype(int)
        centres = whole.to_photo(cell_centres(right - left, bottom - top) + (left, top))
        mask[top:bottom, left:right][mark.reach(centres) < 1] = REFERENCE
    return mask
