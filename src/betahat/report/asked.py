"""The optional parts of an analysis: which were asked for, and which a report adds by itself."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from betahat.engine.fit import Fit
from betahat.errors import OptionError, check_choice
from betahat.inference.profile import profile_seconds

PARTS = (
    "anova",
    "diagnose",
    "vif",
    "influence",
    "residual_tests",
    "marginal_effects",
    "odds_table",
    "calibration",
    "gains",
    "validate",
)
_CHEAP = 1.0  # seconds on one core, for each part that nobody asked for


@dataclass(frozen=True, eq=False, kw_only=True)
class Asked:
    """`include` names `PARTS`. To give `anova` or `validate` is also to ask for it."""

    include: Collection[str] = ()
    anova: str | None = None
    compare: Fit | None = None
    hypothesis: Any = None
    validate: str | None = None
    folds: int | None = None
    repeats: int | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        for name in self.include:
            check_choice("include", name, PARTS)
        if self.anova is not None:
            check_choice("anova", self.anova, ("sequential", "type2"))
        if self.validate is not None:
            check_choice("validate", self.validate, ("kfold", "bootstrap"))
        for name in ("folds", "repeats", "seed"):
            if getattr(self, name) is not None and "validate" not in self:
                raise OptionError("handout.needs_validate", name=name)
        if self.folds is not None and self.validate == "bootstrap":
            raise OptionError("handout.folds_need_kfold")

    def __contains__(self, part: str) -> bool:
        return part in self.include or getattr(self, part, None) is not None


def usual_parts(fit: Fit) -> dict[str, bool]:
    """The parts that tell a report's reader something new, each with whether it is cheap."""
    if fit.training is None:
        return {}
    terms, width, linear = len(fit.schema.formula.terms), fit.rank, fit.family.is_linear
    dense = len(fit.schema.dense_columns)
    refit = 5 * (3e-4 + fit.totals.rows * (3e-8 + 1e-9 * dense + 5e-11 * dense**2) + 1e-10 * width**3)
    refit *= 10 if fit.settings.method == "firth" else 1
    settled = bool(terms and fit.converged and fit.separation is None and fit.dispersion > 0)
    seconds = {"diagnose": 2 * refit}
    if settled:
        seconds["anova"] = terms * (1e-9 * width**3 if linear else refit)
    if settled and not linear and np.isfinite(fit.estimates).all():
        seconds["marginal_effects"] = refit * (1 + width / 8)
    if settled and terms > 1 and fit.family.link.name == "logit":
        seconds["odds_table"] = 2 * terms * refit + 2 * profile_seconds(fit)
    if terms and fit.family.is_binomial:
        seconds["calibration"] = 4e-7 * fit.totals.rows
    return {part: cost <= _CHEAP for part, cost in seconds.items()}
