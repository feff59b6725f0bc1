"""Worked solutions: `numbers/` retraces a fit as a reader would by hand, and `wording/` writes that down."""

from betahat.explain.solution import worked_solution

__all__ = ["worked_solution"]
