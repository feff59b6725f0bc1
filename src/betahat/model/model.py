"""The fitted model."""

from betahat.engine.fit import Fit
from betahat.errors import Notice
from betahat.model.diagnosing import Diagnosing
from betahat.model.estimates import Estimates
from betahat.model.judging import Judging
from betahat.model.predictions import Predictions
from betahat.model.presenting import Presenting
from betahat.model.saving import Saving
from betahat.model.tabulating import Tabulating


class Model(Estimates, Predictions, Judging, Diagnosing, Tabulating, Presenting, Saving):
    """A fitted regression, from `lm`, `logit`, `glm` or `load`."""

    def __init__(self, fit: Fit, lang: str | None = None) -> None:
        self._fit = fit
        self._lang = lang

    @property
    def coef(self) -> dict[str, float]:
        """Each term's estimate: NaN if it is aliased, and infinite under separation."""
        return dict(zip(self._fit.schema.names, self._fit.estimates.tolist(), strict=True))

    @property
    def nobs(self) -> int:
        """The rows used: complete, and of positive weight."""
        return self._fit.totals.rows

    @property
    def event(self) -> str | None:
        """The class whose probability is modelled, as text; None unless the outcome has two classes."""
        classes = self._fit.schema.outcome.classes
        return classes.event if classes else None

    @property
    def notices(self) -> list[Notice]:
        """What to know before reading the estimates. Each has a `code` and a `message`."""
        return list(self._fit.notices)

    @property
    def formula(self) -> str:
        return self._fit.schema.formula.text

    @property
    def family(self) -> str:
        return self._fit.family.name

    @property
    def link(self) -> str:
        return self._fit.family.link.name

    @property
    def converged(self) -> bool:
        return self._fit.converged
