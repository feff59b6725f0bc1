"""The one look of all plots. It is set on each artist: rcParams are the user's, and threads share them."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from betahat.arrays import GOLDEN, Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette. Series also differ in dashes and markers, for print in grey.
BLUE, RED = "#0072B2", "#D55E00"
COLOURS = (BLUE, RED, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
DASHES = ("-", "--", "-.", ":") * 2
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
INK, GREY, GUIDE, GRID = "#222222", "#5F6368", "#9AA0A6", "#ECEEF0"

TITLE, LABEL, SMALL = 10.5, 9.5, 8.5  # points
# Users' names may hold dollar signs and underscores.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
GUIDE_LINE: dict[str, Any] = {"color": GUIDE, "linewidth": 0.9, "linestyle": "--", "zorder": 1}


def dots(ax: "Axes", x: ArrayLike, y: ArrayLike, colour: str = BLUE, **keywords: Any) -> None:
    """Rows as points, smaller and fainter the more there are."""
    count = max(np.size(x), 1)
    look = {"s": np.clip(220 / count**0.5, 7, 28), "alpha": float(np.clip(7 / count**0.5, 0.35, 0.8))}
    ax.scatter(x, y, color=colour, linewidths=0, **(look | keywords))


def marks(ax: "Axes", x: ArrayLike, y: ArrayLike, colour: str = BLUE, **keywords: Any) -> None:
    """Summaries as points, above the rows."""
    look: dict[str, Any] = {
        "marker": "o",
        "markersize": 5.5,
        "linestyle": "none",
        "markeredgewidth": 0.6,
        "zorder": 4,
    }
    ax.plot(x, y, color=colour, markeredgecolor="white", **(look | keywords))


def jitter(count: int) -> Floats:
    """Even shifts between −0.5 and 0.5, the same on every run."""
    return (0.5 + np.arange(count) * GOLDEN) % 1 - 0.5


def shortened(text: str, most: int) -> str:
    """`text` on one line, without its middle if it is long: terms often differ only at their ends."""
    text = re.sub(r"\s+", " ", text, flags=re.ASCII).strip()
    return text if len(text) <= most else f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"
