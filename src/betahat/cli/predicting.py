"""`betahat predict`."""

from argparse import Namespace

from betahat.cli import console
from betahat.cli.arguments import chosen
from betahat.cli.results import check_first, load_fit
from betahat.errors import Notice
from betahat.language import Language, Message
from betahat.model import Model


def run(command: str, given: Namespace) -> list[Notice]:
    check_first(given, given.operands)
    fit, words = load_fit(given), Language.of()
    output = "-" if given.output is None else given.output
    keywords = {**chosen(given, "interval", "level"), **fit.settings.access.reading}
    scored = Model(fit).predict_file(given.operands[1], output, **keywords)
    # Whoever scores a file may not be who fitted the model, and sees no summary.
    notices = [notice for notice in fit.notices if notice.serious] + scored.notices
    for notice in notices:
        console.tell(words("cli.warning" if notice.serious else "cli.note", text=notice.wording))
    if scored.unscored:
        reasons = [Message("cli.reason", reason=reason, count=n) for reason, n in scored.reasons.items()]
        console.tell(words("cli.unscored", count=scored.unscored, rows=scored.rows, reasons=reasons))
    if output != "-":
        console.tell(words("cli.scored", count=scored.rows, path=output))
    return notices
