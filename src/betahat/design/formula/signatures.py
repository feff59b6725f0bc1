"""The functions that a formula may call, and R's matching of arguments to their parameters."""

from collections.abc import Sequence
from typing import NamedTuple

from betahat.design.formula.tree import Expr, branch
from betahat.errors import FormulaError, suggestion

DOTS = "..."
MATHS = (
    *("log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign", "floor", "ceiling", "trunc"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
AGGREGATES = ("mean", "sd", "min", "max", "median", "quantile")
CASTS = ("as.numeric", "as.double", "as.integer")


class Signature(NamedTuple):
    """Parameters by position. `data` are required and may vary by row; `options` may not vary."""

    data: tuple[str, ...]
    options: tuple[str, ...] = ()
    required: tuple[str, ...] = ()  # among the options


SIGNATURES = {
    "I": Signature(("x",)),
    "log": Signature(("x",), ("base",)),
    **dict.fromkeys(MATHS, Signature(("x",))),
    "round": Signature(("x",), ("digits",)),
    "pmin": Signature((DOTS,), ("na.rm",)),
    "pmax": Signature((DOTS,), ("na.rm",)),
    "ifelse": Signature(("test", "yes", "no")),
    "is.na": Signature(("x",)),
    "factor": Signature(("x",), ("levels", "labels")),
    "as.factor": Signature(("x",)),
    "relevel": Signature(("x",), ("ref",), ("ref",)),
    "cut": Signature(("x",), ("breaks", "labels", "include.lowest", "right", "dig.lab"), ("breaks",)),
    **dict.fromkeys(CASTS, Signature(("x",))),
    "scale": Signature(("x",), ("center", "scale")),
    "poly": Signature(("x",), ("degree", "raw")),
    **dict.fromkeys(("mean", "sd", "median"), Signature(("x",), ("na.rm",))),
    **dict.fromkeys(("min", "max"), Signature((DOTS,), ("na.rm",))),
    "quantile": Signature(("x",), ("probs", "na.rm")),
    "offset": Signature(("object",)),
    "cbind": Signature((DOTS,)),
    "c": Signature((), (DOTS,), (DOTS,)),
    "seq": Signature((), ("from", "to", "by", "length.out"), ("from", "to")),
}


def call(function: str, arguments: Sequence[tuple[str | None, Expr]]) -> Expr:
    """A call whose operands are in the order of the function's parameters."""
    signature = SIGNATURES[function]
    written = (f"{name} = {value.label}" if name else value.label for name, value in arguments)
    label = f"{function}({', '.join(written)})"
    parameters = signature.data + signature.options
    keys = _match(label, parameters, [name for name, _ in arguments], named_dots=function in ("c", "cbind"))
    for parameter in signature.data + signature.required:
        if parameter not in keys:
            raise FormulaError("formula.missing_argument", call=label, name=parameter.replace(DOTS, "x"))
    matched = sorted(
        zip(keys, (value for _, value in arguments), strict=True), key=lambda pair: parameters.index(pair[0])
    )
    for key, value in matched:
        if value.rowwise and key in signature.options:
            raise FormulaError("formula.not_constant", call=label, value=value.label)
    aggregates = function in AGGREGATES
    if aggregates and keys.count(DOTS) > 1:
        raise FormulaError("formula.one_column", call=label)
    learns = _learns(function, dict(matched))
    keys, operands = [key for key, _ in matched], [value for _, value in matched]
    if learns and not operands[0].rowwise:
        raise FormulaError("formula.needs_column", term=label)
    return branch("call", label, operands, function, keys, learns=learns, aggregates=aggregates)


def check_function(name: str) -> None:
    """Refuse a function that formulas do not have."""
    if name not in SIGNATURES:
        hint = suggestion(name, SIGNATURES)
        raise FormulaError("formula.unknown_function", name=name, hint=hint, known=", ".join(SIGNATURES))


def _match(label: str, parameters: tuple[str, ...], names: list[str | None], named_dots: bool) -> list[str]:
    """The parameter of each argument: by its whole name, then by a name's start, then by position."""
    free = [parameter for parameter in parameters if parameter not in names or parameter == DOTS]
    keys: dict[int, str] = {}
    for position, name in enumerate(names):
        if name and not named_dots:
            found = [name] if name in parameters else [p for p in free if p.startswith(name)]
            if len(found) != 1 or found[0] in keys.values():
                known = ", ".join(parameters)
                raise FormulaError("formula.bad_argument", call=label, name=name, known=known)
            keys[position] = found[0]
    free = [parameter for parameter in free if parameter not in keys.values()]
    for position in range(len(names)):
        if position not in keys:
            if not free:
                raise FormulaError("formula.extra_argument", call=label, known=", ".join(parameters))
            keys[position] = DOTS if free[0] == DOTS else free.pop(0)
    return [keys[position] for position in range(len(names))]


def _learns(function: str, given: dict[str, Expr]) -> bool:
    """Whether the call may need to see all the rows before it can give any."""
    if function == "poly":
        return not ("raw" in given and given["raw"].kind == "logical" and given["raw"].value == 1)
    if function == "cut":
        return not (given["breaks"].calls("c", "seq") and len(given["breaks"].operands) > 1)
    if function == "factor":
        return "labels" in given and "levels" not in given
    if function == "relevel":
        return given["ref"].kind != "text"
    return function == "scale" or function in AGGREGATES or function in CASTS
