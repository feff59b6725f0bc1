"""A whole analysis as one document: short for a terminal, or in full for a report."""

import os
from collections.abc import Callable
from pathlib import Path

from betahat.document import Block, Callout, Document, check_format, write
from betahat.document.phrases import callouts
from betahat.errors import ModelError
from betahat.language import Language, using
from betahat.report import sections
from betahat.report.analysis import Analysis
from betahat.report.extra_sections import left_out, section
from betahat.report.summary import formula_text, model_name

SECTIONS: list[Callable[[sections.Page], list[Block]]] = [
    sections.data,
    sections.model,
    sections.equation,
    sections.intervals,
    sections.odds_ratios,
    section("odds_table"),
    sections.reading,
    *map(section, ("marginal_effects", "anova", "hypothesis", "compare")),
    sections.fitted,
    *map(section, ("diagnose", "vif", "influence", "residual_tests")),
    sections.errors,
    sections.discrimination,
    section("compare_roc"),
    sections.classification,
    sections.goodness_of_fit,
    *map(section, ("calibration", "gains", "validate")),
    left_out,
    sections.worked_steps,
    sections.check_in_r,
]


def analysis_document(
    analysis: Analysis,
    language: Language,
    *,
    steps: bool = False,
    full: bool = False,
    title: str | None = None,
) -> Document:
    """`full` adds the data, the plots, the readings and the R script, and `steps` the worked solution."""
    if steps and not analysis.has_rows:
        raise ModelError("handout.steps_need_rows")
    fit, page = analysis.fit, sections.Page(analysis, language, full, steps)
    with using(language.code):
        warnings = (
            callouts((notice for notice in analysis.notices if notice.serious), language) if full else []
        )
        blocks = _said_once([*warnings, *(block for part in SECTIONS for block in part(page))])
    return Document(title or model_name(fit, language), language, blocks, formula_text(fit) if full else "")


def write_report(
    analysis: Analysis,
    path: str | os.PathLike[str],
    language: Language,
    *,
    steps: bool = False,
    title: str | None = None,
) -> Path:
    """Write the full document. The caller has made sure that `path` is none of its inputs."""
    check_format(path)
    return write(analysis_document(analysis, language, steps=steps, full=True, title=title), path)


def _said_once(blocks: list[Block]) -> list[Block]:
    """Without the notes and warnings that an earlier section has already given."""
    said: list[Block] = []
    kept = []
    for block in blocks:
        if isinstance(block, Callout):
            if block in said:
                continue
            said.append(block)
        kept.append(block)
    return kept
