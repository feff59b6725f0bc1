"""`scale` and `poly`: numbers transformed by what was learned from all the rows."""

import math
from typing import Any

import numpy as np

from betahat.arrays import Floats
from betahat.design.formula.moments import Moments
from betahat.design.formula.operators import power
from betahat.design.formula.values import Call, Matrix, Value
from betahat.errors import DataError
from betahat.sources.rows import Factor

MAX_DEGREE = 30


def scale(call: Call) -> Floats:
    """The column, centred and scaled."""
    return (call.x.numbers() - call.state["center"]) / call.state["scale"]


def settle_scale(call: Call, moments: Moments) -> dict[str, float]:
    """The centre and divisor of `scale`; each option is true, false or a number."""

    def choose(parameter: str, if_true: float, if_false: float) -> float:
        given = call.get(parameter)
        if given is None or isinstance(given.value, Factor):
            return if_true if call.flag(parameter, True) else if_false
        return call.number(parameter)

    center = choose("center", moments.mean, 0.0)
    divisor = choose("scale", moments.spread(center), 1.0)
    if divisor == 0:
        raise DataError("formula.no_spread", call=call.expr.label)
    return {"center": center, "scale": divisor}


def degree_of(call: Call) -> int:
    """The degree that `poly` asks for."""
    return call.whole("degree", 1, 1, MAX_DEGREE)


def poly(call: Call) -> Value:
    """Powers, or polynomials that are orthonormal over the rows that were learned from."""
    x, degree = call.x.numbers(), degree_of(call)
    if call.flag("raw"):
        values = np.array([x, *(power(x, np.array([float(k)])) for k in range(2, degree + 1))])
    else:
        values = _recur(x, call.state)[1][1:]
        values /= math.sqrt(call.state["rows"])
    # R gives a lone column no suffix.
    return values[0] if degree == 1 else Matrix(values, tuple(str(k) for k in range(1, degree + 1)))


def start_poly(moments: Moments) -> dict[str, Any]:
    """The recurrence as far as degree one, on the standardised column."""
    unit = math.sqrt(moments.squares / moments.size)
    first = ((moments.anchor - moments.mean) + moments.excess) / unit
    return {"center": moments.mean, "scale": unit, "rows": moments.size, "shifts": [first], "norms": [1.0]}


def poly_sums(x: Floats, state: dict[str, Any]) -> Floats:
    """Σq² and Σuq² for the latest polynomial q."""
    u, values = _recur(x, state)
    squares = np.square(values[-1])
    return np.array([squares.sum(), (u * squares).sum()])


def advance_poly(state: dict[str, Any], sums: Floats, degree: int) -> bool:
    """Normalise the latest polynomial and begin the next (Stieltjes). True once `degree` is reached."""
    state["norms"][-1] *= math.sqrt(sums[0] / state["rows"])
    if len(state["norms"]) == degree:
        return True
    state["shifts"].append(float(sums[1] / sums[0]))
    state["norms"].append(1.0)
    return False


def _recur(x: Floats, state: dict[str, Any]) -> tuple[Floats, Floats]:
    """The standardised column u, and the polynomials from degree zero, each of mean square one."""
    u = (x - state["center"]) / state["scale"]
    norms = state["norms"]
    values = np.empty((len(norms) + 1, len(x)))
    values[0] = 1.0
    for k, shift in enumerate(state["shifts"]):
        np.multiply(u - shift, values[k], out=values[k + 1])
        if k:
            values[k + 1] -= norms[k - 1] * values[k - 1]
        values[k + 1] /= norms[k]
    return u, values
