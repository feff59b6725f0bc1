"""A model in words, formulas and pictures."""

from betahat.engine.fit import Fit


class Presenting:
    _fit: Fit
    _lang: str | None
