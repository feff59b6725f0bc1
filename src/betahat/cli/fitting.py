"""`betahat lm`, `logit`, `glm` and `example`."""

from argparse import Namespace
from typing import Any

from betahat import api, datasets
from betahat.atomic import atomic_path
from betahat.cli.arguments import chosen
from betahat.cli.options import MACHINE, READING
from betahat.cli.results import analyse, check_first, present
from betahat.errors import Notice, check_choice
from betahat.model import Model
from betahat.model.holder import other_rows

_EXAMPLES = {
    "matrix": ("lm", "y ~ X1 + X2 + X3"),
    "homes": ("logit", "y ~ x"),
    "cars": ("logit", "y ~ x1 + x2"),
}
_KEYWORDS = ("family", "link", "weights", "ref", "event", "method", "tol", "max_iter")


def run(command: str, given: Namespace) -> list[Notice]:
    data: Any
    if command == "example":
        check_choice("example", name := given.operands[0], _EXAMPLES)
        (command, formula), data, inputs = _EXAMPLES[name], datasets.load(name), []
    else:
        data, formula = given.operands
        inputs = [data]
    check_first(given, inputs)
    keywords = chosen(given, *_KEYWORDS, *(option.name for option in READING + MACHINE))
    model: Model = getattr(api, command)(formula, data, **keywords)
    test = other_rows(model._fit, given.test)
    return present(analyse(model._fit, test, given), given, lambda: _write_files(model, given))


def _write_files(model: Model, given: Namespace) -> None:
    if given.save is not None:
        model.save(given.save)
    if given.r_script is not None:
        with atomic_path(given.r_script) as temporary:
            temporary.write_text(model.r_script(), encoding="utf-8")
