"""The commands and their options, each declared once. The help of `--max-iter` is `usage.max_iter`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from betahat.errors import OptionError


class Option(NamedTuple):
    """A flag. One without a `placeholder` takes no value; `read` converts the values of one that does."""

    flag: str
    placeholder: str = ""
    read: Callable[[str, list[str]], Any] = lambda flag, texts: texts[-1]
    short: str = ""
    optional: bool = False  # whether the value may be left out, which reads as ""

    @property
    def name(self) -> str:
        return self.flag.removeprefix("--").replace("-", "_")


class Command(NamedTuple):
    module: str  # in this package, with `run(command, given)`, which returns the notices that it showed
    operands: tuple[str, ...]
    sections: dict[str, tuple[Option, ...]]


def _number(flag: str, texts: list[str]) -> float:
    try:
        return float(texts[-1])
    except ValueError:
        raise OptionError("cli.not_a_number", flag=flag, value=texts[-1]) from None


def _whole(flag: str, texts: list[str]) -> int:
    try:
        return int(texts[-1])
    except ValueError:
        raise OptionError("cli.not_whole", flag=flag, value=texts[-1]) from None


def _threshold(flag: str, texts: list[str]) -> float | str:
    """A word is the name of a rule."""
    return texts[-1] if texts[-1].isalpha() else _number(flag, texts)


def _all(flag: str, texts: list[str]) -> list[str]:
    return texts


def _references(flag: str, texts: list[str]) -> dict[str, str]:
    """A level may hold "=", as ">=65" does."""
    return dict(_pair(flag, text.partition("="), "race=white") for text in texts)


def _units(flag: str, texts: list[str]) -> dict[str, float]:
    """A term may hold "=", as "I(x >= 2)" does."""
    pairs = (_pair(flag, text.rpartition("="), "income=1000") for text in texts)
    return {term: _number(flag, [unit]) for term, unit in pairs}


def _pair(flag: str, parts: tuple[str, str, str], example: str) -> tuple[str, str]:
    if not all(parts):
        raise OptionError("cli.not_a_pair", flag=flag, value="".join(parts), example=example)
    return parts[0].strip(), parts[2].strip()


GENERAL = (Option("--lang", "en|es"), Option("--version"), Option("--help", short="-h"))
READING = (
    Option("--sheet", "name"),
    Option("--separator", "character"),
    Option("--decimal", ".|,"),
    Option("--encoding", "name"),
    Option("--missing", "value", _all),
)
MACHINE = (Option("--threads", "N", _whole), Option("--memory", "size"), Option("--cluster", "address"))

_MODEL = (Option("--ref", "column=level", _references), Option("--weights", "column"))
_BINARY = (Option("--event", "value"), Option("--method", "ml|firth"))
_ITERATING = (Option("--tol", "X", _number), Option("--max-iter", "N", _whole))
_FAMILY = (Option("--family", "name"), Option("--link", "name"))
_LEVEL = Option("--level", "X", _number)
_INFERENCE = (
    _LEVEL,
    Option("--ci", "profile|spline|wald"),
    Option("--vcov", "HC0..HC3"),
    Option("--cluster-by", "column"),
    Option("--test", "file"),
)
_ODDS = (
    Option("--per", "term=N", _units),
    Option("--threshold", "X|youden", _threshold),
    Option("--groups", "N", _whole),
    Option("--cuts", "quantile|fixed"),
)
_FURTHER = (
    Option("--anova", "sequential|type2", optional=True),
    Option("--compare", "formula"),
    Option("--hypothesis", "text", _all),
    Option("--marginal-effects"),
    Option("--diagnose"),
    Option("--vif"),
    Option("--influence"),
    Option("--validate", "kfold|bootstrap", optional=True),
    Option("--folds", "N", _whole),
    Option("--repeats", "N", _whole),
    Option("--seed", "N", _whole),
)
_LINEAR = (Option("--residual-tests"),)
_JUDGING = (Option("--calibration"), Option("--gains"))
_CLASSIFYING = (
    Option("--odds-table", "file", optional=True),
    *_JUDGING,
    Option("--cost-fp", "X", _number),
    Option("--cost-fn", "X", _number),
)
_SHOWING = (Option("--report", "file"), Option("--json"), Option("--decimal-comma"))
_OUTPUT = (Option("--steps"), *_SHOWING, Option("--save", "file"), Option("--r-script", "file"))
_SCORING = (Option("--output", "file", short="-o"), Option("--interval", "confidence|prediction"), _LEVEL)


def _command(module: str, *operands: str, **sections: tuple[Option, ...]) -> Command:
    return Command(module, operands, sections | {"reading": READING, "general": MACHINE + GENERAL})


def _fitting(
    operands: tuple[str, ...], model: tuple[Option, ...], linear: bool = True, binary: bool = True
) -> Command:
    analysis, further = _INFERENCE + _ODDS * binary, _FURTHER + _LINEAR * linear + _CLASSIFYING * binary
    return _command("fitting", *operands, output=_OUTPUT, model=model, analysis=analysis, further=further)


COMMANDS = {
    "lm": _fitting(("file", "formula"), _MODEL + _ITERATING, binary=False),
    "logit": _fitting(("file", "formula"), _MODEL + _BINARY + _ITERATING, linear=False),
    "glm": _fitting(("file", "formula"), _FAMILY + _MODEL + _BINARY + _ITERATING),
    "example": _fitting(("matrix|homes|cars",), _BINARY + _ITERATING),
    "predict": _command("predicting", "model", "file", output=_SCORING),
    "evaluate": _command(
        "evaluating", "model", "file", output=_SHOWING, analysis=(_LEVEL, *_ODDS, *_JUDGING)
    ),
}
OPTIONS = {
    option.flag: option
    for command in COMMANDS.values()
    for options in command.sections.values()
    for option in options
}
