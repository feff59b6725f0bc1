"""The test of one model against another."""

from dataclasses import replace

from betahat.errors import OptionError
from betahat.inference.comparison import Comparison, comparison
from betahat.language import using
from betahat.model.model import Model


def compare(a: Model, b: Model, test: str | None = None, lang: str | None = None) -> Comparison:
    """Test the smaller of two nested models against the larger: `statistic`, `df` and `p_value`.

    They may come in either order. `test` is "F" (the default where the dispersion is estimated) or "LR".
    Models that are not nested, or were fitted on different rows, are refused.
    """
    with using(lang):
        for model in (a, b):
            if not isinstance(model, Model):
                raise OptionError("testing.not_a_model", kind=type(model).__name__)
    lang = lang or a._lang or b._lang
    with using(lang):
        return replace(comparison(a._fit, b._fit, test), lang=lang)
