"""A model to and from a file."""

from betahat.engine.fit import Fit


class Saving:
    _fit: Fit
    _lang: str | None
