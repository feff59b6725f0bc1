"""The covariance of a fit's estimates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from betahat.arrays import Floats
from betahat.engine.fit import Fit, coefficient_variances
from betahat.errors import ModelError, Notice, check_choice, warn
from betahat.language import Message

KINDS = ("classical", "HC0", "HC1", "HC2", "HC3")

_FEW_CLUSTERS = 30


@dataclass(frozen=True)
class Covariance:
    kind: str  # "classical", or the robust estimator's name
    working: Floats  # of `Fit.theta`, dispersion included
    std_errors: Floats  # of the estimates; NaN where there is none
    df: float  # of t statistics; infinite for z
    clusters: int | None = None  # how many, if the errors are clustered
    notices: tuple[Notice, ...] = ()

    @property
    def wording(self) -> Message:
        """What kind of standard errors these are, as a sentence for a summary or a table's foot."""
        if self.clusters is not None:
            return Message("robust.clustered", kind=self.kind, count=self.clusters)
        return Message("robust.classical" if self.kind == "classical" else "robust.robust", kind=self.kind)


def covariance_of(fit: Fit, vcov: str = "classical", cluster: Any = None) -> Covariance:
    """The covariance that `vcov=` and `cluster=` ask for, as R's sandwich and lmtest::coeftest give it.

    `cluster` is a column's name, or one label for each input row. Alone, it means HC1 for `lm` and
    HC0 for any other model. Robust tests are t tests for `lm` and z tests for any other.
    """
    check_choice("vcov", vcov, KINDS)
    if vcov == "classical" and cluster is None:
        return classical(fit)
    from betahat.inference.sandwich import Scores, cluster_meat, row_meat

    is_lm = fit.settings.command == "lm"
    kind = vcov if vcov != "classical" else "HC1" if is_lm else "HC0"
    if not fit.df_residual:
        raise ModelError("robust.no_residuals")
    scores, count, notices = Scores.of(fit), None, []
    if cluster is None:
        meat, pinned = row_meat(fit, scores, kind)
    else:
        meat, pinned, count = cluster_meat(fit, scores, kind, cluster)
        if count < _FEW_CLUSTERS:
            notices.append(Notice("few_clusters", Message("robust.few_clusters", count=count)))
    if pinned:
        wording = Message("robust.understated", count=len(pinned), rows=[str(row) for row in pinned])
        notices.append(Notice("leverage_one", wording, serious=True))
    warn(notices)
    working = scores.hat.inverse @ meat @ scores.hat.inverse
    working = (working + working.T) / 2
    variances = np.where(np.isnan(fit.variances), np.nan, coefficient_variances(fit.basis, working))
    df = fit.df_residual if is_lm else np.inf
    return Covariance(kind, working, np.sqrt(np.maximum(variances, 0)), df, count, tuple(notices))


def classical(fit: Fit) -> Covariance:
    """The inverse of the information, times the dispersion."""
    working = fit.covariance if fit.dispersion == 1 else fit.covariance * fit.dispersion
    return Covariance("classical", working, np.sqrt(fit.variances * fit.dispersion), fit.df_test)


def coefficient_matrix(fit: Fit, covariance: Covariance) -> Floats:
    """The estimates' covariance matrix, with NaN in the row and column of any that is not finite."""
    matrix = fit.basis.to_coefficients(fit.basis.to_coefficients(covariance.working).T)
    matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, covariance.std_errors**2)
    unknown = np.isnan(covariance.std_errors)
    matrix[unknown] = matrix[:, unknown] = np.nan
    return matrix
