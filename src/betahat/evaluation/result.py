"""What the results for a binary outcome have in common."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from betahat.arrays import Floats
from betahat.design.event import Classes
from betahat.errors import Notice
from betahat.inference.result import Spoken
from betahat.language import Message


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Evaluation(Spoken):
    """Which rows were judged, and what to know about them."""

    classes: Classes
    held_out: bool | None  # False on the fitted rows, True on others, None for anyone's scores
    whole: bool  # whether the weights are whole numbers; if not, tests and intervals are NaN
    notices: list[Notice]

    @property
    def event(self) -> str:
        """The class that counts as positive."""
        return self.classes.event


def weight_notices(whole: bool) -> list[Notice]:
    """The notice for weights that are not whole numbers, if they are not."""
    return [] if whole else [Notice("fractional_weights", Message("evaluation.fractional_weights"))]


def approximate(key: str, **bounds: float) -> Notice:
    """The notice that states the error bounds of a result computed from bins."""
    # Messages show four digits, and a bound must not be rounded down.
    shown = {name: bound if isinstance(bound, int) else bound * 1.0005 for name, bound in bounds.items()}
    return Notice("approximate", Message("evaluation.binned", bounds=Message(key, **shown)))


def count(weight: float, whole: bool) -> float:
    """A total weight, as an int if it counts rows."""
    return round(weight) if whole else float(weight)


def exact_interval(successes: ArrayLike, failures: ArrayLike, level: float) -> tuple[Floats, Floats]:
    """Clopper and Pearson's (1934) limits for proportions."""
    yes, no, tail = np.asarray(successes, dtype=float), np.asarray(failures, dtype=float), (1 - level) / 2
    return (
        np.where(yes > 0, special.betaincinv(yes, no + 1, tail), 0.0),
        np.where(no > 0, special.betaincinv(yes + 1, no, 1 - tail), 1.0),
    )
