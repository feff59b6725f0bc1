"""Seeded regression problems, as a user holds them and as the arrays that peers want."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse, special

import betahat as bh

# The family and link of each kind of model.
KINDS = {
    "lm": ("gaussian", "identity"),
    "logit": ("binomial", "logit"),
    "probit": ("binomial", "probit"),
    "poisson": ("poisson", "log"),
    "gamma": ("gamma", "log"),
}


@dataclass(frozen=True, eq=False)
class Problem:
    """A model of `y` in `frame`. The columns `x…` are numbers, `f…` factors, and `w` weights."""

    kind: str
    frame: pl.DataFrame
    slopes: bool = False  # whether x1 has its own slope in each level of f1

    def changed(self, *columns: pl.Expr | pl.Series) -> "Problem":
        return replace(self, frame=self.frame.with_columns(*columns))

    @cached_property
    def numbers(self) -> list[str]:
        return [name for name in self.frame.columns if name.startswith("x")]

    @cached_property
    def factors(self) -> list[str]:
        return [name for name in self.frame.columns if name.startswith("f")]

    @cached_property
    def formula(self) -> str:
        return "y ~ " + " + ".join(self.numbers + self.factors + ["x1:f1"] * self.slopes)

    def fit(self, data: Any = None, **options: Any) -> "bh.Model":
        """Our model, from the frame or from the same `data` in another form."""
        data = self.frame if data is None else data
        if "w" in self.frame:
            options["weights"] = "w"
        if self.kind in ("lm", "logit"):
            return getattr(bh, self.kind)(self.formula, data, **options)
        return bh.glm(self.formula, data, *KINDS[self.kind], **options)

    @cached_property
    def complete(self) -> pl.DataFrame:
        return self.frame.drop_nulls()

    @cached_property
    def y(self) -> np.ndarray:
        return self.complete["y"].cast(pl.Float64).to_numpy(writable=True)

    @cached_property
    def weights(self) -> np.ndarray | None:
        return self.complete["w"].to_numpy(writable=True) if "w" in self.frame else None

    @cached_property
    def codes(self) -> list[np.ndarray]:
        """Each factor's levels as 0, 1, … in sorted order."""
        columns = [self.complete[name] for name in self.factors]
        coded = [column.cast(pl.Enum(column.unique().cast(pl.String).sort())) for column in columns]
        return [column.to_physical().cast(pl.Int32).to_numpy() for column in coded]

    @cached_property
    def width(self) -> int:
        """The number of coefficients."""
        dummies = [int(codes.max()) for codes in self.codes]
        return 1 + len(self.numbers) + sum(dummies) + (dummies[0] if self.slopes else 0)

    @property
    def mostly_dummies(self) -> bool:
        return self.width - len(self.numbers) > 30

    def number_matrix(self, ones: bool = False) -> np.ndarray:
        columns = [pl.lit(1.0)] * ones + [pl.col(self.numbers).cast(pl.Float64)]
        return self.complete.select(columns).to_numpy(order="c", writable=True)

    def slope_matrix(self) -> sparse.csr_array:
        return _spread(self.codes[0], self.complete["x1"].to_numpy())

    def matrix(self, ones: bool = False, dense: bool = True) -> Any:
        """Rows × (`ones` if asked, numbers, dummies, slopes), in the order of our coefficients."""
        parts = [self.number_matrix(ones), *(_spread(codes, np.ones(len(codes))) for codes in self.codes)]
        parts += [self.slope_matrix()] if self.slopes else []
        if not dense:
            return sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")
        parts = [part.toarray() if sparse.issparse(part) else part for part in parts]
        return np.hstack(parts) if len(parts) > 1 else parts[0]


def _spread(codes: np.ndarray, values: np.ndarray) -> sparse.csr_array:
    """A column for each level but the first, holding `values` in that level's rows."""
    return sparse.csr_array((values, codes, np.arange(len(codes) + 1, dtype=np.int32)))[:, 1:]


def make(kind: str, rows: int, numbers: int, levels: Sequence[int] = (), intercept: float = -0.5) -> Problem:
    """Numbers with correlation 0.5, on scales from 0.1 to 1,000 and with means of 1 to 3 times that."""
    random = np.random.default_rng(0)
    shared = random.standard_normal(rows)
    eta = np.full(rows, intercept, float)
    columns: dict[str, Any] = {}
    for at in range(numbers):
        standard = (shared + random.standard_normal(rows)) / np.sqrt(2)
        eta += standard * (-1) ** at * (0.5 + at % 3 / 2) / np.sqrt(numbers)
        columns[f"x{at + 1}"] = (standard + 1 + at % 3) * 10.0 ** ((at + 1) % 5 - 1)
    for at, size in enumerate(levels):
        codes = random.integers(0, size, rows)
        eta += random.normal(0, 0.3, size)[codes]
        labels = [f"level{code:04}" for code in range(size)]
        columns[f"f{at + 1}"] = pl.Series(labels, dtype=pl.Enum(labels)).gather(codes)
    return Problem(kind, pl.DataFrame({"y": _outcome(kind, eta, random), **columns}))


def _outcome(kind: str, eta: np.ndarray, random: np.random.Generator) -> np.ndarray:
    match kind:
        case "lm":
            return random.normal(10 + eta)
        case "poisson":
            return random.poisson(np.exp(eta))
        case "gamma":
            return random.gamma(2, np.exp(eta) / 2)
    chance = special.expit(eta) if kind == "logit" else special.ndtr(eta)
    return (random.random(len(eta)) < chance).astype(np.int64)


def as_text(problem: Problem) -> Problem:
    return problem.changed(pl.col(problem.factors).cast(pl.String))


@cache
def clusters(rows: int) -> np.ndarray:
    """A cluster for each row, of about twenty rows each."""
    return np.random.default_rng(1).permutation(rows) // 20
