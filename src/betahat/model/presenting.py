"""A model in words, formulas and pictures."""

from typing import TYPE_CHECKING, Any

from betahat.engine.fit import Fit
from betahat.inference.covariance import classical, covariance_of
from betahat.language import Language
from betahat.model.holder import speaks

if TYPE_CHECKING:
    from betahat.document import Shown


class Presenting:
    _fit: Fit
    _lang: str | None

    @speaks
    def summary(
        self, lang: str | None = None, decimal: str = ".", *, vcov: str = "classical", cluster: Any = None
    ) -> "Shown":
        """R's summary, with the event, the reference levels and the notices. `decimal=","` gives commas."""
        from betahat.document import Shown
        from betahat.report.summary import summary_document

        covariance = covariance_of(self._fit, vcov, cluster)
        return Shown(summary_document(self._fit, covariance, Language.of(lang, decimal)))

    @speaks
    def equation(
        self,
        lang: str | None = None,
        digits: int | None = None,
        *,
        decimals: int | None = None,
        decimal: str = ".",
    ) -> "Shown":
        """The fitted equation, to `digits` significant digits or to `decimals` places.

        By default it has four digits, and more where its terms cancel.
        """
        from betahat.report.equation import shown_equation

        return shown_equation(self._fit, Language.of(lang, decimal), digits, decimals)

    def __repr__(self) -> str:
        return str(self._at_a_glance())

    def _repr_html_(self) -> str:
        return self._at_a_glance()._repr_html_()

    def _at_a_glance(self) -> "Shown":
        """The summary without its residuals, which would take a pass over the rows."""
        from betahat.document import Shown
        from betahat.report.summary import summary_document

        return Shown(
            summary_document(self._fit, classical(self._fit), Language.of(self._lang), residuals=False)
        )
