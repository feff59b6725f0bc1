"""Linear and logistic regression with R's numbers, and the working shown in Spanish or English.

>>> import betahat as bh
>>> model = bh.logit("y ~ x", bh.datasets.load("homes"))
>>> round(model.roc().auc, 3)
0.798
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from betahat.errors import (
    BetahatError,
    BetahatWarning,
    DataError,
    FileError,
    FormulaError,
    ModelError,
    Notice,
    OptionError,
)
from betahat.language import set_language

if TYPE_CHECKING:
    from betahat import datasets
    from betahat.api import glm, lm, logit
    from betahat.evaluation.roc_comparison import compare_roc
    from betahat.evaluation.standalone import calibration, confusion, gains, hosmer_lemeshow, roc
    from betahat.model import Model
    from betahat.model.comparing import compare
    from betahat.model.saving import load
    from betahat.sources.files import read

__version__ = "0.1.0"
__all__ = [
    "BetahatError",
    "BetahatWarning",
    "DataError",
    "FileError",
    "FormulaError",
    "Model",
    "ModelError",
    "Notice",
    "OptionError",
    "calibration",
    "compare",
    "compare_roc",
    "confusion",
    "datasets",
    "gains",
    "glm",
    "hosmer_lemeshow",
    "lm",
    "load",
    "logit",
    "read",
    "roc",
    "set_language",
]

# These are imported on first use, so that `import betahat` and `betahat --help` load no numerical library.
_HOMES = {
    "api": ("glm", "lm", "logit"),
    "evaluation.roc_comparison": ("compare_roc",),
    "evaluation.standalone": ("calibration", "confusion", "gains", "hosmer_lemeshow", "roc"),
    "model": ("Model",),
    "model.comparing": ("compare",),
    "model.saving": ("load",),
    "sources.files": ("read",),
}


def __getattr__(name: str) -> Any:
    if name in ("datasets", "sklearn"):
        return import_module(f"betahat.{name}")
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"betahat.{module}"), name))
    raise AttributeError(f"module 'betahat' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
