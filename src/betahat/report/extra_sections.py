"""The sections of the optional parts, each set out by its result's own layout."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from betahat.document import Block, Callout, Heading, Paragraph, Table
from betahat.document.phrases import callouts
from betahat.report.extras import title_of
from betahat.report.judged import notes
from betahat.report.results import lay_out
from betahat.report.sections import Page


def section(part: str) -> Callable[[Page], list[Block]]:
    """The section of one part: its result, or why it was asked for in vain."""

    def blocks(page: Page) -> list[Block]:
        extras = page.analysis.extras
        if (result := extras.get(part, page.full)) is None:
            return callouts(filter(None, [extras.obstacle(part)]), page.language)
        return _LAYOUTS[part](page, result)

    return blocks


def left_out(page: Page) -> list[Block]:
    """What a report lacks only because of the data's size, and how to ask for it."""
    if not (page.full and (parts := page.analysis.extras.too_slow)):
        return []
    flags = " ".join("--" + part.replace("_", "-") for part in parts)
    names = list(map(title_of, parts))
    return [Callout(page.language("handout.left_out", parts=names, flags=flags, include=str(parts)))]


def _own(page: Page, result: object, layout: str = "") -> list[Block]:
    document = lay_out(result, page.language, layout)
    return [Heading(document.title), *document.blocks]


def _classical(page: Page, result: object) -> list[Block]:
    robust = page.analysis.covariance.kind != "classical"
    return [*_own(page, result), *[Callout(page.language("handout.classical_tests"))] * robust]


def _compare_roc(page: Page, result: object) -> list[Block]:
    analysis, (heading, *blocks) = page.analysis, _own(page, result)
    assert analysis.asked.compare is not None
    first, second = (fit.schema.formula.text for fit in (analysis.fit, analysis.asked.compare))
    which = Paragraph(page.language("handout.compared_curves", first=first, second=second))
    doubtful = analysis.test is None and analysis.extras.get("compare") is not None
    return [heading, which, *blocks, *[Callout(page.language("handout.nested_curves"))] * doubtful]


def _residual_tests(page: Page, results: dict[str, object]) -> list[Block]:
    return [block for result in results.values() if result for block in _own(page, result)]


def _marginal_effects(page: Page, table: Any) -> list[Block]:
    from betahat.report.layouts.effects import effects_table

    analysis = page.analysis
    shown = effects_table(table, analysis.fit, analysis.covariance, analysis.level, page.language)
    return [page.heading("handout.marginal_effects"), shown]


def _odds_table(page: Page, result: object) -> list[Block]:
    blocks = lay_out(result, page.language).blocks
    bare = (replace(block, caption="") if isinstance(block, Table) else block for block in blocks)
    return [page.heading("handout.odds_table"), *bare]


def _calibration(page: Page, results: list[Any]) -> list[Block]:
    from betahat.report.layouts import calibration

    blocks = [page.heading("validation.calibration_title"), *calibration.blocks(results, page.language)]
    if "calibration" in page.analysis.asked:  # otherwise Hosmer-Lemeshow's groups say the same
        blocks.append(calibration.curve_table(results[-1], page.language))
    figure = page.figure("calibration", held_out=True, groups=page.analysis.groups)
    return [*blocks, *notes(results, page.language), *figure]


def _gains(page: Page, results: list[Any]) -> list[Block]:
    from betahat.report.layouts.gains import gains_table

    return [
        page.heading("validation.gains_title"),
        gains_table(results[-1], page.language),
        *notes(results[-1:], page.language),
        *page.figure("gains", held_out=True, groups=page.analysis.groups),
    ]


_LAYOUTS: dict[str, Callable[[Page, Any], list[Block]]] = {
    "anova": _classical,
    "compare": _classical,
    "compare_roc": _compare_roc,
    "hypothesis": _own,
    "diagnose": _own,
    "vif": partial(_own, layout="collinearity"),
    "influence": partial(_own, layout="influence"),
    "residual_tests": _residual_tests,
    "marginal_effects": _marginal_effects,
    "odds_table": _odds_table,
    "calibration": _calibration,
    "gains": _gains,
    "validate": _own,
}
