"""`betahat lm`, `logit`, `glm` and `example`."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from betahat import api
from betahat.atomic import atomic_path
from betahat.cli.arguments import chosen
from betahat.cli.options import MACHINE, READING
from betahat.cli.results import analyse, asked_for, check_first, present
from betahat.engine.fit import Fit
from betahat.errors import Notice, OptionError, check_choice
from betahat.model import Model
from betahat.model.holder import other_rows
from betahat.storage.outputs import STREAM

_EXAMPLES = {
    "matrix": ("lm", "y ~ X1 + X2 + X3"),
    "homes": ("logit", "y ~ x"),
    "cars": ("logit", "y ~ x1 + x2"),
}
_KEYWORDS = ("family", "link", "weights", "ref", "event", "method", "tol", "max_iter")


def run(command: str, given: Namespace) -> list[Notice]:
    data: Any
    if command == "example":
        from betahat import datasets

        check_choice("example", name := given.operands[0], _EXAMPLES)
        (command, formula), data, inputs = _EXAMPLES[name], datasets.load(name), []
    else:
        data, formula = given.operands
        inputs = [data]
    check_first(given, inputs)
    keywords = chosen(given, *_KEYWORDS, *(option.name for option in READING + MACHINE))
    asked, fitter = asked_for(given), getattr(api, command)
    if given.compare is not None and STREAM in inputs:
        raise OptionError("cli.compare_stream")
    model: Model = fitter(formula, data, **keywords)
    if given.compare is not None:
        keywords.pop("ref", None)  # it changes no test, and may name a column that the second model lacks
        asked = replace(asked, compare=_rival(model, given.compare, partial(fitter, data=data, **keywords)))
    analysis = analyse(model._fit, other_rows(model._fit, given.test), given, asked)
    return present(analysis, given, lambda: _write_files(model, given))


def _rival(model: Model, text: str, fit: Callable[..., Model]) -> Fit:
    """The model of `--compare`, whose formula may leave out the outcome."""
    left, tilde, right = text.partition("~")
    if not (tilde and left.strip()):
        text = f"{model._fit.schema.formula.text.partition('~')[0]}~ {(right if tilde else left).strip()}"
    return fit(text)._fit


def _write_files(model: Model, given: Namespace) -> None:
    if given.save is not None:
        model.save(given.save)
    if given.r_script is not None:
        with atomic_path(given.r_script) as temporary:
            temporary.write_text(model.r_script(), encoding="utf-8")
