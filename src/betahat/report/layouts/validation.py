"""In-sample figures beside their validated values."""

from betahat.document import Document, Table
from betahat.document.phrases import callouts
from betahat.evaluation.validation import Validation
from betahat.language import Language
from betahat.report.digits import alike

_IN_OUTCOME_UNITS = ("rmse", "mae")
_COLUMNS = ("metric", "apparent", "validated", "optimism")


def lay_out(result: Validation, language: Language) -> Document:
    rows = [
        [
            language(f"validation.{metric}"),
            *(alike(language, values) if metric in _IN_OUTCOME_UNITS else map(language.fixed, values)),
        ]
        for metric, *values in result.table.select(_COLUMNS).iter_rows()
    ]
    seed = str(result.seed)
    notes = [language(f"validation.{result.method}", folds=result.folds, count=result.repeats, seed=seed)]
    notes += [language("validation.stratified")] * result.stratified
    table = Table([language(f"validation.{name}") for name in _COLUMNS], rows, notes=notes, align="lrrr")
    classes = result.classes
    event = language("judged.event", event=classes.event, other=classes.other) if classes else ""
    title = language(f"validation.{result.method}_title")
    return Document(title, language, [table, *callouts(result.notices, language)], event)
