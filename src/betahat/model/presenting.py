"""A model in words, formulas and pictures."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from betahat.errors import OptionError
from betahat.inference.covariance import classical, covariance_of
from betahat.language import Language
from betahat.model.holder import Holder, other_rows, speaks
from betahat.sources.source import HEAD_ROWS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from betahat.document import Shown
    from betahat.model.model import Model
    from betahat.report.plots import Options


class Presenting(Holder):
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

    @speaks
    def steps(
        self,
        lang: str | None = None,
        decimal: str = ".",
        *,
        threshold: float = 0.5,
        groups: int = 10,
        cuts: str = "quantile",
    ) -> "Shown":
        """The worked solution, with this model's own numbers."""
        from betahat.document import Shown
        from betahat.explain import worked_solution

        language = Language.of(lang, decimal)
        return Shown(worked_solution(self._fit, language, threshold=threshold, groups=groups, cuts=cuts))

    @speaks
    def plot(
        self,
        kind: str,
        *,
        ax: Any = None,
        lang: str | None = None,
        decimal: str = ".",
        data: Any = None,
        **options: "Unpack[Options]",
    ) -> "Figure":
        """A matplotlib figure, or the one that holds `ax`. `data` is a hold-out.

        `kind` is "data", "curve", "logit", "forest", "profile", "roc", "confusion", "calibration", "gains"
        or "residuals".
        """
        from betahat.report.plots import plot

        return plot(
            self._fit, kind, Language.of(lang, decimal), ax=ax, data=other_rows(self._fit, data), **options
        )

    @speaks
    def report(
        self,
        path: str | os.PathLike[str],
        lang: str | None = None,
        steps: bool = False,
        decimal: str = ".",
        test: Any = None,
        title: str | None = None,
        *,
        level: float = 0.95,
        ci: str | None = None,
        per: Mapping[str, float] | None = None,
        threshold: float | str | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
        groups: int = 10,
        cuts: str = "quantile",
        vcov: str = "classical",
        cluster: Any = None,
        include: str | Sequence[str] = (),
        anova: str | None = None,
        compare: "Model | None" = None,
        hypothesis: Any = None,
        validate: str | None = None,
        folds: int | None = None,
        repeats: int | None = None,
        seed: int | None = None,
    ) -> Path:
        """Write the whole analysis as .html, .md, .tex, .docx, .xlsx or .txt.

        `steps` adds the worked solution, and `test` is a hold-out. `ci` is the `method` of `confint`; the
        other keywords are those of `odds_ratios`, `confusion`, `best_threshold`, `hosmer_lemeshow`,
        `coefficients`, `wald_test` and `validate`. `compare` is a second model, and `anova` a kind.

        `include` insists on any of "anova", "diagnose", "vif", "influence", "residual_tests",
        "marginal_effects", "odds_table", "calibration", "gains" and "validate".
        """
        from betahat.report.analysis import Analysis
        from betahat.report.asked import Asked
        from betahat.report.composition import write_report
        from betahat.sources.stored import FileTable
        from betahat.storage.outputs import check_outputs

        if compare is not None and not isinstance(compare, Presenting):
            raise OptionError("testing.not_a_model", kind=type(compare).__name__)
        asked = Asked(
            include=tuple(include) if isinstance(include, list | tuple | set) else (str(include),),
            anova=anova,
            compare=None if compare is None else compare._fit,
            hypothesis=hypothesis,
            validate=validate,
            folds=folds,
            repeats=repeats,
            seed=seed,
        )
        held_out = other_rows(self._fit, test)
        fitted = [fit.rows.inputs.table for fit in (self._fit, asked.compare) if fit and fit.training]
        tables = [table for table in (*fitted, held_out) if isinstance(table, FileTable)]
        check_outputs([os.fspath(path)], (str(file.location) for table in tables for file in table.files))
        analysis = Analysis(
            self._fit,
            level=level,
            ci=ci,
            per=per,
            threshold=threshold,
            cost_fp=cost_fp,
            cost_fn=cost_fn,
            groups=groups,
            cuts=cuts,
            test=held_out,
            vcov=vcov,
            cluster=cluster,
            asked=asked,
        )
        return write_report(analysis, path, Language.of(lang, decimal), steps=steps, title=title)

    @speaks
    def r_script(self, lang: str | None = None, *, embed: bool = True) -> str:
        """An R script that refits this model and compares the estimates.

        It reads the model's own file where R can read it plainly. Otherwise it holds the rows, if they are
        few and `embed` allows, or says how to export them.
        """
        from betahat.report.script import r_script

        return r_script(self._fit, Language.of(lang), most_embedded=HEAD_ROWS if embed else 0)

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
