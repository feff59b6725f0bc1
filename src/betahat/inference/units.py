"""A unit in which a coefficient can be read, such as 1000 for an income."""

import math

import numpy as np

from betahat.arrays import Floats
from betahat.engine.fit import Fit

_TINY, _HUGE = 0.01, 10.0  # slopes on a log scale whose ratios look like 1, or run to five digits
_NEARLY = 0.2  # a spread of 70 or more counts as 100


def readable_units(fit: Fit) -> Floats:
    """For each column, 1 or, where a change of 1 says nothing, a power of ten near its spread.

    The spread comes from the standard error, as 1/√(variance · information), so it needs no rows.
    """
    units, mean = np.ones(len(fit.estimates)), fit.totals.outcome / fit.totals.weight
    per_row = mean * (1 - mean) if fit.family.is_binomial else mean if fit.family.domain == "count" else 1
    for strand in fit.schema.strands:
        j = strand.columns[0]
        if len(strand.numbers) != 1 or strand.factors or not fit.variances[j] * per_row > 0:
            continue
        if fit.schema.variables[strand.numbers[0][0]].suffixes == ("",):
            power = math.floor(-math.log10(fit.variances[j] * per_row * fit.totals.weight) / 2 + _NEARLY)
            size = abs(fit.estimates[j])
            if (size < _TINY and power > 0) or (size > _HUGE and power < 0):
                units[j] = 10.0**power
    return units
