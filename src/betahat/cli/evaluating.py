"""`betahat evaluate`."""

from argparse import Namespace

from betahat.cli.results import analyse, asked_for, check_first, load_fit, present
from betahat.errors import Notice
from betahat.sources.opening import open_table


def run(command: str, given: Namespace) -> list[Notice]:
    check_first(given, given.operands)
    fit = load_fit(given)
    test = open_table(given.operands[1], fit.settings.access, new=True)
    return present(analyse(fit, test, given, asked_for(given)), given)
