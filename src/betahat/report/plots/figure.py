"""The pieces that extend matplotlib. Importing this module imports it."""

import io
import math
from collections.abc import Sequence

import matplotlib.figure
import matplotlib.ticker
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from betahat.language import Language


class Figure(matplotlib.figure.Figure):
    """A figure that pyplot does not hold, so it is freed like any object, and that can still be shown."""

    def show(self, warn: bool = True) -> None:
        """Open it in a window, as `pyplot.show` does, or under the notebook's cell."""
        from matplotlib import pyplot

        if self.canvas.manager is None or not pyplot.fignum_exists(self.canvas.manager.num):
            pyplot.figure(FigureClass=lambda *_, **__: self)  # type: ignore[arg-type]
        pyplot.show()
        if not pyplot.isinteractive():
            pyplot.close(self)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=192)
        return picture.getvalue(), {"width": round(96 * self.get_figwidth())}


class Places(matplotlib.ticker.MaxNLocator):
    """Round numbers within the view. matplotlib builds a tick, which is slow, even for those outside."""

    def __init__(self) -> None:
        super().__init__(6, steps=[1, 2, 5, 10])

    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        reach = abs(vmax - vmin) * (0.5 + 1e-9)
        return [tick for tick in super().tick_values(vmin, vmax) if abs(tick - (vmin + vmax) / 2) <= reach]


class Ticks(matplotlib.ticker.Formatter):
    """Tick labels with the language's decimal mark, and with neither an offset nor mathtext."""

    def __init__(self, words: Language) -> None:
        self._words = words

    def __call__(self, x: float, pos: int | None = None) -> str:
        text = self._words.format(x, ".12g")
        if x and not 1e-4 <= abs(x) < 1e7:
            digits, _, power = self._words.format(x, ".11e").partition("e")
            short = f"{digits.rstrip('0').rstrip(self._words.decimal)}e{int(power)}"
            text = short if len(short) <= len(text) else text
        return text.replace("-", "−")

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        """Evenly spaced ticks share their number of decimals."""
        step = abs(values[1] - values[0]) if len(values) > 1 else 0.0
        if not step or not math.isclose(abs(values[-1] - values[0]), step * (len(values) - 1), rel_tol=1e-3):
            return [self(value) for value in values]
        decimals = -math.floor(math.log10(step) + 1e-3)
        decimals += abs(step * 10.0**decimals - round(step * 10.0**decimals)) > 0.1
        rounded = [round(float(value), decimals) for value in values]
        if not -5 <= decimals <= 5:
            return [self(value) for value in rounded]
        return [self._words.fixed(value, max(decimals, 0)).replace("-", "−") for value in rounded]


def inches(text: str, size: float) -> float:
    """The width of the widest line of `text` at `size` points."""
    font = FontProperties(size=size)
    lines = filter(None, text.split("\n"))
    widths = (text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] for line in lines)
    return max(widths, default=0.0) / 72
