"""The one look of every plot of counts."""

from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image


@dataclass(frozen=True)
class CountPlot:
    """Draw on `axes`, then take `image()`. It uses no global state, so it is safe in threads."""

    axes: Axes = field(default_factory=lambda: Figure((9, 4), 110, layout="constrained").subplots())

    def image(self, title: str, along: str) -> Image.Image:
        self.axes.set_title(title, parse_math=False)
        self.axes.set(xlabel=along, ylabel="Cattle in view", ylim=(0, 1 + self.axes.get_ylim()[1]))
        self.axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        self.axes.grid(alpha=0.3)
        for label in self.axes.legend(loc="upper left", bbox_to_anchor=(1, 1)).get_texts():
            label.set_parse_math(False)
        canvas = FigureCanvasAgg(self.axes.figure)  # type: ignore[arg-type]
        canvas.draw()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
