"""The sections of an analysis. Each gives its blocks, heading included, or none where it does not apply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, TypeVar

from betahat.document import Block, Equation, Figure, Heading, Paragraph, Verbatim, sentence
from betahat.document.phrases import callouts
from betahat.evaluation.confusion import Confusion
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow
from betahat.evaluation.roc import Roc
from betahat.language import Language
from betahat.report.analysis import Analysis
from betahat.report.equation import fitted_equation
from betahat.report.estimates import interval_table, odds_table
from betahat.report.judged import notes
from betahat.report.layouts import confusion, hosmer_lemeshow, regression, roc
from betahat.report.summary import event_of, summary_document

Result = TypeVar("Result")

_EQUATION_CHARACTERS = 500
_COEFFICIENT_CHARACTERS = 10
_MOST_PROFILED = 6  # coefficients; more panels than this are too small to read


@dataclass(frozen=True)
class Page:
    """What every section is given. `full` asks for a report's, rather than a terminal's."""

    analysis: Analysis
    language: Language
    full: bool = False
    steps: bool = False

    def heading(self, key: str, level: int = 1) -> Heading:
        return Heading(self.language(key), level)

    def reading(self, result: Roc | Confusion | HosmerLemeshow) -> list[Block]:
        """An evaluation in plain words, if this is a report."""
        if not self.full:
            return []
        from betahat.report.readings import of_evaluation

        return of_evaluation(result, self.analysis.level, self.language)

    def figure(self, kind: str, *, held_out: bool = False, **options: Any) -> list[Block]:
        """A plot, if this is a report and the model has that kind. `held_out` prefers the test rows."""
        analysis, language = self.analysis, self.language
        held_out = held_out and analysis.test_scores is not None
        if not (self.full and (held_out or kind in self._kinds)):
            return []
        from betahat.report.plots import caption, plot

        scores = analysis.test_scores if held_out else analysis.scores
        draw = partial(
            plot, analysis.fit, kind, language, scores=scores, intervals=analysis.intervals, **options
        )
        return [Figure(draw, caption(analysis.fit, kind, language))]

    @cached_property
    def _kinds(self) -> tuple[str, ...]:
        from betahat.report.plots import kinds_for

        return kinds_for(self.analysis.fit)


def data(page: Page) -> list[Block]:
    if not (page.full and page.analysis.has_rows):
        return []
    from betahat.report.listing import data_table

    return [page.heading("handout.data"), data_table(page.analysis.fit, page.language), *page.figure("data")]


def model(page: Page) -> list[Block]:
    summary = summary_document(page.analysis.fit, page.analysis.covariance, page.language)
    return [page.heading("handout.model")] * page.full + list(summary.blocks)


def equation(page: Page) -> list[Block]:
    fit, language = page.analysis.fit, page.language
    lengths = accumulate(len(name) + _COEFFICIENT_CHARACTERS for name in fit.schema.names)
    most = max(sum(length <= _EQUATION_CHARACTERS for length in lengths), 2)
    blocks: list[Block] = [
        page.heading("handout.equation"),
        Equation(fitted_equation(fit, language, most=most)),
    ]
    if page.full and fit.family.is_binomial:
        key = "handout.logit_symbols" if page.analysis.has_odds else "handout.probability_symbol"
        blocks.append(Paragraph(sentence(language, key, event=event_of(fit))))
    elif page.full:
        blocks.append(Paragraph(language("handout.mean_symbol", outcome=fit.schema.outcome.label)))
    return blocks + page.figure("curve", level=page.analysis.level) + page.figure("logit")


def intervals(page: Page) -> list[Block]:
    analysis = page.analysis
    if not analysis.fit.schema.names or (analysis.has_odds and not page.full):
        return []
    blocks: list[Block] = [
        page.heading("handout.intervals"),
        interval_table(analysis.intervals, page.language),
    ]
    if analysis.intervals.method in ("profile", "spline") and analysis.fit.rank <= _MOST_PROFILED:
        return [*blocks, *page.figure("profile")]
    return [*blocks, *([] if analysis.has_odds else _wald_note(page))]


def odds_ratios(page: Page) -> list[Block]:
    if not (page.analysis.has_odds and page.analysis.fit.schema.names):
        return []
    return [page.heading("handout.odds_ratios"), odds_table(page.analysis, page.language), *_wald_note(page)]


def reading(page: Page) -> list[Block]:
    analysis = page.analysis
    if not (page.full and analysis.fit.schema.formula.terms):
        return []
    from betahat.report import readings

    return [
        page.heading("handout.reading"),
        *readings.of_r_squared(analysis.fit, page.language),
        *readings.of_estimates(analysis, page.language),
        *(page.figure("forest", per=analysis.per) if analysis.fit.rank > 2 else []),
    ]


def fitted(page: Page) -> list[Block]:
    if not (page.full and page.analysis.has_rows):
        return []
    from betahat.report.listing import fitted_table

    return [
        page.heading("handout.fitted_values"),
        fitted_table(page.analysis.fit, page.language),
        *page.figure("residuals"),
    ]


def errors(page: Page) -> list[Block]:
    analysis = page.analysis
    if analysis.test_errors is None:
        return []
    return [
        page.heading("validation.errors_title"),
        *regression.blocks(_present(analysis.errors, analysis.test_errors), page.language),
        *callouts(analysis.test_errors.notices, page.language),
    ]


def discrimination(page: Page) -> list[Block]:
    analysis, language = page.analysis, page.language
    if not (results := _present(analysis.roc, analysis.test_roc)):
        return []
    return [
        page.heading("judged.roc"),
        *roc.blocks(results, language, analysis.level),
        *notes(results, language),
        *page.reading(results[-1]),
        *page.figure("roc", held_out=True),
    ]


def classification(page: Page) -> list[Block]:
    analysis, language = page.analysis, page.language
    if not (results := _present(analysis.confusion, analysis.test_confusion)):
        return []
    return [
        page.heading("judged.confusion"),
        *confusion.blocks(results, language, analysis.level),
        *notes(results, language),
        *page.reading(results[-1]),
    ]


def goodness_of_fit(page: Page) -> list[Block]:
    analysis, language = page.analysis, page.language
    if not (results := _present(analysis.hosmer_lemeshow, analysis.test_hosmer_lemeshow)):
        return []
    blocks = [
        page.heading("judged.hosmer_lemeshow"),
        *hosmer_lemeshow.blocks(results, language),
        *notes(results, language),
        *page.reading(results[-1]),
    ]
    if page.full:
        blocks += [hosmer_lemeshow.groups_table(result, language) for result in results]
    if analysis.extras.get("calibration", page.full):  # that section has the figure
        return blocks
    return blocks + page.figure("calibration", held_out=True, groups=analysis.groups)


def worked_steps(page: Page) -> list[Block]:
    if not page.steps:
        return []
    from betahat.explain import worked_solution

    analysis = page.analysis
    cut = analysis.confusion.threshold if analysis.confusion else None
    solution = worked_solution(
        analysis.fit,
        page.language,
        threshold=0.5 if cut is None else cut,
        groups=analysis.groups,
        cuts=analysis.cuts,
        scores=analysis.scores,
        intervals=analysis.intervals,
        tables=not page.full,
    )
    nested = (replace(b, level=min(b.level + 1, 3)) if isinstance(b, Heading) else b for b in solution.blocks)
    return [page.heading("handout.steps"), *nested]


def check_in_r(page: Page) -> list[Block]:
    if not page.full:
        return []
    from betahat.report.listing import MOST_LISTED
    from betahat.report.script import r_script

    # A report is handed to others: it holds no more rows than it lists, and no folder's name.
    script = r_script(page.analysis.fit, page.language, most_embedded=MOST_LISTED, portable=True)
    return [
        page.heading("handout.check"),
        Paragraph(page.language("handout.check_text")),
        Verbatim(script, "r"),
    ]


def _present(*results: Result | None) -> Sequence[Result]:
    return [result for result in results if result is not None]


def _wald_note(page: Page) -> list[Block]:
    return callouts(_present(page.analysis.wald_notice), page.language)
