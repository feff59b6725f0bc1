"""The small data sets of the two tutorials.

`homes` and `cars` come from Montgomery, Peck and Vining, *Introducción al análisis de regresión
lineal*, pages 432 and 434. `matrix` is the made-up data of the tutorial on the matrix method.
"""

from pathlib import Path

import polars as pl

from betahat.errors import check_choice

NAMES = ("matrix", "homes", "cars")


def load(name: str) -> pl.DataFrame:
    """One of the tutorials' data sets.

    - `matrix`: ten rows of `y`, `X1`, `X2` and `X3`, for a linear model.
    - `homes`: twenty families' income `x`, and whether they own their home, `y`.
    - `cars`: twenty families' income `x1`, the age in years of their oldest car `x2`, and whether
      they had bought another six months later, `y`.
    """
    check_choice("name", name, NAMES)
    return pl.read_csv(Path(__file__).with_name(f"{name}.csv").read_bytes())
