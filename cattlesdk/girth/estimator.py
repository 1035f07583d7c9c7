"""How big is this one."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import get_args

import numpy as np
from torch import nn

from cattlesdk import arguments
from cattlesdk.arrays import Pixels, Point
from cattlesdk.detail import require_detail
from cattlesdk.geometry import View, as_point, size_within
from cattlesdk.girth import checks, scale
from cattlesdk.girth.body import Breed, BreedFormula, Trunk, estimate
from cattlesdk.girth.detector import candidates, detect
from cattlesdk.girth.networks import COW, REFERENCE, DetectorNetwork, NetworkConfig, OutlineNetwork
from cattlesdk.girth.outline import Outline, trace
from cattlesdk.girth.result import GirthResult
from cattlesdk.girth.sticker import Disc, find_stickers
from cattlesdk.girth.subject import Subject, choose, distinct_cattle
from cattlesdk.photo import Photo, PhotoSource
from cattlesdk.predictor import Item, Predictor, predict_each
from cattlesdk.references import Reference, Sticker, TwoPoints, WithersHeight
from cattlesdk.weights import ModelConfig

_MASK_SIDE = 960
_FOCAL_35MM = (8, 2000)


class GirthConfig(ModelConfig):
    kind: str = "girth"
    detector: NetworkConfig
    outline: NetworkConfig
    breeds: dict[Breed, BreedFormula]


class GirthEstimator(Predictor[GirthConfig]):
    """Measures a standing animal from the side, given something of known size."""

    _config_type = GirthConfig

    def predict(
        self,
        source: PhotoSource,
        *,
        reference: Reference,
        breed: Breed | None = None,
        animal: Point | None = None,
        focal_length_35mm: float | None = None,
    ) -> GirthResult:
        """Measure one photo: a path, bytes, a binary file, a PIL image or an RGB array.

        `breed=None` pools the breeds, with wider intervals. `animal` is a point on the one to
        measure. The focal length, if not given, comes from EXIF.

        Raises UnreadableInputError, or UnusablePhotoError with the way to retake the photo.
        """
        _check_options(reference, breed, focal_length_35mm)
        animal = None if animal is None else arguments.point(animal, "animal")
        photo = Photo(source)
        _check_points(photo, reference, animal)
        subject = self._find_subject(photo, reference, animal)
        outline, disc = subject.outline, None
        match reference:
            case Sticker():
                disc = scale.choose_disc(reference, subject.stickers)
                focal = focal_length_35mm or photo.focal_length_35mm
                ruler = scale.from_sticker(reference, disc, outline, photo.size, focal)
            case WithersHeight():
                ruler = scale.from_height(reference, outline, photo.size)
            case TwoPoints():
                ruler = scale.from_points(reference)
        body = estimate(Trunk.of(outline, photo.size), ruler, self._model.config.breeds, breed)
        checks.check_girth(body.girth_cm)
        return GirthResult(
            **vars(body),
            reference=reference,
            breed=breed,
            box=outline.box,
            keypoints={name: as_point(point) for name, point in outline.keypoints.items()},
            reference_line=(as_point(ruler.ends[0]), as_point(ruler.ends[1])),
            mask=_mask(photo, outline, disc),
            image_size=photo.size,
            taken_at=photo.taken_at,
            model_version=self.model_version,
            preview=photo.preview(),
        )

    def predict_many(
        self,
        sources: Iterable[PhotoSource],
        *,
        reference: Reference,
        breed: Breed | None = None,
        animal: Point | None = None,
        focal_length_35mm: float | None = None,
    ) -> Iterator[Item[GirthResult]]:
        """Lazily and in order. A photo that fails gives an item with its error."""
        predict = partial(self.predict, reference=reference, breed=breed, animal=animal)
        return predict_each(sources, partial(predict, focal_length_35mm=focal_length_35mm))

    def _find_subject(self, photo: Photo, reference: Reference, animal: Point | None) -> Subject:
        config, network = self._model.config, self._network.get_submodule
        require_detail(photo, share=0.01)
        wanted = isinstance(reference, Sticker)
        pointed = animal or (reference.near if isinstance(reference, Sticker) else None)
        boxes = candidates(detect(network("detector"), config.detector.input_size, photo), pointed)
        outlines = [
            trace(network("outline"), config.outline.input_size, photo, box) for box in boxes
        ]
        subjects = [
            Subject(outline, find_stickers(photo, outline) if wanted else [])
            for outline in distinct_cattle(outlines)
        ]
        subject = choose(subjects, pointed)
        checks.check_view(subject.outline, photo.size)
        return subject

    def _build(self, config: GirthConfig) -> nn.Module:
        return nn.ModuleDict(
            {
                "detector": DetectorNetwork(config.detector),
                "outline": OutlineNetwork(config.outline),
            }
        )


def _check_options(reference: Reference, breed: Breed | None, focal: float | None) -> None:
    if not isinstance(reference, Reference):
        raise TypeError(f"reference must come from cattlesdk.references, not {reference!r}.")
    if breed not in (None, *get_args(Breed)):
        raise ValueError(
            f"breed must be one of {', '.join(get_args(Breed))} or None, not {breed!r}."
        )
    shortest, longest = _FOCAL_35MM
    if (
        focal is not None
        and not shortest <= arguments.finite(focal, "focal_length_35mm") <= longest
    ):
        raise ValueError(
            f"focal_length_35mm must be from {shortest} to {longest}, not {focal}. "
            "It is the 35 mm equivalent: about 26 for a phone."
        )


def _check_points(photo: Photo, reference: Reference, animal: Point | None) -> None:
    points = [animal]
    if isinstance(reference, TwoPoints):
        points += [reference.start, reference.end]
    elif isinstance(reference, Sticker):
        points.append(reference.near)
    for point in filter(None, points):
        arguments.check_within(point, photo.size, "The point")


def _mask(photo: Photo, outline: Outline, disc: Disc | None) -> Pixels:
    whole = View.whole(photo.size, size_within(photo.size, _MASK_SIDE))
    mask = np.uint8(COW) * (outline.view.resample(outline.body, whole) > 0.5)
    if disc:
        rows, columns = np.nonzero(mask)
        covered = disc.reach(whole.to_photo(np.column_stack([columns, rows]) + 0.5)) < 1
        mask[rows[covered], columns[covered]] = REFERENCE
    return mask
