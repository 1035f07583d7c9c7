"""How large to show a photo to the network. It follows from the cattle's size, not the file's."""

import math

import numpy as np

from cattlesdk.arrays import Floats
from cattlesdk.settings import Settings

LARGEST_UNZOOMED = 1536  # the side that a model with no zoom shrinks larger photos to


class ZoomConfig(Settings):
    """A side is the square root of an area, in the network's pixels; so is an animal's size."""

    least_side: int = 320  # for close-ups, and for the first glance at any photo
    usual_side: int = 896
    least_animal: float = 16  # smaller cattle at the usual side are magnified to this
    ample_animal: float = 36  # larger cattle at the usual side let the photo shrink

    def side_for(self, animal_share: float, photo_side: float) -> float:
        """The side at which to count, when a typical animal spans this share of it."""
        animal = animal_share * self.usual_side
        if animal < self.least_animal:  # only as far as the photo has pixels to show
            return max(self.usual_side, min(self.least_animal / animal_share, photo_side))
        # Shrink by only the root of the excess: behind large cattle there are often small ones.
        shrink = math.sqrt(min(1, self.ample_animal / animal))
        return max(self.least_side, self.usual_side * shrink)


def blob_sigma(animal_size: Floats) -> Floats:
    """The spread of one animal's density, in the network's pixels."""
    return np.clip(0.18 * animal_size, 6.0, 32.0)
