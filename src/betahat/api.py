"""The functions that fit a model."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict, Unpack

from betahat.design.formula import column
from betahat.design.learning import Request
from betahat.engine.fit import Settings
from betahat.engine.fitting import fit_table
from betahat.errors import OptionError, suggestion, warn
from betahat.families import choose_family
from betahat.language import using
from betahat.model import Model
from betahat.sources.arrays import array_columns
from betahat.sources.opening import Access, open_table


class Options(TypedDict, total=False):
    """The keywords that `lm`, `logit` and `glm` share."""

    weights: Any  # a column's name or one number per row: trials or counts if binomial, else precisions
    ref: Mapping[str, Any] | None  # the reference level of any factor, by column
    event: Any  # the class to model, where it is not 1, true or yes
    method: Literal["ml", "firth"] | None
    tol: float | None  # R's epsilon: 1e-8
    max_iter: int | None  # 100
    threads: int | None
    memory: str | int | None  # how much may be spent on holding rows, such as "256MB"
    cluster: Any  # a Dask scheduler's address or a client, whose workers are to read the files
    lang: str | None  # "en" or "es", for the model's output, errors and notices
    X: Any  # with y, in place of a formula and data; the columns are called x1, x2, …
    y: Any
    intercept: bool  # for X and y
    # For a path, as in `read`:
    sheet: str | int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    missing: Any


_READING = ("sheet", "separator", "decimal", "encoding", "missing")


def lm(formula: str | None = None, data: Any = None, **options: Unpack[Options]) -> Model:
    """Linear regression by least squares, as R's `lm`.

    `data` is a polars, pandas or Dask frame, a LazyFrame, an Arrow table, a dict of columns, or a
    path or glob. See `Options` for the keywords.
    """
    return _fit("lm", formula, data, "gaussian", None, options)


def logit(formula: str | None = None, data: Any = None, **options: Unpack[Options]) -> Model:
    """Logistic regression, as R's `glm(family = binomial)`. The arguments are those of `lm`.

    The outcome is 0/1, boolean, yes/no in English or Spanish, any other pair with `event=`,
    `cbind(successes, failures)`, or a proportion with `weights=`.
    """
    return _fit("glm", formula, data, "binomial", None, options)


def glm(
    formula: str | None = None,
    data: Any = None,
    family: str = "gaussian",
    link: str | None = None,
    **options: Unpack[Options],
) -> Model:
    """A generalised linear model, as R's `glm`. The other arguments are those of `lm`.

    `family` is "gaussian", "binomial", "poisson", "gamma", "quasibinomial" or "quasipoisson".
    `link` defaults to the family's canonical one.
    """
    return _fit("glm", formula, data, family, link, options)


def _fit(
    command: Literal["lm", "glm"],
    formula: str | None,
    data: Any,
    family_name: str,
    link: str | None,
    options: Options,
) -> Model:
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    with using(given.get("lang")):
        for name in options.keys() - Options.__optional_keys__:
            raise OptionError(
                "inference.unknown_keyword", name=name, hint=suggestion(name, Options.__optional_keys__)
            )
        formula, data = _formula_and_data(formula, data, given)
        family = choose_family(family_name, link)
        access = Access(
            given.get("threads"), given.get("memory"), _some(given, *_READING), given.get("cluster")
        )
        settings = Settings(command, access=access, **_some(given, "method", "tol", "max_iter"))
        request = Request(formula, family.domain, **_some(given, "weights", "ref", "event"))
        fit = fit_table(open_table(data, access), request, family, settings)
        warn(fit.notices)
    return Model(fit, given.get("lang"))


def _some(given: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names if name in given}


def _formula_and_data(formula: str | None, data: Any, given: dict[str, Any]) -> tuple[str, Any]:
    arrays = "X" in given, "y" in given
    if formula is not None and data is not None and not any(arrays):
        if "intercept" in given:
            raise OptionError("inference.intercept_with_formula")
        return formula, data
    if formula is not None or data is not None or not all(arrays):
        raise OptionError("inference.arrays_or_formula")
    columns, outcome = array_columns(given["X"]), "y"
    while outcome in columns:
        outcome += "_"
    terms = ([] if given.get("intercept", True) else ["0"]) + [column(name).label for name in columns]
    return f"{outcome} ~ {' + '.join(terms) or '1'}", {outcome: given["y"], **columns}
