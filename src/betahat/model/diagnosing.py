"""Tests of a model's terms, and checks of its assumptions."""

from betahat.engine.fit import Fit


class Diagnosing:
    _fit: Fit
    _lang: str | None
