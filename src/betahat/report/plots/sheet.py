"""Where panels go: on a new figure, or on the user's Axes.

Margins are worked out from the texts. matplotlib's layout engines draw everything twice to find them.
"""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from betahat.errors import OptionError
from betahat.language import Language
from betahat.report.plots.panel import LINE, Panel, wrapped
from betahat.report.plots.style import GREY, PLAIN, SMALL

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 6.4  # inches: the text of a printed page
_EDGE = 0.22  # room for half of the last tick's label


class Sheet:
    """Ask once for `panels`, draw on them, then `finish`."""

    def __init__(self, words: Language, ax: object) -> None:
        self.footnotes: list[str] = []  # about all the panels
        self._words = words
        self._given = None if ax is None else _as_axes(ax)
        self._panels: list[Panel] = []
        self._shared = False
        self._columns, self._width, self._height = 1, WIDTH, 0.0

    @property
    def room(self) -> int | None:
        """How many panels the user's several Axes can hold."""
        return len(self._given) if self._given and len(self._given) > 1 else None

    def panel(self, height: float = 3.1, width: float = WIDTH) -> Panel:
        """The only panel. `height` is that of its axes and `width` that of the figure, in inches."""
        (panel,) = self.panels(1)
        self._width, self._height = width, height
        return panel

    def panels(self, count: int, shared: bool = False) -> list[Panel]:
        """A grid of panels. If they have a `shared` y axis, the first one's title stands for all."""
        self._columns, self._shared = 2 if count == 4 else min(count, 3), shared
        self._height = (3.1, 2.0, 1.7)[self._columns - 1]
        axes = self._new_axes(count) if self._given is None else self._users_axes(self._given, count)
        self._panels = [Panel(ax, self._words) for ax in axes]
        return self._panels

    def finish(self) -> "Figure":
        """Write the panels' words and give the whole figure."""
        figure = self._panels[0].ax.figure.figure  # the Axes may be on a subfigure
        if self._shared:
            self._share_y()
        if self._given is None:
            self._arrange(figure)
            return figure
        self._panels[0].notes += [" ".join(self.footnotes)] if self.footnotes else []
        for panel in self._panels:
            width, height = panel.ax.bbox.width / figure.dpi, panel.ax.bbox.height / figure.dpi
            left, (above, below) = sum(panel.write_side(height)), panel.write_ends(width)
            if figure.get_layout_engine() is None and panel.ax in figure.axes:
                _make_room(figure, panel, left, above, below)
        return figure

    def _share_y(self) -> None:
        limits = [panel.ax.get_ylim() for panel in self._panels]
        for place, panel in enumerate(self._panels):
            panel.ax.set_ylim(np.min(limits), np.max(limits))
            panel.has_side = bool(self.room) or place % self._columns == 0

    def _new_axes(self, count: int) -> list["Axes"]:
        from betahat.report.plots.figure import Figure

        figure = Figure(facecolor="white", layout="none")  # type: ignore[arg-type]
        grid = figure.add_gridspec(math.ceil(count / self._columns), self._columns)
        return [figure.add_subplot(grid[place]) for place in range(count)]

    def _users_axes(self, given: list["Axes"], count: int) -> list["Axes"]:
        if len(given) >= count:
            return given[:count]
        if len(given) > 1:
            raise OptionError("plots.too_few_axes", needed=count, given=len(given))
        (ax,), columns, rows = given, self._columns, math.ceil(count / self._columns)
        ax.set_axis_off()
        # Inches between panels, for their labels; a crowded Axes gives up at most half of itself.
        inches = np.array([ax.bbox.width, ax.bbox.height]) / ax.figure.figure.dpi
        counts = np.array([columns, rows])
        gaps = np.minimum(np.array([0.2 if self._shared else 0.8, 0.9]) / inches, 0.5 / counts)
        sizes = (1 + gaps) / counts - gaps
        corners = [(place % columns, rows - 1 - place // columns) * (sizes + gaps) for place in range(count)]
        return [ax.inset_axes((left, bottom, sizes[0], sizes[1])) for left, bottom in corners]

    def _arrange(self, figure: "Figure") -> None:
        panels, columns, height = self._panels, self._columns, self._height
        sides = [panel.write_side(height) for panel in panels]
        lefts = [max(map(sum, sides[column::columns])) for column in range(columns)]
        right = _EDGE + max(panel.right for panel in panels)
        width = max((self._width - sum(lefts)) / columns - right, 1.2)
        starts = np.cumsum(lefts) + np.arange(columns) * (width + right)
        ends = np.array([panel.write_ends(width, self._shared * (self._width - 1)) for panel in panels])
        rows = np.maximum.reduceat(ends, np.arange(0, len(panels), columns))  # (rows, above and below)
        floors = np.cumsum(rows.sum(axis=1) + height) - rows[:, 1]  # down from the top
        whole_width = starts[-1] + width + right
        footnote = wrapped(" ".join(self.footnotes), whole_width - 0.2, SMALL, 4)
        whole_height = floors[-1] + rows[-1, 1] + len(footnote.splitlines()) * (SMALL * LINE + 0.02)
        figure.set_size_inches(whole_width, whole_height)
        for place, panel in enumerate(panels):
            row, column = divmod(place, columns)
            left, bottom = starts[column] / whole_width, 1 - floors[row] / whole_height
            panel.ax.set_position((left, bottom, width / whole_width, height / whole_height))
            panel.ax.set_in_layout(True)
            # A label with a place of its own saves measuring every tick at each drawing.
            panel.ax.xaxis.set_label_coords(0.5, -panel.drop / height)
            panel.ax.yaxis.set_label_coords(-(max(s[1] for s in sides[column::columns]) + 0.02) / width, 0.5)
        if footnote:
            corner = 0.1 / whole_width, 0.05 / whole_height
            figure.text(*corner, footnote, va="bottom", fontsize=SMALL, color=GREY, **PLAIN)


def _make_room(figure: "Figure", panel: Panel, left: float, above: float, below: float) -> None:
    """Shrink the user's Axes, within reason, until its words are on the figure and off its neighbour."""
    ax, (width, height) = panel.ax, figure.get_size_inches()
    box = ax.bbox.get_points() / figure.dpi
    low = np.maximum(box[0], [left, below - 0.2])
    high = np.minimum(box[1] - [panel.right, 0], [width, height - above])
    if (high - low > (box[1] - box[0]) / 4).all() and not np.allclose([low, high], box):
        low, high = ax.figure.transSubfigure.inverted().transform(np.array([low, high]) * figure.dpi)
        ax.set_position((low[0], low[1], high[0] - low[0], high[1] - low[1]))
        ax.set_in_layout(True)


def _as_axes(ax: object) -> list["Axes"]:
    from matplotlib.axes import Axes

    given = list(ax.flat if isinstance(ax, np.ndarray) else ax if isinstance(ax, Iterable) else [ax])
    axes = [item for item in given if isinstance(item, Axes)]
    if not axes or len(axes) < len(given):
        raise OptionError("plots.bad_axes", type=type(ax).__name__)
    return axes
