"""Draw a model's plot, and read back what is on it."""

import json
from pathlib import Path

import numpy as np
from matplotlib.text import Text

from betahat.engine.fit import Fit
from betahat.language import Language
from betahat.report.plots import plot
from betahat.sources.opening import Access, open_table

R = json.loads((Path(__file__).parent / "expected.json").read_text(encoding="utf-8"))
BIRTHS = "low ~ poly(age, 2) * smoke + log(lwt) + race"


def dataset(name):
    return Path(__file__).parents[2] / "oracle" / "data" / f"{name}.csv"


def draw(model, kind, lang="en", decimal=".", data=None, **options):
    fit = model if isinstance(model, Fit) else model._fit
    table = None if data is None else open_table(data, Access())
    return plot(fit, kind, Language(lang, decimal), data=table, **options)


def texts(figure):
    """Every text as drawn, on one line."""
    figure.draw_without_rendering()
    return [" ".join(t.get_text().split()) for t in figure.findobj(Text) if t.get_visible() and t.get_text()]


def says(figure, words):
    return any(words in text for text in texts(figure))


def points(ax, place=0):
    """(x, y) of a scatter."""
    return np.asarray(ax.collections[place].get_offsets()).T


def bars(collection):
    """(bars, two ends, x and y)."""
    return np.array(collection.get_segments())


def band(collection, x):
    """The lower and upper edge of a filled band at each of `x`."""
    vertices = collection.get_paths()[0].vertices
    heights = [vertices[np.isclose(vertices[:, 0], at, rtol=1e-12), 1] for at in x]
    return [h.min() for h in heights], [h.max() for h in heights]
