"""How many cattle are here."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from torch import nn

from cattlesdk import arguments
from cattlesdk.counting.footage import read_header
from cattlesdk.counting.network import DensityNetwork, DensityNetworkConfig
from cattlesdk.counting.points import place_points
from cattlesdk.counting.result import CountResult
from cattlesdk.counting.survey import survey
from cattlesdk.counting.video import Frame, count_frames
from cattlesdk.counting.zones import Zones
from cattlesdk.counting.zoom import ZoomConfig
from cattlesdk.detail import require_detail
from cattlesdk.photo import Photo, PhotoSource
from cattlesdk.predictor import Item, Predictor, predict_each
from cattlesdk.weights import ModelConfig


class CounterConfig(ModelConfig):
    kind: str = "counter"
    network: DensityNetworkConfig
    zoom: ZoomConfig | None = None
    haze: float  # density is dropped unless it is near a peak this strong; a sure animal's is 1
    interval_width: float  # see count_interval


def count_interval(count: int, width: float) -> tuple[int, int]:
    # Errors grow faster than independent misses would (the root), and slower than the count.
    reach = round(width * (count + 1) ** 0.75)
    return max(0, count - reach), count + reach


class CattleCounter(Predictor[CounterConfig]):
    """Counts the cattle in view. It finds the scale itself, from specks to a close-up."""

    _config_type = CounterConfig

    def predict(self, source: PhotoSource, *, zones: Zones | None = None) -> CountResult:
        """Count one photo: a path, bytes, a binary file, a PIL image or an RGB array.

        Raises UnreadableInputError, or UnusablePhotoError for a black, white or covered camera.
        """
        if not isinstance(zones, Zones | None):
            raise TypeError(f"zones must be a Zones, not {type(zones).__name__}.")
        config, photo = self._model.config, Photo(source)
        reading = survey(self._network, photo, config.zoom, config.haze)
        count = round(float(reading.density.sum()))
        # A few specks on snow are detail enough to count, but "none" needs a real view.
        require_detail(photo, share=0.0005 if count else 0.05)
        return CountResult(
            count_interval=count_interval(count, config.interval_width),
            points=reading.cells.to_photo(place_points(reading.density, reading.sigma, count)),
            density_map=reading.density,
            zones=zones,
            image_size=photo.size,
            taken_at=photo.taken_at,
            model_version=self.model_version,
            preview=photo.preview(),
        )

    def predict_many(
        self, sources: Iterable[PhotoSource], *, zones: Zones | None = None
    ) -> Iterator[Item[CountResult]]:
        """Lazily and in order. A photo that fails gives an item with its error."""
        return predict_each(sources, partial(self.predict, zones=zones))

    def predict_video(
        self,
        path: str | os.PathLike[str],
        *,
        every_seconds: float = 1.0,
        zones: Zones | None = None,
        annotated: str | os.PathLike[str] | None = None,
    ) -> Iterator[Frame]:
        """Count the first frame of each `every_seconds`, lazily. Needs the `video` extra.

        Once the last frame is taken, `annotated` is an MP4 copy with the counts drawn on.
        """
        every_seconds, path = arguments.positive(every_seconds, "every_seconds"), os.fspath(path)
        frames = count_frames(path, every_seconds, partial(self.predict, zones=zones))
        if annotated is None:
            return frames
        read_header(path)  # names a bad video, or the missing extra
        if os.path.exists(annotated) and os.path.samefile(annotated, path):
            raise ValueError(f"The annotated copy would overwrite {path}.")
        from cattlesdk.counting.annotated import annotate

        return annotate(frames, path, Path(annotated))

    def _build(self, config: CounterConfig) -> nn.Module:
        return DensityNetwork(config.network)
