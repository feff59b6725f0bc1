"""What the commands share: the checks before any work, and the way from a fit to what is printed."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace

from betahat.cli import console
from betahat.cli.arguments import chosen
from betahat.cli.options import MACHINE, READING
from betahat.document import Shown, check_format, write
from betahat.engine.fit import Fit
from betahat.errors import ModelError, Notice, OptionError, check_level
from betahat.language import Language
from betahat.report.analysis import Analysis
from betahat.report.asked import PARTS, Asked
from betahat.report.composition import analysis_document
from betahat.report.results import lay_out
from betahat.sources.opening import Access
from betahat.sources.source import Table
from betahat.storage.outputs import STREAM, check_outputs


def check_first(given: Namespace, inputs: Sequence[str]) -> None:
    """Refuse now what would otherwise fail, or overwrite something, after a long fit."""
    inputs = [*inputs, *chosen(given, "test").values()]
    files = _files(given)
    if inputs.count(STREAM) > 1:
        raise OptionError("cli.one_stream")
    if STREAM in files.values():
        raise OptionError("cli.needs_file")
    check_outputs([*files.values(), *chosen(given, "output").values()], inputs)
    for path in filter(None, (given.report, given.odds_table)):
        check_format(path)
    if given.save is not None:
        from betahat.storage.model_file import check_replaceable

        check_replaceable(given.save)
    if given.level is not None:
        check_level(given.level)


def load_fit(given: Namespace) -> Fit:
    """The saved model that the first operand names, set to read data as the options say."""
    from betahat.storage.fits import missing_codes
    from betahat.storage.model_file import read_model

    reading, machine = (chosen(given, *(option.name for option in own)) for own in (READING, MACHINE))
    fit = read_model(given.operands[0])
    if missing := missing_codes(fit, given.missing):
        reading["missing"] = missing
    access = Access(reading=reading, **machine)
    return replace(fit, settings=replace(fit.settings, access=access))


def asked_for(given: Namespace) -> Asked:
    """The optional parts, each of which has the name of its flag."""
    return Asked(
        include=tuple(chosen(given, *PARTS)),
        anova=given.anova or None,
        validate=given.validate or None,
        **chosen(given, "hypothesis", "folds", "repeats", "seed"),
    )


def analyse(fit: Fit, test: Table | None, given: Namespace, asked: Asked) -> Analysis:
    settings = chosen(
        given, "level", "ci", "per", "threshold", "cost_fp", "cost_fn", "groups", "cuts", "vcov"
    )
    return Analysis(fit, test=test, cluster=given.cluster_by, asked=asked, **settings)


def present(
    analysis: Analysis, given: Namespace, write_files: Callable[[], None] | None = None
) -> list[Notice]:
    """Print the analysis, and give the notices that it holds.

    Files are written once the numbers are known, so that bad input leaves none, and before printing,
    so that a closed pipe loses none.
    """
    language, steps = Language.of(decimal="," if given.decimal_comma else "."), bool(given.steps)
    text = Shown(analysis_document(analysis, language, steps=steps)) if steps or not given.json else ""
    if given.json:
        from betahat.cli.record import record
        from betahat.storage.strict import plain, to_text

        content = record(analysis) | ({"text": text} if steps else {})
        output = to_text(plain(content), escaped=not console.is_unicode())
    if given.odds_table:
        if obstacle := analysis.extras.obstacle("odds_table"):
            raise ModelError(obstacle.wording.key, **obstacle.wording.values)
        write(lay_out(analysis.extras.get("odds_table"), language), given.odds_table)
    if given.report is not None:
        write(analysis_document(analysis, language, steps=steps, full=True), given.report)
    if write_files:
        write_files()
    print(output if given.json else text, flush=True)
    for path in _files(given).values():
        console.tell(language("cli.written", path=path))
    return analysis.all_notices


def _files(given: Namespace) -> dict[str, str]:
    """The files to write, by option. A bare `--odds-table` names none."""
    paths = chosen(given, "report", "save", "r_script", "odds_table")
    return {name: path for name, path in paths.items() if path}
