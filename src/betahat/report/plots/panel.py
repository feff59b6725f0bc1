"""One Axes in the house style, with its words."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from betahat.language import Language
from betahat.report.plots.style import GREY, GRID, GUIDE, INK, LABEL, PLAIN, SMALL, TITLE, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

LINE = 1.3 / 72  # inches of height for each point of font size
_LETTER = 0.56 / 72  # and of width, on average
_NARROW, _SMALLEST = 2.8, 6.0  # an Axes under so many inches gets a legend of so many points
_NOTES = "betahat-notes"


@dataclass
class Panel:
    """Its words are written last, when the room for them is known."""

    ax: "Axes"
    words: Language
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    notes: list[str] = field(default_factory=list)
    levels: Sequence[str] = ()  # along x, at 0, 1, 2...
    has_side: bool = True  # false where the panel to its left shows the same y axis
    drop: float = 0.0  # inches from the axes down to the x label, once that is written
    right: float = 0.0  # inches taken by text beside the axes

    def __post_init__(self) -> None:
        from betahat.report.plots.figure import Places, Ticks

        ax = self.ax
        self._earlier = {*ax.lines, *ax.collections}
        for text in [text for text in ax.texts if text.get_gid() == _NOTES]:
            text.remove()  # of a plot drawn earlier on the same Axes
        ax.set_facecolor("white")
        ax.set_axisbelow(True)
        for side, spine in ax.spines.items():
            spine.set(visible=side in ("left", "bottom"), color=GUIDE, linewidth=0.8)
        ax.tick_params(color=GUIDE, labelcolor=INK, labelsize=SMALL, length=3, top=False, right=False)
        ax.grid(True, color=GRID, linewidth=0.7, linestyle="-")
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(Places())
            axis.set_major_formatter(Ticks(self.words))

    def label(self, title: str, x: str, y: str, *notes: str) -> None:
        self.title, self.x_label, self.y_label = title, x, y
        self.notes += filter(None, notes)

    def legend(self, place: str = "best", title: str = "") -> None:
        """Name the artists that have a label."""
        named = [
            artist
            for artist in (*self.ax.lines, *self.ax.collections)
            if not re.fullmatch("_.*" if artist in self._earlier else r"_child\d+", str(artist.get_label()))
        ]
        # matplotlib leaves out a label that starts with an underscore, so the texts are set afterwards.
        look: dict[str, Any] = {"loc": place, "framealpha": 0.85, "facecolor": "white", "edgecolor": "none"}
        room = min(self.ax.bbox.width, 1.3 * self.ax.bbox.height) / self.ax.figure.figure.dpi
        size = SMALL if room > _NARROW else _SMALLEST
        legend = self.ax.legend(named, ["-"] * len(named), fontsize=size, alignment="left", **look)
        for text, artist in zip(legend.get_texts(), named, strict=True):
            entry = wrapped(shortened(str(artist.get_label()), 60), max(room - size / 14, 0.9), size, 5)
            text.set(text=entry, color=INK, **PLAIN)
        legend.set_title(shortened(title, 30))
        legend.get_title().set(color=GREY, size=SMALL, **PLAIN)

    def name_ticks(self, axis: "Axis", names: Sequence[str], **keywords: Any) -> None:
        """Put `names` at 0, 1, 2..."""
        axis.set_ticks(np.arange(len(names)), names, **PLAIN, **keywords)
        axis.grid(False)

    def write_side(self, height: float) -> tuple[float, float]:
        """Write the y label. Gives the inches needed for it and for the ticks' labels."""
        from betahat.report.plots.figure import inches

        if not self.has_side:
            self.ax.tick_params(labelleft=False)
            return 0.0, 0.0
        axis, text = self.ax.yaxis, wrapped(self.y_label, height + 0.4, LABEL, 2)
        self.ax.set_ylabel(text, fontsize=LABEL, color=INK, **PLAIN)
        ticks = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
        longest = sorted(ticks, key=lambda tick: max(map(len, tick.split("\n"))))[-5:]
        return _height(text, LABEL) + 0.08, max((inches(tick, SMALL) for tick in longest), default=0) + 0.14

    def write_ends(self, width: float, title_width: float = 0.0) -> tuple[float, float]:
        """Write the title, the notes and the x axis. Gives the inches needed above and below."""
        ax, room = self.ax, max(width + self.right + 0.2, title_width)
        title = wrapped(self.title, room, TITLE * 1.12, 2)
        notes = "\n".join(wrapped(note, width, SMALL, 4) for note in self.notes)
        gap = 0.08 + _height(notes, SMALL)
        ax.set_title(title, x=0, y=1, ha="left", pad=72 * gap, size=TITLE, weight="bold", color=INK, **PLAIN)
        if notes:
            place: dict[str, Any] = {
                "xycoords": "axes fraction",
                "textcoords": "offset points",
                "va": "bottom",
            }
            ax.annotate(notes, (0, 1), (0, 4), fontsize=SMALL, color=GREY, gid=_NOTES, **place, **PLAIN)
        label = wrapped(self.x_label, width + 0.1, LABEL, 3)
        ax.set_xlabel(label, fontsize=LABEL, color=INK, **PLAIN)
        ticks = self._write_levels(width) if self.levels else self._space_numbers(width)
        self.drop = ticks + 0.15
        return gap + _height(title, TITLE) + 0.08, ticks + _height(label, LABEL) + 0.22

    def _write_levels(self, width: float) -> float:
        from betahat.report.plots.figure import inches

        self.ax.set_xlim(-0.6, len(self.levels) - 0.4)
        room = width / (len(self.levels) + 0.2) - 0.04
        names = [wrapped(level, room, SMALL, 3) for level in self.levels]
        longest = max(len(word) for level in self.levels for word in (*level.split(), ""))
        if longest * SMALL * _LETTER <= room and not any("…" in name for name in names):
            self.name_ticks(self.ax.xaxis, names)
            return max(_height(name, SMALL) for name in names)
        names = [shortened(level, 22 if width > 3 else 14) for level in self.levels]
        size = float(np.clip(room / LINE * 1.3, 6, SMALL))
        self.name_ticks(self.ax.xaxis, names, rotation=90, fontsize=size)
        return max(inches(name, size) for name in names)

    def _space_numbers(self, width: float) -> float:
        from matplotlib.ticker import MaxNLocator

        axis = self.ax.xaxis
        if isinstance(locator := axis.get_major_locator(), MaxNLocator):
            longest = max(map(len, axis.get_major_formatter().format_ticks(list(locator()))), default=1)
            room = int(np.clip(width / ((longest + 3) * SMALL * _LETTER), 2, 7))
            # To show two ticks matplotlib takes the next step down, and from 5 to 2 would crowd the labels.
            locator.set_params(nbins=room, steps=[1, 2, 5, 10] if room > 3 else [1, 2, 3, 4, 5, 10])
        return SMALL * LINE


def wrapped(text: str, width: float, size: float, most: int) -> str:
    """`text` in up to `most` lines of `width` inches, at `size` points."""
    text = re.sub(r"(?<=\d) (?=\d{3}\b)", "\N{NO-BREAK SPACE}", text)  # as in 1 000 000
    letters = max(int(width / (size * _LETTER)), 4)
    for kept in range(letters * most, 0, -2):
        if len(lines := textwrap.wrap(shortened(text, kept), letters, break_on_hyphens=False)) <= most:
            break
    return "\n".join(lines)


def _height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * LINE if text else 0.0
