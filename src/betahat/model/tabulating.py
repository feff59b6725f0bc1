"""A model's effects, as tables to publish."""

from betahat.engine.fit import Fit


class Tabulating:
    _fit: Fit
    _lang: str | None
