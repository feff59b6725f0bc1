"""What the commands share: the checks before any work, and the way from a fit to what is printed."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace

from betahat.cli import console
from betahat.cli.arguments import chosen
from betahat.cli.options import MACHINE, READING
from betahat.cli.record import all_notices, record
from betahat.document import Shown, check_format, write
from betahat.engine.fit import Fit
from betahat.errors import Notice, OptionError, check_level
from betahat.language import Language
from betahat.report.analysis import Analysis
from betahat.report.composition import analysis_document
from betahat.sources.opening import Access
from betahat.sources.source import Table
from betahat.storage.outputs import STREAM, check_outputs
from betahat.storage.strict import plain, to_text


def check_first(given: Namespace, inputs: Sequence[str]) -> None:
    """Refuse now what would otherwise fail, or overwrite something, after a long fit."""
    inputs = [*inputs, *chosen(given, "test").values()]
    files = chosen(given, "report", "save", "r_script")
    if inputs.count(STREAM) > 1:
        raise OptionError("cli.one_stream")
    if STREAM in files.values():
        raise OptionError("cli.needs_file")
    check_outputs([*files.values(), *chosen(given, "output").values()], inputs)
    if given.report is not None:
        check_format(given.report)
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


def analyse(fit: Fit, test: Table | None, given: Namespace) -> Analysis:
    asked = chosen(given, "level", "ci", "per", "threshold", "groups", "cuts", "vcov")
    return Analysis(fit, test=test, cluster=given.cluster_by, **asked)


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
        content = record(analysis) | ({"text": text} if steps else {})
        output = to_text(plain(content), escaped=not console.is_unicode())
    if given.report is not None:
        write(analysis_document(analysis, language, steps=steps, full=True), given.report)
    if write_files:
        write_files()
    print(output if given.json else text, flush=True)
    for path in chosen(given, "report", "save", "r_script").values():
        console.tell(language("cli.written", path=path))
    return all_notices(analysis)
