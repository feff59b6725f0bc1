"""Which factors enter a term by all their levels, and which by contrasts."""

from collections import defaultdict
from collections.abc import Sequence

from betahat.design.formula.terms import Formula


def full_coding(formula: Formula, is_factor: Sequence[bool]) -> tuple[tuple[bool, ...], ...]:
    """For each variable of each term, whether it is a factor coded by all its levels.

    A factor takes contrasts when the rest of its term lies within an earlier term (Chambers and
    Hastie, 1992, section 2.4). Without an intercept, the first factor takes its place.
    """
    earlier: defaultdict[int, set[int]] = defaultdict(set)  # the terms so far that hold each variable
    needs_constant = not formula.intercept
    coding = []
    for position, term in enumerate(formula.terms):
        full = []
        for variable in term.variables:
            if is_factor[variable]:
                holders = [earlier[other] for other in term.variables if other != variable]
                full.append(needs_constant or (bool(holders) and not set.intersection(*holders)))
                needs_constant = False
            else:
                full.append(False)
        for variable in term.variables:
            earlier[variable].add(position)
        coding.append(tuple(full))
    return tuple(coding)
