"""What every group of a model's methods starts from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from betahat.design.formula.tree import columns_of
from betahat.engine.fit import Fit
from betahat.language import using
from betahat.sources.arrays import is_array, new_array_columns
from betahat.sources.opening import open_table
from betahat.sources.source import Table

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class Holder:
    """The state that `Model` gives its groups of methods."""

    _fit: Fit
    _lang: str | None  # given at the fit; None for the language in force


Self = TypeVar("Self", bound=Holder)


def speaks(
    method: Callable[Concatenate[Self, Arguments], Answer],
) -> Callable[Concatenate[Self, Arguments], Answer]:
    """Word a method's errors and notices in its own `lang=`, or else in the model's."""

    @wraps(method)
    def spoken(self: Self, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        lang: Any = keywords.get("lang") or self._lang
        with using(lang):
            return method(self, *arguments, **keywords)

    return spoken


def other_rows(fit: Fit, data: Any, flagging: bool = False) -> Table | None:
    """Open new data for a model. An array's columns are the model's predictors, in order.

    See `open_table` for `flagging`.
    """
    if data is None:
        return None
    if is_array(data):
        data = new_array_columns(data, list(columns_of(fit.schema.predictors)))
    return open_table(data, fit.settings.access, new=True, flagging=flagging)
